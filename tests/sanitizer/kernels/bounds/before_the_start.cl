// The first work-item reads its left neighbour.
//! buffer in int 256 =index
//! buffer out int 256
//! launch differences 256 in out
kernel void differences(global const int *in, global int *out)
{
    int i = get_global_id(0);
    out[i] = in[MENDED ? max(i - 1, 0) : i - 1]; // expect bounds
}
