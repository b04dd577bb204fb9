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
    X(F64, 8) X(U16X2, 4) X(I16X2, 4) X(F16X2, 4) X(B96, 12) X(B128, 16) X(B256, 32) X(B512, 64) X(MASK, 8)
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
    return type == KILN_F16 || type == KILN_F32 || type == KILN_F64;
}

/* X(name, how many opcodes it has room for). VALU is every vector encoding, under the numbers that VOP3 uses. */
#define KILN_ENCODINGS(X)                                                                                              \
    X(SOP2, 64)                                                                                                        \
    X(SOPK, 32)                                                                                                        \
    X(SOP1, 64)                                                                                                        \
    X(SOPC, 32)                                                                                                        \
    X(SOPP, 32) X(SMEM, 64) X(VALU, 944) X(DS, 256) X(FLAT, 112) X(SCRATCH, 40) X(GLOBAL, 112) X(MUBUF, 112) X(MIMG, 40)

enum __attribute__((packed)) kiln_encoding {
#define ENUMERATOR(name, count) KILN_##name,
    KILN_ENCODINGS(ENUMERATOR)
#undef ENUMERATOR
};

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
    KILN_IMMEDIATE_MESSAGE, /* none or an interrupt; the rest are for graphics and trap handlers */
};

struct kiln_opcode {
    char name[32];
    enum kiln_operation operation;
    enum kiln_encoding encoding;
    enum kiln_type result, sources[3];
    unsigned condition : 4, channel_mask : 4;
    unsigned immediate : 3;   /* enum kiln_immediate */
    unsigned literal : 2;     /* the source, 1 or 2, that always follows the instruction */
    unsigned pair_stride : 7; /* of a DS instruction with two offsets, in elements */
    bool reversed : 1;        /* the operation takes the first two sources the other way round */
    bool accumulates : 1;     /* the destination is also a source */
    bool ends_block : 1;      /* may change the program counter, the mode or the wave's status */
    bool writes_exec : 1, writes_mask : 1, reads_vcc : 1, scalar_result : 1;
    bool one_form : 1;    /* has no VOP3, SDWA or DPP form */
    bool raw_sources : 1; /* sees denormal sources in every mode */
    bool always_flushes : 1;
    bool selects_halves : 1;          /* has OP_SEL, and keeps the half of the destination that it does not write */
    bool mixed : 1;                   /* OP_SEL_HI makes a source F16 */
    bool low_half : 1, high_half : 1; /* moves one half of a register */
    bool d16 : 1;                     /* channels are 16 bits wide in registers */
    bool deep_learning : 1;
};

/* Scalar operands with a name. */
enum {
    KILN_FLAT_SCRATCH = 102,
    KILN_XNACK_MASK = 104,
    KILN_VCC = 106,
    KILN_TTMP = 108,
    KILN_M0 = 124,
    KILN_EXEC = 126,
    KILN_SGPR_COUNT = 128,
    KILN_SHARED_BASE = 235,
    KILN_SHARED_LIMIT,
    KILN_PRIVATE_BASE,
    KILN_PRIVATE_LIMIT,
    KILN_VCCZ = 251,
    KILN_EXECZ,
    KILN_SCC,
    KILN_VGPR_COUNT = 256,
};

enum __attribute__((packed)) kiln_operand_kind { KILN_ABSENT, KILN_SGPR, KILN_VGPR, KILN_CONSTANT, KILN_SPECIAL };

/* In SDWA's order. */
enum __attribute__((packed)) kiln_part { KILN_BYTE_0, KILN_WORD_0 = 4, KILN_WORD_1, KILN_DWORD };
enum __attribute__((packed)) kiln_unused_bits { KILN_UNUSED_PAD, KILN_UNUSED_SEXT, KILN_UNUSED_PRESERVE };

struct kiln_operand {
    uint64_t value; /* of a constant, in the bits of its type */
    enum kiln_operand_kind kind;
    enum kiln_type type;
    uint8_t number, dwords;
    enum kiln_part part;
    bool negate : 1, absolute : 1, sign_extend : 1;
    bool op_sel : 1, op_sel_hi : 1, negate_hi : 1;
};

enum __attribute__((packed)) kiln_form {
    KILN_FORM_E32,
    KILN_FORM_E64,
    KILN_FORM_PACKED,
    KILN_FORM_SDWA,
    KILN_FORM_DPP
};

struct kiln_instruction {
    const struct kiln_opcode *opcode;
    uint64_t pc;
    /* A memory instruction's sources are its address and its data. */
    struct kiln_operand result, mask_result, sources[3];
    /* A memory instruction's scalar address or resource descriptor, then its scalar offset or sampler. */
    struct kiln_operand resource, auxiliary;
    int32_t offset; /* or a scalar instruction's 16-bit field */
    uint16_t dpp_control;
    uint8_t size, output_scale, row_mask, bank_mask, dmask;
    enum kiln_form form;
    enum kiln_unused_bits unused_bits;
    bool has_two_forms : 1, clamp : 1, bound_control : 1;
    bool has_offset : 1, glc : 1, slc : 1, offen : 1, idxen : 1, unorm : 1, da : 1, a16 : 1, d16 : 1;
};

enum { KILN_INLINE_FLOAT_COUNT = 9 };

/* The bits that an inline floating-point constant has as an operand of `type`. */
uint64_t kiln_inline_float(enum kiln_type type, unsigned index);

enum kiln_dpp_pattern {
    KILN_DPP_QUAD_PERMUTE,
    KILN_DPP_ROW_SHIFT_LEFT,
    KILN_DPP_ROW_SHIFT_RIGHT,
    KILN_DPP_ROW_ROTATE_RIGHT,
    KILN_DPP_WAVE_SHIFT_LEFT,
    KILN_DPP_WAVE_ROTATE_LEFT,
    KILN_DPP_WAVE_SHIFT_RIGHT,
    KILN_DPP_WAVE_ROTATE_RIGHT,
    KILN_DPP_ROW_MIRROR,
    KILN_DPP_ROW_HALF_MIRROR,
    KILN_DPP_BROADCAST_15,
    KILN_DPP_BROADCAST_31,
    KILN_DPP_RESERVED,
};

enum kiln_dpp_pattern kiln_dpp_pattern(unsigned control);

/* NULL for an opcode that the target lacks or that the emulator does not implement. */
const struct kiln_opcode *kiln_gfx9_opcode(const struct kiln_target *target, enum kiln_encoding encoding,
                                           unsigned number);

/* Decodes the instruction that starts `words`. False if there is none that the emulator can run. */
bool kiln_gfx9_decode(const struct kiln_target *target, const uint32_t words[2], uint64_t pc,
                      struct kiln_instruction *out_instruction);

struct kiln_instruction_text {
    char text[192];
};

/* As llvm-objdump spells it. */
struct kiln_instruction_text kiln_instruction_text(const struct kiln_instruction *instruction);
