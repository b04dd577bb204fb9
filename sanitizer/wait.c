/*
 * Finds registers that are used before the wait that covers their load. The emulator finishes every load at once, so
 * this keeps the count that a GPU keeps: AMD's instruction set manuals, "Data Dependency Resolution".
 */
#include <string.h>

#include "emulator/isa/layout.h"
#include "sanitizer/detector.h"

/*
 * The operations of a stream finish in the order of their issue, so a wait for N leaves at most its last N pending,
 * whatever else shares the counter. Scalar loads finish in any order, and only a wait for 0 proves one done.
 */
enum __attribute__((packed)) stream { VECTOR, SAMPLE, LDS, SCALAR, STREAM_COUNT, FLAT = STREAM_COUNT, NO_STREAM };

enum { SELF = KILN_DETECTOR_WAIT };
enum { FIRST_SGPR = KILN_VGPR_COUNT, REGISTER_COUNT = FIRST_SGPR + KILN_SGPR_COUNT };
enum { LOW_HALF = 1, HIGH_HALF = 2, BOTH_HALVES = 3 };

/* What a block does, as far as waits go. */
struct event {
    enum __attribute__((packed)) { END, READ, WRITE, ISSUE, LOAD, WAIT } kind;
    enum stream stream; /* for a write, that of the load which makes it */
    uint8_t halves;
    uint16_t number;      /* of the register, or of the operations that a wait leaves pending */
    uint16_t instruction; /* in the block */
};

struct notes {
    const struct kiln_instruction *const *instructions;
    /* If no load is pending at some point before this event, none is here, and nothing between the two is a mistake. */
    const struct event *calm;
    struct event events[];
};

struct load {
    uint64_t ticket; /* it is the stream's operation of that number */
    const struct kiln_instruction *instruction;
    enum stream stream;
    uint8_t halves;
};

struct counters {
    uint64_t issued[STREAM_COUNT], finished[STREAM_COUNT], last_load[STREAM_COUNT];
    unsigned loading;                           /* a bit for each stream whose last load is pending */
    bool flat_reached_lds, flat_reached_memory; /* in the block that is running */
    bool is_loaded[REGISTER_COUNT];
    struct load loads[REGISTER_COUNT]; /* the last into each register that `is_loaded` */
};

/* A block's events are listed twice: once to count them, and once to keep them. */
struct list {
    struct event *events;
    size_t count;
    uint32_t instruction;
    uint8_t cleared[REGISTER_COUNT]; /* the halves that have been checked, and not loaded since */
};

static void add_event(struct list *list, struct event event)
{
    event.instruction = (uint16_t)list->instruction;
    if (list->events)
        list->events[list->count] = event;
    list->count++;
}

static uint8_t halves_of(const struct kiln_instruction *instruction, const struct kiln_operand *operand)
{
    const struct kiln_opcode *opcode = instruction->opcode;
    bool is_loaded = operand == &instruction->result && opcode->operation == KILN_OP_LOAD;
    bool is_half = is_loaded ? opcode->low_half || opcode->high_half
                             : operand->kind == KILN_VGPR && (kiln_type_bytes(operand->type) <= 2 || opcode->mixed);
    if (!is_half)
        return BOTH_HALVES;
    bool is_high = operand->op_sel || operand->part == KILN_WORD_1 || (opcode->high_half && !opcode->mixed);
    return is_high ? HIGH_HALF : LOW_HALF;
}

static void add_registers(struct list *list, struct event event, unsigned first, unsigned count)
{
    for (unsigned number = first; number < KILN_MIN(first + count, REGISTER_COUNT); number++) {
        uint8_t *cleared = &list->cleared[number];
        event.number = (uint16_t)number;
        if (event.kind == LOAD || event.halves & ~*cleared)
            add_event(list, event);
        *cleared = event.kind == LOAD ? 0 : *cleared | event.halves;
    }
}

static void add_operand(struct list *list, struct event event, const struct kiln_instruction *instruction,
                        const struct kiln_operand *operand)
{
    event.halves = halves_of(instruction, operand);
    if (operand->kind == KILN_VGPR || (operand->kind == KILN_SGPR && operand->number != KILN_NULL))
        add_registers(list, event, operand->number + (operand->kind == KILN_SGPR ? FIRST_SGPR : 0U), operand->dwords);
}

static enum stream stream_of(const struct kiln_instruction *instruction)
{
    const struct kiln_opcode *opcode = instruction->opcode;
    if (opcode->encoding == KILN_SMEM || opcode->immediate == KILN_IMMEDIATE_QUESTION)
        return SCALAR;
    if (opcode->encoding < KILN_DS || opcode->operation == KILN_OP_NOTHING)
        return NO_STREAM;
    if (opcode->encoding == KILN_DS)
        return LDS;
    if (opcode->encoding == KILN_FLAT)
        return FLAT;
    return opcode->operation == KILN_OP_IMAGE_SAMPLE && instruction->layout->counts_samples_apart ? SAMPLE : VECTOR;
}

