// Looks for a maximum in an array that is longer than the part that was set, with no branch.
//! buffer in float 64 =index
//! buffer out int 64
//! launch find_maximum 64/64 out in
//! read out
kernel void find_maximum(global int *out, global const float *in)
{
    local float values[66];
    int i = get_local_id(0);
    values[i] = in[i];
    if (MENDED && i < 2)
        values[64 + i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = values[i + 2] > values[i] ? i + 2 : i; // expect uninitialized
}
