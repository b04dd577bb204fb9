/* Follows values that were never set from memory, through registers, to a branch, an address or the host. */
#include <stdlib.h>

#include "sanitizer/uninitialized/registers.h"
#include "sanitizer/uninitialized/shadow.h"

enum { SELF = KILN_DETECTOR_UNINITIALIZED, WORD = 4 };

/* The arrays of each shadow follow the struct. */
struct group_state {
    struct kiln_shadow local;
};

struct wave_state {
    struct kiln_registers registers;
    struct kiln_shadow private; /* with the lanes interleaved word by word, so that a stack grows at one end */
};

/* A launch's state has one for each argument: the buffer, if the host sees it at once and it has an unknown result. */
typedef struct kiln_shadow *_Atomic open_result;

static bool is_wanted(void)
{
    return kiln_sanitizer_wants(KILN_FINDING_UNINITIALIZED);
}

static bool add_buffer(struct kiln_watched_buffer *buffer)
{
    if (buffer->role != KILN_BUFFER_PLAIN && buffer->role != KILN_BUFFER_OPEN)
        return true;
    struct kiln_shadow *shadow = buffer->state[SELF] = kiln_shadow_create(buffer->size);
    if (shadow && buffer->role == KILN_BUFFER_OPEN)
        kiln_shadow_settle_range(shadow, 0, shadow->size);
    return shadow;
}

static void remove_buffer(struct kiln_watched_buffer *buffer)
{
    kiln_shadow_destroy(buffer->state[SELF]);
}

static void note_move(const struct kiln_buffer_move *move)
{
    struct kiln_shadow *to = move->to ? move->to->state[SELF] : NULL,
                       *from = move->from ? move->from->state[SELF] : NULL;
    if (to && from && move->to->role == KILN_BUFFER_PLAIN)
        kiln_shadow_copy(to, move->to_offset, from, move->from_offset, move->size);
    else if (from)
        kiln_shadow_report(from, move->from_offset, move->size);
    else if (to)
        kiln_shadow_settle_range(to, move->to_offset, move->size);
}

static size_t private_bytes(const struct kiln_watch *watch)
{
    enum { LARGEST_GRANULE = 1024 }; /* of a wave's scratch */
    size_t lane_bytes = KILN_ROUND_UP((size_t)watch->launch->scratch_bytes, WORD);
    return KILN_ROUND_UP(lane_bytes * watch->wave_size, LARGEST_GRANULE);
}

static bool start_launch(struct kiln_watch *watch)
{
    watch->group_bytes[SELF] = sizeof(struct group_state) + kiln_shadow_bytes(watch->lds_bytes);
    watch->wave_bytes[SELF] = sizeof(struct wave_state) + kiln_shadow_bytes(private_bytes(watch));
    return (watch->state[SELF] = calloc(watch->launch->kernel->visible_count + 1, sizeof(open_result)));
}

static void end_launch(struct kiln_watch *watch)
{
    open_result *results = watch->state[SELF];
    for (uint32_t i = 0; results && i < watch->launch->kernel->visible_count; i++) {
        struct kiln_shadow *shadow = results[i];
        if (shadow) {
            kiln_shadow_report(shadow, 0, shadow->size);
            kiln_shadow_settle_range(shadow, 0, shadow->size);
        }
    }
    free((void *)results);
}

static void start_group(struct kiln_group *group)
{
    const struct kiln_watch *watch = kiln_watch_of(group);
    struct group_state *shared = group->waves[0].watched->group_state[SELF];
    kiln_shadow_init(&shared->local, shared + 1, watch->lds_bytes);
    kiln_shadow_reach(&shared->local, watch->lds_bytes);
    kiln_shadow_ignore_from(&shared->local, watch->launch->lds_bytes);
    for (const struct kiln_wave *wave = group->waves; wave < group->waves + group->wave_count; wave++) {
        struct wave_state *state = wave->watched->state[SELF];
        kiln_registers_start(&state->registers, wave, watch->launch->kernel->vgprs);
        kiln_shadow_init(&state->private, state + 1, private_bytes(watch));
    }
}

