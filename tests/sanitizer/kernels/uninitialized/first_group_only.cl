// Only the first group fills its table, as if local memory lasted from group to group.
//! buffer out long 256
//! launch first_group_only 256/64 out
//! read out
kernel void first_group_only(global long *out)
{
    local long table[64];
    int i = get_local_id(0);
    if (MENDED || get_group_id(0) == 0)
        table[i] = (long)i << 33;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = table[i ^ 1] + 1; // expect uninitialized
}
