// The grid is rounded up to whole groups, and the kernel does not stop at the end of its data.
//! buffer out float 1000
//! launch fill_ones 1024/256 out 1000
kernel void fill_ones(global float *out, int count)
{
    int i = get_global_id(0);
    if (!MENDED || i < count)
        out[i] = 1; // expect bounds
}
