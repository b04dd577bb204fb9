/* What each step and each block reads and writes, worked out once, when it is translated. */
#pragma once

#include "emulator/translate/code.h"

/* Cells number all that a step can read or write: the rows first, then the SGPRs, then two more scalars. */
enum {
    KILN_FIRST_SCALAR_CELL = KILN_VGPR_COUNT + KILN_TEMPORARY_ROWS,
    KILN_EXEC_CELL = KILN_FIRST_SCALAR_CELL + KILN_EXEC,
    KILN_SCC_CELL = KILN_FIRST_SCALAR_CELL + KILN_SGPR_COUNT + KILN_TEMPORARY_SGPRS,
    KILN_PC_CELL,
    KILN_CELL_COUNT,
};

static inline bool kiln_cell_is_row(unsigned cell)
{
    return cell < KILN_FIRST_SCALAR_CELL;
}

/* How a step passes on what is unknown in its inputs. */
enum __attribute__((packed)) kiln_flow {
    KILN_FLOW_TRIED,   /* found by running it on trial values */
    KILN_FLOW_COPIED,  /* the one input becomes the output */
    KILN_FLOW_CHOSEN,  /* a mask chooses between two rows */
    KILN_FLOW_SPREAD,  /* to every bit of the lane's outputs */
    KILN_FLOW_SHARED,  /* a scalar becomes every lane of the output */
    KILN_FLOW_UNSET,   /* the output is a clue that stands for a variable which has not been set */
    KILN_FLOW_ADDRESS, /* it must not: the inputs say where memory, code or a register is */
};

enum { KILN_MAX_STEP_INPUTS = 16, KILN_MAX_STEP_FLAGS = 2 };

struct kiln_step_plan {
    enum kiln_flow flow;
    bool sees_idle_lanes : 1;  /* of its inputs */
    bool keeps_idle_lanes : 1; /* of its results */
    bool is_relative : 1;      /* M0 chooses a register, so it must be planned again each time */
    bool mixes : 1;            /* an input with no bit known leaves none known in the result */
    bool compares : 1, tests_equality : 1;
    uint8_t input_count, result_count, flag_count;
    uint16_t halves; /* a bit for each input that compilers leave unset when they need only the rest of a value */
    uint16_t inputs[KILN_MAX_STEP_INPUTS];
    uint16_t first_result, first_flag; /* the outputs: a run of registers, and a mask or SCC */
};

/* Other than to an image, or a scalar one. */
static inline bool kiln_step_is_access(const struct kiln_step *step)
{
    return step->operation >= KILN_OP_ACCESS_GLOBAL && step->operation <= KILN_OP_ACCESS_LDS;
}

/* `m0` matters only to a step that `is_relative`. */
struct kiln_step_plan kiln_plan_step(const struct kiln_step *step, unsigned width, uint32_t m0);

enum { KILN_CELLS_PER_SET = 64, KILN_CELL_SETS = KILN_DIVIDE_UP(KILN_CELL_COUNT, KILN_CELLS_PER_SET) };

static inline uint64_t kiln_cell_bit(unsigned cell)
{
    return UINT64_C(1) << cell % KILN_CELLS_PER_SET;
}

/* What a block does with one set of neighbouring cells. Each has a bit in each of the masks. */
struct kiln_cell_uses {
    unsigned set;
    uint64_t read, written; /* the first is for the values that they have at the block's start */
    uint64_t read_in_all_lanes, written_in_all_lanes; /* and not only in the active ones */
    uint64_t read_as_half;                            /* at first, and in as many lanes as ever after: see `halves` */
};

struct kiln_block_plan {
    bool is_always_followed;
    const struct kiln_cell_uses *uses; /* of the sets that it uses at all, in order, and then of set KILN_CELL_SETS */
    struct kiln_step_plan steps[];
};

/* In the code's memory. NULL if there is none. */
const struct kiln_block_plan *kiln_plan_block(struct kiln_code *code, const struct kiln_block *block);
