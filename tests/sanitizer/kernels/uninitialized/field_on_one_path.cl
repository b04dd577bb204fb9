// A field of a private struct is set on one path only.
//! buffer in int 64 =index
//! buffer out int 64
//! launch field_on_one_path 64 out in
//! read out
kernel void field_on_one_path(global int *out, global const int *in)
{
    struct {
        int sign, size;
    } number;
    number.size = in[get_global_id(0)];
    if (number.size > 9)
        number.sign = 1;
    else if (MENDED)
        number.sign = -1;
    out[get_global_id(0)] = number.sign; // expect uninitialized
}
