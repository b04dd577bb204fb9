// The last group to finish sums the others' results. mem_fence orders memory only within a group.
//! options -cl-std=CL2.0
//! buffer results int 16 =0
//! buffer count int 1 =0
//! launch sum_when_last 2048/128 results count
#if MENDED
#define FENCE() atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device)
#else
#define FENCE() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif
kernel void sum_when_last(global int *results, global int *count)
{
    local bool is_last;
    int i = get_local_id(0);
    if (i == 0) {
        results[get_group_id(0)] = get_group_id(0);
        FENCE();
        is_last = atomic_inc(count) == get_num_groups(0) - 1;
        FENCE();
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (is_last && i >= 112)
        atomic_add(count, results[i - 112]); // expect race
}
