// Waits for vector loads after a load from local memory.
//! options -Iwait
//! buffer in int 256 =index
//! buffer out int 256
//! launch wrong_counter 64/64 out in
#include "waits.h"

kernel void wrong_counter(global int *out, global const int *in)
{
    local int staged[64];
    int i = get_local_id(0), value;
    staged[i] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    __asm__ volatile("ds_read_b32 %0, %1" : "=v"(value) : "v"(&staged[63 - i]) : "memory");
#if MENDED
    __asm__ volatile(WAIT_FOR_LDS(0));
#else
    __asm__ volatile(WAIT_FOR_LOADS(0));
#endif
    __asm__ volatile("v_not_b32 %0, %0" : "+v"(value)); // expect wait
    out[i] = value;
}
