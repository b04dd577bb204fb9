// A loop with a barrier in it goes round once more for some waves than for others.
//! buffer data int 512 =index
//! launch stride_over 256/256 data 384
kernel void stride_over(global int *data, int count)
{
    for (int i = get_local_id(0); i < (MENDED ? 512 : count); i += 256) {
        data[i] += 1;
        barrier(CLK_GLOBAL_MEM_FENCE); // expect barrier
    }
}
