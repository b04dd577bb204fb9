/*
 * The optimiser gives a variable that was never set whatever value suits it, and then nothing is left to find. A clue
 * is a value that it cannot see through. Wherever the variable is set before it is read, it removes the clue.
 */
#include "compiler/clues_of_unset.h"

#include <stdio.h>

#include "amdgpu/clues.h"

/* A larger array stays in memory, where the sanitizer needs no clue. */
enum { MOST_ELEMENTS = 32, LONGEST_INITIALISER = 64, FARTHEST_READ = 512 };

/* It has no bits unless it is a number or a vector. */
static struct kiln_type read_simple_type(struct kiln_span type)
{
    bool is_aggregate = kiln_span_begins(type, "[") || kiln_span_begins(type, "{") || kiln_span_begins(type, "<{");
    return is_aggregate ? (struct kiln_type){0} : kiln_take_argument(&type).type;
}

/* Of an ALLOCA, however its arrays are nested. */
static struct kiln_type read_elements(const struct kiln_instruction *variable, unsigned long long *out_count)
{
    struct kiln_span rest = variable->operands, type, word;
    kiln_ir_take_part(&rest, ',', &type);
    *out_count = 1;
    for (unsigned long long length; kiln_span_begins(type, "[") && *out_count <= MOST_ELEMENTS; *out_count *= length) {
        type = kiln_span_after((struct kiln_span){type.data, type.size - 1}, 1);
        if (!kiln_ir_take_part(&type, ' ', &word) || !kiln_literal_read(word, &length) ||
            !kiln_ir_take_part(&type, ' ', &word))
            return (struct kiln_type){0};
        type = kiln_span_trim(type);
    }
    return read_simple_type(type);
}

static bool mentions(const struct kiln_instruction *instruction, struct kiln_span value)
{
    const char *at = instruction->operands.data;
    struct kiln_span token = instruction->operands;
    while (token.size && !kiln_spans_equal(token = kiln_ir_token(&at), value))
        continue;
    return token.size;
}

/* This only spares most programs a clue that the optimiser would remove. */
static bool has_initialiser(const struct kiln_function *function, const struct kiln_instruction *start,
                            struct kiln_span variable)
{
    size_t left = function->count - (size_t)(start - function->instructions);
    for (size_t i = 1; i < KILN_MIN(left, LONGEST_INITIALISER) && start[i].block == start->block; i++) {
        struct kiln_span arguments, target;
        if (!mentions(&start[i], variable))
            continue;
        if (kiln_instruction_calls(&start[i], "@llvm.mem", &arguments))
            return kiln_ir_take_part(&arguments, ',', &target) &&
                   kiln_spans_equal(kiln_ir_last_token(target), variable);
        arguments = start[i].operands;
        return kiln_instruction_is(&start[i], "store") && !kiln_span_begins(arguments, "ptr");
    }
    return false;
}

static bool can_hold_clue(struct kiln_type type)
{
    unsigned bits = type.bits * KILN_MAX(type.lanes, 1);
    return bits && (bits <= 32 || bits % 32 == 0);
}

/* Stores copies of the word %unset.SERIAL, as a value of that type, at %unset.SERIAL.PART.at. */
static void write_store(struct kiln_text *out, struct kiln_type type, unsigned serial, unsigned part)
{
    unsigned bits = type.bits * KILN_MAX(type.lanes, 1), words = KILN_DIVIDE_UP(bits, 32);
    char name[32];
    snprintf(name, sizeof name, "%%unset.%u.%u", serial, part);
    if (bits < 32)
        kiln_text_printf(out,
                         "  %s.bits = trunc i32 %%unset.%u to i%u\n"
                         "  %s = bitcast i%u %s.bits to %.*s\n",
                         name, serial, bits, name, bits, name, KILN_SPAN(type.text));
    else
        kiln_text_printf(out,
                         "  %s.first = insertelement <1 x i32> poison, i32 %%unset.%u, i32 0\n"
                         "  %s.bits = shufflevector <1 x i32> %s.first, <1 x i32> poison, <%u x i32> zeroinitializer\n"
                         "  %s = bitcast <%u x i32> %s.bits to %.*s\n",
                         name, serial, name, name, words, name, words, name, KILN_SPAN(type.text));
    kiln_text_printf(out, "  store %.*s %s, ptr addrspace(5) %s.at\n", KILN_SPAN(type.text), name, name);
}

