#include "sanitizer/uninitialized/plan.h"

#include <string.h>

#include "amdgpu/clues.h"

enum family { OTHER, INTEGER, REAL, SCALAR };
/* Those of lane_loops.h. */
enum kind { PLAIN, MASKED, CARRYING, FLAGGING, TEST, HALVES, FIXED, ARITHMETIC };

struct shape {
    enum family family;
    enum kind kind;
    enum kiln_type result, sources[3];
};

#define PADDED_TYPES(d, a, b, c, ...)                                                                                  \
    KILN_##d,                                                                                                          \
    {                                                                                                                  \
        KILN_##a, KILN_##b, KILN_##c                                                                                   \
    }
#define TYPES(...) PADDED_TYPES(__VA_ARGS__, NO, NO, NO)
#define ROWS(name, ...) [KILN_OP_##name] = {INTEGER, PLAIN, TYPES(__VA_ARGS__)},
#define HALF_SHAPES(name) ROWS(name##_OF_HALVES, U32, U32, U32, U32) ROWS(name##_OF_PAIRS, U32, U32, U32, U32)

/* clang-format off */
static const struct shape shapes[KILN_OP_IMAGE_SIZE + 1] = {
#define OPERATION(name, kind, types, ...) [KILN_OP_##name] = {INTEGER, kind, TYPES types},
#include "emulator/operations/integer.def"
#undef OPERATION
#define OPERATION(name, kind, types, ...) [KILN_OP_##name] = {REAL, kind, TYPES types},
#include "emulator/operations/float.def"
#undef OPERATION
#define OPERATION(name, types, ...) [KILN_OP_##name] = {SCALAR, PLAIN, TYPES types},
#include "emulator/operations/scalar.def"
#undef OPERATION
    KILN_HALF_OPERATIONS(HALF_SHAPES)
    ROWS(WIDE_MASKED_QUAD_SAD, B128, U64, U32, B128)
    ROWS(DOT_SMALL, U32, U32, U32, U32)
    ROWS(DPP, U32, U32)
    ROWS(PERMUTE_ROW, U32, U32, U32, U32)
    ROWS(PERMUTE_OTHER_ROW, U32, U32, U32, U32)
    ROWS(SWAP_HALVES, U32, U32)
    ROWS(SWIZZLE, U32, U32)
    ROWS(PUSH_TO_LANE, U32, U32, U32)
    ROWS(PULL_FROM_LANE, U32, U32, U32)
    ROWS(PULL_FROM_ANY_LANE, U32, U32, U32)
};
/* clang-format on */

static unsigned dwords_of(enum kiln_type type)
{
    return KILN_DIVIDE_UP(kiln_type_bytes(type), 4);
}

static unsigned sgpr_cell(unsigned number)
{
    return KILN_FIRST_SCALAR_CELL + number;
}

static void add_inputs(struct kiln_step_plan *plan, unsigned first, unsigned count)
{
    for (unsigned i = 0; i < count && plan->input_count < KILN_MAX_STEP_INPUTS; i++)
        plan->inputs[plan->input_count++] = (uint16_t)(first + i);
}

static void add_halves(struct kiln_step_plan *plan, unsigned first, unsigned count)
{
    plan->halves |= (uint16_t)(((1U << count) - 1) << plan->input_count);
    add_inputs(plan, first, count);
}

/* `file` is the first cell of the registers that the source names. */
static void add_source(struct kiln_step_plan *plan, const struct kiln_step *step, unsigned index, unsigned file,
                       unsigned count)
{
    if (!step->constants[index])
        add_inputs(plan, file + step->sources[index], count);
}

static void add_sgprs(struct kiln_step_plan *plan, const struct kiln_operand *operand)
{
    if (operand->kind == KILN_SGPR)
        add_inputs(plan, sgpr_cell(operand->number), operand->dwords);
}

static void set_results(struct kiln_step_plan *plan, unsigned first, unsigned count)
{
    plan->first_result = (uint16_t)first;
    plan->result_count = (uint8_t)count;
}

