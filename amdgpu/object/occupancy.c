#include "amdgpu/object/occupancy.h"

enum { BARRIERS_PER_UNIT = 16 };

static uint32_t waves_by_vgprs(const struct kiln_target *target, const struct kiln_kernel_info *kernel)
{
    const struct kiln_generation *generation = target->generation;
    uint32_t halves = target->flags & KILN_TARGET_MORE_VGPRS ? 3 : 2;
    uint32_t doubled = kernel->wave_size > generation->wave_size;
    uint32_t file = generation->vgprs * halves / 2 >> doubled,
             granule = generation->vgpr_granule * halves / 2 >> doubled;
    /* The descriptor, not the metadata, has what the hardware allocates: accumulators and padding included. */
    uint32_t block = KILN_MIN(generation->vgpr_granule, 8) >> doubled;
    return file / KILN_ROUND_UP((kiln_bits(kernel->descriptor.rsrc1, KILN_RSRC1_VGPR_BLOCKS) + 1) * block, granule);
}

static uint32_t waves_by_sgprs(const struct kiln_kernel_info *kernel)
{
    return kernel->sgprs <= 80 ? 10 : kernel->sgprs <= 88 ? 9 : kernel->sgprs <= 100 ? 8 : 7;
}

static void limit_to(struct kiln_occupancy *occupancy, uint32_t waves, const char *limit)
{
    waves = KILN_MAX(waves, 1);
    if (waves < occupancy->waves) {
        occupancy->waves = waves;
        occupancy->limit = limit;
    }
}

struct kiln_occupancy kiln_occupancy_of(const struct kiln_target *target, const struct kiln_kernel_info *kernel)
{
    const struct kiln_generation *generation = target->generation;
    /* In WGP mode a work-group spreads over two compute units, and shares what both have. */
    uint32_t units = kiln_bits(kernel->descriptor.rsrc1, KILN_RSRC1_WGP_MODE) ? kiln_units_per_group(generation) : 1;
    uint32_t simds = units * generation->simds_per_unit;
    uint32_t group_waves = (kernel->max_group_size - 1) / kernel->wave_size + 1;
    uint32_t groups = simds * generation->wave_slots / group_waves;
    if (group_waves > 1)
        groups = KILN_MIN(groups, units * BARRIERS_PER_UNIT);
    uint32_t groups_by_lds = KILN_MIN(groups, units * generation->lds_bytes / KILN_MAX(kernel->lds_bytes, 1));

    struct kiln_occupancy occupancy = {generation->wave_slots, generation->wave_slots, "none"};
    limit_to(&occupancy, KILN_DIVIDE_UP(groups * group_waves, simds), "work-group size");
    limit_to(&occupancy, KILN_DIVIDE_UP(groups_by_lds * group_waves, simds), "lds");
    limit_to(&occupancy, waves_by_vgprs(target, kernel), "vgprs");
    if (generation->shares_sgprs)
        limit_to(&occupancy, waves_by_sgprs(kernel), "sgprs");
    return occupancy;
}
