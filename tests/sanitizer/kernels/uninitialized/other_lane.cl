// Takes a value from a neighbouring lane that has none.
//! buffer in int 32 =index
//! buffer fresh int 32
//! buffer out int 32
//! launch other_lane 32/32 out in fresh
//! read out
kernel void other_lane(global int *out, global const int *in, global const int *fresh)
{
    int i = get_local_id(0), value = (i % 2 ? fresh : in)[i];
    out[i] = __builtin_amdgcn_ds_bpermute(4 * (MENDED ? i & ~1 : i ^ 1), value); // expect uninitialized
}
