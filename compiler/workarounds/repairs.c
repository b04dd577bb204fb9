/* Changes to the front end's module, before it is optimised. One that needs none is compiled as the driver would. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amdgpu/object/code_object.h"
#include "compiler/workarounds/printf.h"
#include "compiler/workarounds/workarounds.h"

#define DIGITS "0123456789"

/* From this release on, a generic pointer's address space is left out of mangled names. */
enum { FIRST_WITH_NEW_MANGLING = 21 };

void kiln_add_switches(const struct kiln_clang *clang, struct kiln_strings *arguments)
{
    static const struct {
        unsigned first, last;
        const char *option;
    } switches[] = {
#define SWITCH(...) {__VA_ARGS__},
#include "compiler/workarounds/switches.def"
#undef SWITCH
    };
    for (size_t i = 0; i < KILN_COUNT(switches); i++) {
        if (clang->major >= switches[i].first && clang->major <= switches[i].last) {
            kiln_strings_add(arguments, "-mllvm");
            kiln_strings_add(arguments, switches[i].option);
        }
    }
}

/* The word after "define", if it is a linkage; otherwise the empty place where one would stand. */
static struct kiln_span linkage_of(const struct kiln_module *module, const struct kiln_global *function)
{
    const char *at = module->lines.items[function->line] + strlen("define ");
    struct kiln_span word = kiln_ir_token(&at);
    bool is_linkage =
        kiln_ir_is_among(word, "private internal available_externally linkonce linkonce_odr weak_odr weak");
    return is_linkage ? word : (struct kiln_span){word.data, 0};
}

bool kiln_is_shared_definition(const struct kiln_module *module, const struct kiln_global *global)
{
    return global && global->is_function && global->is_defined && !linkage_of(module, global).size;
}

/* One copy is kept, and a real definition overrides it. Unless it is a kernel, it goes when nothing calls it. */
static void make_discardable(struct kiln_module *module, const struct kiln_global *function)
{
    kiln_module_replace(module, function->line, linkage_of(module, function),
                        function->is_kernel ? "weak_odr " : "linkonce_odr ");
}

void kiln_repair_inline(struct kiln_module *module, const struct kiln_module *strict)
{
    for (const struct kiln_global *global = module->globals; global < module->globals + module->global_count; global++)
        if (kiln_is_shared_definition(module, global) &&
            !kiln_is_shared_definition(strict, kiln_module_find(strict, kiln_span_of(global->name))))
            make_discardable(module, global);
}

/* All releases: such a body is only for inlining, and a call that stays would not link. */
static void keep_inline_bodies(struct kiln_module *module)
{
    for (const struct kiln_global *global = module->globals; global < module->globals + module->global_count; global++)
        if (global->is_function && global->is_defined && kiln_ir_is(linkage_of(module, global), "available_externally"))
            make_discardable(module, global);
}

/* All releases: only the optimiser drops what no kernel reaches, which may call functions that nobody defines. */
static void drop_spare_functions(struct kiln_module *module)
{
    for (const struct kiln_global *global = module->globals; global < module->globals + module->global_count; global++)
        if (!global->is_kernel && kiln_is_shared_definition(module, global))
            make_discardable(module, global);
}

/* Clang 15 to 20: the back end aborts on a call to a kernel. Later front ends call a copy. */
static void inline_calls_to_kernels(struct kiln_module *module)
{
    for (const struct kiln_call *call = module->calls; call < module->calls + module->call_count; call++) {
        if (!call->callee || !call->callee->is_kernel)
            continue;
        const char *at = kiln_module_arguments(module, call->line);
        for (struct kiln_span argument; kiln_ir_item(&at, &argument);)
            continue;
        kiln_module_replace(module, call->line, kiln_ir_token(&at), ") alwaysinline");
    }
}

bool kiln_back_end_takes(const struct kiln_module *module)
{
    for (const struct kiln_call *call = module->calls; call < module->calls + module->call_count; call++)
        if (call->callee && (call->callee->is_kernel || kiln_printf_has_chosen_format(module, call)))
            return false;
    return true;
}

static void drop_attachment(struct kiln_module *module, size_t line, const char *kind)
{
    const char *at = strstr(module->lines.items[line], kind) ? module->lines.items[line] : "";
    const char *start = kiln_ir_seek(&at, kind).data;
    if (kiln_ir_token(&at).size && start - module->lines.items[line] >= 2 && kiln_starts_with(start - 2, ", "))
        kiln_module_replace(module, line, (struct kiln_span){start - 2, (size_t)(at - start) + 2}, "");
}

