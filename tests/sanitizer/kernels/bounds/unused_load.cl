// A value is read past the end of a buffer, and then multiplied by zero.
//! buffer data int 64 =index
//! launch drop_neighbour 64 data
kernel void drop_neighbour(global int *data)
{
    int i = get_global_id(0);
    data[i] += 0 * data[MENDED ? i : i + 64]; // missed bounds: the optimiser removes the load
}
