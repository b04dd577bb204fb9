/* Machine code as data. This folder knows how instructions are encoded and spelt, and nothing of what they do. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "amdgpu/target.h"
#include "emulator/operations/operation.h"

/* X(name, bytes) */
/* clang-format off */
#define KILN_TYPES(X)                                                                                                  \
    X(NO, 0) X(U8, 1) X(I8, 1) X(U16, 2) X(I16, 2) X(F16, 2) X(U32, 4) X(I32, 4) X(F32, 4) X(U64, 8) X(I64, 8)         \
    X(F64, 8) X(U16X2, 4) X(I16X2, 4) X(F16X2, 4) X(F32X2, 8) X(B96, 12) X(B128, 16) X(B256, 32) X(B512, 64)           \
    X(BF16, 2) X(BF16X2, 4) X(B192, 24) X(B1024, 128) X(MASK, 8)
/* clang-format on */

enum __attribute__((packed)) kiln_type {
#define ENUMERATOR(name, bytes) KILN_##name,
    KILN_TYPES(ENUMERATOR)
#undef ENUMERATOR
};

static inline unsigned kiln_type_bytes(enum kiln_type type)
{
#define SIZE(name, bytes) bytes,
    static const uint8_t sizes[] = {KILN_TYPES(SIZE)};
#undef SIZE
    return sizes[type];
}

static inline bool kiln_type_is_float(enum kiln_type type)
{
    return type == KILN_F16 || type == KILN_BF16 || type == KILN_F32 || type == KILN_F64;
}

/* Two 16-bit elements. */
static inline bool kiln_type_is_pair(enum kiln_type type)
{
    return type == KILN_U16X2 || type == KILN_I16X2 || type == KILN_F16X2 || type == KILN_BF16X2;
}

/* VALU is every vector encoding but VOPD, under the numbers that VOP3 uses. */
enum __attribute__((packed)) kiln_encoding {
    KILN_SOP2,
    KILN_SOPK,
    KILN_SOP1,
    KILN_SOPC,
    KILN_SOPP,
    KILN_SMEM,
    KILN_VALU,
    KILN_VOPD,
    KILN_DS,
    KILN_FLAT,
    KILN_SCRATCH,
    KILN_GLOBAL,
    KILN_MUBUF,
    KILN_MIMG,
    KILN_ENCODING_COUNT,
};

enum { KILN_FIRST_VOP2 = 256, KILN_FIRST_VOP3P = 1024, KILN_OPCODE_LIMIT = KILN_FIRST_VOP3P + 128 };

static inline bool kiln_encoding_is_scalar(enum kiln_encoding encoding)
{
    return encoding == KILN_SOP2 || encoding == KILN_SOPK || encoding == KILN_SOP1 || encoding == KILN_SOPC ||
           encoding == KILN_SOPP || encoding == KILN_SMEM;
}

/* A comparison is the set of outcomes for which it holds. */
enum { KILN_LESS = 1, KILN_EQUAL = 2, KILN_GREATER = 4, KILN_UNORDERED = 8 };

/* What the 16-bit field of a scalar instruction stands for. */
enum kiln_immediate {
    KILN_IMMEDIATE_NONE,
    KILN_IMMEDIATE_SIGNED,
    KILN_IMMEDIATE_UNSIGNED,
    KILN_IMMEDIATE_TARGET,
    KILN_IMMEDIATE_COUNTERS,
    KILN_IMMEDIATE_HARDWARE_REGISTER,
    KILN_IMMEDIATE_INDEX_MODE,
    KILN_IMMEDIATE_BITS,
    KILN_IMMEDIATE_DELAYS,
    KILN_IMMEDIATE_DEPENDENCIES,
    KILN_IMMEDIATE_BARRIER, /* the work-group's */
    KILN_IMMEDIATE_MESSAGE,
    KILN_IMMEDIATE_QUESTION, /* a message with an answer */
};

