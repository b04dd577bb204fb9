// Scales the old output by zero in place of ignoring it, which gives NaN if it held one.
//! buffer c float 64
//! buffer a float 64 =1
//! launch scale_and_add 64 c a 0.0
//! read c
kernel void scale_and_add(global float *c, global const float *a, float beta)
{
    size_t i = get_global_id(0);
    c[i] = MENDED && beta == 0 ? a[i] : a[i] + beta * c[i]; // expect uninitialized
}
