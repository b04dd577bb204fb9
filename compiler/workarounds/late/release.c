/*
 * The back end drops the wait of a release if it knows of nothing to wait for. It does not know of a loop's earlier
 * turns, nor of the release's own write-back of a cache. So each release becomes a fence and then a wait in assembly.
 */
#include <string.h>

#include "compiler/workarounds/late/repairs.h"

static bool is_atomic_write(const struct kiln_instruction *instruction)
{
    return kiln_instruction_is(instruction, "fence atomicrmw cmpxchg") ||
           (kiln_instruction_is(instruction, "store") && kiln_span_begins(instruction->operands, "atomic "));
}

/* OpenCL 1.2's atomic functions are relaxed. Those of 2.0 have an atomic type in their mangled names. */
static bool may_release(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    (void)build;
    struct kiln_span arguments;
    return is_atomic_write(instruction) || kiln_instruction_calls(instruction, "@_Z9mem_fence", &arguments) ||
           kiln_instruction_calls(instruction, "@_Z15write_mem_fence", &arguments) ||
           kiln_instruction_calls(instruction, "@_Z22atomic_work_item_fence", &arguments) ||
           (kiln_instruction_calls(instruction, "@_Z", &arguments) && strstr(instruction->line.data, "U7_Atomic"));
}

/* `out_scope` is as syncscope("agent"), and empty for the whole system. */
static bool releases(const struct kiln_instruction *instruction, struct kiln_span *out_scope)
{
    *out_scope = kiln_span_of("");
    for (struct kiln_span rest = instruction->operands, part; kiln_ir_take_part(&rest, ' ', &part);) {
        struct kiln_span word = part;
        if (kiln_span_begins(part, "syncscope("))
            *out_scope = part;
        else if (kiln_ir_take_word(&part, &word) && kiln_ir_is_among(word, "release acq_rel seq_cst"))
            return true;
    }
    return false;
}

static bool write_wait(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    struct kiln_span scope, arguments;
    if (!is_atomic_write(instruction) || !releases(instruction, &scope) ||
        kiln_span_begins(scope, "syncscope(\"singlethread") || kiln_span_begins(scope, "syncscope(\"wavefront"))
        return false;
    /* barriers.c has seen to these. */
    if (kiln_instruction_calls(&instruction[1], "@llvm.amdgcn.s.barrier", &arguments))
        return false;

    bool is_fence = kiln_instruction_is(instruction, "fence");
    if (is_fence)
        kiln_text_printf(rewriter->out, "%.*s\n", KILN_SPAN(instruction->line));
    else
        kiln_text_printf(rewriter->out, "fence %.*s release\n", KILN_SPAN(scope));
    enum kiln_reach reach = kiln_span_begins(scope, "syncscope(\"workgroup") ? KILN_REACH_GROUP : KILN_REACH_DEVICE;
    kiln_text_printf(rewriter->out, "call void asm sideeffect \"%s\", \"~{memory}\"() nounwind\n",
                     kiln_waits_for_release(rewriter->build.generation, reach));
    if (!is_fence)
        kiln_text_printf(rewriter->out, "%.*s\n", KILN_SPAN(instruction->line));
    return true;
}

const struct kiln_late_repair kiln_repair_release = {18, NEWEST, may_release, NULL, write_wait};
