/* Vector and matrix instructions, with their modifiers. */
#include <inttypes.h>
#include <string.h>

#include "emulator/bits.h"
#include "emulator/isa/printer.h"

static void put_bit_list(struct kiln_printer *printer, const char *name, unsigned bits, unsigned count, bool usual)
{
    if (bits == (usual ? (1U << count) - 1 : 0))
        return;
    for (unsigned i = 0; i < count; i++)
        kiln_put(printer, "%s%s%s%u", i ? "" : " ", i ? "" : name, i ? "," : ":[", bits >> i & 1);
    kiln_put(printer, "]");
}

static void put_half_selections(struct kiln_printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    unsigned count = 0, op_sel = 0, op_sel_hi = 0, negate = 0, negate_hi = 0;
    for (; count < 3 && instruction->sources[count].kind; count++) {
        const struct kiln_operand *source = &instruction->sources[count];
        op_sel |= (unsigned)source->op_sel << count;
        op_sel_hi |= (unsigned)source->op_sel_hi << count;
        negate |= (unsigned)source->negate << count;
        negate_hi |= (unsigned)source->negate_hi << count;
    }
    enum kiln_operation operation = instruction->opcode->operation;
    count += instruction->opcode->accumulates;
    if (operation == KILN_OP_PERMUTE_ROW || operation == KILN_OP_PERMUTE_OTHER_ROW)
        put_bit_list(printer, "op_sel", op_sel & 3, 2, false);
    else if (instruction->form == KILN_FORM_E64 && operation != KILN_OP_SELECT)
        put_bit_list(printer, "op_sel", op_sel | (unsigned)instruction->result.op_sel << count,
                     count + !instruction->opcode->writes_exec, false);
    if (instruction->form != KILN_FORM_PACKED || instruction->opcode->reads_agpr || instruction->opcode->writes_agpr)
        return;
    put_bit_list(printer, "op_sel", op_sel, count, false);
    put_bit_list(printer, "op_sel_hi", op_sel_hi, count, !instruction->opcode->mixed);
    put_bit_list(printer, "neg_lo", instruction->opcode->mixed ? 0 : negate, count, false);
    put_bit_list(printer, "neg_hi", negate_hi, count, false);
}

static void put_conversion_parts(struct kiln_printer *printer)
{
    const struct kiln_instruction *instruction = printer->instruction;
    const struct kiln_operand *byte =
        instruction->result.type == KILN_U8 ? &instruction->result : &instruction->sources[0];
    unsigned bits = (unsigned)instruction->offset;
    unsigned count =
        1U + !!instruction->sources[1].kind + (instruction->sources[2].kind || instruction->result.type == KILN_U8);
    if (instruction->layout->has_true16 && byte->type == KILN_U8) {
        if (byte->part % KILN_DWORD)
            kiln_put(printer, " byte_sel:%u", byte->part);
    } else {
        put_bit_list(printer, "op_sel", (unsigned)kiln_field(bits, 0, count) | bits >> 3 << count, count + 1, false);
    }
}

