/*
 * The back end encodes the 16-bit pairs (-2, 0), (0, -2) and (-2, -1) with the inline constant -2, and is wrong about
 * what the other half then gets. The same goes for all from -16 to -1, and so for a sum with (2, 0), which it turns
 * into a difference.
 */
#include <stdio.h>
#include <string.h>

#include "compiler/workarounds/late/repairs.h"

#define MOST_OPERANDS 4

/* `literal` is as <i16 -2, i16 0>. Returns its number of lanes if any two may make such a pair. */
static unsigned lanes_if_affected(struct kiln_span literal, bool is_added)
{
    bool has_zero = false, has_minus_one = false, has_other_negative = false, has_negated = false;
    unsigned lanes = 0;
    unsigned long long value;
    for (struct kiln_span type, word; kiln_ir_take_word(&literal, &type) && kiln_ir_take_word(&literal, &word);
         lanes++) {
        if (kiln_literal_read(word, &value)) {
            has_zero |= value == 0;
            has_minus_one |= (long long)value == -1;
            has_other_negative |= (long long)value >= -16 && (long long)value < -1;
            has_negated |= is_added && value >= 1 && value <= 16;
        }
    }
    return has_zero + has_minus_one + has_other_negative > 1 || (has_zero && has_negated) ? lanes : 0;
}

static bool hide_pairs(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    if (kiln_instruction_is(instruction, "phi"))
        return false;
    struct kiln_operand hidden[MOST_OPERANDS];
    char types[MOST_OPERANDS][32];
    size_t count = 0;
    struct kiln_span rest = instruction->operands;
    for (struct kiln_span word; count < MOST_OPERANDS && kiln_ir_take_word(&rest, &word);) {
        unsigned bits = kiln_ir_is(word, "i16") ? 16 : kiln_ir_is(word, "i8") ? 8 : 0;
        const char *start = (const char *)word.data - 1, *end;
        if (!bits || *start != '<' || !(end = memchr(rest.data, '>', rest.size)))
            continue;
        struct kiln_span literal = {start, (size_t)(end + 1 - start)};
        unsigned lanes = lanes_if_affected(literal, kiln_instruction_is(instruction, "add"));
        if (lanes) {
            snprintf(types[count], sizeof types[count], "<%u x i%u>", lanes, bits);
            hidden[count] = (struct kiln_operand){.type = {kiln_span_of(types[count]), .lanes = lanes, .bits = bits},
                                                  .value = literal};
            count++;
        }
    }
    if (count)
        kiln_write_with_hidden(rewriter, instruction, hidden, count);
    return count;
}

const struct kiln_late_repair kiln_repair_packed_constants = {0, 17, NULL, NULL, hide_pairs};
