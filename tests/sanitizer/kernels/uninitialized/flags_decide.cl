// Branches on flags that the host forgot to set through a map.
//! buffer flags char 128
//! buffer out int 128 =0
//! mended: map flags write
//! mended: unmap flags
//! launch flags_decide 128/64 out flags
kernel void flags_decide(global int *out, global const char *flags)
{
    if (flags[get_global_id(0)] == 7) // expect uninitialized
        out[get_global_id(0)] = 1;
}
