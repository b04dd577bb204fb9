// Copies from an input that the host forgot to write.
//! buffer in int 128
//! buffer out int 128
//! mended: write in
//! launch copy_input 128/64 out in
//! map out read
//! unmap out
kernel void copy_input(global int *out, global const int *in)
{
    out[get_global_id(0)] = in[get_global_id(0)]; // expect uninitialized
}
