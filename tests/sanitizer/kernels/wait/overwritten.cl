// Reuses the register of a load whose result is not needed, which may then land on the new value.
//! options -Iwait
//! buffer in int 256 =index
//! buffer out int 256
//! launch overwritten 64/64 out in
#include "waits.h"

kernel void overwritten(global int *out, global const int *in)
{
    int i = get_global_id(0), value;
    __asm__ volatile("global_load_dword %0, %1, off" : "=v"(value) : "v"(in + i));
    if (MENDED)
        __asm__ volatile(WAIT_FOR_LOADS(0));
    __asm__ volatile("v_mov_b32 %0, 0" : "+v"(value)); // expect wait
    out[i] = value;
}
