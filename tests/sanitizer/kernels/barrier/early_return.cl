// The work-items past the end of the data return before a barrier.
//! buffer data int 256 =index
//! launch double_some 256/256 data 200
kernel void double_some(global int *data, int count)
{
    int i = get_global_id(0);
#if !MENDED
    if (i >= count)
        return;
#endif
    int value = data[i / 2];
    barrier(CLK_GLOBAL_MEM_FENCE); // expect barrier
    if (i < count)
        data[i] += value;
}
