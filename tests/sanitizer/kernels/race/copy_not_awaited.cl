// A tile is used before its asynchronous copy has been waited for.
//! buffer data int 256 =index
//! launch use_copy 256/256 data
kernel void use_copy(global int *data)
{
    local int tile[256];
    event_t copied = async_work_group_copy(tile, data, 256, 0);
#if MENDED
    wait_group_events(1, &copied);
#endif
    data[get_local_id(0)] = tile[255 - get_local_id(0)]; // expect race
}
