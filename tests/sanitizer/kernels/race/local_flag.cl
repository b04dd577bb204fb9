// One wave hands data to another through a local flag, and raises it too early.
//! options -cl-std=CL2.0
//! buffer data int 2 =index
//! launch hand_over_locally 128/128 data
kernel void hand_over_locally(global int *data)
{
    local int message;
    local atomic_int flag;
    if (get_local_id(0) == 0) {
        message = 0;
        atomic_init(&flag, 0);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        if (MENDED)
            message = data[1];
        atomic_store_explicit(&flag, 1, memory_order_release, memory_scope_work_group);
        if (!MENDED)
            message = data[1];
    } else if (get_local_id(0) == 64) {
        while (!atomic_load_explicit(&flag, memory_order_acquire, memory_scope_work_group))
            continue;
        data[0] = message; // expect race
    }
}
