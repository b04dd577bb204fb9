// A counter lies at an offset that counts bytes, not words.
//! buffer header int 4 =0
//! wrong: launch count_in_header 64 header 2
//! mended: launch count_in_header 64 header 8
kernel void count_in_header(global char *header, int offset)
{
    atomic_inc((global int *)(header + offset)); // expect bounds
}
