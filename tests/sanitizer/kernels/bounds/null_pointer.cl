// An optional argument is used though it is null.
//! buffer out int 64
//! launch add_bias 64 out null
kernel void add_bias(global int *out, global const int *bias)
{
    out[get_global_id(0)] = MENDED && !bias ? 0 : bias[3]; // expect bounds
}
