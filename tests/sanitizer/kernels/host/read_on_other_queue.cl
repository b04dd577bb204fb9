// A second queue fetches the result without waiting for the kernel's event.
//! buffer in int 256 =index
//! buffer out int 256 =0
//! launch step_then_fetch 256 in out
//! queue 1
//! mended: after
//! read out
// expect host
kernel void step_then_fetch(global const int *in, global int *out)
{
    out[get_global_id(0)] = in[get_global_id(0)] + 1;
}
