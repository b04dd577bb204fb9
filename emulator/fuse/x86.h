/* The few x86-64 encodings that fused code needs: Intel's manual, volume 2, chapter 2. */
#pragma once

#include <stdint.h>

#include "base/text.h"

enum kiln_x86_register { KILN_RAX, KILN_RCX, KILN_RDX, KILN_RSI = 6, KILN_RDI };

enum { KILN_ZMM_COUNT = 32, KILN_ZMM_LANES = 16 };

/* The opcode maps, and what else tells one instruction from another. */
enum { MAP_0F = 1, MAP_0F38, MAP_0F3A };
enum { HAS_IMMEDIATE = 1, GIVES_FLAGS = 2, ON_PAIRS = 4, PREFIX_F3 = 8 };

struct kiln_x86_opcode {
    uint8_t map, number, traits;
};

/* An instruction's last operand. */
struct kiln_x86_operand {
    enum { KILN_X86_REGISTER, KILN_X86_MEMORY, KILN_X86_REPEATED_WORD } kind;
    unsigned number; /* the register, or the one that the address counts from */
    size_t offset;
};

#define KILN_X86_BYTES(code, ...) kiln_text_append(code, (uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__}))

static inline void kiln_x86_word(struct kiln_text *code, size_t value)
{
    kiln_text_append(code, &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

/* What follows an opcode. */
static inline void kiln_x86_operands(struct kiln_text *code, unsigned first, struct kiln_x86_operand last)
{
    KILN_X86_BYTES(code, (uint8_t)((last.kind == KILN_X86_REGISTER ? 0xc0 : 0x80) | first % 8 << 3 | last.number % 8));
    if (last.kind != KILN_X86_REGISTER)
        kiln_x86_word(code, last.offset);
}

/* An instruction on 512 bits, without its immediate. `second` is 0 if it has only two operands. */
static inline void kiln_x86_vector(struct kiln_text *code, struct kiln_x86_opcode opcode, unsigned first,
                                   unsigned second, struct kiln_x86_operand last)
{
    unsigned high_bits = (first & 8) << 4 | (last.number & 24) << 2 | (first & 16);
    KILN_X86_BYTES(
        code, 0x62, (uint8_t)((~high_bits & 0xf0) | opcode.map),
        (uint8_t)((opcode.traits & ON_PAIRS ? 0x84 : 4) | (~second & 15) << 3 | (opcode.traits & PREFIX_F3 ? 2 : 1)),
        (uint8_t)((last.kind == KILN_X86_REPEATED_WORD ? 0x50 : 0x40) | (~second & 16) >> 1), opcode.number);
    kiln_x86_operands(code, first, last);
}
