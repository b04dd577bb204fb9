// Each side of a branch has a barrier of its own.
//! buffer data int 256 =index
//! launch two_barriers 128/128 data
kernel void two_barriers(global int *data)
{
    int i = get_local_id(0);
    if ((MENDED ? get_group_id(0) : i) < 64) {
        data[i] += 1;
        barrier(CLK_GLOBAL_MEM_FENCE); // expect barrier
        data[i + 128] = 3;
    } else {
        barrier(CLK_GLOBAL_MEM_FENCE);
        atomic_inc(&data[i]);
    }
}
