// Kernels whose counts can be worked out on paper. profile_counts.py finds a line by the words of its last comment.
//! buffer in float 131072 =1
//! buffer out float 4096
//! launch coalesced 4096/256 out in
//! launch strided 4096/256 out in
//! launch unpadded 64x16/32x8 out in
//! launch padded 64x16/32x8 out in
//! launch kinds 256/256 out in
kernel void coalesced(global float *out, global const float *in)
{
    float value = in[get_global_id(0)]; // coalesced load
    out[get_global_id(0)] = value;      // coalesced store
}

kernel void strided(global float *out, global const float *in)
{
    float value = in[32 * get_global_id(0)]; // strided load
    out[get_global_id(0)] = value;           // strided store
}

// Of 64 by 64 floats, in tiles of 32 by 32. </table><script>document.title = "<b>&amp;</b>"</script> <!-- é
static void transpose(global float *out, global const float *in, local float *tile, int pitch)
{
    int x = get_local_id(0), left = 32 * get_group_id(0), top = 32 * get_group_id(1);
    for (int y = get_local_id(1); y < 32; y += 8) {
        float value = in[64 * (top + y) + left + x]; // row load
        tile[pitch * y + x] = value;                 // tile store
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int y = get_local_id(1); y < 32; y += 8) {
        float value = tile[pitch * x + y];      // tile load
        out[64 * (left + y) + top + x] = value; // row store
    }
}

kernel void unpadded(global float *out, global const float *in)
{
    local float tile[32 * 32];
    transpose(out, in, tile, 32);
}

kernel void padded(global float *out, global const float *in)
{
    local float tile[32 * 33];
    transpose(out, in, tile, 33);
}

kernel void kinds(global float *out, global const float *in)
{
    int i = get_global_id(0), vector, scalar;
    __asm__ volatile("v_mov_b32 %0, 1\n v_not_b32 %0, %0\n s_mov_b32 %1, 0\n s_nop 0\n s_branch 0" // five
                     : "=v"(vector), "=s"(scalar));
    if (i % 4 == 0)
        __asm__ volatile("v_mov_b32 %0, 1" : "=v"(vector)); // a quarter
    volatile float spilled[100];
    spilled[i % 100] = 1;           // scratch store
    float value = spilled[i % 100]; // scratch load
    ((global float4 *)out)[i] = value; // wide store
}
