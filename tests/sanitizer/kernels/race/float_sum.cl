// Floats are summed with a plain addition. The twin's first guess for its compare-and-swap is no race.
//! buffer sum float 1 =0
//! launch add_floats 256/128 sum
kernel void add_floats(global float *sum)
{
#if MENDED
    int old;
    do
        old = as_int(*sum);
    while (atomic_cmpxchg((global int *)sum, old, as_int(as_float(old) + 1)) != old);
#else
    *sum += 1; // expect race
#endif
}
