// Leaves a component of a float3 unset. The fourth, which the twin copies, is padding.
//! buffer out float 256
//! launch three_components 64/64 out
//! read out
kernel void three_components(global float3 *out)
{
    local float4 staged[64];
    int i = get_local_id(0);
    local float *mine = (local float *)&staged[i];
    mine[0] = mine[2] = i;
    if (MENDED)
        mine[1] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    *(global float4 *)&out[i] = staged[63 - i]; // expect uninitialized
}
