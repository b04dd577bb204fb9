#include "emulator/isa/instruction.h"

/* Each encoding has a run of one table. */
enum {
#define RUN(name, count) FIRST_##name, LAST_##name = FIRST_##name + (count) - 1,
    KILN_ENCODINGS(RUN)
#undef RUN
        OPCODE_COUNT
};

#define PADDED_TYPES(d, a, b, c, ...) .result = KILN_##d, .sources = {KILN_##a, KILN_##b, KILN_##c}
#define TYPES(...) PADDED_TYPES(__VA_ARGS__, NO, NO, NO, NO)
#define OPCODE(kind, mnemonic, what, types, ...)                                                                       \
    {.name = #mnemonic, .operation = KILN_OP_##what, .encoding = KILN_##kind, TYPES types, __VA_ARGS__}

static const struct kiln_opcode opcodes[OPCODE_COUNT] = {
/* OP(encoding, number, mnemonic, operation, (result type, source types...), traits...) */
#define OP(kind, number, ...) [FIRST_##kind + (number)] = OPCODE(kind, __VA_ARGS__),
#include "emulator/isa/gfx9_memory.def"
#include "emulator/isa/gfx9_scalar.def"
#include "emulator/isa/gfx9_vector.def"
#undef OP
};

/* gfx900 has these where gfx906 has the fused ones. */
enum { FIRST_MIX = 928 };
static const struct kiln_opcode unfused_mixes[] = {
    OPCODE(VALU, v_mad_mix_f32, MAD_F32, (F32, F32, F32, F32), .mixed = 1, .always_flushes = 1),
    OPCODE(VALU, v_mad_mixlo_f16, MAD_F32, (F16, F32, F32, F32), .mixed = 1, .low_half = 1),
    OPCODE(VALU, v_mad_mixhi_f16, MAD_F32, (F16, F32, F32, F32), .mixed = 1, .high_half = 1),
};

const struct kiln_opcode *kiln_gfx9_opcode(const struct kiln_target *target, enum kiln_encoding encoding,
                                           unsigned number)
{
#define RUN(name, count) {FIRST_##name, count},
    static const struct {
        uint16_t first, count;
    } runs[] = {KILN_ENCODINGS(RUN)};
#undef RUN
    if (number >= runs[encoding].count)
        return NULL;
    const struct kiln_opcode *opcode = &opcodes[runs[encoding].first + number];
    if (opcode->deep_learning && !(target->flags & KILN_TARGET_DEEP_LEARNING))
        return opcode->mixed ? &unfused_mixes[number - FIRST_MIX] : NULL;
    return opcode->name[0] ? opcode : NULL;
}
