// Two queues share out one buffer, and their halves overlap by an element. Both only read the table.
//! buffer table int 256 =index
//! buffer out int 256 =0
//! launch fill_half 128 table out 0
//! queue 1
//! wrong: launch fill_half 128 table out 127
//! mended: launch fill_half 128 table out 128
// expect host
kernel void fill_half(global int *table, global int *out, int first)
{
    out[first + get_global_id(0)] = table[get_global_id(0)];
}
