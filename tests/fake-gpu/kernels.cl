/* Built with no device library, and always run in groups of 64. */
#define LANE __builtin_amdgcn_workitem_id_x()
#define ITEM (__builtin_amdgcn_workgroup_id_x() * 64 + LANE)

kernel void increment(global uint *to, const global uint *from)
{
    to[ITEM] = from[ITEM] + 1;
}

/* Reads through the scalar cache. */
kernel void broadcast(global uint *to, constant uint *from)
{
    to[ITEM] = *from;
}

kernel void through_scratch(global uint *to, const global uint *from)
{
    volatile uint copies[100];
    for (uint i = 0; i < 100; i++)
        copies[i] = from[ITEM] + i;
    to[ITEM] = copies[LANE];
}

kernel void spin(global uint *to, const volatile global uint *from)
{
    *to = 1;
    while (*from == 0)
        continue;
}

kernel void trap(global uint *to, const global uint *from)
{
    __builtin_trap();
}
