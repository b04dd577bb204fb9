#include "compiler/workarounds/late/late.h"

#include "compiler/workarounds/late/repairs.h"

/* The last pass before StructurizeCFG that clang knows by name. */
#define PASS_BEFORE_HOISTING "amdgpu-unify-divergent-exit-nodes"

/* Hoisting is last, as it must see the values that the others make. */
static const struct kiln_late_repair *const repairs[] = {
    &kiln_repair_division,       &kiln_repair_carry,        &kiln_repair_zero_minus,       &kiln_repair_half_zeros,
    &kiln_repair_wide_product,   &kiln_repair_or_with_ones, &kiln_repair_packed_constants, &kiln_repair_variable_index,
    &kiln_repair_lane_insertion, &kiln_repair_distance,     &kiln_repair_saturation,       &kiln_repair_release,
    &kiln_repair_byte_products,  &kiln_repair_byte_phis,    &kiln_repair_bf16_pairs,       &kiln_repair_barrier_state,
    &kiln_repair_hoisting,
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

/* Returns whether it changed anything. Either way the function is left without marks. */
static bool run_repair(const struct kiln_late_repair *repair, struct kiln_rewriter *rewriter)
{
    const struct kiln_function *function = rewriter->function;
    struct kiln_instruction *first = function->instructions;
    bool is_changed = false;
    if (repair->study)
        repair->study(function);
    for (size_t i = 0; i < function->count; i++) {
        if (repair->rewrite(rewriter, &first[i]))
            is_changed = true;
        else
            add_line(rewriter->out, first[i].line);
    }
    for (size_t i = 0; i < function->count; i++) {
        first[i].marked = false;
        first[i].uses = 0;
        first[i].note = (struct kiln_span){0};
    }
    return is_changed;
}

/* Reading a function is most of the work, so it is read again only after a repair that changed it. */
static void repair_function(struct kiln_late_build build, struct kiln_span body, struct kiln_text *out)
{
    struct kiln_function function;
    struct kiln_text latest = {0};
    struct kiln_rewriter rewriter = {.build = build, .function = &function};
    out->failed |= !kiln_function_init(&function, body);
    for (rewriter.pass = 0; rewriter.pass < KILN_COUNT(repairs); rewriter.pass++) {
        struct kiln_text next = {0};
        rewriter.out = &next;
        bool is_changed = applies(repairs[rewriter.pass], build) && run_repair(repairs[rewriter.pass], &rewriter);
        out->failed |= next.failed;
        if (!is_changed) {
            kiln_text_finish(&next);
            continue;
        }
        kiln_function_finish(&function);
        kiln_text_finish(&latest);
        latest = next;
        body = kiln_text_span(&latest);
        out->failed |= !kiln_function_init(&function, body);
    }
    kiln_text_append(out, body.data, body.size);
    kiln_function_finish(&function);
    kiln_text_finish(&latest);
}

void kiln_late_repair(struct kiln_late_build build, struct kiln_span stopped, struct kiln_text *out_module)
{
    struct kiln_text unwrapped = {0};
    if (cuts_back_end(build))
        unwrap(stopped, &unwrapped);
    struct kiln_span module = cuts_back_end(build) ? kiln_text_span(&unwrapped) : stopped;
    for (struct kiln_span line; kiln_take_line(&module, &line);) {
        add_line(out_module, line);
        if (!kiln_span_begins(line, "define "))
            continue;
        struct kiln_span body = module;
        while (kiln_take_line(&module, &line) && !kiln_span_begins(line, "}"))
            continue;
        body.size -= module.size;
        repair_function(build, body, out_module);
    }
    out_module->failed |= unwrapped.failed;
    kiln_text_finish(&unwrapped);
}
