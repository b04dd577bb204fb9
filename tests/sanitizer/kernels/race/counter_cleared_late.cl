// One work-item clears a local counter, and the others count without waiting for it.
//! buffer out int 256
//! launch number_items 256/256 out
kernel void number_items(global int *out)
{
    local int count;
    if (get_local_id(0) == 0)
        count = 0; // expect race
#if MENDED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    out[get_local_id(0)] = atomic_inc(&count);
}