/* Clang 15 to 21: debug information would name a local variable's symbol, which the back end replaces by an offset. */
static void detach_local_variables(struct kiln_module *module)
{
    for (const struct kiln_global *global = module->globals; global < module->globals + module->global_count;
         global++) {
        const char *at = module->lines.items[global->line];
        if (!global->is_function && kiln_ir_seek(&at, "addrspace").size && kiln_starts_with(at, "(3)"))
            drop_attachment(module, global->line, "!dbg");
    }
}

/* Clang 15, and perhaps up to 18: where a division may be inexact, 1 / x takes a denormal for zero. */
static void divide_exactly(struct kiln_module *module)
{
    for (size_t line = 0; line < module->lines.count; line++) {
        const char *at = module->lines.items[line];
        if (kiln_ir_seek(&at, "fdiv").size)
            drop_attachment(module, line, "!fpmath");
    }
}

/* Libraries 5.2.3: a partial work-group is counted as if it were whole. This takes the place of their function. */
static void number_partial_groups(struct kiln_module *module)
{
    if (!kiln_module_uses(
            module, "get_local_linear_id get_sub_group_ async_work_group_ work_group_ __sub_group_ __work_group_"))
        return;
    kiln_module_declare(module, "i64", "@__ockl_get_local_id", "i32");
    kiln_module_declare(module, "i64", "@__ockl_get_local_size", "i32");
    kiln_module_append(module, "define hidden i64 @__ockl_get_local_linear_id() alwaysinline nounwind {\n"
                               "  %x = call i64 @__ockl_get_local_id(i32 0)\n"
                               "  %y = call i64 @__ockl_get_local_id(i32 1)\n"
                               "  %z = call i64 @__ockl_get_local_id(i32 2)\n"
                               "  %width = call i64 @__ockl_get_local_size(i32 0)\n"
                               "  %height = call i64 @__ockl_get_local_size(i32 1)\n"
                               "  %rows_of_slices = mul i64 %z, %height\n"
                               "  %rows = add i64 %rows_of_slices, %y\n"
                               "  %items_of_rows = mul i64 %rows, %width\n"
                               "  %id = add i64 %items_of_rows, %x\n"
                               "  ret i64 %id\n"
                               "}");
}

/*
 * All releases: it is usual that only the work-item whose value is taken has set it. Passing an unset value counts as
 * undefined, so the optimiser would have every work-item take the path that sets it.
 */
static void freeze_shared_values(struct kiln_module *module)
{
    for (const struct kiln_call *call = module->calls; call < module->calls + module->call_count; call++) {
        const char *name = call->callee && !call->callee->is_defined ? call->callee->name : "";
        if (!kiln_starts_with(name, "@_Z20work_group_broadcast") && !kiln_starts_with(name, "@_Z19sub_group_broadcast"))
            continue;
        const char *at = kiln_module_arguments(module, call->line);
        struct kiln_span argument, type;
        kiln_ir_item(&at, &argument);
        struct kiln_span value = kiln_ir_last_token(argument);
        bool is_constant_expression = kiln_ir_is(value, ")");
        if (is_constant_expression || !kiln_ir_take_part(&argument, ' ', &type))
            continue;
        char frozen[32];
        snprintf(frozen, sizeof frozen, "%%frozen.%zu", call->line);
        char *freeze = kiln_format("  %s = freeze %.*s %.*s\n", frozen, KILN_SPAN(type), KILN_SPAN(value));
        module->lines.failed |= !freeze;
        if (freeze) {
            kiln_module_replace(module, call->line, value, frozen);
            kiln_module_replace(module, call->line, (struct kiln_span){module->lines.items[call->line], 0}, freeze);
        }
        free(freeze);
    }
}

/* The length of the next part of an Itanium-mangled name that has `left` characters to go. */
static size_t mangled_part(const char *at, size_t left)
{
    size_t digits = strspn(at, DIGITS);
    if (digits)
        return digits + KILN_MIN(strtoul(at, NULL, 10), left - digits);
    if (*at == 'S' || kiln_starts_with(at, "Dv"))
        return KILN_MIN(strcspn(at, "_") + 1, left);
    return 1;
}