static void add_issue(struct list *list, const struct kiln_instruction *instruction, enum stream stream)
{
    bool is_store = instruction->sources[1].kind && !instruction->result.kind;
    bool counts_elsewhere = is_store && instruction->layout->counts_stores_apart;
    if (stream == FLAT)
        add_event(list, (struct event){.kind = ISSUE, .stream = LDS});
    stream = stream == FLAT ? VECTOR : stream;
    if (stream != VECTOR || !counts_elsewhere)
        add_event(list, (struct event){.kind = ISSUE, .stream = stream});
}

static void add_wait(struct list *list, enum stream stream, unsigned left)
{
    if (stream != SCALAR || !left)
        add_event(list, (struct event){.kind = WAIT, .stream = stream, .number = (uint16_t)left});
}

static void add_waits(struct list *list, const struct kiln_instruction *instruction)
{
    enum { COUNT_MASK = 63, SECOND_COUNT = 8 };
    const struct kiln_layout *layout = instruction->layout;
    unsigned bits = (unsigned)instruction->offset, awaits = instruction->opcode->awaits;
    unsigned loads = (awaits & KILN_AWAITS_LDS ? bits >> SECOND_COUNT : bits) & COUNT_MASK, others = bits & COUNT_MASK;
    if (instruction->opcode->immediate == KILN_IMMEDIATE_COUNTERS) {
        awaits = KILN_AWAITS_LOADS | KILN_AWAITS_SAMPLES | KILN_AWAITS_LDS | KILN_AWAITS_SCALARS;
        loads = kiln_vector_count(layout, bits);
        others = kiln_part_of(bits, layout->counters.scalar);
    }
    if (awaits & KILN_AWAITS_LOADS)
        add_wait(list, VECTOR, loads);
    if (awaits & KILN_AWAITS_SAMPLES)
        add_wait(list, SAMPLE, loads);
    if (awaits & KILN_AWAITS_LDS)
        add_wait(list, LDS, others);
    if (awaits & KILN_AWAITS_SCALARS)
        add_wait(list, SCALAR, others);
}

static void add_instruction(struct list *list, const struct kiln_instruction *it, unsigned wave_size)
{
    const struct kiln_opcode *opcode = it->opcode;
    const struct kiln_operand *const sources[] = {&it->sources[0], &it->sources[1], &it->sources[2], &it->resource,
                                                  &it->auxiliary};
    const struct event read = {.kind = READ, .stream = NO_STREAM, .halves = BOTH_HALVES};
    for (size_t i = it->listed_count ? 1 : 0; i < KILN_COUNT(sources); i++)
        add_operand(list, read, it, sources[i]);
    for (unsigned i = 0; i < it->listed_count; i++)
        add_registers(list, read, it->listed[i], 1);
    if (opcode->reads_vcc || opcode->operation == KILN_OP_S_JUMP_IF_VCC ||
        opcode->operation == KILN_OP_S_JUMP_UNLESS_VCC)
        add_registers(list, read, FIRST_SGPR + KILN_VCC, wave_size / 32);

    enum stream stream = stream_of(it);
    struct event write = {.kind = opcode->accumulates ? READ : WRITE, .stream = stream};
    add_operand(list, write, it, &it->result);
    add_operand(list, write, it, &it->mask_result);
    if (stream != NO_STREAM) {
        add_issue(list, it, stream);
        add_operand(list, (struct event){.kind = LOAD, .stream = stream}, it, &it->result);
    }
    add_waits(list, it);
}

static size_t list_events(const struct kiln_builder *builder, struct event *events)
{
    struct list list = {.events = events};
    for (; list.instruction < builder->instruction_count; list.instruction++) {
        const struct kiln_instruction *instruction = builder->instructions[list.instruction];
        for (unsigned part = 0; part <= instruction->has_partner; part++)
            add_instruction(&list, instruction + part, kiln_wave_size(builder));
    }
    add_event(&list, (struct event){.kind = END});
    return list.count;
}

static void report(const struct kiln_wave *wave, const struct kiln_instruction *instruction, const struct event *use,
                   const struct load *load)
{
    struct kiln_reporter *reporter = &wave->watched->watch->reporter;
    struct kiln_finding finding = {.kind = KILN_FINDING_WAIT,
                                   .pc = instruction->pc,
                                   .related_pc = load->instruction->pc,
                                   .related = "the load is here",
                                   .wave = wave};
    if (kiln_finding_repeats(reporter, &finding))
        return;
    unsigned file = use->number >= FIRST_SGPR ? FIRST_SGPR : use->number >= KILN_FIRST_AGPR ? KILN_FIRST_AGPR : 0;
    kiln_finding_add(reporter, &finding, "`%s` %s %c%u, but no wait has covered `%s`",
                     kiln_instruction_text(instruction).text, use->kind == READ ? "reads" : "overwrites",
                     file == FIRST_SGPR ? 's'
                     : file             ? 'a'
                                        : 'v',
                     use->number - file, kiln_instruction_text(load->instruction).text);
}

