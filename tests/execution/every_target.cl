/* One kernel that touches what generations do differently. every_target.c works out the same words on the host. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

enum { ITEMS = 7 * 5 * 3, WORDS = 8 };

/* A real call, and a pointer that only the hardware can tell the space of. */
__attribute__((noinline)) uint add_to(uint *word, uint value)
{
    return *word += value;
}

kernel void k(global uint *out, global uint *counter, uint three)
{
    local uint shared[ITEMS];
    uint item = get_local_linear_id();
    uint group = get_group_id(0) + 2 * (get_group_id(1) + 3 * get_group_id(2));
    global uint *words = out + (group * ITEMS + item) * WORDS;
    words[0] = get_global_id(0) | get_global_id(1) << 8 | get_global_id(2) << 16;

    uint own[40];
    for (uint i = 0; i < 40; i++)
        own[i * three % 40] = item + i;
    shared[item] = group;
    words[1] = item;
    add_to(item % 3 == 0 ? (uint *)&own[3] : item % 3 == 1 ? (uint *)&shared[item] : (uint *)&words[1], 1000);
    barrier(CLK_LOCAL_MEM_FENCE);
    words[2] = own[item % 40 * three % 40] + own[three];
    words[3] = shared[ITEMS - 1 - item];

    words[4] = as_uint((float)((double)item / three));
    words[5] = (uint)((half)(item % 32) * (half)three + (half)group);
    words[6] = (uint)((0x123456789UL * item) >> three * 4) / (group + 1);
    uint16 lanes = (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) * item;
    words[7] = lanes[group % 16];
    atomic_add(counter, item);
}