/* What a wait instruction with one counter, or a pair of them, waits for. */
enum {
    KILN_AWAITS_LOADS = 1,
    KILN_AWAITS_SAMPLES = 2,
    KILN_AWAITS_LDS = 4,
    KILN_AWAITS_SCALARS = 8,
    KILN_AWAITS_STORES = 16
};

/* Whose stores a load may see after a fence, as the caches between them have been invalidated. */
enum kiln_invalidation {
    KILN_INVALIDATES_NOTHING,
    KILN_INVALIDATES_GROUP,
    KILN_INVALIDATES_DEVICE,
    KILN_INVALIDATES_ITS_SCOPE
};

/* The other messages are for graphics and trap handlers. */
enum {
    KILN_MESSAGE_INTERRUPT = 1,
    KILN_MESSAGE_FREE_VGPRS = 3,
    KILN_MESSAGE_DOORBELL = 128,
    KILN_MESSAGE_REAL_TIME = 131,
};

/* What S_GETREG and S_SETREG can name, in the emulator's own numbers. */
enum __attribute__((packed)) kiln_hardware_register {
    KILN_REGISTER_ZERO,
    KILN_REGISTER_MODE,
    KILN_REGISTER_STATUS,
    KILN_REGISTER_HW_ID,
    KILN_REGISTER_MEMORY_BASES,
    KILN_REGISTER_SCRATCH_LOW,
    KILN_REGISTER_SCRATCH_HIGH,
    KILN_REGISTER_CYCLES_LOW,
    KILN_REGISTER_CYCLES_HIGH,
};

enum __attribute__((packed)) kiln_real_format {
    KILN_REAL_F32,
    KILN_REAL_F16,
    KILN_REAL_BF16,
    KILN_REAL_FP8,
    KILN_REAL_BF8,
    KILN_REAL_FP6,
    KILN_REAL_BF6,
    KILN_REAL_FP4,
};

/* The sources are the elements, then the noise if there is any, then a float whose exponent is the scale. */
struct kiln_conversion {
    enum kiln_real_format from, to;
    uint8_t count;
    bool interleaves : 1; /* the elements of two sources */
    bool is_stochastic : 1, is_scaled : 1;
};

/* D = A * B + C, for each of `blocks` sets of matrices. A is `size` by `depth`, and D has the opcode's result type. */
struct kiln_matrix_shape {
    uint8_t size, depth, blocks;
    uint8_t bits;                     /* of an element of A or B; 0 if the instruction chooses their formats */
    enum kiln_real_format formats[2]; /* unless D is of integers or doubles */
    bool is_sparse : 1;               /* A has two elements of every four, and the third source says which */
    bool is_truncated : 1;            /* A and B lose their low 13 bits */
};

/* A row of instructions.def. */
struct kiln_opcode {
    enum kiln_operation operation;
    enum kiln_operation then; /* if any, takes the operation's result and the third source */
    enum kiln_encoding encoding;
    enum kiln_type result, sources[3];
    struct kiln_conversion conversion;
    struct kiln_matrix_shape matrix;
    unsigned transposed_bits : 5; /* of the elements of a load that transposes them */
    unsigned condition : 4, channel_mask : 4;
    unsigned immediate : 4;       /* enum kiln_immediate */
    unsigned awaits : 5;          /* KILN_AWAITS_ flags */
    unsigned invalidates : 2;     /* enum kiln_invalidation */
    unsigned true16_operands : 4; /* a bit for each source and the result: those that true16 makes 16 bits wide */
    unsigned literal : 2;         /* the source, 1 or 2, that always follows the instruction */
    unsigned pair_stride : 7;     /* of a DS instruction with two offsets, in elements */
    bool reversed : 1;            /* the operation takes the first two sources the other way round */
    bool accumulates : 1;         /* the destination is also a source */
    bool ends_block : 1;          /* may change the program counter, the mode or the wave's status */
    bool writes_exec : 1, writes_mask : 1, reads_vcc : 1, scalar_result : 1;
    bool one_form : 1;    /* has no VOP3, SDWA or DPP form */
    bool raw_sources : 1; /* sees denormal sources in every mode */
    bool always_flushes : 1;
    bool selects_halves : 1;          /* has OP_SEL, and keeps the half of the destination that it does not write */
    bool mixed : 1;                   /* OP_SEL_HI makes a source F16 */
    bool low_half : 1, high_half : 1; /* moves one half of a register */
    bool d16 : 1;                     /* channels are 16 bits wide in registers */
    bool has_level : 1;               /* a mip level follows the coordinates */
    bool in_one_lane : 1;             /* a vector operation on scalar operands */
    bool chooses_signs : 1;           /* NEG says that a source's elements are signed */
    bool to_lds : 1;                  /* loads to LDS at M0, not to registers */
    bool counts_lanes : 1;            /* its operand is the number of active lanes, and its address M0 */
    bool crosses_halves : 1;          /* of the wave, and not only rows */
    bool reads_agpr : 1, writes_agpr : 1;
};