/* Gives each generic pointer in the name its address space back. The numbering of substitutions stays as it is. */
static void add_older_name(struct kiln_span name, struct kiln_text *out)
{
    const char *end = (const char *)name.data + name.size;
    for (const char *at = name.data, *next; at < end; at = next) {
        next = at + mangled_part(at, (size_t)(end - at));
        kiln_text_append(out, at, (size_t)(next - at));
        if (*at == 'P' && !kiln_starts_with(next, "U3AS"))
            kiln_text_add(out, "U3AS0");
    }
}

bool kiln_mangles_differently(const struct kiln_toolchain *toolchain)
{
    return toolchain->clang->major >= FIRST_WITH_NEW_MANGLING && toolchain->libs->llvm_major < FIRST_WITH_NEW_MANGLING;
}

/* Newer clangs with older libraries: a built-in that takes a generic pointer would be undefined. */
static void mangle_as_the_libraries(struct kiln_module *module)
{
    for (size_t line = 0; line < module->lines.count; line++) {
        const char *text = module->lines.items[line], *copied = text, *at = text;
        struct kiln_text renamed = {0};
        for (struct kiln_span token; strstr(at, "_Z") && (token = kiln_ir_token(&at)).size;) {
            /* A function of C++ may have a comdat of the same name. */
            if (kiln_starts_with(token.data, "@_Z") || kiln_starts_with(token.data, "$_Z")) {
                kiln_text_append(&renamed, copied, (size_t)((const char *)token.data - copied));
                add_older_name(token, &renamed);
                copied = at;
            }
        }
        module->lines.failed |= renamed.failed;
        if (renamed.size > (size_t)(copied - text))
            kiln_module_replace(module, line, (struct kiln_span){text, (size_t)(copied - text)}, renamed.data);
        kiln_text_finish(&renamed);
    }
}

/*
 * Bitcode is the same wherever its source lay, and a later run of clang would take a !srcloc for a place in its own
 * input. This alone is no reason to take the longer route.
 */
static void forget_source(struct kiln_module *module)
{
    bool is_changed = module->is_changed;
    for (size_t line = 0; line < KILN_MIN(module->lines.count, 2U); line++)
        if (kiln_starts_with(module->lines.items[line], "source_filename"))
            kiln_module_replace(module, line, kiln_span_of(module->lines.items[line]), "source_filename = \"source\"");
    for (size_t i = 0; i < module->call_count; i++)
        drop_attachment(module, module->calls[i].line, "!srcloc");
    module->is_changed = is_changed;
}

void kiln_repair_unit(struct kiln_module *module, const struct kiln_toolchain *toolchain)
{
    forget_source(module);
    keep_inline_bodies(module);
    if (kiln_mangles_differently(toolchain))
        mangle_as_the_libraries(module);
}

void kiln_repair_program(struct kiln_module *module, const struct kiln_toolchain *toolchain,
                         const struct kiln_target *target, const struct kiln_code_settings *code, struct kiln_text *log)
{
    if (!kiln_printf_lower(module, code->object_version, log))
        return;
    inline_calls_to_kernels(module);
    if (code->level == '0')
        drop_spare_functions(module);
    kiln_gather_constructors(module);
    kiln_allow_partial_groups(module, code);
    if (toolchain->clang->major <= 16)
        kiln_tie_blocks(module);
    if (toolchain->libs->llvm_major <= 18 && code->language >= 200 && !(code->flags & KILN_CODE_UNIFORM_GROUPS))
        number_partial_groups(module);
    if (toolchain->clang->major <= 21)
        detach_local_variables(module);
    if (toolchain->clang->major <= 18 && !(code->flags & KILN_CODE_DENORMS_ARE_ZERO))
        divide_exactly(module);
    if (target->generation->has_group_ids_in_ttmps)
        kiln_prepare_for_pieces(module, code->object_version);
    /* Code object v4 has no place for this in its metadata. */
    if (code->flags & KILN_CODE_UNIFORM_GROUPS)
        kiln_module_append(module, "module asm \".pushsection " KILN_UNIFORM_GROUPS_SECTION "\\0A.popsection\"");
    kiln_repair_unit(module, toolchain);
    kiln_let_halves_overflow(module);
    freeze_shared_values(module);
    if (toolchain->clang->major >= 18)
        kiln_seal_barriers(module, target->generation);
}
