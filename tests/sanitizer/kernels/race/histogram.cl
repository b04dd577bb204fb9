// A histogram counts with plain sums.
//! buffer in int 1024 =index
//! buffer bins int 16 =0
//! launch count_values 1024/256 in bins
kernel void count_values(global const int *in, global int *bins)
{
    int bin = in[get_global_id(0)] % 16;
#if MENDED
    atomic_inc(&bins[bin]);
#else
    bins[bin]++; // expect race
#endif
}
