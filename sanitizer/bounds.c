/*
 * Finds accesses outside what they were meant for. The emulator itself refuses most of them, since allocations and
 * sub-buffers lie far apart. For what lies within LDS and private memory, see amdgpu/clues.h.
 */
#include <inttypes.h>
#include <stdio.h>

#include "sanitizer/names.h"

enum { NEAR_MISS_BYTES = 1 << 20 };

/* Some memory that a kernel may use. */
struct range {
    uint64_t start, size;
};

/* What a group may use of its LDS. The kernel's own memory comes first, and each gap in it adds a range. */
struct local_ranges {
    bool needs_checks; /* the emulator would let more pass */
    uint32_t count, capacity;
    struct range items[];
};

static struct local_ranges *local_ranges_of(const struct kiln_wave *wave)
{
    return wave->watched->group_state[KILN_DETECTOR_BOUNDS];
}

static struct kiln_finding finding_at(const struct kiln_wave *wave, const struct kiln_step *step)
{
    return (struct kiln_finding){.kind = KILN_FINDING_BOUNDS, .pc = step->instruction->pc, .wave = wave};
}

static uint64_t distance(uint64_t address, struct range range)
{
    int64_t offset = (int64_t)(address - range.start);
    return offset < 0 ? range.start - address : (uint64_t)offset - KILN_MIN((uint64_t)offset, range.size);
}

/* These give what follows "wrote 4 bytes". */
static struct kiln_reason outside(uint64_t address, struct range range, const char *name)
{
    struct kiln_reason place;
    kiln_refuse(&place, "at offset %" PRId64 " of %s, which has %" PRIu64 " bytes", (int64_t)(address - range.start),
                name, range.size);
    return place;
}

static struct kiln_reason outside_global(const struct kiln_wave *wave, uint64_t address)
{
    struct kiln_emu_mapping nearest = kiln_space_nearest(wave->view->space, address);
    struct range range = {nearest.address, nearest.size};
    struct kiln_reason place;
    if (address < NEAR_MISS_BYTES)
        kiln_refuse(&place, "at offset %" PRIu64 " of a null pointer", address);
    else if (distance(address, range) > NEAR_MISS_BYTES)
        kiln_refuse(&place, "at 0x%" PRIx64 ", far from every buffer", address);
    else
        place = outside(address, range, kiln_name_mapping(wave->watched->watch, &nearest).text);
    return place;
}

static struct kiln_reason outside_local(const struct kiln_wave *wave, uint32_t offset)
{
    const struct kiln_watch *watch = wave->watched->watch;
    const struct local_ranges *ranges = local_ranges_of(wave);
    const struct range *nearest = ranges->items;
    uint64_t address = (uint64_t)(int32_t)offset; /* an index below the first variable wraps round */
    for (const struct range *range = nearest + 1; range < ranges->items + ranges->count; range++)
        if (range->size && (!nearest->size || distance(address, *range) < distance(address, *nearest)))
            nearest = range;

    const struct kiln_launch *launch = watch->launch;
    struct kiln_name name = {"a local array"};
    if (nearest->size == launch->kernel->lds_bytes)
        name = (struct kiln_name){"the kernel's own local memory"};
    for (uint32_t i = 0; launch->grants && i < launch->kernel->visible_count; i++)
        if (launch->kernel->arguments[i].kind == KILN_ARGUMENT_LOCAL_POINTER &&
            launch->grants[i].offset == nearest->start)
            snprintf(name.text, sizeof name.text, "local %.80s", kiln_name_argument(watch, i).text);
    return outside(address, *nearest, name.text);
}

static struct kiln_reason describe(const struct kiln_wave *wave, struct kiln_bad_access access)
{
    const struct kiln_watch *watch = wave->watched->watch;
    struct kiln_reason place;
    switch (access.kind) {
    case KILN_EMU_BAD_LDS_ADDRESS:
        return outside_local(wave, (uint32_t)access.address);
    case KILN_EMU_SCRATCH_OVERFLOW:
        return outside((uint64_t)(int32_t)access.address, (struct range){0, watch->launch->scratch_bytes},
                       "its private memory");
    case KILN_EMU_MISALIGNED:
        kiln_refuse(&place, "atomically, at an address that is not a multiple of %" PRIu64, access.size);
        return place;
    default:
        return outside_global(wave, access.address);
    }
}

static bool excuse(const struct kiln_wave *wave, const struct kiln_step *step, unsigned lane,
                   struct kiln_bad_access access)
{
    if (access.kind == KILN_EMU_READ_ONLY)
        return false;
    struct kiln_reporter *reporter = &wave->watched->watch->reporter;
    struct kiln_finding finding = finding_at(wave, step);
    if (!kiln_finding_repeats(reporter, &finding))
        kiln_finding_add(reporter, &finding, "work-item %s %s %" PRIu64 " byte%s %s", kiln_name_item(wave, lane).text,
                         access.is_write ? "wrote" : "read", access.size, access.size == 1 ? "" : "s",
                         describe(wave, access).text);
    return true;
}

/* A load may finish the last word, as the compiler widens short ones. */
static bool holds(struct range range, uint64_t offset, const struct kiln_lane_access *access)
{
    uint64_t end = range.start + range.size;
    return offset - range.start < range.size &&
           offset + access->size <= (access->direction == KILN_READS ? KILN_ROUND_UP(end, 4) : end);
}

static const struct range *find_holder(const struct range *ranges, uint32_t count, uint64_t offset,
                                       const struct kiln_lane_access *access)
{
    for (uint32_t i = 0; i < count; i++)
        if (holds(ranges[i], offset, access))
            return &ranges[i];
    return NULL;
}

