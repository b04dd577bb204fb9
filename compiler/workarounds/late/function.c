#include "compiler/workarounds/late/function.h"

#include <stdlib.h>
#include <string.h>

static const char flags[] = "nuw nsw exact disjoint nneg samesign fast nnan ninf nsz arcp contract afn reassoc";

bool kiln_literal_read(struct kiln_span word, unsigned long long *out_value)
{
    const char *text = word.data;
    bool negative = kiln_span_begins(word, "-");
    unsigned long long value = 0;
    for (size_t i = negative; i < word.size; i++) {
        if (text[i] < '0' || text[i] > '9')
            return false;
        value = value * 10 + (unsigned)(text[i] - '0');
    }
    *out_value = negative ? 0 - value : value;
    return word.size > negative;
}

struct kiln_instruction kiln_instruction_read(struct kiln_span line)
{
    struct kiln_instruction instruction = {.line = kiln_span_trim(line)};
    struct kiln_span rest = instruction.line, word;
    if (kiln_span_begins(rest, "%")) {
        kiln_ir_take_part(&rest, ' ', &instruction.result);
        kiln_ir_take_part(&rest, ' ', &word);
    }
    kiln_ir_take_part(&rest, ' ', &instruction.opcode);
    if (kiln_instruction_is(&instruction, "tail notail musttail"))
        kiln_ir_take_part(&rest, ' ', &instruction.opcode);
    for (instruction.operands = rest; kiln_ir_take_part(&rest, ' ', &word) && kiln_ir_is_among(word, flags);) {
        instruction.ignores_zero_signs |= kiln_ir_is_among(word, "fast nsz");
        instruction.operands = rest;
    }
    instruction.operands = kiln_span_trim(instruction.operands);
    return instruction;
}

bool kiln_instruction_is(const struct kiln_instruction *instruction, const char *opcodes)
{
    return instruction && kiln_ir_is_among(instruction->opcode, opcodes);
}

static struct kiln_span without_closer(struct kiln_span text)
{
    return (struct kiln_span){text.data, text.size - (text.size > 0)};
}

struct kiln_type kiln_type_read(struct kiln_span text)
{
    struct kiln_type type = {.text = text, .element = text};
    struct kiln_span word;
    unsigned long long number;
    if (kiln_ir_take_word(&text, &word) && kiln_literal_read(word, &number)) {
        type.lanes = (unsigned)number;
        kiln_ir_take_word(&text, &word);
        type.element = kiln_span_trim(without_closer(text));
        kiln_ir_take_word(&text, &word);
    }
    type.bits = kiln_ir_is_among(word, "half")     ? 16
                : kiln_ir_is_among(word, "float")  ? 32
                : kiln_ir_is_among(word, "double") ? 64
                                                   : 0;
    type.is_float = type.bits;
    if (kiln_span_begins(word, "i") && kiln_literal_read(kiln_span_after(word, 1), &number))
        type.bits = (unsigned)number;
    return type;
}

struct kiln_operand kiln_instruction_operand(const struct kiln_instruction *instruction, unsigned index)
{
    bool each_has_a_type = kiln_instruction_is(instruction, "insertelement extractelement shufflevector select");
    struct kiln_span rest = instruction->operands, type = {"", 0}, value;
    if (kiln_instruction_is(instruction, "icmp"))
        kiln_ir_take_part(&rest, ' ', &value);
    for (unsigned i = 0; i <= index; i++) {
        if (i == 0 || each_has_a_type)
            kiln_ir_take_part(&rest, ' ', &type);
        kiln_ir_take_part(&rest, ',', &value);
    }
    return (struct kiln_operand){.type = kiln_type_read(type), .value = value};
}

bool kiln_instruction_calls(const struct kiln_instruction *instruction, const char *prefix,
                            struct kiln_span *out_arguments)
{
    if (!kiln_instruction_is(instruction, "call"))
        return false;
    struct kiln_span rest = instruction->operands, callee = {"", 0}, name;
    while (kiln_ir_take_part(&rest, ' ', &callee) && !kiln_span_begins(callee, "@"))
        continue;
    if (!kiln_span_begins(callee, prefix))
        return false;
    kiln_ir_take_word(&callee, &name);
    *out_arguments = kiln_span_after(without_closer(callee), 1);
    return true;
}

struct kiln_operand kiln_take_argument(struct kiln_span *rest)
{
    struct kiln_span argument, type, attribute;
    kiln_ir_take_part(rest, ',', &argument);
    kiln_ir_take_part(&argument, ' ', &type);
    while (kiln_span_begins(argument, "noundef ") || kiln_span_begins(argument, "range("))
        kiln_ir_take_part(&argument, ' ', &attribute);
    return (struct kiln_operand){.type = kiln_type_read(type), .value = argument};
}

struct kiln_span kiln_phi_take_type(struct kiln_span *rest)
{
    struct kiln_span type, part;
    kiln_ir_take_part(rest, ' ', &type);
    if (kiln_span_begins(*rest, "addrspace(") && kiln_ir_take_part(rest, ' ', &part))
        type.size += 1 + part.size;
    return type;
}

bool kiln_phi_take_value(struct kiln_span *rest, struct kiln_span *out_value, struct kiln_span *out_block)
{
    struct kiln_span pair;
    if (!kiln_ir_take_part(rest, ',', &pair) || !kiln_span_begins(pair, "["))
        return false;
    pair = kiln_span_after(without_closer(pair), 1);
    kiln_ir_take_part(&pair, ',', out_value);
    *out_block = kiln_span_trim(pair);
    return true;
}

static int compare_results(const void *left, const void *right)
{
    struct kiln_span a = (*(struct kiln_instruction *const *)left)->result;
    struct kiln_span b = (*(struct kiln_instruction *const *)right)->result;
    if (a.size != b.size)
        return a.size < b.size ? -1 : 1;
    return a.size ? memcmp(a.data, b.data, a.size) : 0;
}

bool kiln_function_init(struct kiln_function *function, struct kiln_span body)
{
    size_t count = 0;
    struct kiln_span line;
    for (struct kiln_span rest = body; kiln_take_line(&rest, &line);)
        count++;
    *function = (struct kiln_function){.instructions = calloc(count + 1, sizeof(struct kiln_instruction)),
                                       .by_result = calloc(count + 1, sizeof(struct kiln_instruction *))};
    if (!function->instructions || !function->by_result)
        return false;
    for (unsigned block = 0; kiln_take_line(&body, &line); function->count++) {
        block += !line.size;
        function->instructions[function->count] = kiln_instruction_read(line);
        function->instructions[function->count].block = block;
        function->by_result[function->count] = &function->instructions[function->count];
    }
    qsort(function->by_result, count, sizeof(struct kiln_instruction *), compare_results);
    return true;
}

void kiln_function_finish(struct kiln_function *function)
{
    free(function->instructions);
    free(function->by_result);
}

struct kiln_instruction *kiln_function_definition(const struct kiln_function *function, struct kiln_span value)
{
    if (!kiln_span_begins(value, "%"))
        return NULL;
    const struct kiln_instruction wanted = {.result = value}, *key = &wanted;
    struct kiln_instruction **found =
        bsearch(&key, function->by_result, function->count, sizeof(struct kiln_instruction *), compare_results);
    return found ? *found : NULL;
}

struct kiln_instruction *kiln_function_source(const struct kiln_function *function,
                                              const struct kiln_instruction *instruction, unsigned operand)
{
    return kiln_function_definition(function, kiln_instruction_operand(instruction, operand).value);
}
