// Two neighbours in one wave write different values to one element.
//! buffer out int 64
//! launch halve_index 64/64 out
kernel void halve_index(global int *out)
{
    int i = get_global_id(0);
    out[MENDED ? i : i / 2] = i; // expect race
}
