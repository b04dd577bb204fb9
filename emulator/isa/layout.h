/* Where a family of GPUs keeps each field: the "Microcode Formats" chapters of AMD's instruction set manuals. */
#pragma once

#include "emulator/isa/instruction.h"

/* One of no width does not exist, and reads as 0. */
struct kiln_bit_field {
    uint8_t first, width;
};

struct kiln_policy_fields {
    struct kiln_bit_field glc, slc, dlc, scope, hint;
};

enum __attribute__((packed)) kiln_instruction_format {
    KILN_NO_FORMAT,
    KILN_FORMAT_SMEM,
    KILN_FORMAT_VOP3,
    KILN_FORMAT_VOP3P,
    KILN_FORMAT_VOPD,
    KILN_FORMAT_DS,
    KILN_FORMAT_FLAT,
    KILN_FORMAT_BUFFER,
    KILN_FORMAT_IMAGE,
    KILN_FORMAT_SAMPLE,
};

struct kiln_image_fields {
    struct kiln_bit_field opcode, dmask, unorm, da, dimension, a16, d16, data, resource, sampler, address;
    struct kiln_bit_field list_words; /* how many more words list the address's registers */
    struct kiln_bit_field agprs, unimplemented[3];
    struct kiln_policy_fields policy;
};

enum { KILN_REGISTER_IDS = 32 };

/* One without a name does not exist, or is not implemented. */
struct kiln_register_id {
    const char *name;
    enum kiln_hardware_register meaning;
};

/* What multiplies matrices, on the GPUs that can. gfx950's counts as gfx942's. */
enum __attribute__((packed)) kiln_matrix_unit {
    KILN_UNIT_CDNA1,
    KILN_UNIT_CDNA2,
    KILN_UNIT_CDNA3,
    KILN_UNIT_RDNA3,
    KILN_UNIT_RDNA4,
};

static inline bool kiln_unit_is_rdna(enum kiln_matrix_unit unit)
{
    return unit == KILN_UNIT_RDNA3 || unit == KILN_UNIT_RDNA4;
}

struct kiln_layout {
    enum kiln_instruction_format formats[16]; /* by bits 26 to 29, under two set bits */
    uint8_t memory_bytes;                     /* of a flat, buffer or image instruction */
    uint8_t descriptor_unit;                  /* in SGPRs */

    uint8_t sgpr_count, first_ttmp, m0, null; /* values of an operand's field; `null` may be 0, for none */
    uint16_t first_vop1, first_vop3, first_vop3p;
    uint16_t dpp_patterns; /* a bit for each */
    bool has_sdwa, has_scalar_sdwa, has_dpp8, has_long_literals, has_long_dpp;
    bool has_true16;            /* every 16-bit operand names a half of a register */
    bool keeps_halves;          /* a 16-bit result leaves the rest of its register alone */
    bool aligns_vgprs;          /* a run of them starts at an even number */
    bool always_scales_outputs; /* whatever the mode, and then without denormals */
    bool lacks_op_sel, spreads_halves, cmpx_writes_exec_only, frees_vgprs;
    enum kiln_matrix_unit matrix_unit;
    const struct kiln_register_id *registers; /* KILN_REGISTER_IDS of them */

    struct {
        struct kiln_bit_field opcode, offset, has_offset, has_register;
        struct kiln_policy_fields policy;
    } smem;
    struct {
        struct kiln_bit_field opcode, gds, agprs;
    } ds;
    struct {
        struct kiln_bit_field opcode, segment, offset, base, address, has_address, data, result, lds, agprs,
            unimplemented[2];
        struct kiln_policy_fields policy;
        uint8_t no_base;
        bool is_always_signed; /* the offset, even with a flat address */
    } flat;
    struct {
        struct kiln_bit_field opcode, offset, offen, idxen, address, data, resource, scalar_offset, lds, tfe, agprs;
        struct kiln_policy_fields policy;
    } buffer;
    struct kiln_image_fields image, sample;

    struct {
        struct kiln_bit_field vector, vector_high, exports, scalar;
    } counters;                                     /* in S_WAITCNT */
    bool counts_stores_apart, counts_samples_apart; /* from vector loads */

    /* For the printer. */
    bool spells_no_offset_null, spells_every_offset, fences_have_scopes, counts_holds;
    const char *policy_names[3];
};

const struct kiln_layout *kiln_layout_of(const struct kiln_generation *generation);

static inline unsigned kiln_part_of(unsigned bits, struct kiln_bit_field field)
{
    return bits >> field.first & ((1U << field.width) - 1);
}

/* The VMCNT in the bits of an S_WAITCNT. */
static inline unsigned kiln_vector_count(const struct kiln_layout *layout, unsigned bits)
{
    return kiln_part_of(bits, layout->counters.vector) | kiln_part_of(bits, layout->counters.vector_high)
                                                             << layout->counters.vector.width;
}

/* The bits from one element of a matrix instruction's result to the next. */
static inline unsigned kiln_matrix_sum_stride(const struct kiln_instruction *instruction)
{
    return instruction->layout->matrix_unit == KILN_UNIT_RDNA3 ? 32 : 8 * kiln_type_bytes(instruction->opcode->result);
}
