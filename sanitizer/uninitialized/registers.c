/*
 * Most steps are simply run again on a few trial values in place of the unknown bits. An output bit that changes is
 * unknown. That needs no rule for each operation, is exact for masks, shifts and packing, and never takes a bit for
 * unknown that does not depend on one.
 */
#include "sanitizer/uninitialized/registers.h"

#include <string.h>

enum { MAX_OUTPUTS = 4 + KILN_MAX_STEP_FLAGS + 3 };

/* Nearly the largest number as an integer and as a float, so its complement is nearly the least. */
#define MIXED_BITS 0x7f5a96c3U

static unsigned first_cell(unsigned set, uint64_t mask)
{
    return set * KILN_CELLS_PER_SET + (unsigned)__builtin_ctzll(mask);
}

/* Nothing becomes unknown in any other way. */
static void set_unknown(struct kiln_registers *registers, unsigned cell, uint64_t unknown)
{
    registers->unknown[cell] = unknown;
    if (unknown) {
        registers->suspects[cell / KILN_CELLS_PER_SET] |= kiln_cell_bit(cell);
        registers->suspect_sets = KILN_MAX(registers->suspect_sets, cell / KILN_CELLS_PER_SET + 1);
    }
}

static void make_whole(struct kiln_registers *registers, unsigned row, uint64_t lanes, const struct kiln_origin *origin)
{
    set_unknown(registers, row, lanes);
    registers->origins[row] = origin;
    registers->is_whole[row] = true;
}

void kiln_registers_start(struct kiln_registers *registers, const struct kiln_wave *wave, unsigned vgpr_count)
{
    if (!wave->watched->is_reused)
        memset(registers, 0, offsetof(struct kiln_registers, origins));
    for (unsigned set = 0; set < registers->suspect_sets; set++) {
        for (uint64_t *rest = &registers->suspects[set]; *rest; *rest &= *rest - 1)
            registers->unknown[first_cell(set, *rest)] = 0;
    }
    registers->suspect_sets = 0;
    for (unsigned row = wave->generation->packs_item_ids ? 1 : 3; row < KILN_MIN(vgpr_count, KILN_FIRST_AGPR); row++)
        make_whole(registers, row, kiln_exec(wave), &kiln_unset_register);
}

static void spell_out(struct kiln_registers *registers, unsigned row)
{
    if (registers->is_whole[row])
        memset(registers->bits[row], UINT8_MAX, sizeof(kiln_row));
    registers->is_whole[row] = false;
}

void kiln_registers_load_void(struct kiln_registers *registers, unsigned row, uint64_t lanes,
                              const struct kiln_origin *origin)
{
    if (!registers->unknown[row] || registers->is_whole[row]) {
        registers->is_following = true;
        make_whole(registers, row, registers->unknown[row] | lanes, origin);
        return;
    }
    for (; lanes; lanes &= lanes - 1)
        kiln_registers_load(registers, row, kiln_first_lane(lanes), UINT32_MAX, origin);
}

void kiln_registers_load(struct kiln_registers *registers, unsigned cell, unsigned lane, uint32_t unknown,
                         const struct kiln_origin *origin)
{
    registers->is_following = true;
    registers->origins[cell] = origin;
    if (!kiln_cell_is_row(cell)) {
        set_unknown(registers, cell, unknown);
        return;
    }
    registers->is_whole[cell] |= !registers->unknown[cell];
    set_unknown(registers, cell, registers->unknown[cell] | UINT64_C(1) << lane);
    if (unknown != UINT32_MAX)
        spell_out(registers, cell);
    registers->bits[cell][lane] = unknown;
}

/* One step, some of whose inputs are unknown. */
struct passage {
    struct kiln_registers *registers;
    struct kiln_wave *wave;
    const struct kiln_step *step;
    const struct kiln_step_plan *plan;
    uint64_t lanes; /* of its rows, those that it reads */
    unsigned input_count;
    uint16_t inputs[KILN_MAX_STEP_INPUTS]; /* the unknown ones, each once */
};

