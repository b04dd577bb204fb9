/* Operands, and the choice of a printer for the rest. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "emulator/isa/printer.h"

void kiln_put(struct kiln_printer *printer, const char *format, ...)
{
    size_t used = strlen(printer->out.text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(printer->out.text + used, sizeof printer->out.text - used, format, arguments);
    va_end(arguments);
}

void kiln_put_flag(struct kiln_printer *printer, bool is_set, const char *name)
{
    if (is_set)
        kiln_put(printer, " %s", name);
}

void kiln_next_operand(struct kiln_printer *printer)
{
    kiln_put(printer, printer->operand_count++ ? ", " : " ");
}

static void put_range(struct kiln_printer *printer, const char *file, unsigned first, unsigned count)
{
    if (count == 1)
        kiln_put(printer, "%s%u", file, first);
    else
        kiln_put(printer, "%s[%u:%u]", file, first, first + count - 1);
}

static void put_sgprs(struct kiln_printer *printer, unsigned first, unsigned count)
{
    static const char *const pairs[KILN_SGPR_COUNT / 2] = {[KILN_FLAT_SCRATCH / 2] = "flat_scratch",
                                                           [KILN_XNACK_MASK / 2] = "xnack_mask",
                                                           [KILN_VCC / 2] = "vcc",
                                                           [KILN_EXEC / 2] = "exec"};
    if (pairs[first / 2])
        kiln_put(printer, "%s%s", pairs[first / 2], count > 1 ? "" : first % 2 ? "_hi" : "_lo");
    else if (first == KILN_M0 || first == KILN_NULL)
        kiln_put(printer, first == KILN_M0 ? "m0" : "null");
    else if (first >= KILN_TTMP)
        put_range(printer, "ttmp", first - KILN_TTMP, count);
    else
        put_range(printer, "s", first, count);
}

/* NULL unless the bits are those of an inline floating-point constant. */
static const char *float_name(const struct kiln_operand *operand)
{
    static const char *const names[KILN_INLINE_FLOAT_COUNT] = {"0.5",  "-0.5", "1.0",  "-1.0",      "2.0",
                                                               "-2.0", "4.0",  "-4.0", "0.15915494"};
    for (unsigned i = 0; i < KILN_INLINE_FLOAT_COUNT; i++) {
        if (operand->value == kiln_inline_float(operand->type, i))
            return operand->value > UINT32_MAX && i == KILN_INLINE_FLOAT_COUNT - 1 ? "0.15915494309189532" : names[i];
    }
    return NULL;
}

static void put_constant(struct kiln_printer *printer, const struct kiln_operand *operand)
{
    int64_t integer = operand->dwords == 2 ? (int64_t)operand->value : (int32_t)operand->value;
    bool is_small = integer >= -16 && integer <= 64, could_be_inline = is_small || float_name(operand);
    const struct kiln_opcode *opcode = printer->instruction->opcode;
    bool is_marked = opcode->encoding != KILN_SOPK && (is_small || !opcode->in_one_lane || operand->type != KILN_F16);
    uint32_t word = (uint32_t)(operand->type == KILN_F64 ? operand->value >> 32 : operand->value);
    if (operand->is_literal && could_be_inline && is_marked)
        kiln_put(printer, "lit(0x%x)", word);
    else if (is_small)
        kiln_put(printer, "%" PRId64, integer);
    else if (could_be_inline && (is_marked || !operand->is_literal))
        kiln_put(printer, "%s", float_name(operand));
    else
        kiln_put(printer, "0x%x", kiln_type_bytes(operand->type) == 2 ? (uint16_t)word : word);
}

static void put_value(struct kiln_printer *printer, const struct kiln_operand *operand)
{
    static const char *const apertures[] = {"shared_base", "shared_limit", "private_base", "private_limit"};
    static const char *const conditions[] = {"vccz", "execz", "scc"};
    unsigned number = operand->number;
    if (operand->kind == KILN_ABSENT)
        kiln_put(printer, "off");
    else if (operand->kind == KILN_SGPR || (operand->kind == KILN_CONSTANT && number == KILN_NULL))
        put_sgprs(printer, number, operand->dwords);
    else if (operand->kind == KILN_VGPR)
        put_range(printer, number < KILN_FIRST_AGPR ? "v" : "a", number % KILN_FIRST_AGPR, operand->dwords);
    else if (operand->kind == KILN_CONSTANT)
        put_constant(printer, operand);
    else
        kiln_put(printer, "src_%s",
                 number >= KILN_VCCZ ? conditions[number - KILN_VCCZ] : apertures[number - KILN_SHARED_BASE]);
}

static const char *half_suffix(const struct kiln_instruction *instruction, const struct kiln_operand *operand)
{
    bool names_half = instruction->layout->has_true16 && instruction->opcode->encoding == KILN_VALU &&
                      instruction->form != KILN_FORM_PACKED && operand->kind == KILN_VGPR &&
                      kiln_type_bytes(operand->type) == 2;
    return !names_half ? "" : operand->op_sel ? ".h" : ".l";
}

void kiln_put_operand_or_off(struct kiln_printer *printer, const struct kiln_operand *operand)
{
    const struct kiln_instruction *instruction = printer->instruction;
    bool negate = operand->negate && (instruction->form != KILN_FORM_PACKED || instruction->opcode->mixed);
    bool spell_negation =
        negate && operand->kind == KILN_CONSTANT && operand->number != KILN_NULL && !operand->absolute;
    const char *bar = operand->absolute ? "|" : "";
    kiln_next_operand(printer);
    kiln_put(printer, "%s%s", operand->sign_extend ? "sext(" : spell_negation ? "neg(" : negate ? "-" : "", bar);
    put_value(printer, operand);
    kiln_put(printer, "%s%s%s", half_suffix(instruction, operand), bar,
             operand->sign_extend || spell_negation ? ")" : "");
}

void kiln_put_operand(struct kiln_printer *printer, const struct kiln_operand *operand)
{
    if (operand->kind != KILN_ABSENT)
        kiln_put_operand_or_off(printer, operand);
}

void kiln_put_offset(struct kiln_printer *printer, const char *name, int32_t offset)
{
    if (offset)
        kiln_put(printer, " %s:%" PRId32, name, offset);
}

static void put_instruction(struct kiln_printer *printer, const struct kiln_instruction *instruction)
{
    enum kiln_encoding encoding = instruction->opcode->encoding;
    printer->instruction = instruction;
    printer->operand_count = 0;
    if (instruction->opcode->operation == KILN_OP_MULTIPLY_MATRICES) {
        kiln_put_matrix(printer);
        return;
    }
    kiln_put(printer, "%s", instruction->name);
    if (encoding == KILN_VALU || instruction->opcode->in_one_lane)
        kiln_put_vector(printer);
    else if (encoding == KILN_SMEM)
        kiln_put_scalar_memory(printer);
    else if (kiln_encoding_is_scalar(encoding))
        kiln_put_scalar(printer);
    else if (encoding == KILN_DS)
        kiln_put_data_share(printer);
    else if (instruction->opcode->operation != KILN_OP_FENCE)
        kiln_put_vector_memory(printer);
    else if (instruction->layout->fences_have_scopes)
        kiln_put_policy(printer);
}

struct kiln_instruction_text kiln_instruction_text(const struct kiln_instruction *instruction)
{
    struct kiln_printer printer = {0};
    put_instruction(&printer, instruction);
    if (instruction->has_partner) {
        kiln_put(&printer, " :: ");
        put_instruction(&printer, instruction + 1);
    }
    return printer.out;
}
