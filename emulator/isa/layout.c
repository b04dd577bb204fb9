#include "emulator/isa/layout.h"

/* clang-format off */
#define REGISTER(id, name, meaning) [id] = {"HW_REG_" #name, KILN_REGISTER_##meaning}
#define REGISTERS(family, ...)                                                                                         \
    static const struct kiln_register_id family##_registers[KILN_REGISTER_IDS] = {__VA_ARGS__};
#define BEFORE_GFX12 REGISTER(1, MODE, MODE), REGISTER(2, STATUS, STATUS), REGISTER(3, TRAPSTS, ZERO),                 \
    REGISTER(5, GPR_ALLOC, ZERO), REGISTER(6, LDS_ALLOC, ZERO), REGISTER(7, IB_STS, ZERO)
REGISTERS(gfx8, BEFORE_GFX12, REGISTER(4, HW_ID, HW_ID))
REGISTERS(gfx9, BEFORE_GFX12, REGISTER(4, HW_ID, HW_ID), REGISTER(15, SH_MEM_BASES, MEMORY_BASES))
REGISTERS(gfx940, BEFORE_GFX12, REGISTER(4, HW_ID, HW_ID), REGISTER(15, SH_MEM_BASES, MEMORY_BASES),
          REGISTER(20, XCC_ID, ZERO))
REGISTERS(gfx10, BEFORE_GFX12, REGISTER(15, SH_MEM_BASES, MEMORY_BASES), REGISTER(20, FLAT_SCR_LO, SCRATCH_LOW),
          REGISTER(21, FLAT_SCR_HI, SCRATCH_HIGH), REGISTER(23, HW_ID1, HW_ID), REGISTER(24, HW_ID2, ZERO),
          REGISTER(29, SHADER_CYCLES, CYCLES_LOW))
/* It has no TRAPSTS, but clang still uses that number for the floating-point environment. */
REGISTERS(gfx12, REGISTER(1, WAVE_MODE, MODE), REGISTER(2, WAVE_STATUS, STATUS), [3] = {"3", KILN_REGISTER_ZERO},
          REGISTER(17, WAVE_EXCP_FLAG_PRIV, ZERO), REGISTER(18, WAVE_EXCP_FLAG_USER, ZERO),
          REGISTER(20, WAVE_SCRATCH_BASE_LO, SCRATCH_LOW), REGISTER(21, WAVE_SCRATCH_BASE_HI, SCRATCH_HIGH),
          REGISTER(23, WAVE_HW_ID1, HW_ID), REGISTER(24, WAVE_HW_ID2, ZERO),
          REGISTER(29, SHADER_CYCLES_LO, CYCLES_LOW), REGISTER(30, SHADER_CYCLES_HI, CYCLES_HIGH))

#define BIT(position) {position, 1}
#define GLC_SLC(first, second) .policy = {.glc = BIT(first), .slc = BIT(second)}
#define GLC_SLC_DLC(first, second, third) .policy = {.glc = BIT(first), .slc = BIT(second), .dlc = BIT(third)}
#define DS(opcode_at, gds_at) .ds = {.opcode = {opcode_at, 8}, .gds = BIT(gds_at)}
#define FORMAT(bits, name) [(bits) & 15] = KILN_FORMAT_##name
#define DPP(name) (1 << KILN_DPP_##name)
#define ROW_DPP (DPP(QUAD_PERMUTE) | DPP(ROW_SHIFT_LEFT) | DPP(ROW_SHIFT_RIGHT) | DPP(ROW_ROTATE_RIGHT) |              \
                 DPP(ROW_MIRROR) | DPP(ROW_HALF_MIRROR))
#define WAVE_DPP (DPP(WAVE_SHIFT_LEFT) | DPP(WAVE_ROTATE_LEFT) | DPP(WAVE_SHIFT_RIGHT) | DPP(WAVE_ROTATE_RIGHT) |      \
                  DPP(BROADCAST_15) | DPP(BROADCAST_31))

/* What the memory instructions of two words have in common. */
#define TWO_WORDS .memory_bytes = 8, .descriptor_unit = 4
#define FLAT .opcode = {18, 7}, .address = {32, 8}, .data = {40, 8}, .base = {48, 7}, .result = {56, 8}
#define BUFFER .offset = {0, 12}, .address = {32, 8}, .data = {40, 8}, .resource = {48, 5}, .scalar_offset = {56, 8}
#define IMAGE .dmask = {8, 4}, .address = {32, 8}, .data = {40, 8}, .resource = {48, 5}

#define GCN TWO_WORDS, .sgpr_count = 102, .m0 = 124, .first_vop1 = 320, .first_vop3 = 448, .first_vop3p = 896,         \
    .formats = {FORMAT(0x30, SMEM), FORMAT(0x34, VOP3), FORMAT(0x36, DS), FORMAT(0x37, FLAT), FORMAT(0x38, BUFFER),    \
                FORMAT(0x3c, IMAGE)},                                                                                  \
    .has_sdwa = true
