/* C++ for OpenCL, as far as clang leaves it unfinished for AMD's GPUs. */
#include <stdlib.h>
#include <string.h>

#include "compiler/workarounds/workarounds.h"

#define LIST "@llvm.global_ctors"

void kiln_allow_partial_groups(struct kiln_module *module, const struct kiln_code_settings *code)
{
    if (code->flags & KILN_CODE_CXX && !(code->flags & KILN_CODE_UNIFORM_GROUPS))
        kiln_module_change_attribute(module, "\"uniform-work-group-size\"=\"true\"",
                                     "\"uniform-work-group-size\"=\"false\"");
}

struct constructor {
    unsigned long priority;
    size_t position;
    const struct kiln_global *function;
};

static int by_turn(const void *left, const void *right)
{
    const struct constructor *a = left, *b = right;
    return a->priority != b->priority ? (a->priority < b->priority ? -1 : 1) : a->position < b->position ? -1 : 1;
}

/* Each item of the list is like `{ i32 65535, ptr @function, ptr null }`, after its type. */
static size_t read_constructors(const struct kiln_module *module, const char *at, struct constructor *out)
{
    size_t count = 0;
    while (count < module->global_count && kiln_ir_seek(&at, "i32").size) {
        struct kiln_span priority = kiln_ir_token(&at);
        if (kiln_ir_is(priority, ",") || !kiln_ir_seek(&at, "ptr").size)
            continue;
        const struct kiln_global *function = kiln_module_find(module, kiln_ir_token(&at));
        out[count] = (struct constructor){strtoul(priority.data, NULL, 10), count, function};
        count += function != NULL;
    }
    qsort(out, count, sizeof *out, by_turn);
    return count;
}

void kiln_respell_constructors(struct kiln_module *module)
{
    const struct kiln_global *list = kiln_module_find(module, kiln_span_of(LIST));
    if (!list)
        return;
    struct constructor *constructors = calloc(module->global_count, sizeof *constructors);
    size_t count = constructors ? read_constructors(module, module->lines.items[list->line], constructors) : 0;
    struct kiln_text line = {.failed = !constructors};
    kiln_text_printf(&line, LIST " = appending global [%zu x { i32, ptr, ptr }] [", count);
    /* An item needs no object: a guard keeps one that several units define from being constructed twice. */
    for (size_t i = 0; i < count; i++)
        kiln_text_printf(&line, "%s{ i32, ptr, ptr } { i32 %lu, ptr %s, ptr null }", i ? ", " : "",
                         constructors[i].priority, constructors[i].function->name);
    kiln_text_add(&line, "]");
    kiln_module_replace(module, list->line, kiln_span_of(module->lines.items[list->line]), kiln_text_string(&line));
    module->lines.failed |= line.failed;
    kiln_text_finish(&line);
    free(constructors);
}

/* Clang makes a unit's list of constructors a kernel of SPIR's, which nothing can call or launch. */
static void make_callable(struct kiln_module *module, const struct kiln_global *function)
{
    const char *at = module->lines.items[function->line];
    struct kiln_span convention = kiln_ir_seek(&at, "spir_kernel");
    if (convention.size)
        kiln_module_replace(module, function->line, convention, "");
}

void kiln_gather_constructors(struct kiln_module *module)
{
    const struct kiln_global *list = kiln_module_find(module, kiln_span_of(LIST));
    if (!list)
        return;
    struct constructor *constructors = calloc(module->global_count, sizeof *constructors);
    size_t count = constructors ? read_constructors(module, module->lines.items[list->line], constructors) : 0;
    struct kiln_text kernel = {.failed = !constructors};
    /* It takes a constructor's attributes, which have the GPU's modes. */
    const char *at = count ? strstr(module->lines.items[constructors->function->line], " #") : NULL;
    struct kiln_span attributes = at ? kiln_ir_token(&at) : kiln_span_of("");
    kiln_text_printf(&kernel, "define amdgpu_kernel void @amdgcn.device.init() \"device-init\" %.*s {\n",
                     KILN_SPAN(attributes));
    for (size_t i = 0; i < count; i++) {
        make_callable(module, constructors[i].function);
        kiln_text_printf(&kernel, "  call void %s()\n", constructors[i].function->name);
    }
    kiln_text_add(&kernel, "  ret void\n}");
    kiln_module_replace(module, list->line, kiln_span_of(module->lines.items[list->line]), "");
    kiln_module_append(module, kiln_text_string(&kernel));
    module->lines.failed |= kernel.failed;
    kiln_text_finish(&kernel);
    free(constructors);
}
