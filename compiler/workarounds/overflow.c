/*
 * All releases: the optimiser holds that an integer with few significant bits becomes a half exactly, however large it
 * is, so (float)(half)(x << 16) is never infinite. It does not look through llvm.canonicalize, which costs nothing
 * after a conversion. So in a program that makes halves, that follows each conversion of a wide integer.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/workarounds/late/function.h"
#include "compiler/workarounds/workarounds.h"

struct conversion {
    struct kiln_type from, to;
};

/* A cast to a floating type, or a call of a convert_ built-in. Any other instruction gives zeros. */
static struct conversion conversion_in(const struct kiln_module *module, const struct kiln_instruction *instruction)
{
    struct kiln_span rest = instruction->operands, from, to, word, arguments;
    if (kiln_instruction_is(instruction, "uitofp sitofp fptrunc")) {
        kiln_ir_take_part(&rest, ' ', &from);
        while (kiln_ir_take_part(&rest, ' ', &word) && !kiln_ir_is(word, "to"))
            continue;
        kiln_ir_take_part(&rest, ',', &to);
        return (struct conversion){kiln_type_read(from), kiln_type_read(to)};
    }
    if (!kiln_instruction_calls(instruction, "@_Z", &arguments))
        return (struct conversion){0};
    for (to = rest; kiln_ir_take_part(&rest, ' ', &word) && !kiln_span_begins(word, "@");)
        to = word;
    const char *name = (const char *)word.data + strlen("@_Z");
    if (!kiln_starts_with(name + strspn(name, "0123456789"), "convert_"))
        return (struct conversion){0};
    const char *at = word.data;
    const struct kiln_global *callee = kiln_module_find(module, kiln_ir_token(&at));
    if (!callee || callee->is_defined)
        return (struct conversion){0};
    return (struct conversion){kiln_take_argument(&arguments).type, kiln_type_read(to)};
}

static struct kiln_instruction instruction_at(const struct kiln_module *module, size_t line)
{
    const char *text = module->lines.items[line];
    return kiln_instruction_read(kiln_span_of(kiln_starts_with(text, "  %") ? text : ""));
}

static bool makes_halves(const struct kiln_module *module)
{
    for (size_t line = 0; line < module->lines.count; line++) {
        struct kiln_instruction instruction = instruction_at(module, line);
        struct kiln_type to = conversion_in(module, &instruction).to;
        if (to.is_float && to.bits == 16)
            return true;
    }
    return kiln_module_uses(module, "vstore_half vstorea_half");
}

static void canonicalize(struct kiln_module *module, size_t line, struct kiln_span result, struct kiln_type type)
{
    char text[32], name[48], before[32];
    snprintf(text, sizeof text, "%.*s", KILN_SPAN(type.text));
    snprintf(before, sizeof before, "%%converted.%zu", line);
    if (type.lanes)
        snprintf(name, sizeof name, "@llvm.canonicalize.v%uf%u", type.lanes, type.bits);
    else
        snprintf(name, sizeof name, "@llvm.canonicalize.f%u", type.bits);
    char *call = kiln_format("\n  %.*s = call %s %s(%s %s)", KILN_SPAN(result), text, name, text, before);
    module->lines.failed |= !call;
    if (call) {
        kiln_module_replace(module, line, result, before);
        kiln_module_replace(module, line, (struct kiln_span){strchr(module->lines.items[line], '\0'), 0}, call);
        kiln_module_declare(module, text, name, text);
    }
    free(call);
}

void kiln_let_halves_overflow(struct kiln_module *module)
{
    for (size_t line = 0, count = makes_halves(module) ? module->lines.count : 0; line < count; line++) {
        struct kiln_instruction instruction = instruction_at(module, line);
        struct conversion conversion = conversion_in(module, &instruction);
        if (conversion.to.is_float && !conversion.from.is_float && conversion.from.bits > 16)
            canonicalize(module, line, instruction.result, conversion.to);
    }
}
