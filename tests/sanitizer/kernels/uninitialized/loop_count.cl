// Takes a loop's length, which is the same for all work-items, from a fresh buffer.
//! wrong: buffer count int 1
//! mended: buffer count int 1 =3
//! buffer out float 256 =1
//! launch loop_count 64 out count
kernel void loop_count(global float *restrict out, global const int *restrict count)
{
    for (int i = 0; i < *count; i++) // expect uninitialized
        out[64 * i + get_global_id(0)] *= 2;
}
