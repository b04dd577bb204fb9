/* Where an instruction stands in the source, in a form that outlasts its program. */
#pragma once

#include "sanitizer/ledger.h"

struct kiln_emu_calls;

/* A kernel as it has been loaded. */
struct kiln_scene {
    struct kiln_lines *lines;
    const struct kiln_kernel_info *kernel;
    uint64_t base;
};

struct kiln_spot {
    const char *kernel;
    const char *why_no_lines; /* NULL unless the whole program has none */
    size_t note_count;
    struct kiln_note notes[KILN_MAX_PLACES]; /* the instruction's, which has no message yet, and then the calls' */
};

/*
 * `pc` is as the kernel sees it, or 0 for the kernel as a whole. `calls` may be NULL. Equal spots are kept once, for as
 * long as the process lives. Never NULL. Thread-safe but slow: the first call for a program may run the compiler.
 */
const struct kiln_spot *kiln_spot_of(const struct kiln_scene *scene, uint64_t pc, const struct kiln_emu_calls *calls);
