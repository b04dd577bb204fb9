/*
 * enqueue_kernel and its relatives, under the names that clang calls. The libraries' versions follow a null queue, take
 * CLK_NULL_EVENT for valid, give no cause under -g, and lack the queries about sub-groups.
 */
#ifdef ENQUEUE
typedef global struct kiln_queue_header *header_t;
typedef global struct kiln_queue_slot *slot_t;
typedef global struct kiln_queue_event *record_t;

#define WORD(place) ((volatile global atomic_uint *)&(place))
#define FAILURE(cause) (HAS_DEBUG_INFO ? (cause) : CLK_ENQUEUE_FAILURE)

enum { LARGEST_GROUP = 256, LOCAL_ALIGNMENT = sizeof(long16), DISPATCH_HEADER = 2 | 1 << 9 | 1 << 11 };

/* "Code Object V4/V5 Kernel Argument Metadata" in LLVM's "User Guide for AMDGPU Backend". */
struct hidden_arguments {
#if OBJECT_VERSION < 5
    ulong offset[3], printf_buffer, queue, slot, piece;
#else
    uint whole_groups[3];
    ushort group[3], remainder[3];
    ulong unused_0[2], offset[3];
    ushort dimensions;
    ulong printf_buffer, hostcall_buffer, piece, heap, queue, slot, unused_1[9], apertures, aql_queue, unused_2[6];
#endif
};
#define OWN ((constant struct hidden_arguments *)__builtin_amdgcn_implicitarg_ptr())

struct block {
    uint size, alignment;
};

struct request {
    queue_t queue;
    uint wait_count;
    const clk_event_t *wait_list;
    clk_event_t *out_event;
};

OVERLOAD bool is_valid_event(clk_event_t event)
{
    return __builtin_astype(event, ulong) != 0 && __builtin_astype(event, ulong) != ULONG_MAX;
}

static uint take_id(header_t header)
{
    return atomic_fetch_add_explicit(WORD(header->next_id), 1, RELAXED);
}

/* Sets a clear bit and gives its number, or -1. Each id tries another bit first, so that few contend. */
static int take_bit(ulong mask, uint count, uint id)
{
    for (uint bit = id % count, words_left = count / 32; words_left > 0;) {
        uint before = atomic_fetch_or_explicit(WORD(((global uint *)mask)[bit / 32]), 1U << bit % 32, RELAXED);
        if (!(before >> bit % 32 & 1))
            return bit;
        words_left -= before == UINT_MAX;
        bit = before == UINT_MAX ? (bit + 32) % count : bit / 32 * 32 + ctz(~before);
    }
    return -1;
}

static record_t take_event(header_t header, uint id, uint references)
{
    int index = take_bit(header->event_mask, header->event_count, id);
    if (index < 0)
        return 0;
    record_t event = (record_t)header->events + index;
    *event = (struct kiln_queue_event){.status = CL_SUBMITTED, .references = references};
    return event;
}

OVERLOAD clk_event_t create_user_event(void)
{
    header_t header = (header_t)OWN->queue;
    record_t event = header ? take_event(header, take_id(header), 1) : 0;
    return __builtin_astype(event ? (ulong)event : ULONG_MAX, clk_event_t);
}

static int check_request(struct request request)
{
    header_t header = __builtin_astype(request.queue, header_t);
    if (!header)
        return CLK_INVALID_QUEUE;
    if (request.wait_count > header->most_waits)
        return CLK_OUT_OF_RESOURCES;
    for (uint i = 0; i < request.wait_count; i++)
        if (!request.wait_list || !is_valid_event(request.wait_list[i]))
            return CLK_INVALID_EVENT_WAIT_LIST;
    return CLK_SUCCESS;
}

