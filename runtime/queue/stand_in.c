#include "runtime/queue/stand_in.h"

#include "runtime/memory/image.h"

static struct kiln_site site_of(const struct kiln_mem *mem, struct kiln_device *device)
{
    return (struct kiln_site){device->gpu, kiln_storage_alloc(mem->storage, device), NULL, mem->layout};
}

static bool have_same_pixels(const struct kiln_mem *a, const struct kiln_mem *b)
{
    struct kiln_extent ours = kiln_mem_extent(a), theirs = kiln_mem_extent(b);
    return a->storage == b->storage && a->layout.offset == b->layout.offset &&
           a->layout.row_pitch == b->layout.row_pitch && a->settings.image.width == b->settings.image.width &&
           ours.bytes == theirs.bytes && ours.rows == theirs.rows;
}

/* Operands with the same pixels share a stand-in, or the writes through one would undo those through the other. */
static const struct kiln_launch_operand *owner_of(const struct kiln_launch_command *launch,
                                                  const struct kiln_launch_operand *operand)
{
    const struct kiln_launch_operand *first = launch->operands;
    while (!first->needs_stand_in || !have_same_pixels(first->mem, operand->mem))
        first++;
    return first;
}

static enum kiln_status make(struct kiln_launch_command *launch, struct kiln_launch_operand *operand,
                             struct kiln_device *device, struct kiln_reason *reason)
{
    struct kiln_gpu *gpu = device->gpu;
    struct kiln_extent extent = kiln_mem_extent(operand->mem);
    struct kiln_site site = {.gpu = gpu, .window = kiln_image_native_window(operand->mem, gpu->id.target)};
    enum kiln_status status =
        gpu->backend->alloc(gpu, site.window.slice_pitch * extent.slices, KILN_PLACE_DEVICE, &site.alloc, reason);
    if (status)
        return status;
    operand->stand_in = site;
    launch->allocs[launch->launch.alloc_count++] = site.alloc;
    return kiln_blit_copy(site, site_of(operand->mem, device), extent, reason);
}

enum kiln_status kiln_stand_ins_make(struct kiln_launch_command *launch, struct kiln_device *device,
                                     struct kiln_reason *reason)
{
    for (size_t i = 0; i < launch->operand_count; i++) {
        struct kiln_launch_operand *operand = &launch->operands[i];
        if (!operand->needs_stand_in)
            continue;
        const struct kiln_site *site = &owner_of(launch, operand)->stand_in;
        enum kiln_status status = site->alloc ? KILN_OK : make(launch, operand, device, reason);
        if (status)
            return status;
        struct kiln_image_view view = kiln_image_view_of(operand->mem, site->alloc->address, site->window);
        kiln_image_describe(kiln_device_target(device)->generation->descriptors, &view, operand->descriptor);
    }
    return KILN_OK;
}

enum kiln_status kiln_stand_ins_copy_back(const struct kiln_launch_command *launch, struct kiln_device *device,
                                          struct kiln_reason *reason)
{
    enum kiln_status status = KILN_OK;
    for (size_t i = 0; i < launch->operand_count && !status; i++) {
        const struct kiln_launch_operand *operand = &launch->operands[i];
        if (operand->needs_stand_in && operand->use != KILN_USE_READ)
            status = kiln_blit_copy(site_of(operand->mem, device), owner_of(launch, operand)->stand_in,
                                    kiln_mem_extent(operand->mem), reason);
    }
    return status;
}

void kiln_stand_ins_free(struct kiln_launch_command *launch)
{
    for (size_t i = 0; i < launch->operand_count; i++) {
        const struct kiln_site *site = &launch->operands[i].stand_in;
        if (site->alloc)
            site->gpu->backend->free(site->gpu, site->alloc);
    }
}
