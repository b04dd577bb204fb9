#include "sanitizer/report.h"

#include <stdlib.h>
#include <string.h>

#include "emulator/wave.h"
#include "sanitizer/publish.h"

struct kiln_sighting {
    struct kiln_sighting *next_in_bucket, *next;
    enum kiln_finding_kind kind;
    uint64_t pc, related_pc;
    atomic_uint_fast64_t count;
    char *message, *related;
    struct kiln_emu_calls calls;
};

static struct kiln_sighting *_Atomic *bucket_of(struct kiln_reporter *reporter, const struct kiln_finding *finding)
{
    return &reporter->buckets[(finding->pc + 3 * finding->related_pc) / 4 % KILN_COUNT(reporter->buckets)];
}

/* `message` is NULL until it has been made. */
static bool count_repeat(struct kiln_reporter *reporter, const struct kiln_finding *finding, const char *message)
{
    for (struct kiln_sighting *seen = *bucket_of(reporter, finding); seen; seen = seen->next_in_bucket) {
        if (seen->kind == finding->kind && seen->pc == finding->pc && seen->related_pc == finding->related_pc &&
            (finding->pc || (message && strcmp(seen->message, message) == 0))) {
            atomic_fetch_add_explicit(&seen->count, 1, memory_order_relaxed);
            return true;
        }
    }
    return false;
}

bool kiln_finding_repeats(struct kiln_reporter *reporter, const struct kiln_finding *finding)
{
    return count_repeat(reporter, finding, NULL);
}

static void free_sighting(struct kiln_sighting *sighting)
{
    free(sighting->message);
    free(sighting->related);
    free(sighting);
}

void kiln_finding_add(struct kiln_reporter *reporter, const struct kiln_finding *finding, const char *format, ...)
{
    struct kiln_sighting *sighting = malloc(sizeof *sighting);
    if (!sighting)
        return;
    va_list arguments;
    va_start(arguments, format);
    *sighting = (struct kiln_sighting){.kind = finding->kind,
                                       .pc = finding->pc,
                                       .related_pc = finding->related_pc,
                                       .count = 1,
                                       .message = kiln_vformat(format, arguments),
                                       .related = finding->related ? strdup(finding->related) : NULL};
    va_end(arguments);
    if (finding->wave)
        sighting->calls = finding->wave->calls;

    kiln_mutex_lock(&reporter->lock);
    if (sighting->message && !count_repeat(reporter, finding, sighting->message)) {
        sighting->next_in_bucket = *bucket_of(reporter, finding);
        *bucket_of(reporter, finding) = sighting;
        *(reporter->last ? &reporter->last->next : &reporter->first) = sighting;
        reporter->last = sighting;
    } else {
        free_sighting(sighting);
    }
    kiln_mutex_unlock(&reporter->lock);
}

static void add_notes(struct kiln_entry *entry, const struct kiln_spot *spot, const char *message)
{
    struct kiln_note *notes = &entry->notes[entry->note_count];
    memcpy(notes, spot->notes, spot->note_count * sizeof *notes);
    notes->message = message;
    entry->note_count += spot->note_count;
}

static void publish(enum kiln_finding_kind kind, uint64_t count, const struct kiln_spot *spot, const char *message,
                    const struct kiln_spot *related_spot, const char *related)
{
    static const struct kiln_spot nowhere = {.note_count = 1, .notes = {{.place.file = ""}}};
    struct kiln_entry entry = {.kind = kind, .kernel = spot->kernel, .count = count};
    add_notes(&entry, spot, message);
    if (related_spot || related)
        add_notes(&entry, related_spot ? related_spot : &nowhere, related ? related : "the other access");
    kiln_publish(&entry, spot->why_no_lines);
}

void kiln_reporter_finish(struct kiln_reporter *reporter)
{
    if (!reporter->first)
        return;
    for (struct kiln_sighting *seen = reporter->first, *next; seen; seen = next) {
        next = seen->next;
        const struct kiln_spot *related_spot =
            seen->related_pc ? kiln_spot_of(&reporter->scene, seen->related_pc, NULL) : NULL;
        publish(seen->kind, seen->count, kiln_spot_of(&reporter->scene, seen->pc, &seen->calls), seen->message,
                related_spot, seen->related);
        free_sighting(seen);
    }
    kiln_publish_flush();
}

void kiln_finding_publish_at(enum kiln_finding_kind kind, const struct kiln_spot *spot, const char *message,
                             const struct kiln_spot *related_spot, const char *related)
{
    publish(kind, 1, spot, message, related_spot, related);
    kiln_publish_flush();
}

void kiln_finding_publish(enum kiln_finding_kind kind, const char *kernel, const char *message)
{
    struct kiln_spot spot = {.kernel = kernel, .note_count = 1, .notes = {{.place.file = ""}}};
    kiln_finding_publish_at(kind, &spot, message, NULL, NULL);
}
