// Counts into local bins of which only half were cleared.
//! buffer in uint 256 =index
//! buffer out uint 128
//! launch local_histogram 64/64 out in
//! read out
kernel void local_histogram(global uint *out, global const uint *in)
{
    local uint bins[128];
    int i = get_local_id(0);
    bins[i] = 0;
    if (MENDED)
        bins[i + 64] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int part = 0; part < 256; part += 64)
        atomic_inc(&bins[in[part + i] % 128]); // expect uninitialized
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = bins[i];
    out[i + 64] = bins[i + 64];
}
