// A filter writes to the buffer that its neighbours still read.
//! buffer in float 1024 =index
//! buffer out float 1024
//! wrong: launch smooth 1024/64 in in
//! mended: launch smooth 1024/64 in out
kernel void smooth(global const float *in, global float *out)
{
    int i = get_global_id(0);
    out[i] = (in[max(i - 1, 0)] + in[min(i + 1, 1023)]) / 2; // expect race
}