#define GCN_FLAT FLAT, .segment = {14, 2}, .offset = {0, 13}, .no_base = 127
#define GCN_BUFFER BUFFER, .opcode = {18, 7}, .offen = BIT(12), .idxen = BIT(13), .lds = BIT(16)
#define GCN_IMAGE IMAGE, .opcode = {18, 7}, .unorm = BIT(12), .da = BIT(14), .sampler = {53, 5}, .d16 = BIT(63),       \
    GLC_SLC(13, 25)
#define GFX8 GCN, .first_ttmp = 112, .dpp_patterns = ROW_DPP | WAVE_DPP, .lacks_op_sel = true,                         \
    .registers = gfx8_registers, .policy_names = {"glc", "slc"},                                                       \
    .counters = {.vector = {0, 4}, .exports = {4, 3}, .scalar = {8, 4}},                                               \
    .smem = {.opcode = {18, 8}, .offset = {32, 21}, .has_offset = BIT(17), .policy.glc = BIT(16)}, DS(17, 16),         \
    .flat = {FLAT, .unimplemented = {{0, 16}, BIT(55)}, GLC_SLC(16, 17)},                                              \
    .buffer = {GCN_BUFFER, .tfe = BIT(55), GLC_SLC(14, 17)},                                                           \
    .image = {GCN_IMAGE, .unimplemented = {{15, 3}}}
#define GFX9 GCN, .first_ttmp = 108, .has_scalar_sdwa = true, .counters = {{0, 4}, {14, 2}, {4, 3}, {8, 4}},           \
    .smem = {.opcode = {18, 8}, .offset = {32, 21}, .has_offset = BIT(17), .has_register = BIT(14),                    \
             .policy.glc = BIT(16)}
#define CDNA GFX9, .dpp_patterns = ROW_DPP | WAVE_DPP | DPP(ROW_SHARE), .ds = {{17, 8}, BIT(16), BIT(25)},             \
    .buffer = {GCN_BUFFER, .agprs = BIT(55), GLC_SLC_DLC(14, 17, 15)},                                                 \
    .image = {GCN_IMAGE, .a16 = BIT(15), .agprs = BIT(16), .unimplemented = {BIT(7), BIT(17)}}
#define CDNA_FLAT GCN_FLAT, .agprs = BIT(55), GLC_SLC_DLC(16, 17, 25)

#define RDNA .sgpr_count = 106, .first_ttmp = 108, .first_vop1 = 384, .first_vop3 = 512, .first_vop3p = 1024,          \
    .dpp_patterns = ROW_DPP | DPP(ROW_SHARE) | DPP(ROW_XOR), .has_dpp8 = true, .has_long_literals = true,              \
    .keeps_halves = true, .cmpx_writes_exec_only = true, .counts_stores_apart = true, DS(18, 17),                      \
    .policy_names = {"glc", "slc", "dlc"}
#define RDNA_FORMATS FORMAT(0x33, VOP3P), FORMAT(0x35, VOP3), FORMAT(0x36, DS), FORMAT(0x3d, SMEM)
#define GFX10                                                                                                          \
    RDNA, TWO_WORDS, .registers = gfx10_registers, .m0 = 124, .null = 125, .spells_no_offset_null = true,              \
    .has_sdwa = true, .has_scalar_sdwa = true,                                                                         \
    .formats = {RDNA_FORMATS, FORMAT(0x37, FLAT), FORMAT(0x38, BUFFER), FORMAT(0x3c, IMAGE)},                          \
    .counters = {{0, 4}, {14, 2}, {4, 3}, {8, 6}},                                                                     \
    .smem = {.opcode = {18, 8}, .offset = {32, 21}, .policy = {.glc = BIT(16), .dlc = BIT(14)}},                       \
    .flat = {FLAT, .segment = {14, 2}, .offset = {0, 12}, .lds = BIT(13), .no_base = 125,                              \
             GLC_SLC_DLC(16, 17, 12)},                                                                                 \
    .buffer = {BUFFER, .opcode = {18, 8}, .offen = BIT(12), .idxen = BIT(13), .lds = BIT(16), .tfe = BIT(55),          \
               GLC_SLC_DLC(14, 54, 15)},                                                                               \
    .image = {IMAGE, .opcode = {18, 7}, .list_words = {1, 2}, .dimension = {3, 3}, .unorm = BIT(12),                   \
              .sampler = {53, 5}, .a16 = BIT(62), .d16 = BIT(63), .unimplemented = {BIT(0), {15, 3}},                  \
              GLC_SLC_DLC(13, 25, 7)}
#define GFX11 RDNA, .m0 = 125, .null = 124, .has_long_dpp = true, .has_true16 = true, .frees_vgprs = true,             \
    .counts_holds = true, .counters = {.vector = {10, 6}, .exports = {0, 3}, .scalar = {4, 6}}
