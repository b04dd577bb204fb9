// Waits in the first round of a loop only.
//! options -Iwait
//! buffer in int 256 =index
//! buffer out int 256
//! launch skipped_in_loop 64/64 out in 3
#include "waits.h"

kernel void skipped_in_loop(global int *out, global const int *in, int rounds)
{
    int i = get_global_id(0), sum = 0;
#pragma nounroll
    for (int round = 0; round < rounds; round++) {
        int value;
        __asm__ volatile("global_load_dword %0, %1, off" : "=v"(value) : "v"(in + 64 * round + i));
        if (MENDED || round == 0)
            __asm__ volatile(WAIT_FOR_LOADS(0));
        __asm__ volatile("v_xor_b32 %0, %0, %1" : "+v"(sum) : "v"(value)); // expect wait
    }
    out[i] = sum;
}
