// Groups hand over data in turns. Each turn begins by raising the flag for the one before, with no release.
//! options -cl-std=CL2.0
//! buffer data int 64 =0
//! buffer flags int 2 =0
//! launch hand_over_in_turns 2/1 data flags 9
kernel void hand_over_in_turns(global int *data, global atomic_int *flags, int turns)
{
    const memory_order order = MENDED ? memory_order_release : memory_order_relaxed;
    size_t group = get_group_id(0);
#pragma nounroll
    for (int turn = 0; turn <= turns; turn++) {
        atomic_store_explicit(flags + group, turn, order, memory_scope_device);
        data[32 * group + turn] = 42;
    }
    if (group == 1) {
        while (atomic_load_explicit(flags, memory_order_acquire, memory_scope_device) < turns)
            continue;
        data[63] = data[turns - 1]; // expect race
    }
}
