#include "compiler/workarounds/late/late.h"

#include "compiler/workarounds/late/repairs.h"

/* The last pass before StructurizeCFG that clang knows by name. */
#define PASS_BEFORE_HOISTING "amdgpu-unify-divergent-exit-nodes"

/* Hoisting is last, as it must see the values that the others make. */
static const struct kiln_late_repair *const repairs[] = {
    &kiln_repair_division,       &kiln_repair_carry,        &kiln_repair_zero_minus,       &kiln_repair_half_zeros,
    &kiln_repair_wide_product,   &kiln_repair_or_with_ones, &kiln_repair_packed_constants, &kiln_repair_variable_index,
    &kiln_repair_lane_insertion, &kiln_repair_distance,     &kiln_repair_hoisting,
};

static bool applies(const struct kiln_late_repair *repair, struct kiln_late_build build)
{
    return build.release >= repair->first_release && build.release <= repair->last_release;
}

/* The back end's own passes make most of the values that are hoisted, so that repair cannot come before them. */
static bool cuts_back_end(struct kiln_late_build build)
{
    return applies(&kiln_repair_hoisting, build);
}

bool kiln_late_repairs_needed(struct kiln_late_build build, const struct kiln_module *module)
{
    for (size_t at = 0; at < module->lines.count; at++) {
        struct kiln_span line = kiln_span_of(module->lines.items[at]);
        if (!kiln_span_begins(line, "  "))
            continue;
        struct kiln_instruction instruction = kiln_instruction_read(line);
        for (size_t i = 0; i < KILN_COUNT(repairs); i++) {
            if (applies(repairs[i], build) &&
                (!repairs[i]->may_lead_to_fault || repairs[i]->may_lead_to_fault(&instruction, build)))
                return true;
        }
    }
    return false;
}

static void add_llvm_option(struct kiln_strings *arguments, const char *option)
{
    kiln_strings_add(arguments, "-mllvm");
    kiln_strings_add(arguments, option);
}

void kiln_late_add_stop(struct kiln_late_build build, struct kiln_strings *arguments)
{
    kiln_strings_add(arguments, cuts_back_end(build) ? "-S" : "-emit-llvm");
    if (cuts_back_end(build)) {
        add_llvm_option(arguments, "-stop-after=" PASS_BEFORE_HOISTING);
        /* Divisions must last until they are repaired. */
        add_llvm_option(arguments, "-amdgpu-codegenprepare-disable-idiv-expansion");
    }
}

void kiln_late_add_resumption(struct kiln_late_build build, struct kiln_strings *arguments)
{
    kiln_strings_add(arguments, "-disable-llvm-passes");
    if (cuts_back_end(build))
        add_llvm_option(arguments, "-start-after=" PASS_BEFORE_HOISTING);
    /* The optimiser has made vectors of nearly all the arrays that can be, and variable_index.c has seen those. */
    if (build.release <= 15)
        add_llvm_option(arguments, "-disable-promote-alloca-to-vector");
}

static void add_line(struct kiln_text *text, struct kiln_span line)
{
    kiln_text_append(text, line.data, line.size);
    kiln_text_add(text, "\n");
}

/* A stopped back end writes YAML, whose first document is the module, indented. */
static void unwrap(struct kiln_span yaml, struct kiln_text *out_module)
{
    struct kiln_span line;
    while (kiln_take_line(&yaml, &line) && !kiln_span_begins(line, "--- |"))
        continue;
    while (kiln_take_line(&yaml, &line) && !kiln_span_begins(line, "..."))
        add_line(out_module, kiln_span_after(line, 2));
}

static void repair_function(const struct kiln_late_repair *repair, struct kiln_rewriter *rewriter,
                            struct kiln_span body)
{
    struct kiln_function function;
    rewriter->out->failed |= !kiln_function_init(&function, body);
    rewriter->function = &function;
    if (repair->study)
        repair->study(&function);
    for (size_t i = 0; i < function.count; i++) {
        if (!repair->rewrite(rewriter, &function.instructions[i]))
            add_line(rewriter->out, function.instructions[i].line);
    }
    rewriter->function = NULL;
    kiln_function_finish(&function);
}

static void repair_module(const struct kiln_late_repair *repair, struct kiln_rewriter *rewriter,
                          struct kiln_span module)
{
    for (struct kiln_span line; kiln_take_line(&module, &line);) {
        add_line(rewriter->out, line);
        if (!kiln_span_begins(line, "define "))
            continue;
        struct kiln_span body = module;
        while (kiln_take_line(&module, &line) && !kiln_span_begins(line, "}"))
            continue;
        body.size -= module.size;
        repair_function(repair, rewriter, body);
    }
}

void kiln_late_repair(struct kiln_late_build build, struct kiln_span stopped, struct kiln_text *out_module)
{
    if (cuts_back_end(build))
        unwrap(stopped, out_module);
    else
        kiln_text_append(out_module, stopped.data, stopped.size);
    struct kiln_rewriter rewriter = {.build = build, .out = out_module};
    for (size_t i = 0; i < KILN_COUNT(repairs); i++) {
        if (!applies(repairs[i], build))
            continue;
        rewriter.pass = i;
        struct kiln_text before = *out_module;
        *out_module = (struct kiln_text){.failed = before.failed};
        repair_module(repairs[i], &rewriter, kiln_text_span(&before));
        kiln_text_finish(&before);
    }
}
