/*
 * How a generation's compute queues are driven. The facts are those of the register headers and queue set-up in PAL,
 * of Mesa's compute preambles, of ROCr's amd_aql_queue.cpp, and of Linux's amdgpu and KFD.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The COMPUTE_* registers that are in the same place wherever they exist, as numbers of words. */
enum kiln_register {
    KILN_FIRST_SHADER_REGISTER = 0x2c00,
    KILN_FIRST_COMPUTE_REGISTER = 0x2e00,
    KILN_REGISTER_START_X = 0x2e04,      /* then Y and Z */
    KILN_REGISTER_NUM_THREAD_X = 0x2e07, /* then Y and Z */
    KILN_REGISTER_PGM_LO = 0x2e0c,       /* then HI */
    KILN_REGISTER_SCRATCH_BASE_LO = 0x2e10,
    KILN_REGISTER_PGM_RSRC1 = 0x2e12, /* then RSRC2 */
    KILN_REGISTER_RESOURCE_LIMITS = 0x2e15,
    KILN_REGISTER_TMPRING_SIZE = 0x2e18,
    KILN_REGISTER_USER_DATA_0 = 0x2e40,
    KILN_FIRST_UCONFIG_REGISTER = 0xc000,
};

/* COMPUTE_DISPATCH_INITIATOR */
enum kiln_initiator {
    KILN_INITIATOR_ENABLE = 1 << 0,
    KILN_INITIATOR_PARTIAL_GROUPS = 1 << 1,
    KILN_INITIATOR_START_AT_ZERO = 1 << 2,
    KILN_INITIATOR_COUNTS_ITEMS = 1 << 5,
    KILN_INITIATOR_ANY_ORDER = 1 << 6,
    KILN_INITIATOR_WAVE32 = 1 << 15,
};

/* The bits of a packet that invalidate each kind of cache, all its levels, and those that write L2 back. */
struct kiln_cache_bits {
    uint32_t code, scalar, vector, l2, write_back;
};

struct kiln_commands {
    /* Registers that a job must set before its first dispatch. A count of 0 ends them. */
    struct kiln_register_run {
        uint16_t first, count;
        uint32_t value;
    } preamble[11];
    uint16_t rsrc3;         /* the register, or 0 */
    uint16_t no_wave_limit; /* how RESOURCE_LIMITS spells that */

    struct kiln_cache_bits acquire, release; /* of ACQUIRE_MEM and RELEASE_MEM */
    bool has_gcr_control;                    /* ACQUIRE_MEM has its bits in a seventh word, and not in the first */
    uint8_t release_words;                   /* after the header */
    uint8_t copy_size_bits;                  /* of DMA_DATA */
    uint32_t largest_copy;

    /* TMPRING_SIZE: the unit and the width of a slot's size. */
    uint16_t scratch_granule;
    uint8_t scratch_size_bits;
    bool counts_scratch_per_engine;

    uint8_t address_bits;
    uint32_t address_config; /* a GB_ADDR_CONFIG that address libraries take: Polaris 10's, or Vega 10's */
    bool has_graphics;
    bool has_fixed_apertures; /* the private one follows KILN_DRM_SHARED_APERTURE, under KFD too */
    bool has_legacy_aql;      /* doorbells have 32 bits, a ring is mapped twice, and a slot may hold bare PM4 */
};

extern const struct kiln_commands kiln_commands_gfx8, kiln_commands_gfx9, kiln_commands_cdna1, kiln_commands_cdna2,
    kiln_commands_gfx10, kiln_commands_gfx11, kiln_commands_gfx12;

/* Where generic pointers find local and private memory, in jobs that come through a render node. */
#define KILN_DRM_SHARED_APERTURE (UINT64_C(0x2000) << 48)
uint64_t kiln_drm_private_aperture(const struct kiln_commands *commands);

/* Private memory: a slot for each wavefront that may be running on one die. */
struct kiln_scratch_ring {
    uint32_t waves, wave_bytes;
};

/* To and from TMPRING_SIZE. `waves` must be a multiple of the shader engines. */
uint32_t kiln_scratch_ring_encode(const struct kiln_commands *commands, struct kiln_scratch_ring ring,
                                  uint32_t engines);
struct kiln_scratch_ring kiln_scratch_ring_decode(const struct kiln_commands *commands, uint32_t word,
                                                  uint32_t engines);
