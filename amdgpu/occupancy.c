#include "amdgpu/occupancy.h"

#include <string.h>

enum { RSRC1_IN_DESCRIPTOR = 48, RSRC1_VGPR_BLOCKS = 0x3f, RSRC1_WGP_MODE = 1 << 29, BARRIERS_PER_UNIT = 16 };

static uint32_t waves_by_vgprs(const struct kiln_target *target, const struct kiln_kernel_info *kernel, uint32_t rsrc1)
{
    /* The descriptor, not the metadata, has what the hardware allocates: accumulators and padding included. */
    uint32_t doubled = kernel->wave_size > target->wave_size;
    uint32_t block = KILN_MIN(target->vgpr_granule, 8) >> doubled;
    uint32_t allocated = KILN_ROUND_UP(((rsrc1 & RSRC1_VGPR_BLOCKS) + 1) * block, target->vgpr_granule >> doubled);
    return (target->vgprs >> doubled) / allocated;
}

static uint32_t waves_by_sgprs(const struct kiln_target *target, const struct kiln_kernel_info *kernel)
{
    if (target->major >= 10)
        return target->wave_slots; /* each wave has a full set of its own */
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
    uint32_t rsrc1;
    memcpy(&rsrc1, kernel->descriptor + RSRC1_IN_DESCRIPTOR, sizeof rsrc1);
    /* In WGP mode a work-group spreads over two compute units, and shares what both have. */
    uint32_t units = target->major >= 10 && (rsrc1 & RSRC1_WGP_MODE) ? 2 : 1;
    uint32_t simds = units * target->simds_per_unit;
    uint32_t group_waves = (kernel->max_group_size - 1) / kernel->wave_size + 1;
    uint32_t groups = simds * target->wave_slots / group_waves;
    if (group_waves > 1)
        groups = KILN_MIN(groups, units * BARRIERS_PER_UNIT);
    uint32_t groups_by_lds = KILN_MIN(groups, units * target->lds_bytes / KILN_MAX(kernel->lds_bytes, 1));

    struct kiln_occupancy occupancy = {target->wave_slots, target->wave_slots, "none"};
    limit_to(&occupancy, KILN_DIVIDE_UP(groups * group_waves, simds), "work-group size");
    limit_to(&occupancy, KILN_DIVIDE_UP(groups_by_lds * group_waves, simds), "lds");
    limit_to(&occupancy, waves_by_vgprs(target, kernel, rsrc1), "vgprs");
    limit_to(&occupancy, waves_by_sgprs(target, kernel), "sgprs");
    return occupancy;
}
