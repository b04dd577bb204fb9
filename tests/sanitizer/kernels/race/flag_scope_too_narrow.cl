// A group waits for another's flag, but acquires only what its own group has written.
//! options -cl-std=CL2.0
//! buffer data int 64 =0
//! buffer flag int 1 =0
//! launch hand_over_unacquired 2/1 data flag 9
kernel void hand_over_unacquired(global int *data, global atomic_int *flag, int place)
{
    if (get_group_id(0) == 0) {
        data[9] = 42;
        atomic_store_explicit(flag, 1, memory_order_release, memory_scope_device);
    } else {
        while (!atomic_load_explicit(flag, memory_order_relaxed, memory_scope_device))
            continue;
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire,
                               MENDED ? memory_scope_device : memory_scope_work_group);
        data[0] = data[place]; // expect race
    }
}
