/* KFD's allocations. Each has one address, and a GPU can reach it only while it is mapped to that GPU. */
#include <errno.h>
#include <stdlib.h>

#include "fake-gpu/engine.h"
#include "fake-gpu/kfd.h"

#define FLAG(name) ((uint32_t)KFD_IOC_ALLOC_MEM_FLAGS_##name)
/* The header's own definition overflows an int. */
#define FLAG_WRITABLE (UINT32_C(1) << 31)

struct allocation {
    struct fake_buffer *buffer; /* NULL for doorbells and registers, which kernels here cannot reach */
    uint64_t address;
    bool writable, coherent;
    bool mapped[FAKE_MAX_GPUS];
};

static int create_buffer(struct fake_kfd_gpu *gpu, struct kfd_ioctl_alloc_memory_of_gpu_args *args,
                         struct fake_buffer **out_buffer)
{
    /* Such a ring is meant to appear twice, end to end. Packets never wrap, so once will do. */
    uint64_t size = args->flags & FLAG(AQL_QUEUE_MEM) ? args->size / 2 : args->size;
    if (args->flags & FLAG(USERPTR))
        return fake_buffer_create(gpu->render_file, FAKE_HEAP_USER, size, fake_pointer(args->mmap_offset), out_buffer);

    bool in_vram = args->flags & FLAG(VRAM);
    if (in_vram && args->flags & FLAG(PUBLIC) && gpu->device->visible_vram_size < gpu->device->vram_size)
        return EINVAL;
    int error = fake_buffer_create(gpu->render_file, in_vram ? FAKE_HEAP_VRAM : FAKE_HEAP_GTT, size, NULL, out_buffer);
    if (!error)
        args->mmap_offset = (*out_buffer)->offset;
    return error;
}

int fake_kfd_allocate(struct fake_kfd *kfd, struct kfd_ioctl_alloc_memory_of_gpu_args *args)
{
    struct fake_kfd_gpu *gpu = fake_kfd_find_gpu(kfd, args->gpu_id);
    if (!gpu || !gpu->render_file || args->va_addr % FAKE_PAGE_SIZE)
        return EINVAL;

    struct fake_buffer *buffer = NULL;
    if (args->flags & (FLAG(DOORBELL) | FLAG(MMIO_REMAP))) {
        args->mmap_offset = FAKE_KFD_REGISTER_OFFSET;
    } else {
        int error = create_buffer(gpu, args, &buffer);
        if (error)
            return error;
    }
    struct allocation *allocation = fake_new(sizeof(*allocation));
    *allocation = (struct allocation){
        .buffer = buffer,
        .address = args->va_addr,
        .writable = args->flags & FLAG_WRITABLE,
        .coherent = args->flags & (FLAG(COHERENT) | FLAG(UNCACHED)),
    };
    args->handle = fake_table_add(&kfd->allocations, allocation);
    return 0;
}

static int set_mapped(struct fake_kfd_gpu *gpu, struct allocation *allocation, bool mapped)
{
    const struct fake_buffer *buffer = allocation->buffer;
    if (!buffer || allocation->mapped[gpu->device->index] == mapped)
        return 0;
    struct fake_mapping mapping = {
        .buffer = allocation->buffer,
        .address = allocation->address,
        .size = buffer->size,
        .writable = allocation->writable,
    };
    if (!mapped) {
        kiln_emu_unmap(gpu->emu, mapping.address, mapping.size);
        fake_l2_invalidate(&gpu->l2);
    } else if (!fake_address_space_map(gpu->emu, &mapping)) {
        return EINVAL;
    }
    allocation->mapped[gpu->device->index] = mapped;
    return 0;
}

int fake_kfd_free(struct fake_kfd *kfd, const struct kfd_ioctl_free_memory_of_gpu_args *args)
{
    struct allocation *allocation = fake_table_take(&kfd->allocations, args->handle);
    if (!allocation)
        return EINVAL;
    for (unsigned i = 0; i < fake_machine.device_count; i++)
        set_mapped(&kfd->gpus[i], allocation, false);
    if (allocation->buffer)
        fake_buffer_close(allocation->buffer);
    free(allocation);
    return 0;
}

static int set_mapped_on_each(struct fake_kfd *kfd, uint64_t handle, const uint32_t *ids, uint32_t count,
                              uint32_t *done, bool mapped)
{
    struct allocation *allocation = fake_table_get(&kfd->allocations, handle);
    for (; *done < count; ++*done) {
        struct fake_kfd_gpu *gpu = fake_kfd_find_gpu(kfd, ids[*done]);
        int error = gpu && allocation ? set_mapped(gpu, allocation, mapped) : EINVAL;
        if (error)
            return error;
    }
    return 0;
}

int fake_kfd_map(struct fake_kfd *kfd, struct kfd_ioctl_map_memory_to_gpu_args *args)
{
    return set_mapped_on_each(kfd, args->handle, fake_pointer(args->device_ids_array_ptr), args->n_devices,
                              &args->n_success, true);
}

int fake_kfd_unmap(struct fake_kfd *kfd, struct kfd_ioctl_unmap_memory_from_gpu_args *args)
{
    return set_mapped_on_each(kfd, args->handle, fake_pointer(args->device_ids_array_ptr), args->n_devices,
                              &args->n_success, false);
}

const struct fake_buffer *fake_kfd_cached_buffer_at(uint64_t address)
{
    FAKE_TABLE_EACH (const struct allocation, allocation, &fake_machine.kfd->allocations)
        if (allocation->buffer && address - allocation->address < allocation->buffer->size)
            return allocation->coherent ? NULL : allocation->buffer;
    return NULL;
}
