#include "sanitizer/names.h"

#include <inttypes.h>
#include <stdio.h>

struct kiln_name kiln_name_item_at(const struct kiln_watch *watch, uint64_t group, uint32_t item)
{
    const struct kiln_launch *launch = watch->launch;
    uint64_t id[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t group_count = KILN_DIVIDE_UP((uint64_t)launch->grid[axis], launch->group[axis]);
        uint32_t first = (uint32_t)(group % group_count) * launch->group[axis];
        uint32_t size = KILN_MIN(launch->grid[axis] - first, launch->group[axis]);
        id[axis] = watch->global_offset[axis] + first + item % size;
        group /= group_count;
        item /= size;
    }
    struct kiln_name name;
    snprintf(name.text, sizeof name.text, "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", id[0], id[1], id[2]);
    return name;
}

struct kiln_name kiln_name_item(const struct kiln_wave *wave, unsigned lane)
{
    return kiln_name_item_at(wave->watched->watch, wave->watched->group->index, wave->index * wave->width + lane);
}

struct kiln_name kiln_name_argument(const struct kiln_watch *watch, uint32_t index)
{
    const char *given = watch->launch->kernel->arguments[index].name;
    struct kiln_name name;
    snprintf(name.text, sizeof name.text, "argument %" PRIu32 "%s%.40s%s", index, *given ? " (" : "", given,
             *given ? ")" : "");
    return name;
}

struct kiln_name kiln_name_mapping(const struct kiln_watch *watch, const struct kiln_emu_mapping *mapping)
{
    const struct kiln_launch *launch = watch->launch;
    struct kiln_name name;
    for (uint32_t i = 0; launch->grants && i < launch->kernel->visible_count; i++) {
        if (!kiln_grant_is_for(&launch->grants[i], mapping))
            continue;
        const char *what = launch->kernel->arguments[i].kind == KILN_ARGUMENT_IMAGE ? "image"
                           : launch->grants[i].is_sub_buffer                        ? "sub-buffer"
                                                                                    : "buffer";
        snprintf(name.text, sizeof name.text, "the %s of %.70s", what, kiln_name_argument(watch, i).text);
        return name;
    }
    snprintf(name.text, sizeof name.text, "%s", mapping->label);
    return name;
}
