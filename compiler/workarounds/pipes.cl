/*
 * Pipes, under the names that clang calls. The libraries' versions give the work-items of a wavefront overlapping
 * reservations, and rewind an emptied pipe while others still read it. Here the two counts only grow.
 */
#ifdef PIPES
typedef global struct kiln_pipe_header *pipe_t;

#define NO_PACKET ULONG_MAX
#define COUNT(field) ((volatile global atomic_ulong *)&(field))

static ulong count_of(volatile global atomic_ulong *count)
{
    return atomic_load_explicit(count, RELAXED);
}

/*
 * Moves `count` on by `wanted`, to at most `lead` past `other`, and gives its old value. One addition serves any number
 * of contenders. Those that overshoot take the count back down to where the first of them found it, and look again.
 */
static ulong claim(volatile global atomic_ulong *count, volatile global atomic_ulong *other, ulong lead, ulong wanted)
{
    ulong first = NO_PACKET;
    for (bool is_settled = false; !is_settled;) {
        ulong seen = count_of(count), limit = count_of(other) + lead;
        is_settled = seen <= limit && seen + wanted > limit;
        if (seen + wanted > limit)
            continue;
        seen = atomic_fetch_add_explicit(count, wanted, RELAXED);
        is_settled = seen + wanted <= limit;
        if (is_settled)
            first = seen;
        else
            atomic_fetch_min_explicit(count, seen, RELAXED);
    }
    return first;
}

static ulong claim_to_read(pipe_t p, uint wanted)
{
    return claim(COUNT(p->read_count), COUNT(p->written_count), 0, wanted);
}

static ulong claim_to_write(pipe_t p, uint wanted)
{
    return claim(COUNT(p->written_count), COUNT(p->read_count), p->capacity, wanted);
}

static global char *packet_at(pipe_t p, ulong number, uint size)
{
    return (global char *)(p + 1) + number % p->capacity * size;
}

INLINE int __read_pipe_4(pipe_t p, reserve_id_t id, uint index, void *to, uint size, uint alignment)
{
    if (!is_valid_reserve_id(id))
        return -1;
    __builtin_memcpy(to, packet_at(p, __builtin_astype(id, ulong) + index, size), size);
    return 0;
}

INLINE int __write_pipe_4(pipe_t p, reserve_id_t id, uint index, const void *from, uint size, uint alignment)
{
    if (!is_valid_reserve_id(id))
        return -1;
    __builtin_memcpy(packet_at(p, __builtin_astype(id, ulong) + index, size), from, size);
    return 0;
}

#define DIRECTION(verb, pointer, suffix)                                                                               \
    INLINE reserve_id_t __reserve_##verb##_pipe(pipe_t p, uint count, uint size, uint alignment)                       \
    {                                                                                                                  \
        return __builtin_astype(claim_to_##verb(p, count), reserve_id_t);                                              \
    }                                                                                                                  \
    INLINE reserve_id_t __sub_group_reserve_##verb##_pipe(pipe_t p, uint count, uint size, uint alignment)             \
    {                                                                                                                  \
        ulong first = get_sub_group_local_id() == 0 ? claim_to_##verb(p, count) : 0;                                   \
        return __builtin_astype(sub_group_broadcast(first, 0), reserve_id_t);                                          \
    }                                                                                                                  \
    INLINE reserve_id_t __work_group_reserve_##verb##_pipe(pipe_t p, uint count, uint size, uint alignment)            \
    {                                                                                                                  \
        ulong first = get_local_linear_id() == 0 ? claim_to_##verb(p, count) : 0;                                      \
        return __builtin_astype(work_group_broadcast(first, 0, 0, 0), reserve_id_t);                                   \
    }                                                                                                                  \
    INLINE int __##verb##_pipe_2(pipe_t p, pointer packet, uint size, uint alignment)                                  \
    {                                                                                                                  \
        return __##verb##_pipe_4(p, __reserve_##verb##_pipe(p, 1, size, alignment), 0, packet, size, alignment);       \
    }                                                                                                                  \
    INLINE uint __get_pipe_num_packets_##suffix(pipe_t p, uint size, uint alignment)                                   \
    {                                                                                                                  \
        return clamp((long)(count_of(COUNT(p->written_count)) - count_of(COUNT(p->read_count))), 0L,                   \
                     (long)p->capacity);                                                                               \
    }

DIRECTION(read, void *, ro)
DIRECTION(write, const void *, wo)
#endif