static void fill_elements(struct kiln_text *out, const struct kiln_instruction *variable, unsigned serial)
{
    unsigned long long count;
    struct kiln_type type = read_elements(variable, &count);
    for (unsigned i = 0; can_hold_clue(type) && count <= MOST_ELEMENTS && i < count; i++) {
        kiln_text_printf(out, "  %%unset.%u.%u.at = getelementptr inbounds %.*s, ptr addrspace(5) %.*s, i32 %u\n",
                         serial, i, KILN_SPAN(type.text), KILN_SPAN(variable->result), i);
        write_store(out, type, serial, i);
    }
}

/* The operands of a GETELEMENTPTR, if it gives a member of the variable, which is a struct. Otherwise empty. */
static struct kiln_span member_of(const struct kiln_instruction *variable, const struct kiln_instruction *pointer)
{
    struct kiln_span rest = kiln_instruction_is(pointer, "getelementptr") ? pointer->operands : kiln_span_of("");
    struct kiln_span type, base, element, member;
    if (!kiln_ir_take_part(&rest, ',', &type) || !kiln_ir_take_part(&rest, ',', &base) ||
        !kiln_ir_take_part(&rest, ',', &element) || !kiln_ir_take_part(&rest, ',', &member) ||
        !kiln_span_begins(kiln_ir_last_token(type), "%") ||
        !kiln_spans_equal(kiln_ir_last_token(base), variable->result) || !kiln_ir_is(element, "i32 0") ||
        !kiln_span_begins(member, "i32"))
        return kiln_span_of("");
    return (struct kiln_span){type.data, (size_t)((const char *)member.data - (const char *)type.data) + member.size};
}

/* Only those that the function reads by name. The others may be padding, or are at most copied. */
static void fill_members(struct kiln_text *out, const struct kiln_function *function,
                         const struct kiln_instruction *start, const struct kiln_instruction *variable, unsigned serial)
{
    size_t left = function->count - (size_t)(start - function->instructions);
    unsigned count = 0;
    for (size_t i = 1; i < KILN_MIN(left, FARTHEST_READ) && count < MOST_ELEMENTS; i++) {
        struct kiln_span rest = start[i].operands, type, pointer;
        if (!kiln_instruction_is(&start[i], "load") || !kiln_ir_take_part(&rest, ',', &type) ||
            !kiln_ir_take_part(&rest, ',', &pointer))
            continue;
        struct kiln_span member = member_of(variable, kiln_function_definition(function, kiln_ir_last_token(pointer)));
        if (!member.size || !can_hold_clue(read_simple_type(type)))
            continue;
        kiln_text_printf(out, "  %%unset.%u.%u.at = getelementptr %.*s\n", serial, count, KILN_SPAN(member));
        write_store(out, read_simple_type(type), serial, count++);
    }
}

bool kiln_write_unset_clue(const struct kiln_function *function, const struct kiln_instruction *instruction,
                           unsigned serial, struct kiln_text *out)
{
    struct kiln_span arguments, place = {"", 0};
    if (!kiln_instruction_calls(instruction, "@llvm.lifetime.start", &arguments))
        return false;
    const struct kiln_instruction *variable = kiln_function_definition(function, kiln_ir_last_token(arguments));
    if (!variable || !kiln_instruction_is(variable, "alloca") ||
        has_initialiser(function, instruction, variable->result))
        return false;
    struct kiln_text stores = {0};
    if (kiln_span_begins(variable->operands, "%"))
        fill_members(&stores, function, instruction, variable, serial);
    else
        fill_elements(&stores, variable, serial);
    out->failed |= stores.failed;
    if (!stores.size)
        return false;

    for (struct kiln_span rest = instruction->operands; kiln_ir_take_part(&rest, ',', &place);) {
        if (kiln_span_begins(place, "!dbg"))
            break;
    }
    /* The comment keeps two variables' clues from being merged. */
    kiln_text_printf(
        out, "  %%unset.%u = call i32 asm \"s_bfm_b32 $0, 0, %u ; %u\", \"=s\"() nounwind readnone willreturn%s%.*s\n",
        serial, KILN_UNSET_CLUE_OPERAND, serial, place.size ? ", " : "", KILN_SPAN(place));
    kiln_text_append(out, stores.data, stores.size);
    kiln_text_finish(&stores);
    return true;
}
