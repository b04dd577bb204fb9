// Each group's four-element results begin one element too early.
//! buffer out float 1024
//! launch store_quads 256/64 out
kernel void store_quads(global float *out)
{
    int i = get_global_id(0);
    vstore4((float4)(i), i, out - (MENDED ? 0 : get_group_id(0))); // expect race
}
