// One queue uploads the input without blocking, and another launches at once.
//! buffer in int 256 =index
//! buffer out int 256
//! queue 1
//! write in
//! mended: finish
//! queue 0
//! launch upload_then_step 256 in out
//! read out
// expect host
kernel void upload_then_step(global const int *in, global int *out)
{
    out[get_global_id(0)] = in[get_global_id(0)] + 1;
}