static void make_outputs_known(struct kiln_registers *registers, const struct kiln_step_plan *plan, uint64_t exec)
{
    for (unsigned i = 0; i < plan->result_count; i++)
        registers->unknown[plan->first_result + i] &= plan->keeps_idle_lanes ? ~exec : 0;
    for (unsigned i = 0; i < plan->flag_count; i++)
        registers->unknown[plan->first_flag + i] = 0;
}

/* What was read from memory says more than a register that was never set, which may be only the idle part of a row. */
static const struct kiln_origin *origin_of(const struct passage *passage, bool is_computed)
{
    const struct kiln_origin *chosen = passage->registers->origins[passage->inputs[0]];
    for (unsigned i = 0; i < passage->input_count; i++) {
        const struct kiln_origin *origin = passage->registers->origins[passage->inputs[i]];
        chosen = chosen->pc ? chosen : origin;
        is_computed |= origin->is_computed;
    }
    return is_computed ? chosen->computed : chosen;
}

/* The lanes that the unknown inputs touch, if the scalars among them are the step's mask. */
static uint64_t touched_lanes(const struct passage *passage)
{
    uint64_t lanes = 0;
    for (unsigned i = 0; i < passage->input_count; i++) {
        unsigned cell = passage->inputs[i];
        bool is_high = cell == KILN_FIRST_SCALAR_CELL + passage->step->mask_source + 1U;
        lanes |= passage->registers->unknown[cell] << (is_high ? 32 : 0);
    }
    return lanes & passage->lanes;
}

static void report(const struct passage *passage, const struct kiln_origin *origin, uint64_t lanes,
                   enum kiln_misuse misuse)
{
    if (lanes)
        kiln_origin_report(origin, passage->wave, passage->step, kiln_first_lane(lanes), misuse);
}

static void spread(const struct passage *passage)
{
    struct kiln_registers *registers = passage->registers;
    const struct kiln_step_plan *plan = passage->plan;
    const struct kiln_origin *origin = origin_of(passage, true);
    uint64_t lanes = touched_lanes(passage);
    for (unsigned cell = plan->first_result; cell < plan->first_result + plan->result_count; cell++)
        make_whole(registers, cell, lanes, origin);
    for (unsigned i = 0; i < plan->flag_count; i++) {
        set_unknown(registers, plan->first_flag + i, (uint32_t)(lanes >> 32 * i));
        registers->origins[plan->first_flag + i] = origin;
    }
}

/* The result takes `lanes` of one row, and keeps its own `kept`. */
static void copy_lanes(struct kiln_registers *registers, unsigned result, unsigned row, uint64_t lanes, uint64_t kept)
{
    lanes &= registers->unknown[row];
    kept &= registers->unknown[result];
    set_unknown(registers, result, lanes | kept);
    if (!lanes || row == result)
        return;
    if (!kept || registers->origins[row]->pc)
        registers->origins[result] = registers->origins[row];
    if (registers->is_whole[row] && (!kept || registers->is_whole[result])) {
        registers->is_whole[result] = true;
        return;
    }
    spell_out(registers, row);
    spell_out(registers, result);
    for (; lanes; lanes &= lanes - 1)
        registers->bits[result][kiln_first_lane(lanes)] = registers->bits[row][kiln_first_lane(lanes)];
}

/* With a mask that is known. */
static void choose(const struct passage *passage)
{
    const struct kiln_step *step = passage->step;
    uint64_t mask = kiln_mask(passage->wave, step->mask_source), chosen[] = {~mask, mask}, written = 0;
    /* A source that is also the result goes first, before the other is written over it. */
    unsigned first = !step->constants[1] && step->sources[1] == step->result;
    uint64_t before = passage->registers->unknown[step->result];
    for (unsigned turn = 0; turn < 2; turn++) {
        unsigned i = first ^ turn;
        if (step->constants[i])
            continue;
        if (step->sources[i] == step->result)
            set_unknown(passage->registers, step->result, before);
        copy_lanes(passage->registers, step->result, step->sources[i], chosen[i], written);
        written |= chosen[i];
    }
}

