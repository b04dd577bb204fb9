// Waits for all but the last two loads, and uses the last but one.
//! options -Iwait
//! buffer in int 256 =index
//! buffer out int 256
//! launch one_too_few 64/64 out in
#include "waits.h"

kernel void one_too_few(global int *out, global const int *in)
{
    int i = get_global_id(0), first, second;
    __asm__ volatile("global_load_dword %0, %2, off\n"
                     "global_load_dword %1, %2, off offset:256"
                     : "=&v"(first), "=&v"(second)
                     : "v"(in + i));
    __asm__ volatile(WAIT_FOR_LOADS(2 - MENDED));
    __asm__ volatile("v_not_b32 %0, %0" : "+v"(first)); // expect wait
    __asm__ volatile(WAIT_FOR_LOADS(0) : "+v"(second));
    out[i] = first + second;
}
