/*
 * From clang 18 on, the back end lets memory accesses cross a barrier in two ways. A scalar load sinks past it into the
 * branch that uses it. And where a barrier begins a loop, the wait for the last turn's stores is dropped.
 *
 * One statement of assembly before the barrier cures both. It has the waits, and the back end takes it for a store,
 * which no load passes. The optimiser is told that it touches nothing.
 */
#include <stdlib.h>

#include "compiler/workarounds/workarounds.h"

enum { LOCAL_FENCE = 1, ALL_FENCES = 7 };

static bool begins_with(const struct kiln_global *callee, const char *prefix)
{
    return callee && !callee->is_defined && kiln_starts_with(callee->name, prefix);
}

static unsigned long flags_of(const struct kiln_module *module, const struct kiln_call *call)
{
    const char *at = kiln_module_arguments(module, call->line);
    struct kiln_span flags;
    kiln_ir_item(&at, &flags);
    flags = kiln_ir_last_token(flags);
    return kiln_span_begins(flags, "%") ? ALL_FENCES : strtoul(flags.data, NULL, 10);
}

const char *kiln_waits_for_release(const struct kiln_generation *generation, enum kiln_reach reach)
{
    /* A compute unit's waves see each other's stores in order, but a group may lie on two. */
    bool for_global = reach == KILN_REACH_DEVICE || (reach == KILN_REACH_GROUP && generation->has_wgp_mode);
    if (generation->encodings == KILN_ENCODINGS_GFX12)
        return for_global ? "s_wait_loadcnt 0\\0As_wait_storecnt_dscnt 0" : "s_wait_dscnt 0";
    if (!for_global)
        return "s_waitcnt lgkmcnt(0)";
    return generation->has_wgp_mode ? "s_waitcnt vmcnt(0) lgkmcnt(0)\\0As_waitcnt_vscnt null, 0"
                                    : "s_waitcnt vmcnt(0) lgkmcnt(0)";
}

static const char *waits_for(const struct kiln_generation *generation, unsigned long flags)
{
    return flags ? kiln_waits_for_release(generation, flags == LOCAL_FENCE ? KILN_REACH_LDS : KILN_REACH_GROUP) : "";
}

void kiln_seal_barriers(struct kiln_module *module, const struct kiln_generation *generation)
{
    for (const struct kiln_call *call = module->calls; call < module->calls + module->call_count; call++) {
        unsigned long flags = 0;
        if (begins_with(call->callee, "@_Z7barrier") || begins_with(call->callee, "@_Z18work_group_barrier"))
            flags = flags_of(module, call);
        else if (begins_with(call->callee, "@_Z17wait_group_events"))
            flags = ALL_FENCES;
        else if (!begins_with(call->callee, "@llvm.amdgcn.s.barrier"))
            continue;
        char *seal =
            kiln_format("  call void asm sideeffect \"%s\", \"~{memory}\"() nounwind willreturn inaccessiblememonly\n",
                        waits_for(generation, flags));
        module->lines.failed |= !seal;
        if (seal)
            kiln_module_replace(module, call->line, (struct kiln_span){module->lines.items[call->line], 0}, seal);
        free(seal);
    }
}
