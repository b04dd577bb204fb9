/* Memory instructions, with their cache policies. */
#include "emulator/bits.h"
#include "emulator/isa/printer.h"

static void put_hint(struct kiln_printer *printer)
{
    static const char *const loads[8] = {"", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"};
    static const char *const stores[8] = {"", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"};
    static const char *const atomics[8] = {"",           "RETURN",     "NT",         "NT_RETURN",
                                           "CASCADE_RT", "CASCADE_RT", "CASCADE_NT", "CASCADE_NT"};
    enum { LAST_USE = 3, CASCADE = 4 };
    const struct kiln_instruction *instruction = printer->instruction;
    const struct kiln_opcode *opcode = instruction->opcode;
    unsigned hint = instruction->hint;
    const char *name = hint == LAST_USE && instruction->scope == KILN_SCOPE_SYSTEM
                           ? "BYPASS"
                           : (opcode->sources[1] ? stores : loads)[hint];
    if (opcode->result && opcode->sources[1] && hint >= CASCADE && instruction->scope < KILN_SCOPE_DEVICE)
        kiln_put(printer, " th:TH_ATOMIC_0x%x", hint);
    else if (opcode->result && opcode->sources[1])
        kiln_put(printer, " th:TH_ATOMIC_%s", atomics[hint]);
    else if (name)
        kiln_put(printer, " th:TH_%s_%s", opcode->sources[1] ? "STORE" : "LOAD", name);
    else
        kiln_put(printer, " th:0x%x", hint);
}

void kiln_put_policy(struct kiln_printer *printer)
{
    static const char *const scopes[] = {"CU", "SE", "DEV", "SYS"};
    const struct kiln_instruction *instruction = printer->instruction;
    const char *const *names = instruction->layout->policy_names;
    kiln_put_flag(printer, instruction->glc, instruction->opcode->encoding == KILN_SMEM ? "glc" : names[0]);
    kiln_put_flag(printer, instruction->slc, names[1]);
    kiln_put_flag(printer, instruction->dlc, names[2]);
    if (instruction->hint)
        put_hint(printer);
    if (instruction->scope)
        kiln_put(printer, " scope:SCOPE_%s", scopes[instruction->scope]);
}

void kiln_put_scalar_memory(struct kiln_printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    int32_t offset = instruction->offset;
    kiln_put_operand(printer, &instruction->result);
    kiln_put_operand(printer, &instruction->resource);
    if (instruction->opcode->sources[0]) {
        kiln_put(printer, ", %s0x%x", offset < 0 ? "-" : "", (unsigned)(offset < 0 ? -offset : offset));
        kiln_put_operand(printer, &instruction->auxiliary);
        kiln_put(printer, instruction->dmask > 64 ? ", 0x%x" : ", %u", instruction->dmask);
        return;
    }
    kiln_put_operand(printer, &instruction->auxiliary);
    if (instruction->has_offset && !offset && instruction->layout->spells_no_offset_null)
        kiln_put(printer, ", null");
    else if (instruction->has_offset || (instruction->resource.kind && instruction->layout->spells_every_offset))
        kiln_put(printer, "%s%s0x%x", instruction->auxiliary.kind ? " offset:" : ", ", offset < 0 ? "-" : "",
                 (unsigned)(offset < 0 ? -offset : offset));
    kiln_put_policy(printer);
}

static void put_swizzle(struct kiln_printer *printer, unsigned bits)
{
    unsigned keep = bits & 31, set = bits >> 5 & 31, flip = bits >> 10 & 31, group = 32 - keep;
    bool is_after_gfx8 = !printer->instruction->layout->lacks_op_sel;
    if (bits >> 8 == 0x80) {
        kiln_put(printer, "swizzle(QUAD_PERM,%u,%u,%u,%u)", bits & 3, bits >> 2 & 3, bits >> 4 & 3, bits >> 6 & 3);
    } else if (bits >= 0xe000 && is_after_gfx8) {
        kiln_put(printer, "swizzle(FFT,%u)", keep);
    } else if (bits >= 0xc000 && is_after_gfx8) {
        kiln_put(printer, "swizzle(ROTATE,%u,%u)", flip & 1, set);
    } else if (bits >> 15) {
        kiln_put(printer, "%u", bits);
    } else if (keep == 31 && !set && kiln_count_ones(flip) == 1) {
        kiln_put(printer, "swizzle(SWAP,%u)", flip);
    } else if (keep == 31 && !set && flip && kiln_count_ones(flip + 1) == 1) {
        kiln_put(printer, "swizzle(REVERSE,%u)", flip + 1);
    } else if (group > 1 && kiln_count_ones(group) == 1 && set < group && !flip) {
        kiln_put(printer, "swizzle(BROADCAST,%u,%u)", group, set);
    } else {
        unsigned from_zeros = set ^ flip, from_ones = (keep | set) ^ flip;
        kiln_put(printer, "swizzle(BITMASK_PERM,\"");
        for (unsigned i = 5; i--;)
            kiln_put(printer, "%c", "0pi1"[(from_zeros >> i & 1) * 2 + (from_ones >> i & 1)]);
        kiln_put(printer, "\")");
    }
}

void kiln_put_data_share(struct kiln_printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    kiln_put_operand(printer, &instruction->result);
    for (unsigned i = 0; i < 3; i++)
        kiln_put_operand(printer, &instruction->sources[i]);
    if (instruction->opcode->pair_stride) {
        kiln_put_offset(printer, "offset0", instruction->offset & 255);
        kiln_put_offset(printer, "offset1", instruction->offset >> 8);
    } else if (instruction->opcode->operation == KILN_OP_SWIZZLE && instruction->offset) {
        kiln_put(printer, " offset:");
        put_swizzle(printer, (unsigned)instruction->offset);
    } else {
        kiln_put_offset(printer, "offset", instruction->offset);
    }
}

static void put_address(struct kiln_printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    if (instruction->listed_count < 2) {
        kiln_put_operand_or_off(printer, &instruction->sources[0]);
        return;
    }
    for (unsigned i = 0; i < instruction->listed_count; i++)
        kiln_put(printer, ", %sv%u", i ? "" : "[", instruction->listed[i]);
    kiln_put(printer, "]");
}

void kiln_put_vector_memory(struct kiln_printer *printer)
{
    static const char *const dimensions[] = {"1D", "2D", "3D", [KILN_1D_ARRAY] = "1D_ARRAY", "2D_ARRAY"};
    const struct kiln_instruction *instruction = printer->instruction;
    enum kiln_encoding encoding = instruction->opcode->encoding;
    struct kiln_operand data = instruction->sources[1];
    data.dwords = (uint8_t)(data.dwords + instruction->sources[2].dwords);
    bool has_descriptor = encoding == KILN_MUBUF || encoding == KILN_MIMG;

    kiln_put_operand(printer, has_descriptor && data.kind ? &data : &instruction->result);
    put_address(printer);
    if (!has_descriptor)
        kiln_put_operand(printer, &data);
    if (encoding != KILN_FLAT)
        kiln_put_operand_or_off(printer, &instruction->resource);
    kiln_put_operand(printer, &instruction->auxiliary);
    if (encoding == KILN_MIMG && instruction->dmask)
        kiln_put(printer, " dmask:0x%x", instruction->dmask);
    if (encoding == KILN_MIMG && instruction->layout->image.dimension.width)
        kiln_put(printer, " dim:SQ_RSRC_IMG_%s", dimensions[instruction->dimension]);
    kiln_put_flag(printer, instruction->unorm, "unorm");
    kiln_put_flag(printer, instruction->idxen, "idxen");
    kiln_put_flag(printer, instruction->offen, "offen");
    kiln_put_offset(printer, "offset", instruction->offset);
    kiln_put_policy(printer);
    kiln_put_flag(printer, instruction->to_lds && !instruction->opcode->to_lds, "lds");
    kiln_put_flag(printer, instruction->a16, "a16");
    kiln_put_flag(printer, instruction->da && instruction->layout->image.da.width, "da");
    kiln_put_flag(printer, encoding == KILN_MIMG && instruction->d16, "d16");
}
