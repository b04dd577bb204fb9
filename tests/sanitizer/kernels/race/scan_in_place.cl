// A scan reads and writes one array between the same two barriers.
//! buffer data int 256 =1
//! launch scan_group 256/256 data
kernel void scan_group(global int *data)
{
    local int sums[256];
    int i = get_local_id(0);
    sums[i] = data[i];
    for (int step = 1; step < get_local_size(0); step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int earlier = i >= step ? sums[i - step] : 0; // expect race
#if MENDED
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        sums[i] += earlier;
    }
    data[i] = sums[i];
}
