#include "fake-gpu/kfd.h"

#include "fake-gpu/engine.h"
#include "fake-gpu/ioctl.h"
#include "os/clock.h"

/* Linux's header has it from version 6.5. */
#ifndef AMDKFD_IOC_RUNTIME_ENABLE
#define AMDKFD_IOC_RUNTIME_ENABLE AMDKFD_IO(0x25)
#endif

struct fake_file *fake_kfd_file(void)
{
    if (fake_machine.kfd)
        return fake_machine.kfd->file;

    struct fake_kfd *kfd = fake_machine.kfd = fake_new(sizeof(*kfd));
    kfd->file = fake_file_create(NULL);
    for (unsigned i = 0; i < fake_machine.device_count; i++) {
        struct fake_kfd_gpu *gpu = &kfd->gpus[i];
        gpu->device = &fake_machine.devices[i];
        gpu->emu = fake_address_space_create(gpu->device);
        bool is_fixed = gpu->device->commands->has_fixed_apertures;
        gpu->shared_aperture = is_fixed ? KILN_DRM_SHARED_APERTURE : UINT64_C(1) << 48;
        gpu->private_aperture = is_fixed ? kiln_drm_private_aperture(gpu->device->commands) : UINT64_C(2) << 48;
        gpu->doorbells =
            fake_file_map(kfd->file, FAKE_KFD_DOORBELL_OFFSET(gpu->device), FAKE_KFD_DOORBELLS * sizeof(uint64_t));
        if (!gpu->doorbells)
            fake_give_up("cannot map the doorbells: %s", strerror(errno));
    }
    return kfd->file;
}

struct fake_kfd_gpu *fake_kfd_find_gpu(struct fake_kfd *kfd, uint32_t id)
{
    for (unsigned i = 0; i < fake_machine.device_count; i++)
        if (kfd->gpus[i].device->kfd_id == id)
            return &kfd->gpus[i];
    return NULL;
}

static int get_version(struct kfd_ioctl_get_version_args *args)
{
    uint32_t minor = fake_machine.devices[0].debuggable ? 13 : 11;
    *args = (struct kfd_ioctl_get_version_args){.major_version = 1, .minor_version = minor};
    return 0;
}

static int get_apertures(const struct fake_kfd *kfd, struct kfd_ioctl_get_process_apertures_new_args *args)
{
    struct kfd_process_device_apertures *apertures = fake_pointer(args->kfd_process_device_apertures_ptr);
    for (unsigned i = 0; i < KILN_MIN(args->num_of_nodes, fake_machine.device_count); i++) {
        const struct fake_kfd_gpu *gpu = &kfd->gpus[i];
        apertures[i] = (struct kfd_process_device_apertures){
            .lds_base = gpu->shared_aperture,
            .lds_limit = gpu->shared_aperture + UINT32_MAX,
            .scratch_base = gpu->private_aperture,
            .scratch_limit = gpu->private_aperture + UINT32_MAX,
            .gpuvm_base = 4 * FAKE_PAGE_SIZE,
            .gpuvm_limit = fake_address_end(gpu->device) - 1,
            .gpu_id = gpu->device->kfd_id,
        };
    }
    args->num_of_nodes = fake_machine.device_count;
    return 0;
}

static int get_clock_counters(struct kfd_ioctl_get_clock_counters_args *args)
{
    args->gpu_clock_counter = fake_gpu_clock();
    args->cpu_clock_counter = args->system_clock_counter = fake_system_clock();
    args->system_clock_freq = KILN_NS_PER_SECOND;
    return 0;
}

static int get_tile_config(struct fake_kfd *kfd, struct kfd_ioctl_get_tile_config_args *args)
{
    const struct fake_kfd_gpu *gpu = fake_kfd_find_gpu(kfd, args->gpu_id);
    if (!gpu)
        return EINVAL;
    /* Only gfx8's address library reads these. The amdgpu driver's entry 8 is linear; the rest are a plain tiling. */
    enum { TILE_MODES = 32, MACRO_TILE_MODES = 16, LINEAR_ENTRY = 8, LINEAR_ALIGNED = 1 << 2, TILED_1D = 2 << 2 };
    uint32_t *modes = (uint32_t *)(uintptr_t)args->tile_config_ptr;
    uint32_t *macro_modes = (uint32_t *)(uintptr_t)args->macro_tile_config_ptr;
    args->num_tile_configs = KILN_MIN(args->num_tile_configs, TILE_MODES);
    args->num_macro_tile_configs = KILN_MIN(args->num_macro_tile_configs, MACRO_TILE_MODES);
    for (uint32_t i = 0; i < args->num_tile_configs; i++)
        modes[i] = i == LINEAR_ENTRY ? LINEAR_ALIGNED : TILED_1D;
    for (uint32_t i = 0; i < args->num_macro_tile_configs; i++)
        macro_modes[i] = 0;
    args->gb_addr_config = gpu->device->commands->address_config;
    args->num_banks = args->num_ranks = 0;
    return 0;
}

