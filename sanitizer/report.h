/*
 * How a detector reports. While a launch runs, its findings are only collected and counted, by program counter and from
 * any thread. They get their source lines, and reach the user, when the reporter is finished.
 *
 *     struct kiln_finding finding = {.kind = KILN_FINDING_RACE, .pc = pc, .related_pc = other_pc};
 *     if (!kiln_finding_repeats(reporter, &finding))
 *         kiln_finding_add(reporter, &finding, "work-item %s read ...", ...);
 */
#pragma once

#include <stdatomic.h>

#include "os/thread.h"
#include "sanitizer/spot.h"

struct kiln_wave;

struct kiln_finding {
    /* These three tell one finding from another. Addresses are as the kernel sees them. */
    enum kiln_finding_kind kind;
    uint64_t pc;         /* 0 for what no instruction did; the message then tells findings apart */
    uint64_t related_pc; /* optional: the other access, or where a value came from, anywhere in the same program */

    /* Only kiln_finding_add() reads these, and it copies them. */
    const char *related;          /* optional: what happened at `related_pc`, "work-item (0, 0, 0) wrote it here" */
    const struct kiln_wave *wave; /* optional: the one at `pc`, so that the calls that led there are named too */
};

/* One launch's findings. It begins with `scene` set and the rest zero. */
struct kiln_reporter {
    struct kiln_scene scene;
    struct kiln_mutex lock; /* for adding */
    struct kiln_sighting *first, *last;
    struct kiln_sighting *_Atomic buckets[64];
};

/* Publishes the findings, once the launch has ended. The first with a program may run the compiler. */
void kiln_reporter_finish(struct kiln_reporter *reporter);

/* If the launch has had this finding, counts it and returns true. Takes no lock. */
bool kiln_finding_repeats(struct kiln_reporter *reporter, const struct kiln_finding *finding);
/* The message is a clause without the kernel's name or a place: "work-item (3, 0, 0) wrote 4 bytes past ...". */
void kiln_finding_add(struct kiln_reporter *reporter, const struct kiln_finding *finding, const char *format, ...)
    KILN_PRINTF(3);

/* These two publish at once, outside any launch. `related_spot` and `related` are optional. */
void kiln_finding_publish_at(enum kiln_finding_kind kind, const struct kiln_spot *spot, const char *message,
                             const struct kiln_spot *related_spot, const char *related);
/* For what no instruction did. `kernel` may be empty. A repeat is known by its message. */
void kiln_finding_publish(enum kiln_finding_kind kind, const char *kernel, const char *message);