/* The emulator's own numbers for registers, whatever a GPU calls them. */
enum {
    KILN_ORDINARY_SGPRS = 106,
    KILN_VCC = 106,
    KILN_TTMP = 108,
    KILN_M0 = 124,
    KILN_EXEC = 126,
    KILN_FLAT_SCRATCH = 128,
    KILN_XNACK_MASK = 130,
    KILN_NULL = 132, /* written and never read: as a source it is a constant with this number */
    KILN_SGPR_COUNT = 134,
    KILN_FIRST_AGPR = 256,
    KILN_VGPR_COUNT = 512,
};

/* The numbers of KILN_SPECIAL operands. */
enum { KILN_SHARED_BASE = 235, KILN_SHARED_LIMIT, KILN_PRIVATE_BASE, KILN_PRIVATE_LIMIT };
enum { KILN_VCCZ = 251, KILN_EXECZ, KILN_SCC };

enum __attribute__((packed)) kiln_operand_kind { KILN_ABSENT, KILN_SGPR, KILN_VGPR, KILN_CONSTANT, KILN_SPECIAL };

/* In SDWA's order. */
enum __attribute__((packed)) kiln_part { KILN_BYTE_0, KILN_WORD_0 = 4, KILN_WORD_1, KILN_DWORD };
enum __attribute__((packed)) kiln_unused_bits { KILN_UNUSED_PAD, KILN_UNUSED_SEXT, KILN_UNUSED_PRESERVE };

struct kiln_operand {
    uint64_t value; /* of a constant, in the bits of its type */
    enum kiln_operand_kind kind;
    enum kiln_type type;
    uint16_t number;
    uint8_t dwords;
    enum kiln_part part;
    bool negate : 1, absolute : 1, sign_extend : 1, is_literal : 1;
    bool op_sel : 1, op_sel_hi : 1, negate_hi : 1;
};

enum __attribute__((packed)) kiln_form {
    KILN_FORM_E32,
    KILN_FORM_E64,
    KILN_FORM_PACKED,
    KILN_FORM_SDWA,
    KILN_FORM_DUAL,
};

enum __attribute__((packed)) kiln_dpp_pattern {
    KILN_DPP_QUAD_PERMUTE,
    KILN_DPP_OCTET_PERMUTE,
    KILN_DPP_ROW_SHIFT_LEFT,
    KILN_DPP_ROW_SHIFT_RIGHT,
    KILN_DPP_ROW_ROTATE_RIGHT,
    KILN_DPP_ROW_MIRROR,
    KILN_DPP_ROW_HALF_MIRROR,
    KILN_DPP_ROW_SHARE,
    KILN_DPP_ROW_XOR,
    KILN_DPP_WAVE_SHIFT_LEFT,
    KILN_DPP_WAVE_ROTATE_LEFT,
    KILN_DPP_WAVE_SHIFT_RIGHT,
    KILN_DPP_WAVE_ROTATE_RIGHT,
    KILN_DPP_BROADCAST_15,
    KILN_DPP_BROADCAST_31,
    KILN_DPP_RESERVED,
};

