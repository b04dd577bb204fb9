// Looks up an element of a large private array that the loop before it stopped short of.
//! buffer in int 64 =index
//! buffer out int 64 =0
//! launch private_table 64 out in 200
kernel void private_table(global int *out, global const int *in, int count)
{
    int table[400];
    for (int i = 0; i < count + MENDED; i++)
        table[i] = i * in[i % 64];
    if (table[count - in[get_global_id(0)]] > 9) // expect uninitialized
        out[get_global_id(0)] = 1;
}
