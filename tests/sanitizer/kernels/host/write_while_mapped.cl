// The host keeps a map for reading the last step's result while the next step overwrites it.
//! buffer in int 256 =index
//! buffer out int 256 =0
//! map out read
//! mended: unmap out
//! launch step_under_map 256 in out
//! wrong: unmap out
//! read out
// expect host
kernel void step_under_map(global const int *in, global int *out)
{
    out[get_global_id(0)] = in[get_global_id(0)] + 1;
}
