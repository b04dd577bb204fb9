// Counts on two scalar loads finishing in order.
//! options -Iwait
//! buffer in int 256 =index
//! buffer out int 256
//! launch scalar_order 64/64 out in
#include "waits.h"

kernel void scalar_order(global int *out, global const int *in)
{
    int first, second;
    __asm__ volatile("s_load_dword %0, %2, 0\n"
                     "s_load_dword %1, %2, 64\n" WAIT_FOR_SCALARS(1 - MENDED)
                     : "=&s"(first), "=&s"(second)
                     : "s"(in));
    __asm__ volatile("s_mulk_i32 %0, 3" : "+s"(first)); // expect wait
    __asm__ volatile(WAIT_FOR_SCALARS(0) : "+s"(second));
    out[get_global_id(0)] = first + second;
}
