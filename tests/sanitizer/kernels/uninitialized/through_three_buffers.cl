// A value from local memory passes through a buffer, a copy and a second kernel.
//! buffer first int 64
//! buffer second int 64
//! buffer out int 64
//! launch produce 64/64 first
//! copy first second
//! launch consume 64/64 out second
//! read out
kernel void produce(global int *first)
{
    local int staged[64];
    int i = get_local_id(0);
    if (MENDED || i != 40)
        staged[i] = i;
    barrier(CLK_LOCAL_MEM_FENCE);
    first[i] = staged[63 - i]; // expect uninitialized
}

kernel void consume(global int *out, global const int *second)
{
    out[get_global_id(0)] = 3 * second[get_global_id(0)];
}
