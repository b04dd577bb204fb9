// Computes on pairs of halves of which only the first is set, and keeps the wrong one.
//! buffer in float 64 =index
//! buffer pairs uint 64
//! buffer out float 64
//! launch set_first_halves 64 pairs in
//! launch square_pairs 64 pairs
//! launch keep_half 64 out pairs
//! read out
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void set_first_halves(global half *pairs, global const float *in)
{
    pairs[2 * get_global_id(0)] = in[get_global_id(0)];
}

kernel void square_pairs(global half2 *pairs)
{
    pairs[get_global_id(0)] *= pairs[get_global_id(0)];
}

kernel void keep_half(global float *out, global const half2 *pairs)
{
    half2 pair = ((volatile global const half2 *)pairs)[get_global_id(0)];
    out[get_global_id(0)] = MENDED ? pair.x : pair.y; // expect uninitialized
}
