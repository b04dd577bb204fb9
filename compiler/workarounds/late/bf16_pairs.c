/*
 * The back end gives a dot product the BF16 pair (1.0, 0) as the inline constant 1.0, which RDNA takes for both
 * elements. Each release has its own idea of which pairs are inline, so no constant pair is left in sight.
 */
#include "compiler/workarounds/late/repairs.h"

static bool is_bf16_dot(const struct kiln_instruction *instruction, struct kiln_span *out_arguments)
{
    return kiln_instruction_calls(instruction, "@llvm.amdgcn.fdot2.f32.bf16", out_arguments) ||
           kiln_instruction_calls(instruction, "@llvm.amdgcn.fdot2.bf16.bf16", out_arguments);
}

/* The optimiser may yet find a pair to be constant. */
static bool takes_pairs(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    (void)build;
    struct kiln_span arguments;
    return is_bf16_dot(instruction, &arguments);
}

static bool hide_constant_pairs(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    struct kiln_span arguments;
    if (!is_bf16_dot(instruction, &arguments))
        return false;
    struct kiln_operand hidden[2];
    size_t count = 0;
    for (size_t i = 0; i < KILN_COUNT(hidden); i++) {
        struct kiln_operand pair = kiln_take_argument(&arguments);
        pair.type.bits = 16; /* of i16 or of bfloat */
        if (!kiln_span_begins(pair.value, "%"))
            hidden[count++] = pair;
    }
    if (count)
        kiln_write_with_hidden(rewriter, instruction, hidden, count);
    return count;
}

const struct kiln_late_repair kiln_repair_bf16_pairs = {0, NEWEST, takes_pairs, NULL, hide_constant_pairs};