/* A flat load counts as one from LDS only if all of the block's flat accesses went there. */
static enum stream real_stream(const struct counters *counters, enum stream stream)
{
    return stream != FLAT ? stream : counters->flat_reached_lds && !counters->flat_reached_memory ? LDS : VECTOR;
}

/* Gives the load that the use comes too early for, if any. */
KILN_INLINE const struct load *check_use(struct counters *counters, const struct event *use)
{
    if (!counters->is_loaded[use->number])
        return NULL;
    const struct load *load = &counters->loads[use->number];
    bool is_pending = load->ticket > counters->finished[load->stream];
    if (is_pending && (!(load->halves & use->halves) ||
                       (load->stream != SCALAR && load->stream == real_stream(counters, use->stream))))
        return NULL; /* the other half, or a load that lands after it */
    counters->is_loaded[use->number] = false;
    return is_pending ? load : NULL;
}

/* Likewise. */
KILN_INLINE const struct load *follow(struct counters *counters, const struct notes *notes, const struct event *event)
{
    if (event->kind == READ || event->kind == WRITE)
        return check_use(counters, event);
    enum stream stream = real_stream(counters, event->stream);
    uint64_t *issued = &counters->issued[stream], *finished = &counters->finished[stream];
    if (event->kind == ISSUE) {
        ++*issued;
    } else if (event->kind == LOAD) {
        counters->is_loaded[event->number] = true;
        counters->loads[event->number] =
            (struct load){*issued, notes->instructions[event->instruction], stream, event->halves};
        counters->last_load[stream] = *issued;
        counters->loading |= 1U << stream;
    } else if (*issued - *finished > event->number) {
        *finished = *issued - event->number;
        counters->loading &= ~((unsigned)(*finished >= counters->last_load[stream]) << stream);
    }
    return NULL;
}

/* Follows the block as a wave that has no load pending would. Where a flat load goes is not known beforehand. */
static const struct event *find_calm(const struct notes *notes)
{
    struct counters counters;
    memset(&counters, 0, offsetof(struct counters, loads));
    const struct event *calm = notes->events;
    for (const struct event *event = calm; event->kind != END && event->stream != FLAT; event++) {
        if (follow(&counters, notes, event))
            break;
        calm = counters.loading || event->kind == ISSUE ? calm : event + 1;
    }
    return calm;
}

static const void *study(const struct kiln_builder *builder, const struct kiln_block *block)
{
    (void)block;
    size_t size = sizeof(struct notes) + list_events(builder, NULL) * sizeof(struct event);
    size_t list_size = builder->instruction_count * sizeof *builder->instructions;
    struct notes *notes = kiln_code_alloc(builder->code, size);
    void *instructions = kiln_code_alloc(builder->code, list_size);
    if (!notes || !instructions)
        return NULL;
    notes->instructions = memcpy(instructions, (const void *)builder->instructions, list_size);
    list_events(builder, notes->events);
    notes->calm = find_calm(notes);
    return notes;
}

static void leave_block(struct kiln_wave *wave, const void *block_notes)
{
    const struct notes *notes = block_notes;
    struct counters *counters = wave->watched->state[SELF];
    for (const struct event *event = notes->events;; event++) {
        event = counters->loading ? event : KILN_MAX(event, notes->calm);
        if (event->kind == END)
            break;
        const struct load *load = follow(counters, notes, event);
        if (load)
            report(wave, notes->instructions[event->instruction], event, load);
    }
    counters->flat_reached_lds = counters->flat_reached_memory = false;
}

static void note_access(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    struct counters *counters = wave->watched->state[SELF];
    if (access->step->operation == KILN_OP_ACCESS_FLAT)
        *(access->memory == KILN_MEMORY_LOCAL ? &counters->flat_reached_lds : &counters->flat_reached_memory) = true;
}

static bool start_launch(struct kiln_watch *watch)
{
    watch->wave_bytes[SELF] = sizeof(struct counters);
    return true;
}

static void start_group(struct kiln_group *group)
{
    for (uint32_t i = 0; i < group->wave_count; i++)
        memset(group->waves[i].watched->state[SELF], 0, offsetof(struct counters, loads));
}

static bool is_wanted(void)
{
    return kiln_sanitizer_wants(KILN_FINDING_WAIT);
}

const struct kiln_detector kiln_detector_wait = {
    .is_wanted = is_wanted,
    .start_launch = start_launch,
    .start_group = start_group,
    .study = study,
    .leave_block = leave_block,
    .access = note_access,
};
