/*
 * The back end packs vectors of bytes that pass through phis into words. It visits the phis in the order of their
 * addresses, so its code varies from run to run, and it leaves one unfinished if a constant reaches it. So such vectors
 * pass through phis as integers. What stands for the instruction at place N is named %kiln.phi.N.
 */
#include "compiler/workarounds/late/repairs.h"

static bool is_phi(const struct kiln_instruction *instruction)
{
    return kiln_instruction_is(instruction, "phi");
}

/* Of a phi or a load. 0 unless it gives a vector of bytes. */
static unsigned bits_of_bytes(const struct kiln_instruction *instruction)
{
    struct kiln_type type = kiln_instruction_operand(instruction, 0).type;
    return kiln_span_begins(type.text, "<") && type.bits == 8 ? type.lanes * 8 : 0;
}

static bool may_have_bytes(const struct kiln_instruction *instruction, struct kiln_late_build build)
{
    return !build.unoptimised && kiln_instruction_is(instruction, "load") && bits_of_bytes(instruction);
}

/*
 * Numbered values must be defined in order, so the phis that follow one of bytes are marked for renaming too. Any other
 * instruction that a phi of bytes takes has that phi's operands as its note.
 */
static void study(const struct kiln_function *function)
{
    for (size_t i = 1; i < function->count; i++) {
        struct kiln_instruction *phi = &function->instructions[i];
        phi->marked = is_phi(phi) && (bits_of_bytes(phi) || phi[-1].marked);
        if (!phi->marked || !bits_of_bytes(phi))
            continue;
        struct kiln_span rest = phi->operands, value, block;
        for (kiln_phi_take_type(&rest); kiln_phi_take_value(&rest, &value, &block);) {
            struct kiln_instruction *definition = kiln_function_definition(function, value);
            if (definition && !is_phi(definition))
                definition->note = phi->operands;
        }
    }
}

static void write_name(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    kiln_text_printf(rewriter->out, "%%kiln.phi.%td", instruction - rewriter->function->instructions);
}

static void write_cast(struct kiln_rewriter *rewriter, struct kiln_span phi_operands, struct kiln_span value)
{
    const struct kiln_instruction phi = {.operands = phi_operands};
    struct kiln_span type = kiln_phi_take_type(&phi_operands);
    kiln_text_printf(rewriter->out, "%.*s %.*s to i%u", KILN_SPAN(type), KILN_SPAN(value), bits_of_bytes(&phi));
}

static bool is_argument(const struct kiln_function *function, struct kiln_span value)
{
    return kiln_span_begins(value, "%") && !kiln_function_definition(function, value);
}

/* A phi may take a value twice from one block, and must then name it alike. Returns whether this is the first time. */
static bool name_argument(const struct kiln_instruction *phi, struct kiln_span argument, unsigned *out_number)
{
    struct kiln_span rest = phi->operands, value, block;
    kiln_phi_take_type(&rest);
    for (*out_number = 0; kiln_phi_take_value(&rest, &value, &block) && !kiln_spans_equal(value, argument);)
        ++*out_number;
    return value.data == argument.data;
}

static void pack_arguments(struct kiln_rewriter *rewriter)
{
    const struct kiln_function *function = rewriter->function;
    for (size_t i = 0; i < function->count; i++) {
        const struct kiln_instruction *phi = &function->instructions[i];
        if (!phi->marked || !bits_of_bytes(phi))
            continue;
        struct kiln_span rest = phi->operands, value, block;
        for (kiln_phi_take_type(&rest); kiln_phi_take_value(&rest, &value, &block);) {
            unsigned number;
            if (!is_argument(function, value) || !name_argument(phi, value, &number))
                continue;
            write_name(rewriter, phi);
            kiln_text_printf(rewriter->out, ".%u = bitcast ", number);
            write_cast(rewriter, phi->operands, value);
            kiln_text_add(rewriter->out, "\n");
        }
    }
}

static void write_packed(struct kiln_rewriter *rewriter, const struct kiln_instruction *phi, struct kiln_span value)
{
    const struct kiln_instruction *definition = kiln_function_definition(rewriter->function, value);
    if (definition) {
        write_name(rewriter, definition);
    } else if (is_argument(rewriter->function, value)) {
        unsigned number;
        name_argument(phi, value, &number);
        write_name(rewriter, phi);
        kiln_text_printf(rewriter->out, ".%u", number);
    } else {
        kiln_text_add(rewriter->out, "bitcast (");
        write_cast(rewriter, phi->operands, value);
        kiln_text_add(rewriter->out, ")");
    }
}

static void write_phi(struct kiln_rewriter *rewriter, const struct kiln_instruction *phi)
{
    write_name(rewriter, phi);
    if (!bits_of_bytes(phi)) {
        kiln_text_printf(rewriter->out, "%.*s\n", KILN_SPAN(kiln_span_after(phi->line, phi->result.size)));
        return;
    }
    kiln_text_printf(rewriter->out, " = phi i%u", bits_of_bytes(phi));
    struct kiln_span rest = phi->operands, value, block;
    kiln_phi_take_type(&rest);
    for (const char *separator = ""; kiln_phi_take_value(&rest, &value, &block); separator = ",") {
        kiln_text_printf(rewriter->out, "%s [ ", separator);
        write_packed(rewriter, phi, value);
        kiln_text_printf(rewriter->out, ", %.*s ]", KILN_SPAN(block));
    }
    kiln_text_add(rewriter->out, "\n");
}

static void restore_phi(struct kiln_rewriter *rewriter, const struct kiln_instruction *phi)
{
    struct kiln_span rest = phi->operands, type = kiln_phi_take_type(&rest);
    kiln_text_printf(rewriter->out, "%.*s = ", KILN_SPAN(phi->result));
    if (bits_of_bytes(phi))
        kiln_text_printf(rewriter->out, "bitcast i%u ", bits_of_bytes(phi));
    else
        kiln_text_printf(rewriter->out, "select i1 true, %.*s ", KILN_SPAN(type));
    write_name(rewriter, phi);
    kiln_text_printf(rewriter->out, bits_of_bytes(phi) ? " to %.*s\n" : ", %.*s poison\n", KILN_SPAN(type));
}

static bool pass_as_integers(struct kiln_rewriter *rewriter, const struct kiln_instruction *instruction)
{
    const struct kiln_instruction *first = rewriter->function->instructions;
    bool starts_with_label = first->opcode.size && ((const char *)first->opcode.data)[first->opcode.size - 1] == ':';
    if (instruction == first + starts_with_label)
        pack_arguments(rewriter);

    if (instruction->marked) {
        write_phi(rewriter, instruction);
        if (instruction[1].marked)
            return true;
        const struct kiln_instruction *phi = instruction;
        while (phi[-1].marked)
            phi--;
        for (; phi->marked; phi++)
            restore_phi(rewriter, phi);
    } else if (instruction->note.size) {
        kiln_text_printf(rewriter->out, "%.*s\n", KILN_SPAN(instruction->line));
        write_name(rewriter, instruction);
        kiln_text_add(rewriter->out, " = bitcast ");
        write_cast(rewriter, instruction->note, instruction->result);
        kiln_text_add(rewriter->out, "\n");
    }
    return instruction->marked || instruction->note.size;
}

const struct kiln_late_repair kiln_repair_byte_phis = {19, 20, may_have_bytes, study, pass_as_integers};
