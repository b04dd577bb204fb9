/* The kinds of finding, and which of them the user wants. */
#pragma once

#include <stdint.h>

#include "base/reason.h"
#include "base/text.h"

/* X(id, name, what it means) */
#define KILN_FINDING_KINDS(X)                                                                                          \
    X(RACE, "race", "Two work-items use the same memory, one of them writes it, and nothing orders them.")             \
    X(UNINITIALIZED, "uninitialized", "A value that was never set decides a branch or an address, or is a result.")    \
    X(BOUNDS, "bounds", "An access lies outside its buffer or array, or is misaligned.")                               \
    X(READ_ONLY, "read-only", "A kernel writes what it may only read, or reads what it may only write.")               \
    X(BARRIER, "barrier", "Only some work-items of a group reach a barrier.")                                          \
    X(WAIT, "wait", "A register is used before the wait that covers its load.")                                        \
    X(HOST, "host", "A kernel uses a mapped buffer, or two commands conflict with no event between them.")             \
    X(MISCOMPILE, "miscompile", "An unoptimised build of the kernel gives another result.")

enum kiln_finding_kind {
#define ENUMERATOR(id, ...) KILN_FINDING_##id,
    KILN_FINDING_KINDS(ENUMERATOR)
#undef ENUMERATOR
        KILN_FINDING_KIND_COUNT
};

extern const struct kiln_finding_kind_info {
    const char *name, *meaning;
} kiln_finding_kinds[KILN_FINDING_KIND_COUNT];

/* A set of kinds has a bit for each. Comparing runs every launch twice, so "all" leaves it out. */
#define KILN_FINDING_BIT(kind) (UINT32_C(1) << (kind))
#define KILN_ALL_DETECTORS (KILN_FINDING_BIT(KILN_FINDING_MISCOMPILE) - 1)

/* Adds to the set what a word stands for: a kind's name, or "all". */
bool kiln_kinds_add(uint32_t *kinds, struct kiln_span word, struct kiln_reason *reason);
/* Reads a list such as KILN_SANITIZE holds. */
bool kiln_kinds_parse(const char *list, uint32_t *out_kinds, struct kiln_reason *reason);

/* The set that KILN_SANITIZE named when this was first called; 0 if the sanitizer is off. */
uint32_t kiln_sanitizer_kinds(void);

static inline bool kiln_sanitizer_wants(enum kiln_finding_kind kind)
{
    return kiln_sanitizer_kinds() & KILN_FINDING_BIT(kind);
}
