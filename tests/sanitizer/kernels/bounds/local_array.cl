// A tile has room for 60 values, and the group has 64.
//! buffer data int 64 =index
//! launch small_tile 64/64 data
kernel void small_tile(global int *data)
{
    local int tile[MENDED ? 64 : 60];
    int i = get_local_id(0);
    tile[i] = data[i]; // expect bounds
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = tile[i / 2];
}