static void check_ranges(const struct kiln_wave *wave, const struct kiln_lane_access *access,
                         const struct range *ranges, uint32_t count, enum kiln_emu_fault_kind kind)
{
    const struct range *holder = find_holder(ranges, count, access->lowest, access);
    if (holder && holds(*holder, access->highest, access))
        return;
    for (uint64_t rest = access->lanes; rest; rest &= rest - 1) {
        unsigned lane = kiln_first_lane(rest);
        uint32_t offset = access->offsets[lane];
        if (!(holder && holds(*holder, offset, access)) && !(holder = find_holder(ranges, count, offset, access)))
            excuse(wave, access->step, lane,
                   (struct kiln_bad_access){kind, offset, access->size, access->direction != KILN_READS});
    }
}

/* The emulator lets a load begin anywhere in a buffer's last word. */
static void check_last_word(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    for (uint64_t rest = access->lanes; rest; rest &= rest - 1) {
        uint64_t offset = kiln_offset_in_mapping(access, kiln_first_lane(rest));
        if (offset >= access->mapping->size)
            excuse(
                wave, access->step, kiln_first_lane(rest),
                (struct kiln_bad_access){KILN_EMU_BAD_ADDRESS, access->mapping->address + offset, access->size, false});
    }
}

static void check(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    const struct kiln_watch *watch = wave->watched->watch;
    const struct local_ranges *local = local_ranges_of(wave);
    if (access->memory == KILN_MEMORY_LOCAL && local->needs_checks)
        check_ranges(wave, access, local->items, local->count, KILN_EMU_BAD_LDS_ADDRESS);
    else if (access->memory == KILN_MEMORY_PRIVATE)
        check_ranges(wave, access, &(struct range){0, watch->launch->scratch_bytes}, 1, KILN_EMU_SCRATCH_OVERFLOW);
    else if (access->memory == KILN_MEMORY_GLOBAL && access->mapping->size % 4 && access->direction == KILN_READS)
        check_last_word(wave, access);
}

static const char *const mistakes[KILN_CLUE_COUNT] = {
    [KILN_CLUE_OUTSIDE_PRIVATE_ARRAY] = "went outside a private array",
    [KILN_CLUE_MISALIGNED] =
        "used a vector at an address that is no multiple of its size; vloadn and vstoren allow that",
};

static void follow_clue(struct kiln_wave *wave, const struct kiln_step *step)
{
    struct kiln_reporter *reporter = &wave->watched->watch->reporter;
    struct kiln_finding finding = finding_at(wave, step);
    if (kiln_exec(wave) && !kiln_finding_repeats(reporter, &finding))
        kiln_finding_add(reporter, &finding, "work-item %s %s",
                         kiln_name_item(wave, kiln_first_lane(kiln_exec(wave))).text,
                         mistakes[kiln_clue_of(step->instruction)]);
}

static void follow_gap(struct kiln_wave *wave, const struct kiln_step *step)
{
    struct local_ranges *ranges = local_ranges_of(wave);
    uint64_t gap = wave->sgprs[step->instruction->sources[0].number], after = gap + KILN_LOCAL_GAP_BYTES;
    for (struct range *range = ranges->items; range < ranges->items + ranges->count; range++) {
        uint64_t end = range->start + range->size;
        if (gap < range->start || after > end || ranges->count == ranges->capacity)
            continue;
        range->size = gap - range->start;
        ranges->items[ranges->count++] = (struct range){after, end - after};
        ranges->needs_checks = true;
        return;
    }
}

static void before(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    const struct kiln_operand *sources = instruction->sources;
    if (mistakes[kiln_clue_of(instruction)])
        kiln_emit_call(builder, follow_clue);
    else if (instruction->opcode->encoding == KILN_SOPC && sources[0].kind == KILN_SGPR &&
             sources[1].kind == KILN_CONSTANT && sources[1].value == KILN_GAP_CLUE)
        kiln_emit_call(builder, follow_gap);
}

static uint32_t most_ranges(const struct kiln_launch *launch)
{
    return 1 + launch->kernel->visible_count + launch->kernel->lds_bytes / KILN_LOCAL_GAP_BYTES;
}

static void start_group(struct kiln_group *group)
{
    const struct kiln_launch *launch = kiln_watch_of(group)->launch;
    struct local_ranges *ranges = local_ranges_of(group->waves);
    ranges->capacity = most_ranges(launch);
    ranges->count = 1;
    ranges->items[0] = (struct range){0, launch->grants ? launch->kernel->lds_bytes : launch->lds_bytes};
    ranges->needs_checks = ranges->items[0].size != group->waves->lds_bytes;
    for (uint32_t i = 0; launch->grants && i < launch->kernel->visible_count; i++)
        if (launch->kernel->arguments[i].kind == KILN_ARGUMENT_LOCAL_POINTER)
            ranges->items[ranges->count++] = (struct range){launch->grants[i].offset, launch->grants[i].size};
}

static bool start_launch(struct kiln_watch *watch)
{
    watch->group_bytes[KILN_DETECTOR_BOUNDS] =
        sizeof(struct local_ranges) + most_ranges(watch->launch) * sizeof(struct range);
    return true;
}

static bool is_wanted(void)
{
    return kiln_sanitizer_wants(KILN_FINDING_BOUNDS);
}

const struct kiln_detector kiln_detector_bounds = {.is_wanted = is_wanted,
                                                   .clues = KILN_CLUES_OF_BOUNDS | KILN_CLUES_OF_GAPS,
                                                   .start_launch = start_launch,
                                                   .start_group = start_group,
                                                   .before = before,
                                                   .access = check,
                                                   .excuse = excuse};
