// Only the first half of each wave reaches a barrier.
//! buffer data int 128 =index
//! launch barrier_for_some 128/128 data
kernel void barrier_for_some(global int *data)
{
    int i = get_local_id(0);
    if (MENDED || i % 32 < 16) {
        data[i] += 1;
        barrier(CLK_GLOBAL_MEM_FENCE); // expect barrier
    }
}
