// A pointer to floats is cast to one to vectors, at an address that only vload4 may use.
//! buffer in float 260 =index
//! buffer out float 64
//! launch sum_quads 64 in out 1
kernel void sum_quads(global const float *in, global float *out, int skipped)
{
    int i = get_global_id(0);
    global const float4 *quads = (global const float4 *)(in + skipped);
    out[i] = dot(MENDED ? vload4(i, in + skipped) : quads[i], 1); // expect bounds
}
