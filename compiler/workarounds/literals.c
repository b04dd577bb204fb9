/* Follows a pointer back through choices, variables, parameters and results to the string literals that it may be. */
#include <stdlib.h>
#include <string.h>

#include "compiler/workarounds/printf.h"

/* Far above real use. A pointer with more sources counts as one that came from an array. */
enum { MOST_VALUES = 512 };

struct value {
    const struct kiln_global *function;
    struct kiln_span name;
};

struct trace {
    const struct kiln_module *module;
    struct kiln_literals found;
    struct value values[MOST_VALUES]; /* each is followed once, in turn */
    size_t count;
};

bool kiln_literal_text(const struct kiln_module *module, struct kiln_span name, struct kiln_text *text)
{
    const struct kiln_global *variable = kiln_module_find(module, name);
    const char *at = variable && !variable->is_function ? module->lines.items[variable->line] : "";
    struct kiln_span definition;
    if (!kiln_ir_seek(&at, "constant").size || !kiln_ir_item(&at, &definition))
        return false;
    struct kiln_span value = kiln_ir_last_token(definition);
    size_t start = text->size;
    if (!kiln_starts_with(value.data, "c\""))
        return kiln_starts_with((const char *)value.data - strlen("i8] "), "i8] zeroinitializer");
    kiln_ir_unquote(value, text);
    text->size = start + strlen(kiln_text_string(text) + start);
    return true;
}

static void weaken(struct trace *trace, enum kiln_literals_kind kind)
{
    trace->found.kind = KILN_MAX(trace->found.kind, kind);
}

static bool add_if_literal(const struct kiln_module *module, struct kiln_span name, struct kiln_strings *names)
{
    struct kiln_text text = {0};
    bool is_literal = kiln_literal_text(module, name, &text);
    if (is_literal)
        kiln_strings_add_span(names, name);
    kiln_text_finish(&text);
    return is_literal;
}

static void add_operand(struct trace *trace, const struct kiln_global *function, struct kiln_span operand)
{
    struct kiln_span name = kiln_ir_last_token(operand);
    if (*(const char *)name.data != '%') {
        if (!add_if_literal(trace->module, name, &trace->found.names))
            weaken(trace, kiln_ir_is(name, "null") ? KILN_LITERALS_STORED : KILN_LITERALS_OTHER);
        return;
    }
    for (size_t i = 0; i < trace->count; i++)
        if (trace->values[i].function == function && kiln_spans_equal(trace->values[i].name, name))
            return;
    if (trace->count < MOST_VALUES)
        trace->values[trace->count++] = (struct value){function, name};
    else
        weaken(trace, KILN_LITERALS_STORED);
}

/* Empty if the list is shorter. */
static struct kiln_span item_at(const char *list, size_t index)
{
    struct kiln_span item;
    while (kiln_ir_item(&list, &item) && index-- > 0)
        continue;
    return item;
}

/* Far quicker than reading the line's tokens, and true at least wherever one of them is that value. */
static bool mentions(const char *line, struct kiln_span value)
{
    for (const char *at = line; (at = strchr(at, '%')); at++)
        if (strncmp(at, value.data, value.size) == 0)
            return true;
    return false;
}

/* The instruction that gives the value, from its opcode on. NULL for a parameter. */
static const char *instruction_of(const struct kiln_module *module, struct value value, size_t *out_line)
{
    for (*out_line = value.function->line + 1; *out_line < value.function->end; ++*out_line) {
        const char *at = module->lines.items[*out_line];
        if (mentions(at, value.name) && kiln_spans_equal(kiln_ir_token(&at), value.name) &&
            kiln_ir_is(kiln_ir_token(&at), "="))
            return at;
    }
    return NULL;
}

static void follow_parameter(struct trace *trace, struct value value)
{
    const struct kiln_module *module = trace->module;
    const char *parameters = kiln_module_arguments(module, value.function->line);
    size_t index = 0;
    for (struct kiln_span item;
         kiln_ir_item(&parameters, &item) && !kiln_spans_equal(kiln_ir_last_token(item), value.name);)
        index++;
    if (value.function->is_kernel)
        weaken(trace, KILN_LITERALS_OTHER);
    for (const struct kiln_call *call = module->calls; call < module->calls + module->call_count; call++)
        if (call->callee == value.function)
            add_operand(trace, call->caller, item_at(kiln_module_arguments(module, call->line), index));
}

