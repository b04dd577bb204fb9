// Two stages of a pipeline go to an out-of-order queue with no barrier between them.
//! buffer first int 256 =index
//! buffer second int 256 =0
//! buffer third int 256
//! queue out-of-order
//! launch stage 256 first second
//! mended: barrier
//! launch stage 256 second third
//! barrier
//! read third
// expect host
kernel void stage(global const int *in, global int *out)
{
    out[get_global_id(0)] = in[get_global_id(0)] + 1;
}
