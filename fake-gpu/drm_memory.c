/* A render node's buffers, their GPU addresses, and lists of them. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "fake-gpu/drm.h"

/* New device memory holds what its last owner left. Only the start is spoilt, so that large buffers stay sparse. */
enum { LEFT_OVER_BYTE = 0xa5, LEFT_OVER_SIZE = 16384 };

int fake_drm_create_buffer(struct fake_file *file, union drm_amdgpu_gem_create *args)
{
    struct drm_amdgpu_gem_create_in in = args->in;
    if (!in.domains || in.domains & ~(uint64_t)(AMDGPU_GEM_DOMAIN_VRAM | AMDGPU_GEM_DOMAIN_GTT))
        return EINVAL;
    bool fits_window = in.bo_size <= file->device->visible_vram_size;
    bool in_vram = in.domains & AMDGPU_GEM_DOMAIN_VRAM;
    if (in_vram && in.domain_flags & AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED && !fits_window)
        in_vram = false; /* amdgpu falls back to system memory */

    struct fake_buffer *buffer;
    int error = fake_buffer_create(file, in_vram ? FAKE_HEAP_VRAM : FAKE_HEAP_GTT, in.bo_size, NULL, &buffer);
    if (error)
        return error;
    buffer->flags = in.domain_flags;
    if (in_vram && !(in.domain_flags & AMDGPU_GEM_CREATE_VRAM_CLEARED))
        memset(buffer->bytes, LEFT_OVER_BYTE, KILN_MIN(buffer->size, LEFT_OVER_SIZE));
    args->out = (struct drm_amdgpu_gem_create_out){.handle = fake_table_add(&file->buffers, buffer)};
    return 0;
}

int fake_drm_lock_user_memory(struct fake_file *file, struct drm_amdgpu_gem_userptr *args)
{
    if ((args->addr | args->size) % FAKE_PAGE_SIZE)
        return EINVAL;
    struct fake_buffer *buffer;
    int error = fake_buffer_create(file, FAKE_HEAP_USER, args->size, fake_pointer(args->addr), &buffer);
    if (!error)
        args->handle = fake_table_add(&file->buffers, buffer);
    return error;
}

int fake_drm_close_buffer(struct fake_file *file, const struct drm_gem_close *args)
{
    struct fake_buffer *buffer = fake_table_take(&file->buffers, args->handle);
    if (!buffer)
        return EINVAL;
    FAKE_TABLE_EACH (struct fake_mapping, mapping, &file->mappings)
        if (mapping->buffer == buffer)
            free(fake_table_take(&file->mappings, mapping_handle));
    fake_buffer_close(buffer);
    return 0;
}

int fake_drm_get_mmap_offset(struct fake_file *file, union drm_amdgpu_gem_mmap *args)
{
    const struct fake_buffer *buffer = fake_table_get(&file->buffers, args->in.handle);
    if (!buffer)
        return ENOENT;
    if (buffer->heap == FAKE_HEAP_USER || buffer->flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS)
        return EPERM;
    args->out.addr_ptr = buffer->offset;
    return 0;
}

static int add_mapping(struct fake_file *file, struct fake_mapping mapping)
{
    if ((mapping.address | mapping.size | mapping.offset) % FAKE_PAGE_SIZE || mapping.size == 0 ||
        mapping.size > mapping.buffer->size || mapping.offset > mapping.buffer->size - mapping.size)
        return fake_violation("the mapping at %#" PRIx64 " is not whole pages of its buffer", mapping.address);
    FAKE_TABLE_EACH (const struct fake_mapping, other, &file->mappings)
        if (mapping.address < other->address + other->size && other->address < mapping.address + mapping.size)
            return fake_violation("the mapping at %#" PRIx64 " overlaps another", mapping.address);
    fake_table_add(&file->mappings, memcpy(fake_new(sizeof(mapping)), &mapping, sizeof(mapping)));
    return 0;
}

static int remove_mapping(struct fake_file *file, const struct fake_buffer *buffer, uint64_t address)
{
    FAKE_TABLE_EACH (struct fake_mapping, mapping, &file->mappings) {
        if (mapping->buffer == buffer && mapping->address == address) {
            free(fake_table_take(&file->mappings, mapping_handle));
            return 0;
        }
    }
    return ENOENT;
}

