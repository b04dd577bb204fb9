/* Prepares a program for a GPU on which a large grid runs in pieces. */
#include "amdgpu/pieces.h"

#include <string.h>

#include "compiler/workarounds/workarounds.h"

extern const char kiln_piece_helpers[]; /* pieces.ll */

#define HIDDEN_ARGUMENTS "@llvm.amdgcn.implicitarg.ptr"

static const struct {
    const char *name, *parameters;
    bool is_corrected; /* by a function of pieces.ll that has "__kiln" before the same name */
} builtins[] = {
    {"@_Z12get_group_idj", "i32", true},      {"@_Z14get_num_groupsj", "i32", true},
    {"@_Z15get_global_sizej", "i32", true},   {"@_Z17get_global_offsetj", "i32", true},
    {"@_Z20get_global_linear_idv", "", true}, {"@_Z13get_global_idj", "i32", false},
};

/* With these a program would see a piece for what it is. */
static const char *const revealing[] = {
    "@llvm.amdgcn.workgroup.id.y",      "@llvm.amdgcn.workgroup.id.z",
    "@llvm.amdgcn.dispatch.ptr",        HIDDEN_ARGUMENTS,
    "@llvm.amdgcn.kernarg.segment.ptr", "@__ockl_get_group_id",
    "@__ockl_get_num_groups",           "@__ockl_get_global_size",
    "@__ockl_get_global_offset",        "@__ockl_get_global_linear_id",
};

static bool needs_correction(const struct kiln_module *module, const struct kiln_call *call)
{
    bool is_corrected = false;
    for (size_t i = 0; i < KILN_COUNT(builtins) && call->callee && !call->callee->is_defined; i++)
        is_corrected |= builtins[i].is_corrected && strcmp(call->callee->name, builtins[i].name) == 0;
    if (!is_corrected)
        return false;
    const char *arguments = kiln_module_arguments(module, call->line);
    struct kiln_span axis;
    return !kiln_ir_item(&arguments, &axis) || !kiln_ir_is(kiln_ir_last_token(axis), "0");
}

static void add_helpers(struct kiln_module *module, uint32_t object_version)
{
    for (size_t i = 0; i < KILN_COUNT(builtins); i++)
        kiln_module_declare(module, "i64", builtins[i].name, builtins[i].parameters);
    kiln_module_declare(module, "ptr addrspace(4)", HIDDEN_ARGUMENTS, "");
    struct kiln_text text = {0};
    kiln_text_add(&text, kiln_piece_helpers);
    /* Of hidden_multigrid_sync_arg, among the hidden arguments. */
    kiln_text_replace(&text, "POINTER_OFFSET", object_version < 5 ? "48" : "88");
    kiln_module_append(module, kiln_text_string(&text));
    module->lines.failed |= text.failed;
    kiln_text_finish(&text);
}

void kiln_prepare_for_pieces(struct kiln_module *module, uint32_t object_version)
{
    for (size_t i = 0; i < KILN_COUNT(revealing); i++)
        if (kiln_module_find(module, kiln_span_of(revealing[i])))
            return;

    bool needs_helpers = false;
    for (const struct kiln_call *call = module->calls; call < module->calls + module->call_count; call++) {
        if (!needs_correction(module, call))
            continue;
        const char *at = module->lines.items[call->line];
        struct kiln_span callee = kiln_ir_seek(&at, call->callee->name);
        kiln_module_replace(module, call->line, (struct kiln_span){callee.data, strlen("@")}, "@__kiln");
        needs_helpers = true;
    }
    if (needs_helpers)
        add_helpers(module, object_version);
    kiln_module_append(module, "module asm \".pushsection " KILN_PIECES_SECTION "\\0A.popsection\"");
}