static void set_flags(struct kiln_step_plan *plan, unsigned first, unsigned count)
{
    plan->first_flag = (uint16_t)first;
    plan->flag_count = (uint8_t)count;
}

static bool tests_equality(const struct kiln_step *step)
{
    return step->condition == KILN_EQUAL || step->condition == (KILN_LESS | KILN_GREATER);
}

static bool mixes(enum kiln_operation operation)
{
    return operation == KILN_OP_ADD || operation == KILN_OP_ADD3 || operation == KILN_OP_SUB ||
           operation == KILN_OP_XOR || operation == KILN_OP_XOR3 || operation == KILN_OP_XOR_ADD ||
           operation == KILN_OP_ROTATE_FIXED;
}

static void plan_rows(struct kiln_step_plan *plan, const struct kiln_step *step, unsigned width)
{
    const struct shape *shape = &shapes[step->operation];
    bool is_commit = step->operation == KILN_OP_SELECT && step->mask_source == KILN_EXEC && !step->constants[0] &&
                     step->sources[0] == step->result;
    for (unsigned i = is_commit; i < 3; i++) {
        bool is_pair = shape->family == INTEGER && dwords_of(shape->sources[i]) == 2 && shape->kind != TEST;
        bool is_background = step->operation == KILN_OP_BIT_SELECT && i == 2 && step->constants[0];
        if ((is_pair || is_background) && !step->constants[i])
            add_halves(plan, step->sources[i], dwords_of(shape->sources[i]));
        else
            add_source(plan, step, i, 0, dwords_of(shape->sources[i]));
    }
    if (shape->kind == MASKED || shape->kind == CARRYING)
        add_inputs(plan, sgpr_cell(step->mask_source), width / 32);
    if (shape->kind == CARRYING || shape->kind == FLAGGING || shape->kind == TEST)
        set_flags(plan, sgpr_cell(step->mask_result), width / 32);
    set_results(plan, step->result, dwords_of(shape->result));

    plan->keeps_idle_lanes = is_commit;
    plan->mixes = mixes(step->operation);
    plan->compares = shape->kind == TEST;
    plan->tests_equality = plan->compares && tests_equality(step);
    plan->flow = step->operation == KILN_OP_MOVE                 ? KILN_FLOW_COPIED
                 : step->operation == KILN_OP_SELECT             ? KILN_FLOW_CHOSEN
                 : shape->family == REAL && shape->kind != PLAIN ? KILN_FLOW_SPREAD
                                                                 : KILN_FLOW_TRIED;
}

/* The old result and SCC count as inputs and as outputs, and the trials show which of those the step uses. */
static void plan_scalars(struct kiln_step_plan *plan, const struct kiln_step *step)
{
    const struct shape *shape = &shapes[step->operation];
    for (unsigned i = 0; i < 2; i++)
        add_source(plan, step, i, KILN_FIRST_SCALAR_CELL, dwords_of(shape->sources[i]));
    set_results(plan, sgpr_cell(step->result), dwords_of(shape->result));
    set_flags(plan, KILN_SCC_CELL, 1);
    add_inputs(plan, plan->first_flag, 1);
    add_inputs(plan, plan->first_result, plan->result_count);
    plan->compares = shape->result == KILN_NO;
    plan->tests_equality = plan->compares && tests_equality(step);
}

static unsigned address_dwords(const struct kiln_step *step)
{
    const struct kiln_instruction *instruction = step->instruction;
    if (step->operation == KILN_OP_ACCESS_LDS || instruction->a16)
        return 1;
    return instruction->listed_count ? instruction->listed_count : instruction->sources[0].dwords;
}