static void read_cell(const struct kiln_wave *wave, unsigned cell, uint32_t *out)
{
    if (kiln_cell_is_row(cell))
        memcpy(out, wave->rows[cell], sizeof(kiln_row));
    else if (cell < KILN_SCC_CELL)
        *out = wave->sgprs[cell - KILN_FIRST_SCALAR_CELL];
    else
        *out = cell == KILN_SCC_CELL ? wave->scc : (uint32_t)wave->pc;
}

/* Any but the program counter. */
static void write_cell(struct kiln_wave *wave, unsigned cell, const uint32_t *values)
{
    if (kiln_cell_is_row(cell))
        memcpy(wave->rows[cell], values, wave->width * sizeof *values);
    else if (cell < KILN_SCC_CELL)
        wave->sgprs[cell - KILN_FIRST_SCALAR_CELL] = *values;
    else if (cell == KILN_SCC_CELL)
        wave->scc = *values;
}

/* Whole rows even in a wave of 32, since compilers turn only loops of a fixed length into vector code. */
#define EACH_WORD(cell, lane, statement)                                                                               \
    do {                                                                                                               \
        unsigned lane = 0;                                                                                             \
        if (!kiln_cell_is_row(cell))                                                                                   \
            statement;                                                                                                 \
        else                                                                                                           \
            for (; lane < KILN_LANES; lane++)                                                                          \
                statement;                                                                                             \
    } while (0)

struct trials {
    const struct passage *passage;
    unsigned count, output_count;
    struct input {
        alignas(64) kiln_row real, unknown;
    } inputs[KILN_MAX_STEP_INPUTS];
    struct output {
        alignas(64) kiln_row real, first, changed;
        unsigned cell;
    } outputs[MAX_OUTPUTS];
};

static void add_outputs(struct trials *trials, unsigned first, unsigned count)
{
    for (unsigned cell = first; cell < first + count; cell++) {
        struct output *output = &trials->outputs[trials->output_count++];
        output->cell = cell;
        read_cell(trials->passage->wave, cell, output->real);
        EACH_WORD(cell, lane, output->changed[lane] = 0);
    }
}

/* The word of a comparison's other source that the cell is compared with. */
static const uint32_t *counterpart_of(const struct passage *passage, unsigned cell)
{
    const struct kiln_step *step = passage->step;
    bool is_row = kiln_cell_is_row(cell);
    unsigned number = is_row ? cell : cell - KILN_FIRST_SCALAR_CELL;
    unsigned source =
        step->constants[0] || number - step->sources[0] > 1 || (!step->constants[1] && number == step->sources[1]);
    unsigned word = (number - step->sources[source]) & 1;
    return is_row ? kiln_source_row(passage->wave, step, !source) + word * KILN_ROW_STRIDE
                  : kiln_source_sgprs(passage->wave, step, !source) + word;
}

/* Runs the step with `pattern` as the unknown bits, inverted in the inputs of `inverted`; or with counterparts. */
static void run_trial(struct trials *trials, uint32_t pattern, unsigned inverted, bool uses_counterparts)
{
    const struct passage *passage = trials->passage;
    struct kiln_wave *wave = passage->wave;
    alignas(64) kiln_row values;
    for (unsigned i = 0; i < passage->input_count; i++) {
        const struct input *input = &trials->inputs[i];
        unsigned cell = passage->inputs[i];
        const uint32_t *counterpart = uses_counterparts && cell != KILN_SCC_CELL ? counterpart_of(passage, cell) : NULL;
        uint32_t bits = inverted >> i & 1 ? ~pattern : pattern;
        EACH_WORD(cell, lane, values[lane] = bits);
        if (counterpart)
            memcpy(values, counterpart, (kiln_cell_is_row(cell) ? wave->width : 1) * sizeof *values);
        EACH_WORD(cell, lane,
                  values[lane] = input->real[lane] ^ ((input->real[lane] ^ values[lane]) & input->unknown[lane]));
        write_cell(wave, cell, values);
    }

    uint64_t pc = wave->pc;
    passage->step->run(wave, passage->step);
    for (struct output *output = trials->outputs; output < trials->outputs + trials->output_count; output++) {
        read_cell(wave, output->cell, trials->count ? values : output->first);
        if (trials->count)
            EACH_WORD(output->cell, lane, output->changed[lane] |= values[lane] ^ output->first[lane]);
    }
    for (unsigned i = 0; i < trials->output_count; i++)
        write_cell(wave, trials->outputs[i].cell, trials->outputs[i].real);
    wave->pc = pc;
    trials->count++;
}

