// Reads a neighbour past the part of a tile that was loaded. The twin reads it too, and then discards it.
//! buffer in int 128 =index
//! buffer out int 128
//! launch halo 128/64 out in
//! read out
kernel void halo(global int *out, global const int *in)
{
    local int tile[65];
    int i = get_local_id(0);
    tile[i] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    int next = ((volatile local int *)tile)[i + 1]; // expect uninitialized
    out[get_global_id(0)] = MENDED && i == 63 ? 0 : next;
}