/* What is loaded and stored is left to the hook that knows the addresses. */
static void plan_access(struct kiln_step_plan *plan, const struct kiln_step *step)
{
    const struct kiln_instruction *instruction = step->instruction;
    plan->flow = KILN_FLOW_ADDRESS;
    plan->keeps_idle_lanes = true;
    add_source(plan, step, 0, 0, address_dwords(step));
    add_sgprs(plan, &instruction->resource);
    add_sgprs(plan, &instruction->auxiliary);
    if (instruction->opcode->encoding == KILN_MIMG || instruction->opcode->channel_mask)
        set_results(plan, step->result, instruction->result.dwords);
    else if (step->transfer != KILN_OP_STORE)
        set_results(plan, step->result, dwords_of(step->type));
}

/* As the steps do, this takes the first register for one past the last. */
static unsigned relative(unsigned first, uint32_t m0, unsigned end)
{
    return first + m0 < end ? first + m0 : 0;
}

static void plan_relative(struct kiln_step_plan *plan, const struct kiln_step *step, uint32_t m0, bool is_write)
{
    bool is_scalar = shapes[step->operation].family == SCALAR;
    unsigned file = is_scalar ? KILN_FIRST_SCALAR_CELL : 0, end = is_scalar ? KILN_ORDINARY_SGPRS : KILN_FIRST_AGPR;
    unsigned count = is_scalar ? dwords_of(shapes[step->operation].sources[0]) : 1;
    plan->is_relative = true;
    if (is_write) {
        add_source(plan, step, 0, file, count);
        set_results(plan, file + relative(step->result, m0, end), count);
        plan->keeps_idle_lanes = !is_scalar;
    } else {
        add_inputs(plan, file + relative(step->sources[0], m0, end), count);
        set_results(plan, file + step->result, count);
    }
    plan->flow = is_scalar ? KILN_FLOW_TRIED : KILN_FLOW_COPIED;
}

static void plan_conversion(struct kiln_step_plan *plan, const struct kiln_step *step)
{
    const struct kiln_opcode *opcode = step->instruction->opcode;
    bool is_wide = dwords_of(opcode->result) > 2;
    for (unsigned i = 0; i < 3 && !is_wide; i++)
        add_source(plan, step, i, 0, dwords_of(opcode->sources[i]));
    set_results(plan, step->result, dwords_of(opcode->result));
}

