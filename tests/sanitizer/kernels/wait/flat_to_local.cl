// Waits for vector loads after a flat load that reaches local memory.
//! options -Iwait -cl-std=CL2.0
//! buffer in int 256 =index
//! buffer out int 256
//! launch flat_to_local 64/64 out in
#include "waits.h"

kernel void flat_to_local(global int *out, global const int *in)
{
    local int staged[64];
    int i = get_local_id(0), value;
    staged[i] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    __asm__ volatile("flat_load_dword %0, %1\n" WAIT_FOR_LOADS(0) : "=v"(value) : "v"((int *)&staged[i]) : "memory");
    if (MENDED)
        __asm__ volatile(WAIT_FOR_LDS(0));
    __asm__ volatile("v_not_b32 %0, %0" : "+v"(value)); // expect wait
    out[i] = value;
}
