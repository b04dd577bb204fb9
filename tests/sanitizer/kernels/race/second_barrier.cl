// A loop over tiles fills the next one while other waves still read the last.
//! buffer in float 1024 =index
//! buffer out float 256
//! launch sum_tiles 256/256 in out 4
kernel void sum_tiles(global const float *in, global float *out, int tiles)
{
    local float tile[256];
    int i = get_local_id(0);
    float sum = 0;
    for (int t = 0; t < tiles; t++) {
        tile[i] = in[t * 256 + i]; // expect race
        barrier(CLK_LOCAL_MEM_FENCE);
        sum += tile[(i + 128) % 256];
#if MENDED
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
    out[i] = sum;
}
