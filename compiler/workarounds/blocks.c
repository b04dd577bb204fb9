/* Clang 15 and 16 do not tie a block's kernel to the kernels that enqueue it. */
#include <stdio.h>
#include <string.h>

#include "compiler/workarounds/workarounds.h"

#define MARK "\"enqueued-block\""
#define HANDLE "__kiln_block_handle.%zu"
#define GENERIC_HANDLE "addrspacecast (ptr addrspace(1) @" HANDLE " to ptr)"

/* The place before a function's group of attributes, where more may stand. NULL if it has none. */
static const char *attribute_place(const struct kiln_module *module, const struct kiln_global *function)
{
    return strstr(module->lines.items[function->line], " #");
}

static bool is_block(const struct kiln_module *module, const struct kiln_global *global)
{
    const char *place = global && global->is_kernel ? attribute_place(module, global) : NULL;
    if (!place)
        return false;
    char name[48];
    snprintf(name, sizeof name, "attributes%.*s", 2 + (int)strspn(place + 2, "0123456789"), place);
    return strstr(kiln_module_node(module, kiln_span_of(name)), MARK);
}

/* The back end would replace only the uses in constant expressions, and those with their offsets lost. */
static void pass_handle(struct kiln_module *module, size_t line)
{
    const char *at = kiln_module_arguments(module, line);
    for (struct kiln_span argument; kiln_ir_item(&at, &argument);) {
        struct kiln_span name = kiln_ir_last_token(argument);
        const struct kiln_global *global = kiln_module_find(module, name);
        if (is_block(module, global)) {
            char handle[96];
            snprintf(handle, sizeof handle, GENERIC_HANDLE, global->line);
            kiln_module_replace(module, line, name, handle);
            return;
        }
    }
}

/* `used` gains the handle, which the runtime fills in even if no kernel reads it. */
static void define_handle(struct kiln_module *module, const struct kiln_global *block, struct kiln_text *used)
{
    char text[160];
    snprintf(text, sizeof text, " \"runtime-handle\"=\"" HANDLE "\"", block->line);
    kiln_module_replace(module, block->line, (struct kiln_span){attribute_place(module, block), 0}, text);
    const char *at = module->lines.items[block->line];
    kiln_module_replace(module, block->line, kiln_ir_seek(&at, "internal"), "protected");
    snprintf(text, sizeof text,
             "@" HANDLE " = protected addrspace(1) externally_initialized global [2 x i64] zeroinitializer, align 8",
             block->line);
    kiln_module_append(module, text);
    kiln_text_printf(used, "%sptr " GENERIC_HANDLE, used->size ? ", " : "", block->line);
}

static void define_handles(struct kiln_module *module)
{
    struct kiln_text used = {0}, list = {0};
    size_t count = 0;
    for (const struct kiln_global *global = module->globals; global < module->globals + module->global_count; global++)
        if (is_block(module, global)) {
            define_handle(module, global, &used);
            count++;
        }
    kiln_text_printf(&list, "@llvm.%sused = appending global [%zu x ptr] [%s], section \"llvm.metadata\"",
                     kiln_module_find(module, kiln_span_of("@llvm.used")) ? "compiler." : "", count,
                     kiln_text_string(&used));
    if (count)
        kiln_module_append(module, kiln_text_string(&list));
    module->lines.failed |= used.failed || list.failed;
    kiln_text_finish(&used);
    kiln_text_finish(&list);
}

void kiln_tie_blocks(struct kiln_module *module)
{
    if (!kiln_module_uses(module, "__enqueue_kernel_ __get_kernel_ get_default_queue enqueue_marker create_user_event"))
        return;
    for (const struct kiln_call *call = module->calls; call < module->calls + module->call_count; call++)
        if (call->callee && !call->callee->is_defined && kiln_starts_with(call->callee->name, "@__"))
            pass_handle(module, call->line);
    define_handles(module);
    kiln_module_change_attribute(module, MARK, "");

    /* Without this, a kernel has no hidden arguments for the device queue. */
    for (const struct kiln_global *global = module->globals; global < module->globals + module->global_count; global++)
        if (global->is_kernel && global->is_defined && attribute_place(module, global))
            kiln_module_replace(module, global->line, (struct kiln_span){attribute_place(module, global), 0},
                                " \"calls-enqueue-kernel\"");
}