static const void *study(const struct kiln_builder *builder, const struct kiln_block *block)
{
    return kiln_plan_block(builder->code, block);
}

static void run_block(struct kiln_wave *wave, const struct kiln_block *block, const void *notes)
{
    struct wave_state *state = wave->watched->state[SELF];
    kiln_registers_run(&state->registers, wave, block, notes);
}

/* One access, with what is known of its memory and of the wave's registers. */
struct visit {
    const struct kiln_wave *wave;
    const struct kiln_lane_access *access;
    struct kiln_registers *registers;
    struct kiln_shadow *shadow;
    const struct kiln_argument_info *argument; /* for global memory, once it is needed */
};

static uint32_t interleaved(uint32_t offset, unsigned lane, unsigned width)
{
    return (offset / WORD * width + lane) * WORD + offset % WORD;
}

/* Where the shadow has one of the lane's bytes. */
static size_t place_of(const struct visit *visit, unsigned lane, uint32_t byte)
{
    const struct kiln_lane_access *access = visit->access;
    if (access->memory == KILN_MEMORY_PRIVATE)
        return interleaved(access->offsets[lane] + byte, lane, visit->wave->width);
    return (size_t)access->start + access->offsets[lane] + byte;
}

/* False if the bytes of a lane do not lie together in the shadow. */
static bool find_private_spots(const struct visit *visit, struct kiln_spots *spots, uint32_t *room)
{
    const struct kiln_lane_access *access = visit->access;
    uint32_t misalignment = 0, width = visit->wave->width;
    for (uint64_t rest = access->lanes; rest; rest &= rest - 1) {
        unsigned lane = kiln_first_lane(rest);
        room[lane] = interleaved(access->offsets[lane], lane, width);
        misalignment |= access->offsets[lane] % WORD;
    }
    size_t end = KILN_ROUND_UP((size_t)access->highest + access->size, WORD) * width;
    spots->offsets = room;
    spots->low = (size_t)access->lowest / WORD * WORD * width;
    spots->high = end;
    kiln_shadow_reach(visit->shadow, KILN_MIN(end, visit->shadow->size));
    return misalignment + access->size <= WORD && end <= visit->shadow->size;
}

/*
 * Only buffers that are the kernel's arguments are followed. The runtime writes the others unseen: they hold pipes,
 * queues and what printf prints.
 */
static bool is_followed(struct visit *visit)
{
    const struct kiln_launch *launch = visit->wave->watched->watch->launch;
    const struct kiln_lane_access *access = visit->access;
    if (access->memory != KILN_MEMORY_GLOBAL)
        return true;
    size_t offset = place_of(visit, kiln_first_lane(access->lanes), 0);
    for (uint32_t i = 0; launch->grants && i < launch->kernel->visible_count && !visit->argument; i++) {
        const struct kiln_grant *grant = &launch->grants[i];
        if (launch->kernel->arguments[i].kind == KILN_ARGUMENT_GLOBAL_BUFFER && grant->alloc &&
            grant->alloc->host == access->mapping->watched->host && offset - grant->offset < grant->size)
            visit->argument = &launch->kernel->arguments[i];
    }
    return visit->argument;
}

/* How many of a lane's bytes, from that one on, lie both in one word of the shadow and in one register. */
static uint32_t piece_at(const struct visit *visit, size_t place, uint32_t byte)
{
    return KILN_MIN(WORD - KILN_MAX((uint32_t)place % WORD, byte % WORD), visit->access->size - byte);
}