/* The first source comes from another lane. */
struct kiln_dpp {
    uint32_t control;
    enum kiln_dpp_pattern pattern;
    uint8_t row_mask, bank_mask;
    bool bound_control, fetches_inactive;
};

struct kiln_matrix_fields {
    struct kiln_matrix_factor {
        enum kiln_real_format format;
        uint8_t bits, items; /* of an element, and in a lane */
    } factors[2];
    uint8_t cbsz, abid, blgp, index_set;
    bool moves_lanes; /* CBSZ, ABID and BLGP have their first meaning, and no other */
};

enum __attribute__((packed)) kiln_dimension { KILN_1D, KILN_2D, KILN_3D, KILN_1D_ARRAY = 4, KILN_2D_ARRAY };
enum { KILN_SCOPE_DEVICE = 2, KILN_SCOPE_SYSTEM };
enum { KILN_HINT_RETURN = 1 }; /* of an atomic operation */

struct kiln_instruction {
    const struct kiln_opcode *opcode;
    const char *name;
    const struct kiln_layout *layout; /* only for spelling it */
    uint64_t pc;
    /* A memory instruction's sources are its address and its data. */
    struct kiln_operand result, mask_result, sources[3];
    /* A memory instruction's scalar address or resource descriptor, then its scalar offset or sampler. */
    struct kiln_operand resource, auxiliary;
    int32_t offset; /* or a scalar instruction's 16-bit field, a truth table, or a conversion's OP_SEL */
    struct kiln_dpp dpp;
    struct kiln_matrix_fields matrix; /* `resource` and `auxiliary` are then the scales of A and B, if any */
    uint8_t listed[4], listed_count;  /* if any, the VGPRs of an image's coordinates */
    uint8_t size, output_scale, dmask, scope, hint;
    enum kiln_form form;
    enum kiln_unused_bits unused_bits;
    enum kiln_dimension dimension;
    bool has_partner : 1;    /* the next in its array is the other part of VOPD */
    bool keeps_half : 1;     /* a 16-bit result leaves the rest of its register alone */
    bool spreads_halves : 1; /* with `d16`, each channel still has a register to itself */
    bool to_lds : 1;
    bool has_two_forms : 1, has_dpp : 1, clamp : 1;
    bool has_offset : 1, glc : 1, slc : 1, dlc : 1, offen : 1, idxen : 1, unorm : 1, da : 1, a16 : 1, d16 : 1;
};

enum { KILN_INLINE_FLOAT_COUNT = 9, KILN_MAX_INSTRUCTION_WORDS = 5 };

/* The bits that an inline floating-point constant has as an operand of `type`. */
uint64_t kiln_inline_float(enum kiln_type type, unsigned index);

/* One GPU's instructions. */
struct kiln_isa {
    const struct kiln_layout *layout;
    uint16_t places[KILN_ENCODING_COUNT][KILN_OPCODE_LIMIT];
};

void kiln_isa_init(struct kiln_isa *isa, const struct kiln_target *target);

struct kiln_mnemonic {
    const char *name;
    const struct kiln_opcode *opcode;
};

/* Both NULL for an opcode that the GPU lacks or that the emulator does not implement. */
struct kiln_mnemonic kiln_isa_find(const struct kiln_isa *isa, enum kiln_encoding encoding, unsigned number);

/* Decodes the instruction that starts `words`, and its partner. False if there is none that the emulator can run. */
bool kiln_decode(const struct kiln_isa *isa, unsigned wave_size, const uint32_t words[KILN_MAX_INSTRUCTION_WORDS],
                 uint64_t pc, struct kiln_instruction out[2]);

struct kiln_instruction_text {
    char text[192];
};

/* As llvm-objdump spells it. */
struct kiln_instruction_text kiln_instruction_text(const struct kiln_instruction *instruction);
