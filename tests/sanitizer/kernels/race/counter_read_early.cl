// A local counter is read while other waves may still be adding to it.
//! buffer data int 256 =index
//! launch total_group 256/256 data
kernel void total_group(global int *data)
{
    local int total;
    int i = get_local_id(0);
    if (i == 0)
        total = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&total, data[i]);
#if MENDED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    data[i] = total; // expect race
}
