// Counts a store among the loads, as only GCN and CDNA do.
//! options -Iwait
//! buffer in int 256 =index
//! buffer out int 256
//! launch store_counts 64/64 out in
#include "waits.h"

kernel void store_counts(global int *out, global const int *in)
{
    int i = get_global_id(0), value;
    __asm__ volatile("global_load_dword %0, %1, off\n"
                     "global_store_dword %2, %3, off\n" WAIT_FOR_LOADS(1 - MENDED)
                     : "=&v"(value)
                     : "v"(in + i), "v"(out + 64 + i), "v"(i));
    __asm__ volatile("v_not_b32 %0, %0" : "+v"(value)); // expect wait on gfx1100 gfx1201
    out[i] = value;
}
