// A plain store stands where a relaxed atomic one was meant. Most GPUs have the same instruction for both.
//! options -cl-std=CL2.0
//! buffer any int 1 =0
//! launch name_any_item 512/128 any
kernel void name_any_item(global int *any)
{
#if MENDED
    atomic_store_explicit((global atomic_int *)any, get_global_id(0), memory_order_relaxed, memory_scope_device);
#else
    *any = get_global_id(0); // expect race
#endif
}
