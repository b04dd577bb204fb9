/*
 * Where a barrier's number is an inline constant, the back end selects s_get_barrier_state with no tie to what came
 * before it, and so drops the block's earlier stores. Assembly has that tie. Seen in clang 19, and gone in 22.
 */
#include "compiler/workarounds/late/repairs.h"

#define INTRINSIC "@llvm.amdgcn.s.get.barrier.state"

enum { LEAST_INLINE = -16, GREATEST_INLINE = 64 };

static bool asks_for_state(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    (void)build;
    struct kiln_span arguments;
    return kiln_instruction_calls(instruction, INTRINSIC, &arguments);
}

static bool write_as_assembly(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    struct kiln_span arguments;
    unsigned long long literal;
    if (!kiln_instruction_calls(instruction, INTRINSIC, &arguments) ||
        !kiln_literal_read(kiln_take_argument(&arguments).value, &literal))
        return false;
    long long barrier = (long long)literal;
    if (barrier < LEAST_INLINE || barrier > GREATEST_INLINE)
        return false;
    /* The answer arrives as that of a scalar load does, and the back end waits for nothing in assembly. */
    kiln_text_printf(rewriter->out,
                     "%.*s = call i32 asm sideeffect \"s_get_barrier_state $0, %lld\\0As_wait_kmcnt 0\", \"=s\"() "
                     "nounwind convergent\n",
                     KILN_SPAN(instruction->result), barrier);
    return true;
}

const struct kiln_late_repair kiln_repair_barrier_state = {18, 21, asks_for_state, NULL, write_as_assembly};