/* It only ever grows. */
static uint64_t sum_of_changes(const struct trials *trials)
{
    uint64_t sum = 0;
    for (const struct output *output = trials->outputs; output < trials->outputs + trials->output_count; output++)
        EACH_WORD(output->cell, lane, sum += output->changed[lane]);
    return sum;
}

/* Whether the step computes with the unknown bits. One that only moves them shows them all in two trials. */
static bool run_trials(struct trials *trials)
{
    const struct passage *passage = trials->passage;
    run_trial(trials, 0, 0, false);
    run_trial(trials, UINT32_MAX, 0, false);
    uint64_t moved = sum_of_changes(trials);
    run_trial(trials, MIXED_BITS, 0, false);
    run_trial(trials, ~MIXED_BITS, 0, false);
    for (unsigned i = 0; i < passage->input_count && passage->input_count > 1; i++) {
        run_trial(trials, 0, 1U << i, false);
        if (passage->input_count > 2)
            run_trial(trials, UINT32_MAX, 1U << i, false);
    }
    if (passage->plan->tests_equality)
        run_trial(trials, 0, 0, true);
    return sum_of_changes(trials) != moved || passage->plan->compares;
}

static void keep_output(struct kiln_registers *registers, const struct kiln_wave *wave, const struct output *output)
{
    unsigned cell = output->cell;
    if (!kiln_cell_is_row(cell)) {
        set_unknown(registers, cell, output->changed[0]);
        return;
    }
    uint64_t lanes = wave->all_lanes;
    uint32_t in_all = UINT32_MAX, known_count = 0;
    for (unsigned lane = 0; lane < KILN_LANES; lane++) {
        in_all &= output->changed[lane] | -(uint32_t)!output->changed[lane];
        known_count += !output->changed[lane];
    }
    for (unsigned lane = 0; known_count > KILN_LANES - wave->width && lane < wave->width; lane++)
        lanes &= ~((uint64_t)!output->changed[lane] << lane);
    set_unknown(registers, cell, lanes);
    registers->is_whole[cell] = in_all == UINT32_MAX;
    memcpy(registers->bits[cell], output->changed, sizeof(kiln_row));
}

static void read_unknown(const struct kiln_registers *registers, const struct kiln_wave *wave, unsigned cell,
                         uint32_t *out)
{
    if (!kiln_cell_is_row(cell)) {
        *out = (uint32_t)registers->unknown[cell];
        return;
    }
    if (registers->is_whole[cell])
        memset(out, UINT8_MAX, sizeof(kiln_row));
    else
        memcpy(out, registers->bits[cell], sizeof(kiln_row));
    memset(out + wave->width, 0, (KILN_LANES - wave->width) * sizeof *out);
    for (uint64_t known = wave->all_lanes & ~registers->unknown[cell]; known; known &= known - 1)
        out[kiln_first_lane(known)] = 0;
}

static void try_values(const struct passage *passage)
{
    struct kiln_registers *registers = passage->registers;
    struct kiln_wave *wave = passage->wave;
    struct trials trials;
    trials.passage = passage;
    trials.count = trials.output_count = 0;
    for (unsigned i = 0; i < passage->input_count; i++) {
        unsigned cell = passage->inputs[i];
        read_cell(wave, cell, trials.inputs[i].real);
        read_unknown(registers, wave, cell, trials.inputs[i].unknown);
    }
    add_outputs(&trials, passage->plan->first_result, passage->plan->result_count);
    add_outputs(&trials, passage->plan->first_flag, passage->plan->flag_count);
    add_outputs(&trials, KILN_EXEC_CELL, 2);
    add_outputs(&trials, KILN_PC_CELL, 1);

    const struct kiln_origin *origin = origin_of(passage, run_trials(&trials));
    for (unsigned i = 0; i < passage->input_count; i++)
        write_cell(wave, passage->inputs[i], trials.inputs[i].real);
    for (unsigned i = 0; i < trials.output_count; i++) {
        keep_output(registers, wave, &trials.outputs[i]);
        registers->origins[trials.outputs[i].cell] = origin;
    }
}

