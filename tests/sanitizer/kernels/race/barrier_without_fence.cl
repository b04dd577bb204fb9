// A barrier with no flags leaves global memory unordered, which matters where a group spans two caches.
//! buffer data int 256 =0
//! buffer out int 256
//! launch reverse_globally 256/256 data out
kernel void reverse_globally(global int *data, global int *out)
{
    int i = get_global_id(0);
    data[i] = i;
    barrier(MENDED ? CLK_GLOBAL_MEM_FENCE : 0);
    out[i] = data[255 - i]; // expect race on gfx1100 gfx1201
}