struct kiln_step_plan kiln_plan_step(const struct kiln_step *step, unsigned width, uint32_t m0)
{
    const struct kiln_instruction *instruction = step->instruction;
    struct kiln_step_plan plan = {.sees_idle_lanes = instruction->opcode->in_one_lane};
    switch (step->operation) {
#define CASE(name) case KILN_OP_##name##_OF_HALVES:
        KILN_HALF_OPERATIONS(CASE)
#undef CASE
        plan_rows(&plan, step, width);
        if (step->offset)
            add_halves(&plan, step->result, 1);
        break;
    case KILN_OP_DPP:
    case KILN_OP_PERMUTE_ROW:
    case KILN_OP_PERMUTE_OTHER_ROW:
        set_flags(&plan, sgpr_cell(step->mask_result), width / 32);
        __attribute__((fallthrough));
    case KILN_OP_SWAP_HALVES:
    case KILN_OP_PULL_FROM_ANY_LANE:
        plan.sees_idle_lanes = true;
        plan_rows(&plan, step, width);
        break;
    case KILN_OP_EXCHANGE_ROWS:
        plan.sees_idle_lanes = true;
        add_inputs(&plan, step->sources[0], 1);
        add_inputs(&plan, step->result, 1);
        set_results(&plan, step->result, 1);
        set_flags(&plan, step->sources[0], 1);
        break;
    case KILN_OP_S_FIELD_MASK_32:
        plan_scalars(&plan, step);
        if (step->constants[0] && step->constants[1] && *step->constants[1] == KILN_UNSET_CLUE_OPERAND)
            plan.flow = KILN_FLOW_UNSET;
        break;
    case KILN_OP_BROADCAST:
        plan.flow = KILN_FLOW_SHARED;
        add_source(&plan, step, 0, KILN_FIRST_SCALAR_CELL, 1);
        set_results(&plan, step->result, 1);
        break;
    case KILN_OP_READ_LANE:
        plan.sees_idle_lanes = true;
        add_source(&plan, step, 1, KILN_FIRST_SCALAR_CELL, 1);
        __attribute__((fallthrough));
    case KILN_OP_READ_FIRST_LANE:
        add_source(&plan, step, 0, 0, 1);
        set_results(&plan, sgpr_cell(step->result), 1);
        break;
    case KILN_OP_WRITE_LANE:
        plan.sees_idle_lanes = true;
        add_source(&plan, step, 0, KILN_FIRST_SCALAR_CELL, 1);
        add_source(&plan, step, 1, KILN_FIRST_SCALAR_CELL, 1);
        add_halves(&plan, step->result, 1);
        set_results(&plan, step->result, 1);
        break;
    case KILN_OP_READ_RELATIVE:
    case KILN_OP_S_READ_RELATIVE_32:
    case KILN_OP_S_READ_RELATIVE_64:
        plan_relative(&plan, step, m0, false);
        break;
    case KILN_OP_WRITE_RELATIVE:
    case KILN_OP_S_WRITE_RELATIVE_32:
    case KILN_OP_S_WRITE_RELATIVE_64:
        plan_relative(&plan, step, m0, true);
        break;
    case KILN_OP_CONVERT:
        plan_conversion(&plan, step);
        break;
    /* Parts of a tile are often left unset, and their results unused. So the results of these count as known. */
    case KILN_OP_MULTIPLY_MATRICES:
    case KILN_OP_TRANSPOSE:
        set_results(&plan, step->result, instruction->result.dwords);
        break;

    case KILN_OP_ACCESS_GLOBAL:
    case KILN_OP_ACCESS_FLAT:
    case KILN_OP_ACCESS_SCRATCH:
    case KILN_OP_ACCESS_BUFFER:
    case KILN_OP_ACCESS_LDS:
    case KILN_OP_LOAD_FORMAT:
    case KILN_OP_STORE_FORMAT:
    case KILN_OP_IMAGE_LOAD:
    case KILN_OP_IMAGE_STORE:
    case KILN_OP_IMAGE_SAMPLE:
    case KILN_OP_IMAGE_SIZE:
        plan_access(&plan, step);
        break;
    case KILN_OP_SCALAR_LOAD:
    case KILN_OP_SCALAR_BUFFER_LOAD:
        plan.flow = KILN_FLOW_ADDRESS;
        add_sgprs(&plan, &instruction->resource);
        add_sgprs(&plan, &instruction->auxiliary);
        set_results(&plan, sgpr_cell(step->result), dwords_of(step->type));
        break;
    case KILN_OP_S_CALL:
    case KILN_OP_S_JUMP:
    case KILN_OP_S_SET_INDEX:
    case KILN_OP_S_INDEXING_ON:
        plan.flow = KILN_FLOW_ADDRESS;
        add_source(&plan, step, 0, KILN_FIRST_SCALAR_CELL, dwords_of(shapes[step->operation].sources[0]));
        set_results(&plan, sgpr_cell(step->result), dwords_of(shapes[step->operation].result));
        break;
    case KILN_OP_S_JUMP_IF_VCC:
    case KILN_OP_S_JUMP_UNLESS_VCC:
        add_inputs(&plan, sgpr_cell(KILN_VCC), width / 32);
        break;

    /* These change more than cells, or read a clock, and so must run only once. */
    case KILN_OP_S_SIGNAL_BARRIER_TESTED:
        set_flags(&plan, KILN_SCC_CELL, 1);
        break;
    case KILN_OP_S_END:
    case KILN_OP_S_SLEEP:
    case KILN_OP_S_SIGNAL_BARRIER:
    case KILN_OP_S_BARRIER_STATE:
    case KILN_OP_S_AWAIT_BARRIER:
    case KILN_OP_S_BARRIER:
    case KILN_OP_S_TRAP:
    case KILN_OP_S_GET_REGISTER:
    case KILN_OP_S_SET_REGISTER:
    case KILN_OP_S_SET_ROUNDING:
    case KILN_OP_S_SET_DENORMALS:
    case KILN_OP_S_SET_INDEX_MODE:
    case KILN_OP_S_INDEXING_OFF:
    case KILN_OP_S_SET_HOST_ROUNDING:
    case KILN_OP_S_CYCLES:
    case KILN_OP_S_REAL_TIME:
    case KILN_OP_S_ASK_32:
    case KILN_OP_S_ASK_64:
        set_results(&plan, sgpr_cell(step->result), dwords_of(shapes[step->operation].result));
        break;

    default:
        if (shapes[step->operation].family == SCALAR)
            plan_scalars(&plan, step);
        else if (shapes[step->operation].family != OTHER)
            plan_rows(&plan, step, width);
    }
    return plan;
}