int fake_drm_change_mapping(struct fake_file *file, const struct drm_amdgpu_gem_va *args)
{
    bool is_high = file->device->commands->address_bits == 48 && args->va_address >= FAKE_DRM_HOLE_END;
    if (args->va_address < FAKE_DRM_FIRST_ADDRESS || (args->va_address >= fake_address_end(file->device) && !is_high))
        return fake_violation("%#llx is not a GPU address that a client may use", args->va_address);
    struct fake_mapping mapping = {
        .buffer = fake_table_get(&file->buffers, args->handle),
        .address = args->va_address & KILN_EMU_ADDRESS_MASK,
        .size = args->map_size,
        .offset = args->offset_in_bo,
        .writable = args->flags & AMDGPU_VM_PAGE_WRITEABLE,
        .executable = args->flags & AMDGPU_VM_PAGE_EXECUTABLE,
    };
    if (!mapping.buffer)
        return ENOENT;
    if (args->operation == AMDGPU_VA_OP_MAP)
        return add_mapping(file, mapping);
    return args->operation == AMDGPU_VA_OP_UNMAP ? remove_mapping(file, mapping.buffer, mapping.address) : EINVAL;
}

int fake_drm_wait_for_buffer(struct fake_file *file, union drm_amdgpu_gem_wait_idle *args)
{
    struct fake_buffer *buffer = fake_table_get(&file->buffers, args->in.handle);
    if (!buffer)
        return ENOENT;
    fake_machine.count.waits += args->in.timeout != 0;
    fake_buffer_retain(buffer);
    while (buffer->submissions && fake_drm_sleep(args->in.timeout))
        continue;
    args->out = (struct drm_amdgpu_gem_wait_idle_out){.status = buffer->submissions != 0};
    fake_buffer_release(buffer);
    return 0;
}

void fake_buffer_list_free(struct fake_buffer_list *list)
{
    for (uint32_t i = 0; list && i < list->count; i++)
        fake_buffer_release(list->buffers[i]);
    free(list);
}

int fake_buffer_list_read(struct fake_file *file, const struct drm_amdgpu_bo_list_in *description,
                          struct fake_buffer_list **out_list)
{
    struct fake_buffer_list *list = fake_new(sizeof(*list) + description->bo_number * sizeof(list->buffers[0]));
    for (; list->count < description->bo_number; list->count++) {
        const struct drm_amdgpu_bo_list_entry *entry =
            fake_pointer(description->bo_info_ptr + (uint64_t)list->count * description->bo_info_size);
        struct fake_buffer *buffer = fake_table_get(&file->buffers, entry->bo_handle);
        if (!buffer) {
            fake_buffer_list_free(list);
            fake_violation("a buffer list names %u, which is not a buffer", entry->bo_handle);
            return ENOENT;
        }
        list->buffers[list->count] = fake_buffer_retain(buffer);
    }
    *out_list = list;
    return 0;
}

int fake_drm_change_list(struct fake_file *file, union drm_amdgpu_bo_list *args)
{
    if (args->in.operation == AMDGPU_BO_LIST_OP_DESTROY) {
        fake_buffer_list_free(fake_table_take(&file->buffer_lists, args->in.list_handle));
        return 0;
    }
    struct fake_buffer_list *list;
    int error = args->in.operation == AMDGPU_BO_LIST_OP_CREATE ? fake_buffer_list_read(file, &args->in, &list) : EINVAL;
    if (!error)
        args->out = (struct drm_amdgpu_bo_list_out){.list_handle = fake_table_add(&file->buffer_lists, list)};
    return error;
}

void fake_drm_close_buffers(struct fake_file *file)
{
    FAKE_TABLE_EACH (struct fake_buffer_list, list, &file->buffer_lists)
        fake_buffer_list_free(list);
    FAKE_TABLE_EACH (struct fake_mapping, mapping, &file->mappings)
        free(mapping);
    FAKE_TABLE_EACH (struct fake_buffer, buffer, &file->buffers)
        fake_buffer_close(buffer);
    fake_table_finish(&file->buffer_lists);
    fake_table_finish(&file->mappings);
    fake_table_finish(&file->buffers);
}
