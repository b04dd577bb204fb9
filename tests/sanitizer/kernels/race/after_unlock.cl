// A sum is updated after its lock has been given back.
//! options -cl-std=CL2.0
//! buffer lock int 1 =0
//! buffer sum int 1 =0
//! launch add_under_lock 8/1 lock sum
kernel void add_under_lock(global atomic_int *lock, global int *sum)
{
    while (atomic_exchange_explicit(lock, 1, memory_order_acquire, memory_scope_device))
        continue;
#if MENDED
    *sum += 3;
#endif
    atomic_store_explicit(lock, 0, memory_order_release, memory_scope_device);
#if !MENDED
    *sum += 3; // expect race
#endif
}
