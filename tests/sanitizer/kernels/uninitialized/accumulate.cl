// Adds to an output buffer that was never cleared.
//! wrong: buffer sums float 256
//! mended: buffer sums float 256 =0
//! buffer in float 256 =index
//! launch accumulate 256/64 sums in
//! read sums
kernel void accumulate(global float *sums, global const float *in)
{
    sums[get_global_id(0)] += in[get_global_id(0)]; // expect uninitialized
}