/* Takes a slot, and fills in what kernels and markers share. AMD's runtime needs an event for every marker. */
static int take_slot(struct request request, bool needs_event, private slot_t *out_slot)
{
    header_t header = __builtin_astype(request.queue, header_t);
    uint id = take_id(header);
    int index = take_bit(header->slot_mask, header->slot_count, id);
    if (index < 0)
        return CLK_DEVICE_QUEUE_FULL;
    record_t event = needs_event ? take_event(header, id, request.out_event ? 2 : 1) : 0;
    if (needs_event && !event) {
        atomic_fetch_and_explicit(WORD(((global uint *)header->slot_mask)[index / 32]), ~(1U << index % 32), RELAXED);
        return CLK_EVENT_ALLOCATION_FAILURE;
    }

    slot_t slot = *out_slot = (slot_t)(header + 1) + index;
    slot->id = id;
    slot->child_count = 0;
    slot->event = (ulong)event;
    slot->parent = OWN->slot;
    slot->wait_count = request.wait_count;
    for (uint i = 0; i < request.wait_count; i++) {
        retain_event(request.wait_list[i]);
        ((global ulong *)slot->wait_list)[i] = __builtin_astype(request.wait_list[i], ulong);
    }
    /* Last, as it may be an item of the wait list. */
    if (request.out_event)
        *request.out_event = __builtin_astype(event, clk_event_t);
    return CLK_SUCCESS;
}

static void publish(slot_t slot, kernel_enqueue_flags_t flags, enum kiln_slot_state state)
{
    slot->flags = flags;
    atomic_fetch_add_explicit(WORD(((slot_t)slot->parent)->child_count), 1, RELAXED);
    atomic_store_explicit(WORD(slot->state), state, memory_order_release, memory_scope_device);
}

OVERLOAD int enqueue_marker(queue_t queue, uint wait_count, const clk_event_t *wait_list, clk_event_t *out_event)
{
    struct request request = {queue, wait_count, wait_list, out_event};
    slot_t slot;
    int error = check_request(request);
    if (error || (error = take_slot(request, true, &slot)))
        return FAILURE(error);
    publish(slot, CLK_ENQUEUE_FLAGS_NO_WAIT, KILN_SLOT_MARKER);
    return CLK_SUCCESS;
}

static ulong group_items(const ndrange_t *range)
{
    return range->localWorkSize[0] * range->localWorkSize[1] * range->localWorkSize[2];
}

static bool is_valid_range(const ndrange_t *range)
{
    bool is_valid = range->workDimension - 1 < 3 && group_items(range) <= LARGEST_GROUP;
    for (int i = 0; i < 3; i++)
        is_valid &= range->globalWorkSize[i] <= UINT_MAX && range->localWorkSize[i] <= LARGEST_GROUP &&
                    (range->localWorkSize[i] > 0 || range->globalWorkSize[i] == 0);
    return is_valid;
}

static void write_range(const ndrange_t *range, slot_t slot, global struct hidden_arguments *hidden)
{
    for (int i = 0; i < 3; i++) {
        uint grid = slot->packet.grid[i] = range->globalWorkSize[i];
        uint group = slot->packet.group[i] = max(range->localWorkSize[i], 1UL);
        hidden->offset[i] = range->globalWorkOffset[i];
#if OBJECT_VERSION >= 5
        hidden->whole_groups[i] = grid / group;
        hidden->group[i] = group;
        hidden->remainder[i] = grid % group;
        hidden->dimensions = range->workDimension;
#endif
    }
    slot->packet.dimensions = range->workDimension;
}

static void write_inheritance(slot_t slot, global struct hidden_arguments *hidden)
{
    hidden->printf_buffer = OWN->printf_buffer;
    hidden->queue = OWN->queue;
    hidden->slot = (ulong)slot;
    hidden->piece = 0;
#if OBJECT_VERSION >= 5 && defined(__GFX8__)
    hidden->apertures = OWN->apertures;
    hidden->aql_queue = OWN->aql_queue;
#endif
}

/* Gives the local memory that the block needs in all, and with `out_offsets`, where each argument begins. */
static ulong place_locals(ulong used, uint count, private const size_t *sizes, global uint *out_offsets)
{
    for (uint i = 0; i < count; i++) {
        used = (used + LOCAL_ALIGNMENT - 1) & -LOCAL_ALIGNMENT;
        if (out_offsets)
            out_offsets[i] = used;
        used += min(sizes[i], (size_t)UINT_MAX);
    }
    return used;
}

