// Every detector reports from many groups, in two launches side by side. The races are within a group, which one
// thread has to itself, so whatever ThreadSanitizer finds is Kiln's own.
//! buffer table int 4096 =index
//! buffer fresh int 4096
//! buffer first int 4096
//! buffer second int 4096
//! buffer own int 4096 =0
//! buffer other_own int 4096 =0
//! buffer sum int 1 =0
//! buffer other_sum int 1 =0
//! finish
//! launch at_once 4096/128 table fresh first own sum
//! queue 1
//! launch at_once 4096/128 table fresh second other_own other_sum
//! read second
//! queue 0
//! read first
kernel void at_once(global int *table, global const int *fresh, global int *out, global int *own, global int *sum)
{
    local int slots[128];
    int i = get_global_id(0), j = get_local_id(0);
    slots[j] = table[2 * i] + table[j];
    out[i] = slots[127 - j] + fresh[i];
    if (j < 100)
        barrier(CLK_LOCAL_MEM_FENCE);
    own[i] = i;
    if (own[i ^ 64] >= 0)
        out[i] += atomic_add(sum, j);
}
