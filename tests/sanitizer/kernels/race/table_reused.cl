// A table is read once, and only after thousands of reads of another is it overwritten, with no barrier between.
//! buffer out int 128
//! launch reuse_table 128/128 out 3000
kernel void reuse_table(global int *out, int turns)
{
    local int first[128], second[128];
    int i = get_global_id(0);
    first[i] = second[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = i < 64 ? first[127 - i] : 0; // expect race
    for (int turn = 0; turn < turns; turn++)
        sum += second[(sum + turn) & 127];
    if (MENDED)
        barrier(CLK_LOCAL_MEM_FENCE);
    first[i] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = first[i ^ 1];
}
