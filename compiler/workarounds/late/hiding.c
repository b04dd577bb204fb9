#include <stdio.h>

#include "compiler/workarounds/late/repairs.h"

/* Returns its serial. */
static unsigned write_splat(struct kiln_rewriter *rewriter, unsigned lanes, unsigned bits, struct kiln_span scalar)
{
    unsigned n = ++rewriter->serial;
    char type[32];
    snprintf(type, sizeof type, "<%u x i%u>", lanes, bits);
    kiln_text_printf(rewriter->out, "%%kiln.%u.first = insertelement %s undef, i%u %.*s, i32 0\n", n, type, bits,
                     KILN_SPAN(scalar));
    kiln_text_printf(rewriter->out, "%%kiln.%u = shufflevector %s %%kiln.%u.first, %s undef, ", n, type, n, type);
    kiln_text_printf(rewriter->out, "<%u x i32> zeroinitializer\n", lanes);
    return n;
}

/* Returns its serial. Each pass has a zero of its own, or hiding a value twice would cancel out. */
static unsigned write_hidden_zero(struct kiln_rewriter *rewriter, struct kiln_type type, unsigned register_bits)
{
    unsigned n = ++rewriter->serial;
    const char *cast = type.bits < register_bits ? "trunc" : type.bits > register_bits ? "zext" : "bitcast";
    kiln_text_printf(rewriter->out,
                     "%%kiln.%u.whole = call i%u asm \"\", \"=s,0,i\"(i%u 0, i32 %zu) nounwind readnone\n", n,
                     register_bits, register_bits, rewriter->pass);
    kiln_text_printf(rewriter->out, "%%kiln.%u = %s i%u %%kiln.%u.whole to i%u\n", n, cast, register_bits, n,
                     type.bits);
    char name[32];
    snprintf(name, sizeof name, "%%kiln.%u", n);
    return type.lanes ? write_splat(rewriter, type.lanes, type.bits, kiln_span_of(name)) : n;
}

static void write_hidden(struct kiln_rewriter *rewriter, struct kiln_operand operand, unsigned n)
{
    struct kiln_type type = operand.type;
    char integer[32];
    if (type.lanes)
        snprintf(integer, sizeof integer, "<%u x i%u>", type.lanes, type.bits);
    else
        snprintf(integer, sizeof integer, "i%u", type.bits);
    unsigned zero = write_hidden_zero(rewriter, type, type.bits > 32 && !operand.keeps_high_word ? 64 : 32);
    kiln_text_printf(rewriter->out, "%%kiln.%u.bits = bitcast %.*s %.*s to %s\n", n, KILN_SPAN(type.text),
                     KILN_SPAN(operand.value), integer);
    kiln_text_printf(rewriter->out, "%%kiln.%u.hidden = xor %s %%kiln.%u.bits, %%kiln.%u\n", n, integer, n, zero);
    kiln_text_printf(rewriter->out, "%%kiln.%u = bitcast %s %%kiln.%u.hidden to %.*s\n", n, integer, n,
                     KILN_SPAN(type.text));
}

void kiln_write_with_values(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction,
                            const struct kiln_operand *operands, size_t count, unsigned first)
{
    const char *written = instruction->line.data, *end = written + instruction->line.size;
    for (unsigned i = 0; i < count; i++) {
        const char *value = operands[i].value.data;
        kiln_text_printf(rewriter->out, "%.*s%%kiln.%u", (int)(value - written), written, first + i);
        written = value + operands[i].value.size;
    }
    kiln_text_printf(rewriter->out, "%.*s\n", (int)(end - written), written);
}

void kiln_write_with_hidden(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction,
                            const struct kiln_operand *operands, size_t count)
{
    unsigned first = rewriter->serial + 1;
    rewriter->serial += (unsigned)count;
    for (unsigned i = 0; i < count; i++)
        write_hidden(rewriter, operands[i], first + i);
    kiln_write_with_values(rewriter, instruction, operands, count, first);
}
