/*
 * The optimiser gives a variable that was never set whatever value suits it, and then nothing is left to find. A clue
 * is a value that it cannot see through. Wherever the variable is set before it is read, it removes the clue.
 */
#include "compiler/clues_of_unset.h"

#include "amdgpu/clues.h"

/* A larger array stays in memory, where the sanitizer needs no clue. */
enum { MOST_ELEMENTS = 32, LONGEST_INITIALISER = 64 };

/* Of an ALLOCA, however its arrays are nested. The type has no bits unless it is a number or a vector. */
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
    bool is_aggregate = kiln_span_begins(type, "[") || kiln_span_begins(type, "{") || kiln_span_begins(type, "<{");
    return is_aggregate ? (struct kiln_type){0} : kiln_take_argument(&type).type;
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

/* Makes %unset.SERIAL.value from the word %unset.SERIAL. */
static void write_value(struct kiln_text *out, struct kiln_type type, unsigned bits, unsigned serial)
{
    unsigned words = KILN_DIVIDE_UP(bits, 32);
    kiln_text_printf(out,
                     "  %%unset.%u.first = insertelement <1 x i32> poison, i32 %%unset.%u, i32 0\n"
                     "  %%unset.%u.words = shufflevector <1 x i32> %%unset.%u.first, <1 x i32> poison, "
                     "<%u x i32> zeroinitializer\n",
                     serial, serial, serial, serial, words);
    if (bits < 32)
        kiln_text_printf(out,
                         "  %%unset.%u.part = trunc i32 %%unset.%u to i%u\n"
                         "  %%unset.%u.value = bitcast i%u %%unset.%u.part to %.*s\n",
                         serial, serial, bits, serial, bits, serial, KILN_SPAN(type.text));
    else
        kiln_text_printf(out, "  %%unset.%u.value = bitcast <%u x i32> %%unset.%u.words to %.*s\n", serial, words,
                         serial, KILN_SPAN(type.text));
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
    unsigned long long count;
    struct kiln_type type = read_elements(variable, &count);
    unsigned bits = type.bits * KILN_MAX(type.lanes, 1);
    if (!bits || (bits > 32 && bits % 32) || count > MOST_ELEMENTS)
        return false;

    for (struct kiln_span rest = instruction->operands; kiln_ir_take_part(&rest, ',', &place);) {
        if (kiln_span_begins(place, "!dbg"))
            break;
    }
    /* The comment keeps two variables' clues from being merged. */
    kiln_text_printf(
        out, "  %%unset.%u = call i32 asm \"s_bfm_b32 $0, 0, %u ; %u\", \"=s\"() nounwind readnone willreturn%s%.*s\n",
        serial, KILN_UNSET_CLUE_OPERAND, serial, place.size ? ", " : "", KILN_SPAN(place));
    write_value(out, type, bits, serial);
    for (unsigned i = 0; i < count; i++)
        kiln_text_printf(out,
                         "  %%unset.%u.at.%u = getelementptr inbounds %.*s, ptr addrspace(5) %.*s, i32 %u\n"
                         "  store %.*s %%unset.%u.value, ptr addrspace(5) %%unset.%u.at.%u\n",
                         serial, i, KILN_SPAN(type.text), KILN_SPAN(variable->result), i, KILN_SPAN(type.text), serial,
                         serial, i);
    return true;
}
