// One group hands data to another, and raises its flag with no release.
//! options -cl-std=CL2.0
//! buffer data int 64 =0
//! buffer flag int 1 =0
//! launch hand_over_unreleased 2/1 data flag 9
kernel void hand_over_unreleased(global int *data, global atomic_int *flag, int place)
{
    if (get_group_id(0) == 0) {
        data[9] = 42;
        atomic_store_explicit(flag, 1, MENDED ? memory_order_release : memory_order_relaxed, memory_scope_device);
    } else {
        while (!atomic_load_explicit(flag, memory_order_acquire, memory_scope_device))
            continue;
        data[0] = data[place]; // expect race
    }
}
