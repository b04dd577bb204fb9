// A table in constant memory is changed through a cast.
//! buffer out int 64 =0
//! launch patch_table 64 out 0
constant int table[64] = {1, 2, 3};

kernel void patch_table(global int *out, int shift)
{
    int i = get_global_id(0);
    global int *place = MENDED ? out : (global int *)((size_t)table >> shift);
    place[i] = table[i] + 1; // expect read-only
}