INLINE int __enqueue_kernel_events_varargs(queue_t queue, kernel_enqueue_flags_t flags, private const ndrange_t *range,
                                           uint wait_count, const clk_event_t *wait_list, clk_event_t *out_event,
                                           const struct kiln_block_handle *handle, const struct block *block,
                                           uint local_count, private const size_t *local_sizes)
{
    struct request request = {queue, wait_count, wait_list, out_event};
    int error = check_request(request);
    if (error || !is_valid_range(range))
        return FAILURE(error ? error : CLK_INVALID_NDRANGE);
    for (uint i = 0; i < local_count; i++)
        if (local_sizes[i] == 0)
            return FAILURE(CLK_INVALID_ARG_SIZE);
    uint size = block->size, locals_at = (size + 3) & -4, hidden_at = (locals_at + 4 * local_count + 7) & -8;
    if (hidden_at + sizeof(struct hidden_arguments) > __builtin_astype(queue, header_t)->most_argument_bytes ||
        place_locals(handle->lds_bytes, local_count, local_sizes, 0) > LDS_BYTES)
        return FAILURE(CLK_OUT_OF_RESOURCES);
    slot_t slot;
    if ((error = take_slot(request, out_event != 0, &slot)))
        return FAILURE(error);

    global char *arguments = (global char *)slot->packet.arguments;
    __builtin_memcpy((global ulong *)arguments, (const ulong *)block, size);
    write_range(range, slot, (global struct hidden_arguments *)(arguments + hidden_at));
    write_inheritance(slot, (global struct hidden_arguments *)(arguments + hidden_at));
    slot->packet.header = DISPATCH_HEADER;
    slot->packet.scratch_bytes = handle->scratch_bytes;
    slot->packet.lds_bytes =
        place_locals(handle->lds_bytes, local_count, local_sizes, (global uint *)(arguments + locals_at));
    slot->packet.descriptor = handle->descriptor;
    slot->packet.signal = 0;
    publish(slot, flags, KILN_SLOT_KERNEL);
    return CLK_SUCCESS;
}

INLINE int __enqueue_kernel_varargs(queue_t queue, kernel_enqueue_flags_t flags, private const ndrange_t *range,
                                    const void *handle, const void *block, uint count, private const size_t *sizes)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, handle, block, count, sizes);
}

INLINE int __enqueue_kernel_basic_events(queue_t queue, kernel_enqueue_flags_t flags, private const ndrange_t *range,
                                         uint wait_count, const clk_event_t *wait_list, clk_event_t *out_event,
                                         const void *handle, const void *block)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, wait_count, wait_list, out_event, handle, block, 0, 0);
}

INLINE int __enqueue_kernel_basic(queue_t queue, kernel_enqueue_flags_t flags, private const ndrange_t *range,
                                  const void *handle, const void *block)
{
    return __enqueue_kernel_events_varargs(queue, flags, range, 0, 0, 0, handle, block, 0, 0);
}

#ifdef GENERIC_RANGE
typedef const ndrange_t *range_t;
#else
typedef private const ndrange_t *range_t;
#endif

extern constant bool __oclc_wavefrontsize64;

INLINE uint __get_kernel_preferred_work_group_size_multiple_impl(const void *handle, const void *block)
{
    return __oclc_wavefrontsize64 ? 64 : 32;
}

INLINE uint __get_kernel_max_sub_group_size_for_ndrange_impl(range_t range, const void *handle, const void *block)
{
    return min((uint)group_items(range), __get_kernel_preferred_work_group_size_multiple_impl(handle, block));
}

INLINE uint __get_kernel_sub_group_count_for_ndrange_impl(range_t range, const void *handle, const void *block)
{
    uint wave = __get_kernel_preferred_work_group_size_multiple_impl(handle, block);
    return (group_items(range) + wave - 1) / wave;
}
#endif