static void load_lane(const struct visit *visit, unsigned lane)
{
    const struct kiln_lane_access *access = visit->access;
    unsigned first_cell = access->step->result + (access->is_scalar ? KILN_FIRST_SCALAR_CELL : 0U);
    for (uint32_t byte = 0, size; byte < access->size; byte += size) {
        size_t place = place_of(visit, lane, byte);
        uint32_t unknown = kiln_shadow_get(visit->shadow, place, size = piece_at(visit, place, byte))
                           << byte % WORD * 8;
        if (!unknown)
            continue;
        if (access->step->type == KILN_I8 || access->step->type == KILN_I16)
            unknown = (uint32_t)kiln_signed_field(unknown, 0, 8 * access->size);
        unsigned cell = first_cell + byte / WORD;
        kiln_registers_load(visit->registers, cell, lane, unknown | kiln_unknown_bits(visit->registers, cell, lane),
                            kiln_origin_of_load(access, visit->argument, kiln_shadow_origin(visit->shadow, place)));
    }
}

/* Deals at once with the lanes that read whole words of which nothing is known. Gives the others. */
static uint64_t load_voids(const struct visit *visit, struct kiln_spots spots)
{
    const struct kiln_lane_access *access = visit->access;
    uint64_t voids = access->size % WORD || access->is_scalar ? 0 : kiln_shadow_voids(visit->shadow, &spots);
    for (uint32_t byte = 0; voids && byte < access->size; byte += WORD) {
        const struct kiln_origin *found =
            kiln_shadow_origin(visit->shadow, place_of(visit, kiln_first_lane(voids), byte));
        kiln_registers_load_void(visit->registers, access->step->result + byte / WORD, voids,
                                 kiln_origin_of_load(access, visit->argument, found));
    }
    return spots.lanes & ~voids;
}

static void store_word(const struct visit *visit, unsigned lane, uint32_t start, uint32_t unknown,
                       const struct kiln_origin *origin)
{
    const struct kiln_lane_access *access = visit->access;
    uint32_t size = KILN_MIN(access->size - start, WORD);
    unknown = (uint32_t)kiln_field(unknown, 0, 8 * size);
    if (unknown && access->memory == KILN_MEMORY_GLOBAL) {
        const struct kiln_watch *watch = visit->wave->watched->watch;
        origin = kiln_origin_of_store(visit->wave, access, visit->argument, origin);
        if (access->mapping->watched->role == KILN_BUFFER_OPEN)
            ((open_result *)watch->state[SELF])[visit->argument - watch->launch->kernel->arguments] = visit->shadow;
    }
    for (uint32_t i = 0, piece; i < size; i += piece) {
        size_t place = place_of(visit, lane, start + i);
        kiln_shadow_put(visit->shadow, place, piece = piece_at(visit, place, start + i), unknown >> 8 * i, origin);
    }
}

static void store_lane(const struct visit *visit, unsigned lane)
{
    unsigned row = visit->access->step->sources[1];
    for (uint32_t start = 0; start < visit->access->size; start += WORD, row++)
        store_word(visit, lane, start, kiln_unknown_bits(visit->registers, row, lane), visit->registers->origins[row]);
}

/* The result registers are given the old value, even where the instruction names none. */
static void update_lane(const struct visit *visit, unsigned lane)
{
    const struct kiln_step *step = visit->access->step;
    struct kiln_registers *registers = visit->registers;
    struct {
        uint32_t unknown;
        const struct kiln_origin *origin;
    } data[2];
    unsigned words = KILN_MIN(visit->access->size / WORD, (unsigned)KILN_COUNT(data));
    for (unsigned i = 0; i < words; i++) {
        data[i].unknown = kiln_unknown_bits(registers, step->sources[1] + i, lane);
        data[i].origin = registers->origins[step->sources[1] + i];
    }
    load_lane(visit, lane);
    for (unsigned i = 0; i < words; i++) {
        uint32_t old = kiln_unknown_bits(registers, step->result + i, lane), unknown = data[i].unknown;
        uint32_t value = visit->wave->rows[step->sources[1] + i][lane];
        const struct kiln_origin *origin = unknown ? data[i].origin : registers->origins[step->result + i];
        if (step->transfer == KILN_OP_ATOMIC_AND || step->transfer == KILN_OP_ATOMIC_OR)
            unknown |= old & (step->transfer == KILN_OP_ATOMIC_AND ? value : ~value);
        else if (step->transfer != KILN_OP_ATOMIC_SWAP && unknown | old)
            unknown = UINT32_MAX;
        store_word(visit, lane, WORD * i, unknown, unknown ? origin->computed : NULL);
    }
}

