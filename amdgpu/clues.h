/*
 * Machine code does not say all that the sanitizer must know: on most GPUs an atomic store is a plain one, and on all
 * of them an array has no end. So a program that is built for the sanitizer leaves clues, which a GPU takes for S_NOP.
 */
#pragma once

#include <stdint.h>

/* What a build is asked to leave clues about. */
enum { KILN_CLUES_OF_ORDER = 1, KILN_CLUES_OF_BOUNDS = 2 };

enum kiln_clue {
    KILN_CLUE_NONE,
    /* The wave's accesses are of this kind, up to the next of these three. */
    KILN_CLUE_PLAIN,
    KILN_CLUE_VOLATILE,
    KILN_CLUE_ATOMIC,
    /* The active lanes are about to make this mistake. */
    KILN_CLUE_OUTSIDE_LOCAL_ARRAY,
    KILN_CLUE_OUTSIDE_PRIVATE_ARRAY,
    KILN_CLUE_MISALIGNED,
    KILN_CLUE_COUNT,
};

/* An empty section. It says that every atomic load and store has its clue. */
#define KILN_CLUES_SECTION ".kiln.clues.1"

/* The operand of its S_NOP, of which GPUs read only the low byte. */
static inline uint32_t kiln_clue_operand(enum kiln_clue clue)
{
    return 0x4000 | (uint32_t)clue << 8;
}
