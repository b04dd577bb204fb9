/* The GPUs that Kiln knows, and the ids that name a GPU together with its modes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "amdgpu/generation.h"
#include "base/reason.h"

enum kiln_target_flag {
    KILN_TARGET_ROCR = 1 << 0, /* in the offline list of the `hsa` backend */
    KILN_TARGET_PAL = 1 << 1,  /* in the offline list of the `pal` backend */
    KILN_TARGET_XNACK = 1 << 2,
    KILN_TARGET_SRAMECC = 1 << 3,
    KILN_TARGET_IMAGES = 1 << 4,
    KILN_TARGET_APU = 1 << 5,
    KILN_TARGET_MORE_VGPRS = 1 << 6, /* its register file and granule are 1.5 times its generation's */
    KILN_TARGET_PROTOTYPE = 1 << 7,  /* no generic target covers it, and its PCI id is a product's */
    KILN_TARGET_GENERIC = 1 << 8,    /* not a GPU: code for it runs on all that it covers */
};

/* The amdgpu kernel driver names a chip by its family and its external revision, not by its target. */
struct kiln_chip {
    uint32_t family, revision;
    uint32_t graphics_ip; /* major << 16 | minor << 8 | revision, or 0 where the kernel does not tell */
};

struct kiln_target {
    const char *name; /* "gfx906" */
    const struct kiln_generation *generation;
    uint8_t major, minor, stepping; /* to be reported, not compared */
    uint8_t elf_machine;            /* EF_AMDGPU_MACH */
    uint32_t flags;
    const char *code_name;    /* may be empty */
    const char *other_names;  /* more code names and products, separated by commas */
    const char *instructions; /* where they are not its generation's */
    unsigned dies;            /* of its board, where compute units lie on more than one */
    /* The releases that know it, or 0 for all that Kiln works with. ROCm's is major * 100 + minor. */
    unsigned first_clang, last_clang, first_rocm;
    /* A fake GPU reports the first of these. `graphics_ip` is set only where it alone tells two targets apart. */
    struct {
        uint32_t family, first_revision, last_revision, graphics_ip;
    } chips[2];
    struct {
        uint16_t first, last;
    } pci_ids[5]; /* besides its board's */
    /* The best-known product with this GPU, which an offline device describes. */
    struct {
        const char *name;
        uint32_t compute_units, clock_mhz, memory_mib, memory_bus_bits, l2_kib;
        uint16_t pci_id;
    } board;
};

/* The share of a board's memory that AMD's runtime gives one buffer, in whole MiB; or the least that OpenCL allows. */
static inline uint64_t kiln_largest_alloc(uint64_t memory_bytes)
{
    uint64_t mib = (memory_bytes >> 20) * 85 / 100;
    return (mib > 32 ? mib : 32) << 20;
}

extern const struct kiln_target kiln_targets[];
extern const size_t kiln_target_count;
/* The GPUs, then the generic targets, which code is built for and no device is; then NULL. */
const struct kiln_target *kiln_target_at(size_t index);

/* By bare gfx name, in any letter case; generic targets too. NULL if there is none. */
const struct kiln_target *kiln_target_find(const char *name);
const struct kiln_target *kiln_target_of_machine(unsigned elf_machine);
/* These two give NULL for a GPU that is older or newer than any in the table. */
const struct kiln_target *kiln_target_of_chip(struct kiln_chip chip);
const struct kiln_target *kiln_target_of_pci_id(uint16_t id);
/* Also names some GPUs that are too old to be targets. NULL for any other. */
const char *kiln_machine_name(unsigned elf_machine);
/* Whether `gpu` is `target` or one of its members. */
bool kiln_target_covers(const struct kiln_target *target, const struct kiln_target *gpu);
struct kiln_target_members {
    char text[256];
};
/* The GPUs that it covers, with spaces between. */
struct kiln_target_members kiln_target_members(const struct kiln_target *generic);
/* Whether a member has the sramecc mode though the target has not. LLVM's code for it is then wrong with ECC on. */
bool kiln_target_overlooks_sramecc(const struct kiln_target *target);
/* Turns a code object version of 0 into the target's default, and refuses one that cannot name the target. */
bool kiln_target_settle_object_version(const struct kiln_target *target, uint32_t *version, struct kiln_reason *reason);

enum kiln_mode { KILN_MODE_ANY, KILN_MODE_OFF, KILN_MODE_ON };

struct kiln_target_id {
    const struct kiln_target *target;
    enum kiln_mode sramecc, xnack;
};

struct kiln_target_name {
    char text[48];
};

/* Reads "gfx906" or "gfx906:sramecc+:xnack-", with or without the "amdgcn-amd-amdhsa--" before it. */
bool kiln_target_id_parse(const char *text, struct kiln_target_id *out_id, struct kiln_reason *reason);
struct kiln_target_name kiln_target_id_name(struct kiln_target_id id);
/* The same for a GPU that is not in the table: only the modes of `id` are used. */
struct kiln_target_name kiln_target_name_with_modes(const char *gpu, struct kiln_target_id id);
bool kiln_target_ids_equal(struct kiln_target_id a, struct kiln_target_id b);
/* Whether code built for `code` runs on `device`. A mode that either leaves open fits. */
bool kiln_target_id_fits(struct kiln_target_id code, struct kiln_target_id device);
