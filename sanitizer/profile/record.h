/*
 * What a process leaves of its profile for `kiln run`, in the numbers and strings of base/record.h:
 *
 *     a source:  KILN_PROFILE_SOURCE, the hash of its text, the text
 *     a kernel:  KILN_PROFILE_KERNEL, the hash of its program, its name, its target, what limits its occupancy, its
 *                figures, its launches and waves, and then to the end: a file's name and hash, a line, and its counts
 */
#pragma once

#include <stdint.h>

/* They change with the format. */
enum { KILN_PROFILE_SOURCE = 0x100, KILN_PROFILE_KERNEL };

/* X(id, name in JSON). The kinds add up to the instructions, each of which is counted once for a wave. */
#define KILN_INSTRUCTION_KINDS(X)                                                                                      \
    X(VECTOR_ALU, "vector_alu")                                                                                        \
    X(SCALAR_ALU, "scalar_alu")                                                                                        \
    X(VECTOR_MEMORY, "vector_memory")                                                                                  \
    X(SCALAR_MEMORY, "scalar_memory")                                                                                  \
    X(LDS, "lds")                                                                                                      \
    X(BRANCH, "branch")                                                                                                \
    X(OTHER, "other")
#define KILN_PROFILE_COUNTS(X)                                                                                         \
    X(INSTRUCTIONS, "instructions")                                                                                    \
    KILN_INSTRUCTION_KINDS(X)                                                                                          \
    X(LANES, "lanes")                                                                                                  \
    X(ACTIVE_LANES, "active_lanes")                                                                                    \
    X(GLOBAL_ACCESSES, "global_accesses")                                                                              \
    X(GLOBAL_BYTES, "global_bytes")                                                                                    \
    X(CACHE_LINES, "cache_lines")                                                                                      \
    X(LDS_BANK_CONFLICTS, "lds_bank_conflicts")                                                                        \
    X(SCRATCH_BYTES_READ, "scratch_bytes_read")                                                                        \
    X(SCRATCH_BYTES_WRITTEN, "scratch_bytes_written")

/* What a kernel is, and not what it did. */
#define KILN_PROFILE_FIGURES(X)                                                                                        \
    X(VGPRS, "vgprs")                                                                                                  \
    X(AGPRS, "agprs")                                                                                                  \
    X(SGPRS, "sgprs")                                                                                                  \
    X(LDS_BYTES, "lds_bytes")                                                                                          \
    X(SCRATCH_BYTES, "scratch_bytes")                                                                                  \
    X(WAVE_SIZE, "wave_size")                                                                                          \
    X(OCCUPANCY, "occupancy")                                                                                          \
    X(MAX_OCCUPANCY, "max_occupancy")                                                                                  \
    X(CACHE_LINE_BYTES, "cache_line_bytes")

#define COUNT(id, name) KILN_COUNT_##id,
#define FIGURE(id, name) KILN_FIGURE_##id,
enum kiln_count { KILN_PROFILE_COUNTS(COUNT) KILN_COUNTS };
enum kiln_figure { KILN_PROFILE_FIGURES(FIGURE) KILN_FIGURES };
#undef COUNT
#undef FIGURE

struct kiln_counts {
    uint64_t of[KILN_COUNTS];
};

static inline void kiln_counts_add(struct kiln_counts *sum, const struct kiln_counts *more)
{
    for (int i = 0; i < KILN_COUNTS; i++)
        sum->of[i] += more->of[i];
}
