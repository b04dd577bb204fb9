// A group reverses its values through local memory, with no barrier between the stores and the loads.
//! buffer data int 256 =index
//! launch reverse_group 256/256 data
kernel void reverse_group(global int *data)
{
    local int tile[256];
    int i = get_local_id(0);
    tile[i] = data[i];
#if MENDED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    data[i] = tile[255 - i]; // expect race
}