#define GFX12_POLICY .policy = {.scope = {50, 2}, .hint = {52, 3}}
#define GFX12_IMAGE GFX12_POLICY, .dimension = {0, 3}, .d16 = BIT(5), .a16 = BIT(6), .opcode = {14, 8},                \
    .dmask = {22, 4}, .data = {32, 8}, .resource = {41, 9}, .address = {64, 8}

static const struct kiln_layout layouts[] = {
    [KILN_ENCODINGS_GFX80] = {GFX8, .spreads_halves = true},
    [KILN_ENCODINGS_GFX81] = {GFX8},
    [KILN_ENCODINGS_GFX9] = {
        GFX9, .registers = gfx9_registers, .dpp_patterns = ROW_DPP | WAVE_DPP, .policy_names = {"glc", "slc"},
        DS(17, 16),
        .flat = {GCN_FLAT, .lds = BIT(13), GLC_SLC(16, 17)},
        .buffer = {GCN_BUFFER, .tfe = BIT(55), GLC_SLC(14, 17)},
        .image = {GCN_IMAGE, .a16 = BIT(15), .unimplemented = {{16, 2}}},
    },
    [KILN_ENCODINGS_GFX90A] = {
        CDNA, .aligns_vgprs = true, .registers = gfx9_registers, .policy_names = {"glc", "slc", "scc"},
        .matrix_unit = KILN_UNIT_CDNA2, .flat = {CDNA_FLAT, .lds = BIT(13)},
    },
    [KILN_ENCODINGS_GFX940] = {
        CDNA, .aligns_vgprs = true, .registers = gfx940_registers, .policy_names = {"sc0", "nt", "sc1"},
        .matrix_unit = KILN_UNIT_CDNA3, .fences_have_scopes = true, .flat = {CDNA_FLAT, .has_address = BIT(13)},
    },
    [KILN_ENCODINGS_GFX101] = {GFX10},
    [KILN_ENCODINGS_GFX103] = {GFX10, .counts_holds = true},
    [KILN_ENCODINGS_GFX11] = {
        GFX11, TWO_WORDS, .registers = gfx10_registers, .spells_no_offset_null = true, .matrix_unit = KILN_UNIT_RDNA3,
        .formats = {RDNA_FORMATS, FORMAT(0x32, VOPD), FORMAT(0x37, FLAT), FORMAT(0x38, BUFFER), FORMAT(0x3c, IMAGE)},
        .smem = {.opcode = {18, 8}, .offset = {32, 21}, .policy = {.glc = BIT(14), .dlc = BIT(13)}},
        .flat = {FLAT, .segment = {16, 2}, .offset = {0, 13}, .has_address = BIT(55), .no_base = 124,
                 GLC_SLC_DLC(14, 15, 13)},
        .buffer = {BUFFER, .opcode = {18, 8}, .tfe = BIT(53), .offen = BIT(54), .idxen = BIT(55),
                   GLC_SLC_DLC(14, 12, 13)},
        .image = {IMAGE, .opcode = {18, 8}, .list_words = BIT(0), .dimension = {2, 3}, .unorm = BIT(7), .a16 = BIT(16),
                  .d16 = BIT(17), .sampler = {58, 5}, .unimplemented = {BIT(15), {53, 2}},
                  GLC_SLC_DLC(14, 12, 13)},
    },
    [KILN_ENCODINGS_GFX12] = {
        GFX11, .registers = gfx12_registers, .memory_bytes = 12, .descriptor_unit = 1, .matrix_unit = KILN_UNIT_RDNA4,
        .always_scales_outputs = true, .spells_every_offset = true, .fences_have_scopes = true,
        .counts_samples_apart = true,
        .formats = {RDNA_FORMATS, FORMAT(0x31, BUFFER), FORMAT(0x32, VOPD), FORMAT(0x34, IMAGE), FORMAT(0x39, SAMPLE),
                    FORMAT(0x3b, FLAT)},
        .smem = {.opcode = {13, 6}, .offset = {32, 24}, .policy = {.scope = {21, 2}, .hint = {23, 2}}},
        .flat = {GFX12_POLICY, .base = {0, 7}, .opcode = {14, 8}, .segment = {24, 2}, .result = {32, 8},
                 .has_address = BIT(49), .data = {55, 8}, .address = {64, 8}, .offset = {72, 24}, .no_base = 124,
                 .is_always_signed = true},
        .buffer = {GFX12_POLICY, .scalar_offset = {0, 7}, .opcode = {14, 8}, .tfe = BIT(22), .data = {32, 8},
                   .resource = {41, 9}, .offen = BIT(62), .idxen = BIT(63), .address = {64, 8}, .offset = {72, 24}},
        .image = {GFX12_IMAGE, .unimplemented = {BIT(4), BIT(55)}},
        .sample = {GFX12_IMAGE, .unorm = BIT(13), .sampler = {55, 9}, .unimplemented = {{3, 2}, BIT(40)}},
    },
};
/* clang-format on */

const struct kiln_layout *kiln_layout_of(const struct kiln_generation *generation)
{
    return &layouts[generation->encodings];
}
