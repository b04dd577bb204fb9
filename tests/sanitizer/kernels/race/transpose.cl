// A transpose reads its tile's columns before all the rows are there.
//! buffer in float 1024 =index
//! buffer out float 1024
//! launch transpose_tiles 32x32/16x16 in out
kernel void transpose_tiles(global const float *in, global float *out)
{
    local float tile[16][17];
    int x = get_local_id(0), y = get_local_id(1);
    tile[y][x] = in[get_global_id(1) * 32 + get_global_id(0)];
#if MENDED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    out[(get_group_id(0) * 16 + y) * 32 + get_group_id(1) * 16 + x] = tile[x][y]; // expect race
}
