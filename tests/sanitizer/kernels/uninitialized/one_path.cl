// A variable is set on one path only.
//! buffer in int 64 =index
//! buffer out int 64
//! launch one_path 64 out in
//! read out
kernel void one_path(global int *out, global const int *in)
{
    int sign;
    if (in[get_global_id(0)] > 9)
        sign = 1;
    else if (MENDED)
        sign = 0;
    out[get_global_id(0)] = sign; // expect uninitialized
}