static void follow_result(struct trace *trace, size_t call_line)
{
    const struct kiln_module *module = trace->module;
    const struct kiln_global *callee = NULL;
    for (const struct kiln_call *call = module->calls; call < module->calls + module->call_count; call++)
        callee = call->line == call_line ? call->callee : callee;
    if (!callee || !callee->is_defined) {
        weaken(trace, KILN_LITERALS_OTHER);
        return;
    }
    for (size_t line = callee->line + 1; line < callee->end; line++) {
        const char *at = module->lines.items[line];
        if (kiln_ir_is(kiln_ir_token(&at), "ret"))
            add_operand(trace, callee, item_at(at, 0));
    }
}

/* Only a variable whose address goes nowhere holds nothing but what is plainly stored in it. */
static void follow_load(struct trace *trace, struct value address)
{
    size_t own_line;
    const char *origin = instruction_of(trace->module, address, &own_line);
    if (!origin || !kiln_ir_is(kiln_ir_token(&origin), "alloca")) {
        weaken(trace, KILN_LITERALS_STORED);
        return;
    }
    for (size_t line = own_line + 1; line < address.function->end; line++) {
        const char *text = trace->module->lines.items[line], *at = text;
        if (!mentions(text, address.name))
            continue;
        struct kiln_span token = kiln_ir_token(&at);
        if (kiln_ir_is(token, "store") && kiln_spans_equal(kiln_ir_last_token(item_at(at, 1)), address.name)) {
            add_operand(trace, address.function, item_at(at, 0));
            continue;
        }
        bool is_harmless = false;
        for (; token.size && !kiln_spans_equal(token, address.name); token = kiln_ir_token(&at))
            is_harmless |= kiln_ir_is(token, "load") || kiln_starts_with(token.data, "@llvm.") ||
                           kiln_starts_with(token.data, "#dbg_");
        if (token.size && !is_harmless)
            weaken(trace, KILN_LITERALS_STORED);
    }
}

static void follow(struct trace *trace, struct value value)
{
    size_t line;
    const char *at = instruction_of(trace->module, value, &line);
    struct kiln_span opcode = kiln_ir_token(&(const char *){at ? at : ""});
    if (!at) {
        follow_parameter(trace, value);
    } else if (kiln_ir_is(opcode, "select")) {
        add_operand(trace, value.function, item_at(at, 1));
        add_operand(trace, value.function, item_at(at, 2));
    } else if (kiln_ir_is(opcode, "phi")) {
        while (kiln_ir_seek(&at, "[").size)
            add_operand(trace, value.function, item_at(at, 0));
    } else if (kiln_ir_is(opcode, "load")) {
        follow_load(trace, (struct value){value.function, kiln_ir_last_token(item_at(at, 1))});
    } else if (kiln_ir_is(opcode, "call")) {
        follow_result(trace, line);
    } else {
        weaken(trace, kiln_ir_is(opcode, "extractvalue") ? KILN_LITERALS_STORED : KILN_LITERALS_OTHER);
    }
}

void kiln_add_stored_literals(const struct kiln_module *module, struct kiln_strings *names)
{
    for (size_t line = 0; line < module->lines.count; line++) {
        const char *at = module->lines.items[line];
        kiln_ir_token(&at);
        for (struct kiln_span token; (token = kiln_ir_token(&at)).size && !kiln_ir_is(token, "@printf");)
            if (*(const char *)token.data == '@')
                add_if_literal(module, token, names);
    }
    kiln_strings_make_set(names);
}

struct kiln_literals kiln_literals_of(const struct kiln_module *module, const struct kiln_global *function,
                                      struct kiln_span operand)
{
    struct trace trace = {.module = module};
    add_operand(&trace, function, operand);
    for (size_t i = 0; i < trace.count && trace.found.kind != KILN_LITERALS_OTHER; i++)
        follow(&trace, trace.values[i]);
    kiln_strings_make_set(&trace.found.names);
    return trace.found;
}
