// The host writes a range that ends within a page, and the kernel reads one element more.
//! buffer in short 8000
//! part written in 1024 5001
//! buffer out short 8000 =0
//! write written
//! wrong: launch partly_written 5002 out in
//! mended: launch partly_written 5001 out in
//! read out
kernel void partly_written(global short *out, global const short *in)
{
    out[get_global_id(0)] = in[1024 + get_global_id(0)]; // expect uninitialized
}