static void put_sdwa(struct kiln_printer *printer)
{
    static const char *const parts[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"};
    static const char *const unused[] = {"PAD", "SEXT", "PRESERVE"};
    const struct kiln_instruction *instruction = printer->instruction;
    if (instruction->result.kind && instruction->opcode->operation != KILN_OP_CONVERT)
        kiln_put(printer, " dst_sel:%s dst_unused:UNUSED_%s", parts[instruction->result.part],
                 unused[instruction->unused_bits]);
    for (unsigned i = 0; i < 2 && instruction->sources[i].kind; i++)
        kiln_put(printer, " src%u_sel:%s", i, parts[instruction->sources[i].part]);
}

static void put_dpp(struct kiln_printer *printer)
{
    static const struct {
        const char *name;
        unsigned count, width; /* of the numbers that follow */
    } patterns[] = {
        [KILN_DPP_QUAD_PERMUTE] = {"quad_perm", 4, 2},
        [KILN_DPP_OCTET_PERMUTE] = {"dpp8", 8, 3},
        [KILN_DPP_ROW_SHIFT_LEFT] = {"row_shl", 1, 4},
        [KILN_DPP_ROW_SHIFT_RIGHT] = {"row_shr", 1, 4},
        [KILN_DPP_ROW_ROTATE_RIGHT] = {"row_ror", 1, 4},
        [KILN_DPP_ROW_MIRROR] = {"row_mirror", 0, 0},
        [KILN_DPP_ROW_HALF_MIRROR] = {"row_half_mirror", 0, 0},
        [KILN_DPP_ROW_SHARE] = {"row_share", 1, 4},
        [KILN_DPP_ROW_XOR] = {"row_xmask", 1, 4},
        [KILN_DPP_WAVE_SHIFT_LEFT] = {"wave_shl:1", 0, 0},
        [KILN_DPP_WAVE_ROTATE_LEFT] = {"wave_rol:1", 0, 0},
        [KILN_DPP_WAVE_SHIFT_RIGHT] = {"wave_shr:1", 0, 0},
        [KILN_DPP_WAVE_ROTATE_RIGHT] = {"wave_ror:1", 0, 0},
        [KILN_DPP_BROADCAST_15] = {"row_bcast:15", 0, 0},
        [KILN_DPP_BROADCAST_31] = {"row_bcast:31", 0, 0},
    };
    const struct kiln_dpp *dpp = &printer->instruction->dpp;
    unsigned count = patterns[dpp->pattern].count, width = patterns[dpp->pattern].width;
    bool is_broadcast = dpp->pattern == KILN_DPP_ROW_SHARE && !printer->instruction->layout->has_dpp8;
    kiln_put(printer, " %s", is_broadcast ? "row_newbcast" : patterns[dpp->pattern].name);
    for (unsigned i = 0; i < count; i++)
        kiln_put(printer, "%s%u%s",
                 i           ? ","
                 : count > 1 ? ":["
                             : ":",
                 (unsigned)kiln_field(dpp->control, i * width, width), i && i == count - 1 ? "]" : "");
    if (dpp->pattern != KILN_DPP_OCTET_PERMUTE) {
        kiln_put(printer, " row_mask:0x%x bank_mask:0x%x", dpp->row_mask, dpp->bank_mask);
        kiln_put_flag(printer, dpp->bound_control, "bound_ctrl:1");
    }
    kiln_put_flag(printer, dpp->fetches_inactive, "fi:1");
}

static const char *suffix_of(const struct kiln_instruction *instruction)
{
    if (instruction->has_dpp && instruction->form == KILN_FORM_E32)
        return instruction->result.kind ? "_dpp" : "";
    if (instruction->has_dpp)
        return "_e64_dpp";
    if (instruction->form == KILN_FORM_SDWA)
        return instruction->result.kind || instruction->layout->has_scalar_sdwa ? "_sdwa" : "";
    return !instruction->has_two_forms ? "" : instruction->form == KILN_FORM_E32 ? "_e32" : "_e64";
}

void kiln_put_vector(struct kiln_printer *printer)
{
    static const char *const scales[] = {"", " mul:2", " mul:4", " div:2"};
    const struct kiln_instruction *instruction = printer->instruction;
    kiln_put(printer, "%s", suffix_of(instruction));
    kiln_put_operand(printer, &instruction->result);
    if (!(instruction->opcode->writes_exec && instruction->layout->cmpx_writes_exec_only))
        kiln_put_operand(printer, &instruction->mask_result);
    for (unsigned i = 0; i < 3; i++) {
        if (i && i == instruction->opcode->literal)
            kiln_put(printer, ", 0x%" PRIx64, instruction->sources[i].value);
        else if (instruction->sources[i].type != KILN_MASK || instruction->form != KILN_FORM_DUAL)
            kiln_put_operand(printer, &instruction->sources[i]);
    }
    if (instruction->opcode->operation == KILN_OP_TRUTH_TABLE && instruction->offset)
        kiln_put(printer, instruction->offset > 10 ? " bitop3:0x%x" : " bitop3:%u", (unsigned)instruction->offset);
    if (instruction->opcode->operation == KILN_OP_CONVERT)
        put_conversion_parts(printer);
    else
        put_half_selections(printer);
    kiln_put_flag(printer, instruction->clamp, "clamp");
    kiln_put(printer, "%s", scales[instruction->output_scale]);
    if (instruction->form == KILN_FORM_SDWA)
        put_sdwa(printer);
    if (instruction->has_dpp)
        put_dpp(printer);
}

static void put_mfma_fields(struct kiln_printer *printer)
{
    const struct kiln_instruction *it = printer->instruction;
    if (it->resource.kind) {
        put_bit_list(printer, "op_sel", it->resource.op_sel + 2U * it->auxiliary.op_sel, 3, false);
        kiln_put(printer, " op_sel_hi:[%u,%u,0]", it->resource.op_sel_hi, it->auxiliary.op_sel_hi);
    }
    kiln_put_offset(printer, "cbsz", it->matrix.cbsz);
    kiln_put_offset(printer, "abid", it->matrix.abid);
    if (it->opcode->result == KILN_F64 && it->layout->matrix_unit == KILN_UNIT_CDNA3)
        put_bit_list(printer, "neg", it->matrix.blgp, 3, false);
    else
        kiln_put_offset(printer, "blgp", it->matrix.blgp);
}

void kiln_put_matrix(struct kiln_printer *printer)
{
    const struct kiln_instruction *it = printer->instruction;
    unsigned negate = 0, negate_hi = 0;
    kiln_put(printer, it->resource.kind ? "v_mfma_scale%s" : "%s",
             it->name + (it->resource.kind ? strlen("v_mfma") : 0));
    kiln_put_operand(printer, &it->result);
    for (unsigned i = 0; i < 3; i++) {
        kiln_put_operand(printer, &it->sources[i]);
        negate |= (unsigned)it->sources[i].negate << i;
        negate_hi |= (unsigned)it->sources[i].negate_hi << i;
    }
    kiln_put_operand(printer, &it->resource);
    kiln_put_operand(printer, &it->auxiliary);
    if (!kiln_unit_is_rdna(it->layout->matrix_unit)) {
        put_mfma_fields(printer);
        return;
    }
    kiln_put_offset(printer, "index_key", it->matrix.index_set);
    put_bit_list(printer, "op_sel", 4U * it->sources[2].op_sel, 3, false);
    put_bit_list(printer, "neg_lo", negate, 3, false);
    put_bit_list(printer, "neg_hi", negate_hi, 3, false);
    kiln_put_flag(printer, it->clamp, "clamp");
}