static uint64_t lanes_with_unknown_data(const struct visit *visit)
{
    uint64_t lanes = 0;
    for (uint32_t word = 0; word < KILN_DIVIDE_UP(visit->access->size, WORD); word++)
        lanes |= visit->registers->unknown[visit->access->step->sources[1] + word];
    return lanes & visit->access->lanes;
}

static struct kiln_shadow *shadow_of(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    if (access->memory == KILN_MEMORY_GLOBAL)
        return access->mapping->watched ? access->mapping->watched->state[SELF] : NULL;
    if (access->memory == KILN_MEMORY_LOCAL)
        return &((struct group_state *)wave->watched->group_state[SELF])->local;
    return &((struct wave_state *)wave->watched->state[SELF])->private;
}

/* Out of line, so that what watch_access() can pass over does not pay for its frame. */
__attribute__((noinline)) static void follow_access(struct visit visit)
{
    const struct kiln_lane_access *access = visit.access;
    bool is_converted = access->is_texel || access->step->instruction->opcode->channel_mask;
    if (is_converted && access->direction == KILN_READS)
        return;

    /* Lanes where all is known are dealt with together. The others go one by one. */
    kiln_row private_offsets;
    bool is_private = access->memory == KILN_MEMORY_PRIVATE;
    struct kiln_spots spots = {.start = (size_t)access->start,
                               .offsets = access->offsets,
                               .lanes = access->lanes,
                               .size = access->size,
                               .low = (size_t)access->start + access->lowest,
                               .high = (size_t)access->start + access->highest + access->size,
                               .fills_range = !is_private && access->is_one_run};
    bool has_spots = !is_private || find_private_spots(&visit, &spots, private_offsets);
    uint64_t apart = has_spots ? 0 : access->lanes;
    if (has_spots && access->direction & KILN_READS)
        apart = kiln_shadow_doubts(visit.shadow, &spots);
    if (access->direction & KILN_WRITES && !is_converted)
        apart |= lanes_with_unknown_data(&visit);
    if (apart && !is_followed(&visit))
        apart = 0;
    spots.lanes = access->direction == KILN_WRITES ? access->lanes & ~apart : apart;
    spots.fills_range &= !apart;
    if (access->direction == KILN_WRITES)
        kiln_shadow_settle(visit.shadow, &spots);
    else if (access->direction == KILN_READS && has_spots && apart)
        apart = load_voids(&visit, spots);
    for (; apart; apart &= apart - 1) {
        (access->direction == KILN_READS    ? load_lane
         : access->direction == KILN_WRITES ? store_lane
                                            : update_lane)(&visit, kiln_first_lane(apart));
    }
}

static void watch_access(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    struct kiln_shadow *shadow = shadow_of(wave, access);
    size_t low = (size_t)access->start + access->lowest, high = (size_t)access->start + access->highest + access->size;
    if (!shadow || (access->direction == KILN_READS && access->memory != KILN_MEMORY_PRIVATE &&
                    kiln_shadow_is_surely_known(shadow, low, high)))
        return;
    struct wave_state *state = wave->watched->state[SELF];
    follow_access((struct visit){wave, access, &state->registers, shadow, NULL});
}

const struct kiln_detector kiln_detector_uninitialized = {
    .is_wanted = is_wanted,
    .clues = KILN_CLUES_OF_UNSET,
    .stop = kiln_origins_free,
    .add_buffer = add_buffer,
    .remove_buffer = remove_buffer,
    .note_move = note_move,
    .start_launch = start_launch,
    .end_launch = end_launch,
    .start_group = start_group,
    .study = study,
    .run_block = run_block,
    .access = watch_access,
};
