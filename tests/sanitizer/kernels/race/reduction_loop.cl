// A reduction has its barrier before the loop, and none in it.
//! buffer data int 256 =index
//! launch sum_group 256/256 data
kernel void sum_group(global int *data)
{
    local int sums[256];
    int i = get_local_id(0);
    sums[i] = data[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        if (i < stride)
            sums[i] += sums[i + stride]; // expect race
#if MENDED
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
    if (i == 0)
        data[0] = sums[0];
}
