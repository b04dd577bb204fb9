// Each work-item reads its left neighbour's value. The waves run in the order that makes the result right.
//! buffer data int 256 =index
//! launch left_neighbour 256/256 data
kernel void left_neighbour(global int *data)
{
    local int row[256];
    int i = get_local_id(0);
    row[i] = data[i];
#if MENDED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    data[i] = row[max(i - 1, 0)]; // expect race
}