/* A GPU branches by changing the program counter, or by switching lanes off. */
static void check_branch(const struct passage *passage)
{
    uint64_t *unknown = passage->registers->unknown;
    const struct kiln_origin *const *origins = passage->registers->origins;
    uint64_t lanes = (unknown[KILN_EXEC_CELL] | unknown[KILN_EXEC_CELL + 1] << 32) & passage->wave->all_lanes;
    report(passage, origins[KILN_EXEC_CELL + !unknown[KILN_EXEC_CELL]], lanes, KILN_DECIDES_BRANCH);
    report(passage, origins[KILN_PC_CELL], unknown[KILN_PC_CELL] ? kiln_exec(passage->wave) : 0, KILN_DECIDES_BRANCH);
    if (lanes) /* it says whether any lane is left, and is no second mistake */
        unknown[KILN_SCC_CELL] = 0;
    unknown[KILN_EXEC_CELL] = unknown[KILN_EXEC_CELL + 1] = unknown[KILN_PC_CELL] = 0;
}

static void check_address(const struct passage *passage, unsigned cell)
{
    uint64_t lanes = kiln_cell_is_row(cell) ? passage->registers->unknown[cell] : UINT64_MAX;
    report(passage, passage->registers->origins[cell], lanes & kiln_exec(passage->wave), KILN_DECIDES_ADDRESS);
}

/* Whether each lane that has anything unknown has an input with no bit known. */
static bool has_void_in_each_lane(const struct passage *passage)
{
    uint64_t voids = 0;
    for (unsigned i = 0; i < passage->input_count; i++) {
        unsigned row = passage->inputs[i];
        voids |= passage->registers->is_whole[row] ? passage->registers->unknown[row] : 0;
    }
    return !(touched_lanes(passage) & ~voids);
}

static void pass_on(const struct passage *passage)
{
    const struct kiln_step_plan *plan = passage->plan;
    uint64_t exec = kiln_exec(passage->wave);
    bool has_known_mask = kiln_cell_is_row(passage->inputs[passage->input_count - 1]);
    if (plan->flow == KILN_FLOW_ADDRESS) {
        check_address(passage, passage->inputs[0]);
        make_outputs_known(passage->registers, plan, exec);
    } else if (plan->flow == KILN_FLOW_COPIED) {
        copy_lanes(passage->registers, plan->first_result, passage->inputs[0], passage->lanes,
                   plan->keeps_idle_lanes ? ~exec : 0);
    } else if (plan->flow == KILN_FLOW_CHOSEN && has_known_mask) {
        choose(passage);
    } else if (plan->flow == KILN_FLOW_SHARED && passage->registers->unknown[passage->inputs[0]] == UINT32_MAX) {
        make_whole(passage->registers, plan->first_result, passage->wave->all_lanes, origin_of(passage, false));
    } else {
        (plan->flow == KILN_FLOW_SPREAD || (plan->mixes && has_void_in_each_lane(passage)) ? spread
                                                                                           : try_values)(passage);
        check_branch(passage);
    }
}

static void add_input(struct passage *passage, unsigned cell)
{
    for (unsigned i = 0; i < passage->input_count; i++) {
        if (passage->inputs[i] == cell)
            return;
    }
    passage->inputs[passage->input_count++] = (uint16_t)cell;
}

