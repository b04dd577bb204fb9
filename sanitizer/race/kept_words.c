#include "sanitizer/race/kept_words.h"

#include <string.h>

#include "sanitizer/detector.h"
#include "sanitizer/uninitialized/plan.h"

enum { WORD = 4, MOST_STEPS_BETWEEN = 64 };

static bool writes(const struct kiln_step_plan *plan, unsigned cell)
{
    return cell - plan->first_result < plan->result_count || cell - plan->first_flag < plan->flag_count;
}

/* `store` has the registers of its address as its inputs. */
static bool changes_address(const struct kiln_step_plan *plan, const struct kiln_step_plan *store)
{
    bool changes = plan->is_relative || writes(plan, KILN_EXEC_CELL) || writes(plan, KILN_EXEC_CELL + 1);
    for (unsigned i = 0; i < store->input_count; i++)
        changes |= writes(plan, store->inputs[i]);
    return changes;
}

/* Across one of these, another wave's store could come after the load and so not race with it. */
static bool may_synchronise(const struct kiln_step *step)
{
    const struct kiln_instruction *instruction = step->instruction;
    bool is_atomic = kiln_step_is_access(step) && step->transfer != KILN_OP_LOAD && step->transfer != KILN_OP_STORE;
    return is_atomic || step->operation == KILN_OP_FENCE ||
           (instruction && (kiln_signals_barrier(instruction) || kiln_clue_of(instruction)));
}

static bool is_kept(const struct kiln_builder *builder, const struct kiln_step *store, unsigned word)
{
    const struct kiln_step_plan address = kiln_plan_step(store, kiln_wave_size(builder), 0);
    const struct kiln_step *first = store - KILN_MIN(store - builder->steps, MOST_STEPS_BETWEEN);
    unsigned row = store->sources[1] + word;
    for (const struct kiln_step *step = store; step > first;) {
        struct kiln_step_plan plan = kiln_plan_step(--step, kiln_wave_size(builder), 0);
        if (may_synchronise(step) || changes_address(&plan, &address))
            return false;
        if (!writes(&plan, row))
            continue;
        if (plan.flow == KILN_FLOW_COPIED && plan.input_count) {
            row = plan.inputs[0];
            continue;
        }
        return step->operation == store->operation && step->transfer == KILN_OP_LOAD &&
               kiln_type_bytes(step->type) >= WORD && step->constants[0] == store->constants[0] &&
               plan.input_count == address.input_count &&
               memcmp(plan.inputs, address.inputs, sizeof plan.inputs) == 0 &&
               step->offset + (int32_t)(row - step->result) * WORD == store->offset + (int32_t)word * WORD;
    }
    return false;
}

/* A buffer access has more to its address than plans tell. */
void kiln_mark_kept_words(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    for (uint32_t index = builder->count; index--;) {
        struct kiln_step *step = &builder->steps[index];
        if (step->instruction && step->instruction->pc != instruction->pc)
            return;
        bool is_store =
            kiln_step_is_access(step) && step->operation != KILN_OP_ACCESS_BUFFER && step->transfer == KILN_OP_STORE;
        for (unsigned word = 0; is_store && word < kiln_type_bytes(step->type) / WORD; word++)
            step->condition |= (uint8_t)(is_kept(builder, step, word) << word);
    }
}
