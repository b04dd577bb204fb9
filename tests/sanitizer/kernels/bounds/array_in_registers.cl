// A private array that is small enough for registers is read past its end.
//! buffer data int 64 =index
//! launch pick_weight 64 data
kernel void pick_weight(global int *data)
{
    int i = get_global_id(0), weights[4] = {i, 2 * i, 3 * i, 5 * i};
    data[i] = weights[data[i] % (MENDED ? 4u : 5u)]; // expect bounds
}
