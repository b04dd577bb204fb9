/*
 * Machine code does not say all that the sanitizer must know: on most GPUs an atomic store is a plain one, and on all
 * of them an array has no end. So a program that is built for the sanitizer leaves clues, which do nothing on a GPU.
 */
#pragma once

#include <stdint.h>

/* What a build is asked to leave clues about. */
enum { KILN_CLUES_OF_ORDER = 1, KILN_CLUES_OF_BOUNDS = 2, KILN_CLUES_OF_GAPS = 4, KILN_CLUES_OF_UNSET = 8 };

enum kiln_clue {
    KILN_CLUE_NONE,
    /* The wave's accesses are of this kind, up to the next of these three. */
    KILN_CLUE_PLAIN,
    KILN_CLUE_VOLATILE,
    KILN_CLUE_ATOMIC,
    /* The active lanes are about to make this mistake. */
    KILN_CLUE_OUTSIDE_PRIVATE_ARRAY,
    KILN_CLUE_MISALIGNED,
    KILN_CLUE_COUNT,
};

/*
 * Local arrays are too much used to be tested at each access. Each gets a gap after it instead, and a wave begins by
 * comparing the gap's address with this number. Local arguments have one before them. It keeps the banks as they were.
 */
enum { KILN_LOCAL_GAP_BYTES = 256, KILN_GAP_CLUE = 0x4b694c6e };

/* An empty section. It says that every atomic load and store has its clue. */
#define KILN_CLUES_SECTION ".kiln.clues.1"

/* The operand of its S_NOP, of which GPUs read only the low byte. */
static inline uint32_t kiln_clue_operand(enum kiln_clue clue)
{
    return 0x4000 | (uint32_t)clue << 8;
}

/* The value of a variable that has not been set is the 0 that `s_bfm_b32 sN, 0, THIS` gives, which no compiler writes.
 */
#define KILN_UNSET_CLUE_OPERAND 0x4000U
