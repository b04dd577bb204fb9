// Uses the result of a load with no wait at all.
//! options -Iwait
//! buffer in int 256 =index
//! buffer out int 256
//! launch no_wait 64/64 out in
#include "waits.h"

kernel void no_wait(global int *out, global const int *in)
{
    int i = get_global_id(0), value;
    __asm__ volatile("global_load_dword %0, %1, off" : "=v"(value) : "v"(in + i));
    if (MENDED)
        __asm__ volatile(WAIT_FOR_LOADS(0) : "+v"(value));
    out[i] = value + 1; // expect wait
}
