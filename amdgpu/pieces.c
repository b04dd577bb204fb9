#include "amdgpu/pieces.h"

enum { MOST_GROUPS = 1 << 16, POINTER_MARK = 0x4b31 };

static uint32_t groups_in(uint32_t size, uint16_t group)
{
    return (uint32_t)KILN_DIVIDE_UP((uint64_t)size, group);
}

static uint32_t pieces_in(uint32_t size, uint16_t group)
{
    return (uint32_t)KILN_DIVIDE_UP((uint64_t)groups_in(size, group), MOST_GROUPS);
}

bool kiln_needs_pieces(const struct kiln_generation *generation, const uint32_t grid[3], const uint16_t group[3])
{
    return generation->has_group_ids_in_ttmps && (pieces_in(grid[1], group[1]) > 1 || pieces_in(grid[2], group[2]) > 1);
}

bool kiln_kernel_takes_pieces(const struct kiln_kernel_info *kernel, struct kiln_reason *reason)
{
    return kernel->runs_in_pieces ||
           kiln_refuse(reason,
                       "%s can have at most %d work-groups along Y or Z on this GPU; for more, build it with this "
                       "release of Kiln, and read the grid only through OpenCL's functions",
                       kernel->name, MOST_GROUPS);
}

uint64_t kiln_piece_count(const struct kiln_range *whole)
{
    return (uint64_t)pieces_in(whole->grid[1], whole->group[1]) * pieces_in(whole->grid[2], whole->group[2]);
}

struct kiln_range kiln_piece_cut(const struct kiln_range *whole, uint64_t index, struct kiln_piece *out_piece)
{
    struct kiln_range range = *whole;
    for (unsigned i = 0, axis = 1; axis < 3; i++, axis++) {
        uint32_t size = whole->grid[axis], count = pieces_in(size, whole->group[axis]);
        uint16_t group = whole->group[axis];
        uint32_t first_group = (uint32_t)(index % count) * MOST_GROUPS, first_item = first_group * group;
        index /= count;
        range.offset[axis] += first_item;
        range.grid[axis] = KILN_MIN(size - first_item, (uint32_t)MOST_GROUPS * group);
        out_piece->group_id[i] = first_group;
        out_piece->num_groups[i] = groups_in(size, group) - groups_in(range.grid[axis], group);
        out_piece->global_size[i] = size - range.grid[axis];
        out_piece->global_offset[i] = first_item;
    }
    return range;
}

uint64_t kiln_piece_pointer(uint64_t address)
{
    return address << 16 >> 16 | (uint64_t)POINTER_MARK << 48;
}
