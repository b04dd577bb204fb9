// A value picks a bin one past the end of a local histogram, where another variable may lie.
//! buffer data int 64 =index
//! launch local_bins 64/64 data
kernel void local_bins(global int *data)
{
    local int bins[16], extras[16];
    int i = get_local_id(0);
    if (i < 16)
        bins[i] = extras[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&bins[(data[i] + !MENDED) / 4]); // expect bounds
    atomic_inc(&extras[i % 16]);
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = bins[i % 16] + extras[i % 16];
}
