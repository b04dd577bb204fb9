// The host fills a buffer through a map, and forgets to unmap it before the kernel reads it.
//! buffer in int 256 =index
//! buffer out int 256
//! map in write
//! mended: unmap in
//! launch double_mapped 256 in out
//! wrong: unmap in
//! read out
// expect host
kernel void double_mapped(global const int *in, global int *out)
{
    out[get_global_id(0)] = 2 * in[get_global_id(0)];
}
