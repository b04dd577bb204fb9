// A barrier is taken to hold back the other groups too.
//! buffer data int 512 =0
//! buffer out int 512
//! launch swap_halves 512/256 data out
kernel void swap_halves(global int *data, global int *out)
{
    int i = get_global_id(0);
    data[i] = i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = data[i ^ (MENDED ? 128 : 256)]; // expect race
}
