// Whole waves end without a barrier, before any of the others has reached it.
//! buffer data int 256 =index
//! launch upper_half 256/256 data 128
kernel void upper_half(global int *data, int first)
{
    int i = get_local_id(0);
    if (!MENDED && i < first)
        return;
    data[i] += 1;
    barrier(CLK_GLOBAL_MEM_FENCE); // expect barrier
    data[i] *= 2;
}
