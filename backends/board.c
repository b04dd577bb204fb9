#include "backends/board.h"

#include <stdio.h>

#include "amdgpu/object/occupancy.h"

struct kiln_gpu kiln_board_describe(struct kiln_target_id id)
{
    const struct kiln_target *target = id.target;
    struct kiln_gpu gpu = {
        .id = id,
        .compute_units = target->board.compute_units / kiln_units_per_group(target->generation),
        .clock_mhz = target->board.clock_mhz,
        .memory_bus_bits = target->board.memory_bus_bits,
        .l2_bytes = target->board.l2_kib << 10,
        .shares_host_memory = target->flags & KILN_TARGET_APU,
        .pci.id = target->board.pci_id,
    };
    kiln_board_set_memory(&gpu, (uint64_t)target->board.memory_mib << 20);
    snprintf(gpu.board_name, sizeof gpu.board_name, "%s", target->board.name);
    return gpu;
}

void kiln_board_set_memory(struct kiln_gpu *gpu, uint64_t bytes)
{
    gpu->memory_bytes = bytes;
    gpu->largest_alloc = kiln_largest_alloc(bytes);
}
