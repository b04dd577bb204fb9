// A reduction's last steps rely on 64 work-items running as one wave.
//! buffer data int 64 =index
//! launch sum_wave 64/64 data
kernel void sum_wave(global int *data)
{
    volatile local int sums[64];
    int i = get_local_id(0);
    sums[i] = data[i];
    for (int stride = 32; stride > 0; stride /= 2) {
#if MENDED
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        if (i < stride)
            sums[i] += sums[i + stride]; // expect race on gfx1100 gfx1201
    }
    if (i == 0)
        data[0] = sums[0];
}