/* Before the step runs. */
static void follow(struct kiln_registers *registers, struct kiln_wave *wave, const struct kiln_step *step,
                   const struct kiln_step_plan *plan)
{
    uint64_t exec = kiln_exec(wave);
    struct passage passage = {registers, wave, step, plan, plan->sees_idle_lanes ? wave->all_lanes : exec, 0, {0}};
    if (plan->is_relative && registers->unknown[KILN_FIRST_SCALAR_CELL + KILN_M0])
        check_address(&passage, KILN_FIRST_SCALAR_CELL + KILN_M0);
    for (unsigned i = 0; i < plan->input_count; i++) {
        unsigned cell = plan->inputs[i];
        if (!(registers->unknown[cell] & (kiln_cell_is_row(cell) ? passage.lanes : UINT64_MAX)))
            continue;
        if (plan->halves >> i & 1 && registers->origins[cell] == &kiln_unset_register)
            registers->unknown[cell] &= ~passage.lanes;
        else
            add_input(&passage, cell);
    }
    if (plan->flow == KILN_FLOW_UNSET)
        kiln_registers_load(registers, plan->first_result, 0, UINT32_MAX, kiln_origin_of_variable(step));
    else if (passage.input_count)
        pass_on(&passage);
    else
        make_outputs_known(registers, plan, exec);
}

static uint64_t lanes_of(uint64_t in_all_lanes, unsigned cell, uint64_t exec)
{
    return in_all_lanes & kiln_cell_bit(cell) ? UINT64_MAX : exec;
}

#define EACH_SUSPECT_SET(uses, plan, registers)                                                                        \
    for (const struct kiln_cell_uses *uses = (plan)->uses; uses->set < (registers)->suspect_sets; uses++)

/* On the way it accepts unset halves, as follow() would. */
static bool reads_unknown(struct kiln_registers *registers, const struct kiln_block_plan *plan, uint64_t exec)
{
    EACH_SUSPECT_SET (uses, plan, registers) {
        for (uint64_t rest = uses->read & registers->suspects[uses->set]; rest; rest &= rest - 1) {
            unsigned cell = first_cell(uses->set, rest);
            uint64_t lanes = lanes_of(uses->read_in_all_lanes, cell, exec);
            if (uses->read_as_half & kiln_cell_bit(cell) && registers->origins[cell] == &kiln_unset_register)
                registers->unknown[cell] &= ~lanes;
            if (registers->unknown[cell] & lanes)
                return true;
        }
    }
    return false;
}

static void make_writes_known(struct kiln_registers *registers, const struct kiln_block_plan *plan, uint64_t exec)
{
    EACH_SUSPECT_SET (uses, plan, registers) {
        for (uint64_t rest = uses->written & registers->suspects[uses->set]; rest; rest &= rest - 1) {
            unsigned cell = first_cell(uses->set, rest);
            if (!(registers->unknown[cell] &= ~lanes_of(uses->written_in_all_lanes, cell, exec)))
                registers->suspects[uses->set] &= ~kiln_cell_bit(cell);
        }
    }
}

/* Out of line, so that the blocks that need none of it do not pay for its frame. */
__attribute__((noinline)) static void follow_from(struct kiln_registers *registers, struct kiln_wave *wave,
                                                  const struct kiln_block *block, const struct kiln_block_plan *plan,
                                                  const struct kiln_step *step)
{
    for (; step != block->steps + block->step_count; step++) {
        struct kiln_step_plan step_plan = plan->steps[step - block->steps];
        if (step_plan.is_relative)
            step_plan = kiln_plan_step(step, wave->width, wave->sgprs[KILN_M0]);
        follow(registers, wave, step, &step_plan);
        step->run(wave, step);
    }
}

/* While nothing unknown comes in, all that a block writes is known, and its steps need no more attention. */
void kiln_registers_run(struct kiln_registers *registers, struct kiln_wave *wave, const struct kiln_block *block,
                        const struct kiln_block_plan *plan)
{
    const struct kiln_step *steps = kiln_quickest_steps(block), *step = steps, *end = steps + block->step_count;
    uint64_t exec = kiln_exec(wave);
    registers->is_following = plan->is_always_followed || reads_unknown(registers, plan, exec);
    if (!registers->is_following)
        make_writes_known(registers, plan, exec);
    for (; step != end && !registers->is_following; step += step->span)
        step->run(wave, step);
    if (step != end)
        follow_from(registers, wave, block, plan, block->steps + (step - steps));
}
