/* Finds barriers that only some work-items of a group reach. A GPU lets them pass, and so the emulator does here. */
#include "sanitizer/names.h"

struct meeting {
    /* The first wave to reach the latest barrier. No other can be more than one barrier behind it. */
    const struct kiln_wave *leader;
    uint64_t number, pc;
    const struct kiln_wave *first_ended;
    bool is_broken; /* whatever else goes wrong in the group follows from that */
};

static struct meeting *meeting_of(const struct kiln_wave *wave)
{
    return wave->watched->group_state[KILN_DETECTOR_BARRIER];
}

static uint64_t lanes_with_items(const struct kiln_wave *wave)
{
    const uint32_t *size = wave->watched->group->size;
    return kiln_field(UINT64_MAX, 0, KILN_MIN(size[0] * size[1] * size[2] - wave->index * wave->width, wave->width));
}

struct absence {
    const struct kiln_wave *wave;
    unsigned lane;
    const char *what_it_did;
    uint64_t other_barrier;
};

static void report(const struct kiln_wave *present, unsigned lane, uint64_t pc, struct absence absence)
{
    struct kiln_reporter *reporter = &present->watched->watch->reporter;
    struct kiln_finding finding = {.kind = KILN_FINDING_BARRIER,
                                   .pc = pc,
                                   .related_pc = absence.other_barrier,
                                   .related = absence.other_barrier ? "the other barrier" : NULL,
                                   .wave = present};
    meeting_of(present)->is_broken = true;
    if (!kiln_finding_repeats(reporter, &finding))
        kiln_finding_add(reporter, &finding, "work-item %s reached this barrier, but %s of the same group %s",
                         kiln_name_item(present, lane).text, kiln_name_item(absence.wave, absence.lane).text,
                         absence.what_it_did);
}

static void arrive(struct kiln_wave *wave, const struct kiln_step *step)
{
    struct meeting *meeting = meeting_of(wave);
    uint64_t pc = step->instruction->pc, number = wave->barriers_signalled + 1;
    uint64_t absent = lanes_with_items(wave) & ~kiln_exec(wave);
    if (meeting->is_broken)
        return;
    if (absent)
        report(wave, kiln_first_lane(kiln_exec(wave)), pc,
               (struct absence){wave, kiln_first_lane(absent), "did not", 0});
    else if (number > meeting->number && meeting->first_ended)
        report(wave, 0, pc, (struct absence){meeting->first_ended, 0, "ended without it", 0});
    else if (number > meeting->number)
        *meeting = (struct meeting){.leader = wave, .number = number, .pc = pc};
    else if (pc != meeting->pc)
        report(meeting->leader, 0, meeting->pc, (struct absence){wave, 0, "reached another", pc});
}

static void leave(struct kiln_wave *wave, const struct kiln_step *step)
{
    (void)step;
    struct meeting *meeting = meeting_of(wave);
    if (!meeting->is_broken && wave->barriers_signalled < meeting->number)
        report(meeting->leader, 0, meeting->pc, (struct absence){wave, 0, "ended without it", 0});
    if (!meeting->first_ended)
        meeting->first_ended = wave;
}

static void before(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    if (kiln_signals_barrier(instruction))
        kiln_emit_call(builder, arrive);
    else if (instruction->opcode->operation == KILN_OP_S_END)
        kiln_emit_call(builder, leave);
}

static void start_group(struct kiln_group *group)
{
    *meeting_of(group->waves) = (struct meeting){0};
}

static bool start_launch(struct kiln_watch *watch)
{
    watch->group_bytes[KILN_DETECTOR_BARRIER] = sizeof(struct meeting);
    watch->environment->strict_barriers = false;
    return true;
}

static bool is_wanted(void)
{
    return kiln_sanitizer_wants(KILN_FINDING_BARRIER);
}

const struct kiln_detector kiln_detector_barrier = {
    .is_wanted = is_wanted, .start_launch = start_launch, .start_group = start_group, .before = before};
