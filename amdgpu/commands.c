#include "amdgpu/commands.h"

#include "amdgpu/descriptors/kernel.h"

/* clang-format off */
#define ALL_UNITS(first, engines) {first, engines, UINT32_MAX} /* STATIC_THREAD_MGMT_SEn */
#define FIRST_FOUR_ENGINES        ALL_UNITS(0x2e16, 2), ALL_UNITS(0x2e19, 2)
#define NO_PERFCOUNT              {0x2e0b, 1, 0}
#define NO_PACKET_ADDRESS         {0x2e0e, 2, 0}
#define NO_THREAD_TRACE           {0x2e1e, 1, 0}
#define NO_NINTH_ENGINE           {0x2e23, 1, 0}
#define NO_USER_ACCUM             {0x2e24, 4, 0}
#define INTERLEAVE(items)         {0x2e2f, 1, items} /* how many go to one engine before the next has its turn */
#define NO_TUNNEL                 {0x2e7d, 1, 0}
#define COHER_START_DELAY(clocks) {0xc07b, 1, clocks}

#define COHER_CONTROL                                                                                                  \
    .acquire = {.code = 1 << 29, .scalar = 1 << 27, .vector = 1 << 22, .l2 = 1 << 23, .write_back = 1 << 18},          \
    .release = {.vector = 1 << 16, .l2 = 1 << 17, .write_back = 1 << 15}
/* Up to gfx11, GL1 lies between L2 and both the scalar and the vector caches. */
#define GCR_CONTROL(gl1)                                                                                               \
    .has_gcr_control = true,                                                                                           \
    .acquire = {.code = 1 << 0, .scalar = 1 << 7 | (gl1) << 9, .vector = 1 << 8 | (gl1) << 9, .l2 = 1 << 14,           \
                .write_back = 1 << 15},                                                                                \
    .release = {.vector = 1 << 14 | (gl1) << 15, .l2 = 1 << 20, .write_back = 1 << 21}

#define COPIES(bits, largest)    .copy_size_bits = bits, .largest_copy = largest
#define SCRATCH(granule, bits)   .scratch_granule = granule, .scratch_size_bits = bits
#define SINCE_GFX9               .release_words = 7, .address_bits = 48, .address_config = 0x2a114042
/* High-priority compute needs "no limit" as all the wavefronts that a shader array can hold, and not as 0. */
#define GFX9 SINCE_GFX9, COHER_CONTROL, COPIES(26, 1 << 25), SCRATCH(1024, 13), .no_wave_limit = 16 * 40
#define RDNA SINCE_GFX9, .rsrc3 = 0x2e28, .has_graphics = true
/* From gfx11 on Mesa keeps a copy below 32 KiB, though the field is as wide as before. */
#define SINCE_GFX11 RDNA, COPIES(26, (1 << 15) - 256), .counts_scratch_per_engine = true

const struct kiln_commands kiln_commands_gfx8 = {
    .preamble = {FIRST_FOUR_ENGINES, NO_PERFCOUNT, NO_THREAD_TRACE},
    COHER_CONTROL, COPIES(21, 1 << 20), SCRATCH(1024, 13), .release_words = 6, .address_bits = 40,
    .address_config = 0x22011003, .has_graphics = true, .has_fixed_apertures = true, .has_legacy_aql = true,
};
const struct kiln_commands kiln_commands_gfx9 = {
    .preamble = {FIRST_FOUR_ENGINES, NO_PERFCOUNT, NO_THREAD_TRACE, COHER_START_DELAY(0)},
    GFX9, .has_graphics = true,
};
/* PAL has none of these, so they need no preamble. */
const struct kiln_commands kiln_commands_cdna1 = {GFX9};
const struct kiln_commands kiln_commands_cdna2 = {GFX9, .rsrc3 = 0x2e2d};

const struct kiln_commands kiln_commands_gfx10 = {
    .preamble = {FIRST_FOUR_ENGINES, NO_PERFCOUNT, NO_THREAD_TRACE, NO_USER_ACCUM, NO_TUNNEL, COHER_START_DELAY(32)},
    RDNA, GCR_CONTROL(1), COPIES(26, 1 << 25), SCRATCH(1024, 13),
};
const struct kiln_commands kiln_commands_gfx11 = {
    .preamble = {FIRST_FOUR_ENGINES, ALL_UNITS(0x2e2b, 4), NO_PERFCOUNT, NO_THREAD_TRACE, NO_USER_ACCUM, NO_TUNNEL,
                 INTERLEAVE(64)},
    SINCE_GFX11, GCR_CONTROL(1), SCRATCH(256, 15),
};
const struct kiln_commands kiln_commands_gfx12 = {
    .preamble = {FIRST_FOUR_ENGINES, ALL_UNITS(0x2e2b, 4), NO_NINTH_ENGINE, NO_PERFCOUNT, NO_PACKET_ADDRESS,
                 NO_USER_ACCUM, NO_TUNNEL, INTERLEAVE(256)},
    SINCE_GFX11, GCR_CONTROL(0), SCRATCH(256, 18),
};
/* clang-format on */

uint64_t kiln_drm_private_aperture(const struct kiln_commands *commands)
{
    return commands->has_fixed_apertures ? KILN_DRM_SHARED_APERTURE + (UINT64_C(1) << 32) : UINT64_C(0x1000) << 48;
}

enum { WAVES_BITS = 12 };

uint32_t kiln_scratch_ring_encode(const struct kiln_commands *commands, struct kiln_scratch_ring ring, uint32_t engines)
{
    uint32_t waves = commands->counts_scratch_per_engine ? ring.waves / engines : ring.waves;
    return waves | ring.wave_bytes / commands->scratch_granule << WAVES_BITS;
}

struct kiln_scratch_ring kiln_scratch_ring_decode(const struct kiln_commands *commands, uint32_t word, uint32_t engines)
{
    return (struct kiln_scratch_ring){
        .waves = kiln_bits(word, 0, WAVES_BITS) * (commands->counts_scratch_per_engine ? engines : 1),
        .wave_bytes = kiln_bits(word, WAVES_BITS, commands->scratch_size_bits) * commands->scratch_granule,
    };
}
