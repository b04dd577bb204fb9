#include "compiler/workarounds/late/function.h"

#include <stdlib.h>
#include <string.h>

static const char flags[] = "nuw nsw exact disjoint nneg samesign fast nnan ninf nsz arcp contract afn reassoc";

static struct kiln_span after(struct kiln_span span, size_t skipped)
{
    skipped = KILN_MIN(skipped, span.size);
    return (struct kiln_span){(const char *)span.data + skipped, span.size - skipped};
}

static bool is_among(char character, const char *set)
{
    return character && strchr(set, character);
}

static bool is_listed(struct kiln_span word, const char *list)
{
    for (struct kiln_span item; kiln_next_item(&list, " ", &item);) {
        if (item.size == word.size && !memcmp(item.data, word.data, word.size))
            return true;
    }
    return false;
}

bool kiln_span_begins(struct kiln_span span, const char *prefix)
{
    return span.size >= strlen(prefix) && !memcmp(span.data, prefix, strlen(prefix));
}

bool kiln_take_line(struct kiln_span *rest, struct kiln_span *out_line)
{
    if (!rest->size)
        return false;
    const char *start = rest->data, *end = memchr(start, '\n', rest->size);
    *out_line = (struct kiln_span){start, end ? (size_t)(end - start) : rest->size};
    *rest = after(*rest, out_line->size + 1);
    return true;
}

bool kiln_take_part(struct kiln_span *rest, char separator, struct kiln_span *out_part)
{
    *rest = kiln_span_trim(*rest);
    const char *text = rest->data;
    size_t size = 0;
    int depth = 0;
    for (bool quoted = false; size < rest->size && (quoted || depth || text[size] != separator); size++) {
        quoted ^= text[size] == '"';
        if (!quoted)
            depth += is_among(text[size], "<([{") - is_among(text[size], ">)]}");
    }
    *out_part = (struct kiln_span){text, size};
    *rest = after(*rest, size + 1);
    return size > 0;
}

bool kiln_take_word(struct kiln_span *rest, struct kiln_span *out_word)
{
    static const char separators[] = " ,<([{>)]}";
    const char *text = rest->data;
    size_t start = 0;
    while (start < rest->size && is_among(text[start], separators))
        start++;
    size_t end = start;
    for (bool quoted = false; end < rest->size && (quoted || !is_among(text[end], separators)); end++)
        quoted ^= text[end] == '"';
    *out_word = (struct kiln_span){text + start, end - start};
    *rest = after(*rest, end);
    return end > start;
}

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
        kiln_take_part(&rest, ' ', &instruction.result);
        kiln_take_part(&rest, ' ', &word);
    }
    kiln_take_part(&rest, ' ', &instruction.opcode);
    if (kiln_instruction_is(&instruction, "tail notail musttail"))
        kiln_take_part(&rest, ' ', &instruction.opcode);
    for (instruction.operands = rest; kiln_take_part(&rest, ' ', &word) && is_listed(word, flags);) {
        instruction.ignores_zero_signs |= is_listed(word, "fast nsz");
        instruction.operands = rest;
    }
    instruction.operands = kiln_span_trim(instruction.operands);
    return instruction;
}

bool kiln_instruction_is(const struct kiln_instruction *instruction, const char *opcodes)
{
    return is_listed(instruction->opcode, opcodes);
}

static struct kiln_type read_type(struct kiln_span text)
{
    struct kiln_type type = {.text = text, .element = text};
    struct kiln_span word;
    unsigned long long number;
    if (kiln_take_word(&text, &word) && kiln_literal_read(word, &number)) {
        type.lanes = (unsigned)number;
        kiln_take_word(&text, &word);
        type.element = kiln_span_trim((struct kiln_span){text.data, text.size - 1});
        kiln_take_word(&text, &word);
    }
    type.bits = is_listed(word, "half") ? 16 : is_listed(word, "float") ? 32 : is_listed(word, "double") ? 64 : 0;
    type.is_float = type.bits;
    if (kiln_span_begins(word, "i") && kiln_literal_read(after(word, 1), &number))
        type.bits = (unsigned)number;
    return type;
}

struct kiln_operand kiln_instruction_operand(const struct kiln_instruction *instruction, unsigned index)
{
    bool each_has_a_type = kiln_instruction_is(instruction, "insertelement extractelement shufflevector select");
    struct kiln_span rest = instruction->operands, type = {"", 0}, value;
    if (kiln_instruction_is(instruction, "icmp"))
        kiln_take_part(&rest, ' ', &value);
    for (unsigned i = 0; i <= index; i++) {
        if (i == 0 || each_has_a_type)
            kiln_take_part(&rest, ' ', &type);
        kiln_take_part(&rest, ',', &value);
    }
    return (struct kiln_operand){.type = read_type(type), .value = value};
}

bool kiln_instruction_calls(const struct kiln_instruction *instruction, const char *prefix,
                            struct kiln_span *out_arguments)
{
    if (!kiln_instruction_is(instruction, "call"))
        return false;
    struct kiln_span rest = instruction->operands, callee = {"", 0}, name;
    while (kiln_take_part(&rest, ' ', &callee) && !kiln_span_begins(callee, "@"))
        continue;
    if (!kiln_span_begins(callee, prefix))
        return false;
    kiln_take_word(&callee, &name);
    *out_arguments = (struct kiln_span){(const char *)callee.data + 1, callee.size - 2};
    return true;
}

struct kiln_operand kiln_take_argument(struct kiln_span *rest)
{
    struct kiln_span argument, type, attribute;
    kiln_take_part(rest, ',', &argument);
    kiln_take_part(&argument, ' ', &type);
    while (kiln_span_begins(argument, "noundef ") || kiln_span_begins(argument, "range("))
        kiln_take_part(&argument, ' ', &attribute);
    return (struct kiln_operand){.type = read_type(type), .value = argument};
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
