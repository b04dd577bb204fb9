// Sets one bit of a fresh word, and tests its neighbour.
//! buffer words uint 64
//! buffer out int 64 =0
//! launch set_bit 64 words 4
//! wrong: launch test_bits 64 out words 12
//! mended: launch test_bits 64 out words 4
kernel void set_bit(global uint *words, uint bit)
{
    words[get_global_id(0)] |= bit;
}

kernel void test_bits(global int *out, global const uint *words, uint bits)
{
    if ((words[get_global_id(0)] & bits) == bits) // expect uninitialized
        out[get_global_id(0)] = 1;
}
