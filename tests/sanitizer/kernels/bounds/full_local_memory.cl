// Two arrays take all of a group's local memory, which leaves no room for gaps, and an index counts bytes.
//! buffer data int 256 =index
//! launch fill_local_memory 256/256 data
kernel void fill_local_memory(global int *data)
{
    local int first[8192], second[8192];
    int i = get_local_id(0);
    first[32 * i] = data[i];
    second[32 * i * (MENDED ? 1 : 4)] = i; // expect bounds
    barrier(CLK_LOCAL_MEM_FENCE);
    data[i] = first[32 * (255 - i)] + second[128 * (i / 4)];
}
