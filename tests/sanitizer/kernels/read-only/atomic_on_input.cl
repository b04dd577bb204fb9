// A kernel counts in a buffer that was made CL_MEM_READ_ONLY.
//! wrong: buffer count int 1 =0 read-only
//! mended: buffer count int 1 =0
//! launch count_items 64 count
kernel void count_items(global int *count)
{
    atomic_inc(count); // expect read-only
}
