#include "sanitizer/race/verdict.h"

#include <inttypes.h>

#include "sanitizer/names.h"

static uint64_t pc_of(const struct kiln_watch *watch, struct kiln_party party)
{
    return watch->launch->module->base + (uint64_t)(party.stamp.where >> KILN_STAMP_PLACE_SHIFT) * 4;
}

static uint32_t item_of(const struct kiln_watch *watch, struct kiln_party party)
{
    return party.stamp.who % KILN_MAX_GROUP_WAVES * watch->wave_size + (party.stamp.where & KILN_STAMP_LANES);
}

static struct kiln_name name_of(const struct kiln_watch *watch, struct kiln_party party)
{
    return kiln_name_item_at(watch, (party.stamp.who >> KILN_WAVE_BITS) - 1, item_of(watch, party));
}

static const char *verb_of(struct kiln_party party)
{
    return 1U << party.kind & KILN_LOADS ? "read" : 1U << party.kind & KILN_STORES ? "wrote" : "atomically changed";
}

static const char *relation(const struct kiln_watch *watch, struct kiln_party one, struct kiln_party other)
{
    if (one.stamp.who >> KILN_WAVE_BITS != other.stamp.who >> KILN_WAVE_BITS)
        return "of another group";
    if (one.stamp.who == other.stamp.who)
        return "of the same wave";
    return item_of(watch, one) / 64 == item_of(watch, other) / 64 ? "of another 32-wide wave" : "of another wave";
}

/* The finding stands at the load if there is one, or else at the later instruction, whichever of the two ran first. */
bool kiln_report_conflict(const struct kiln_wave *wave, const struct kiln_conflict *conflict)
{
    struct kiln_watch *watch = wave->watched->watch;
    struct kiln_race_case *race_case = watch->state[KILN_DETECTOR_RACE];
    struct kiln_party earlier = conflict->earlier, later = conflict->later;
    bool leads = 1U << later.kind & KILN_LOADS;
    if (!((1U << later.kind | 1U << earlier.kind) & KILN_LOADS))
        leads = pc_of(watch, later) >= pc_of(watch, earlier);
    struct kiln_party first = leads ? later : earlier, second = leads ? earlier : later;
    if (1U << first.kind & KILN_LOADS &&
        kiln_is_spare(&race_case->spare_words, watch, pc_of(watch, first), conflict->address, conflict->size))
        return false;

    struct kiln_finding finding = {.kind = KILN_FINDING_RACE,
                                   .pc = pc_of(watch, first),
                                   .related_pc = pc_of(watch, second),
                                   .wave = leads ? wave : NULL};
    if (kiln_finding_repeats(&watch->reporter, &finding))
        return true;

    const struct kiln_emu_mapping *mapping = conflict->mapping;
    struct kiln_name memory = mapping ? kiln_name_mapping(watch, mapping) : (struct kiln_name){"local memory"};
    struct kiln_reason related;
    kiln_refuse(&related, "work-item %s %s it here", name_of(watch, second).text, verb_of(second));
    finding.related = related.text;
    kiln_finding_add(&watch->reporter, &finding,
                     "work-item %s %s byte %" PRIu64 " of %s, which %s %s %s, and nothing orders the two%s",
                     name_of(watch, first).text, verb_of(first),
                     conflict->address - (mapping ? (uintptr_t)mapping->host : 0), memory.text,
                     name_of(watch, second).text, relation(watch, first, second), verb_of(second),
                     race_case->may_hide_atomics ? " (unless atomics do, which this binary may not show)" : "");
    return true;
}
