// A `constant` argument is changed through a cast.
//! buffer in int 64 =index
//! buffer out int 64 =0
//! launch patch_argument 64 in out 0
kernel void patch_argument(constant int *in, global int *out, int shift)
{
    int i = get_global_id(0);
    global int *place = MENDED ? out : (global int *)((size_t)in >> shift);
    place[i] = in[i] + 1; // expect read-only
}