static int set_xnack_mode(struct kfd_ioctl_set_xnack_mode_args *args)
{
    if (args->xnack_enabled > 0)
        return EPERM;
    args->xnack_enabled = 0;
    return 0;
}

static int acquire_vm(struct fake_kfd *kfd, const struct kfd_ioctl_acquire_vm_args *args)
{
    struct fake_kfd_gpu *gpu = fake_kfd_find_gpu(kfd, args->gpu_id);
    struct fake_file *file = fake_file_of((int)args->drm_fd);
    if (!gpu || !file || file->device != gpu->device)
        return EINVAL;
    file->serves_kfd = true;
    gpu->render_file = file;
    return 0;
}

static int get_available_memory(struct fake_kfd *kfd, struct kfd_ioctl_get_available_memory_args *args)
{
    struct fake_kfd_gpu *gpu = fake_kfd_find_gpu(kfd, args->gpu_id);
    if (!gpu)
        return EINVAL;
    args->available = fake_memory_available(gpu->device, FAKE_HEAP_VRAM) / (2 * FAKE_MIB) * (2 * FAKE_MIB);
    return 0;
}

static int set_scratch_base(struct fake_kfd *kfd, const struct kfd_ioctl_set_scratch_backing_va_args *args)
{
    struct fake_kfd_gpu *gpu = fake_kfd_find_gpu(kfd, args->gpu_id);
    if (!gpu)
        return EINVAL;
    gpu->scratch_base = args->va_addr << 16;
    return 0;
}

static int enable_runtime(struct fake_kfd *kfd)
{
    kfd->runtime_enabled = fake_machine.devices[0].debuggable;
    return kfd->runtime_enabled ? 0 : EINVAL;
}

int fake_kfd_ioctl(unsigned long request, void *argument)
{
    struct fake_kfd *kfd = fake_machine.kfd;
    switch (_IOC_NR(request)) {
#define IOCTL(name, result)                                                                                            \
    case _IOC_NR(AMDKFD_IOC_##name):                                                                                   \
        return fake_ioctl_traced(#name, result)
        IOCTL(GET_VERSION, get_version(argument));
        IOCTL(GET_PROCESS_APERTURES_NEW, get_apertures(kfd, argument));
        IOCTL(GET_CLOCK_COUNTERS, get_clock_counters(argument));
        IOCTL(GET_TILE_CONFIG, get_tile_config(kfd, argument));
        IOCTL(SET_XNACK_MODE, set_xnack_mode(argument));
        IOCTL(ACQUIRE_VM, acquire_vm(kfd, argument));
        IOCTL(SET_SCRATCH_BACKING_VA, set_scratch_base(kfd, argument));
        IOCTL(RUNTIME_ENABLE, enable_runtime(kfd));
        IOCTL(AVAILABLE_MEMORY, get_available_memory(kfd, argument));
        IOCTL(ALLOC_MEMORY_OF_GPU, fake_kfd_allocate(kfd, argument));
        IOCTL(FREE_MEMORY_OF_GPU, fake_kfd_free(kfd, argument));
        IOCTL(MAP_MEMORY_TO_GPU, fake_kfd_map(kfd, argument));
        IOCTL(UNMAP_MEMORY_FROM_GPU, fake_kfd_unmap(kfd, argument));
        IOCTL(CREATE_EVENT, fake_kfd_create_event(kfd, argument));
        IOCTL(DESTROY_EVENT, fake_kfd_destroy_event(kfd, argument));
        IOCTL(SET_EVENT, fake_kfd_set_event(kfd, argument));
        IOCTL(RESET_EVENT, fake_kfd_reset_event(kfd, argument));
        IOCTL(WAIT_EVENTS, fake_kfd_wait_events(kfd, argument));
        IOCTL(CREATE_QUEUE, fake_kfd_create_queue(kfd, argument));
        IOCTL(UPDATE_QUEUE, fake_kfd_update_queue(kfd, argument));
        IOCTL(DESTROY_QUEUE, fake_kfd_destroy_queue(kfd, argument));
        /* These set registers that mean nothing to the emulator. */
        IOCTL(SET_MEMORY_POLICY, 0);
        IOCTL(SET_TRAP_HANDLER, 0);
        IOCTL(SET_CU_MASK, 0);
#undef IOCTL
    default:
        return fake_ioctl_unknown(request);
    }
}