/* `uses` is for all the sets. */
static void note_read(struct kiln_cell_uses *uses, unsigned cell, bool in_all_lanes, bool is_half)
{
    uses += cell / KILN_CELLS_PER_SET;
    uint64_t bit = kiln_cell_bit(cell);
    in_all_lanes |= !kiln_cell_is_row(cell);
    if (bit & (in_all_lanes ? uses->written_in_all_lanes | uses->read_in_all_lanes : uses->written | uses->read))
        return;
    uses->read_as_half = is_half && !(uses->read & bit) ? uses->read_as_half | bit : uses->read_as_half & ~bit;
    uses->read |= bit;
    uses->read_in_all_lanes |= in_all_lanes ? bit : 0;
}

static void note_writes(struct kiln_cell_uses *uses, unsigned first, unsigned count, bool in_all_lanes)
{
    for (unsigned cell = first; cell < first + count; cell++) {
        uses[cell / KILN_CELLS_PER_SET].written |= kiln_cell_bit(cell);
        uses[cell / KILN_CELLS_PER_SET].written_in_all_lanes |= in_all_lanes ? kiln_cell_bit(cell) : 0;
    }
}

static void note_uses(struct kiln_cell_uses *uses, const struct kiln_step *step, const struct kiln_step_plan *plan)
{
    for (unsigned i = 0; i < plan->input_count; i++)
        note_read(uses, plan->inputs[i], plan->sees_idle_lanes, plan->halves >> i & 1);
    for (unsigned i = 0; kiln_step_is_access(step) && step->transfer != KILN_OP_LOAD && i < dwords_of(step->type); i++)
        note_read(uses, step->sources[1] + i, false, false);
    note_writes(uses, plan->first_result, plan->result_count, !plan->keeps_idle_lanes);
    note_writes(uses, plan->first_flag, plan->flag_count, true);
}

static const struct kiln_cell_uses *keep_uses(struct kiln_code *code, struct kiln_cell_uses *uses)
{
    size_t count = 0;
    for (unsigned set = 0; set <= KILN_CELL_SETS; set++) {
        uses[set].set = set;
        if (uses[set].read | uses[set].written || set == KILN_CELL_SETS)
            uses[count++] = uses[set];
    }
    void *kept = kiln_code_alloc(code, count * sizeof *uses);
    return kept ? memcpy(kept, uses, count * sizeof *uses) : NULL;
}

const struct kiln_block_plan *kiln_plan_block(struct kiln_code *code, const struct kiln_block *block)
{
    struct kiln_block_plan *plan = kiln_code_alloc(code, sizeof *plan + block->step_count * sizeof *plan->steps);
    if (!plan)
        return NULL;
    *plan = (struct kiln_block_plan){0};
    struct kiln_cell_uses uses[KILN_CELL_SETS + 1] = {0};
    for (uint32_t i = 0; i < block->step_count; i++) {
        plan->steps[i] = kiln_plan_step(&block->steps[i], block->state & KILN_STATE_WAVE32 ? 32 : 64, 0);
        plan->is_always_followed |= plan->steps[i].is_relative || plan->steps[i].flow == KILN_FLOW_UNSET;
        note_uses(uses, &block->steps[i], &plan->steps[i]);
    }
    return (plan->uses = keep_uses(code, uses)) ? plan : NULL;
}
