#include "fake-gpu/drm.h"

#include "base/text.h"
#include "fake-gpu/ioctl.h"

enum { INTERFACE_MINOR = 57, INFO_GPUVM_FAULT = 0x23, REGISTER_GB_ADDR_CONFIG = 0x263e };

static void give_string(const char *string, char *destination, size_t *length)
{
    struct kiln_span text = kiln_span_of(string);
    if (destination)
        memcpy(destination, text.data, KILN_MIN(*length, text.size));
    *length = text.size;
}

static int get_version(struct drm_version *args)
{
    args->version_major = 3;
    args->version_minor = INTERFACE_MINOR;
    args->version_patchlevel = 0;
    give_string("amdgpu", args->name, &args->name_len);
    give_string("20150101", args->date, &args->date_len);
    give_string("AMD GPU", args->desc, &args->desc_len);
    return 0;
}

/* No sync objects, no sharing and no display. */
static int get_capability(struct drm_get_cap *args)
{
    args->value = 0;
    return 0;
}

static int reply(const struct drm_amdgpu_info *args, const void *answer, size_t size)
{
    memcpy(fake_pointer(args->return_pointer), answer, KILN_MIN(size, args->return_size));
    return 0;
}
#define REPLY(args, type, ...) reply(args, &(type){__VA_ARGS__}, sizeof(type))

static int describe_device(const struct fake_device *device, const struct drm_amdgpu_info *args)
{
    const struct kiln_target *target = device->target;
    uint32_t units_per_engine = target->board.compute_units / device->dies / device->shader_engines;
    bool has_high_addresses = device->commands->address_bits == 48;
    struct drm_amdgpu_info_device info = {
        .device_id = device->pci_id,
        .external_rev = device->chip.revision,
        .pci_rev = 0xc1,
        .family = device->chip.family,
        .num_shader_engines = device->shader_engines,
        .num_shader_arrays_per_engine = 1,
        .gpu_counter_freq = FAKE_GPU_CLOCK_KHZ,
        .max_engine_clock = target->board.clock_mhz * 1000,
        .max_memory_clock = 1000 * 1000,
        .cu_active_number = target->board.compute_units,
        .enabled_rb_pipes_mask = 0xffff,
        .num_rb_pipes = 16,
        .ids_flags = target->flags & KILN_TARGET_APU ? AMDGPU_IDS_FLAGS_FUSION : 0,
        .virtual_address_offset = FAKE_DRM_FIRST_ADDRESS,
        .virtual_address_max = fake_address_end(device),
        .high_va_offset = has_high_addresses ? FAKE_DRM_HOLE_END : 0,
        .high_va_max = has_high_addresses ? -FAKE_DRM_FIRST_ADDRESS : 0,
        .virtual_address_alignment = FAKE_PAGE_SIZE,
        .pte_fragment_size = 2 * FAKE_MIB,
        .gart_page_size = FAKE_PAGE_SIZE,
        .vram_type = AMDGPU_VRAM_TYPE_HBM,
        .vram_bit_width = target->board.memory_bus_bits,
        .wave_front_size = target->generation->wave_size,
        .num_shader_visible_vgprs = 256,
        .num_cu_per_sh = units_per_engine,
        .num_tcc_blocks = 16,
    };
    for (uint32_t i = 0; i < device->shader_engines; i++)
        info.cu_bitmap[i % 4][i / 4] = (uint32_t)((UINT64_C(1) << units_per_engine) - 1);
    return reply(args, &info, sizeof(info));
}

static int describe_rings(const struct fake_device *device, const struct drm_amdgpu_info *args)
{
    if (args->query_hw_ip.type >= AMDGPU_HW_IP_NUM)
        return EINVAL;
    struct drm_amdgpu_info_hw_ip info = {0};
    if (args->query_hw_ip.type <= AMDGPU_HW_IP_COMPUTE) {
        info.hw_ip_version_major = device->target->major;
        info.hw_ip_version_minor = device->target->minor;
        info.ib_start_alignment = info.ib_size_alignment = FAKE_DRM_IB_ALIGNMENT;
        /* The word after `available_rings` is ip_discovery_version, which older headers call padding. */
        memcpy((char *)&info + offsetof(struct drm_amdgpu_info_hw_ip, available_rings) + sizeof(uint32_t),
               &device->chip.graphics_ip, sizeof(uint32_t));
    }
    if (args->query_hw_ip.type == AMDGPU_HW_IP_COMPUTE)
        info.available_rings = (1 << FAKE_DRM_RINGS) - 1;
    /* Mesa goes by this ring to tell the generation. It takes no submission. */
    if (args->query_hw_ip.type == AMDGPU_HW_IP_GFX)
        info.available_rings = device->commands->has_graphics;
    return reply(args, &info, sizeof(info));
}

static struct drm_amdgpu_heap_info describe_heap(uint64_t size, uint64_t used)
{
    return (struct drm_amdgpu_heap_info){size, size, used, size / 4 * 3};
}

static int get_info(const struct fake_file *file, const struct drm_amdgpu_info *args)
{
    const struct fake_device *device = file->device;
    switch (args->query) {
    case AMDGPU_INFO_ACCEL_WORKING:
        return REPLY(args, uint32_t, 1);
    case AMDGPU_INFO_DEV_INFO:
        return describe_device(device, args);
    case AMDGPU_INFO_HW_IP_INFO:
        return describe_rings(device, args);
    case AMDGPU_INFO_FW_VERSION:
        return REPLY(args, struct drm_amdgpu_info_firmware, .ver = FAKE_FIRMWARE_VERSION, .feature = 50);
    case AMDGPU_INFO_READ_MMR_REG:
        return REPLY(args, uint32_t,
                     args->read_mmr_reg.dword_offset == REGISTER_GB_ADDR_CONFIG ? device->commands->address_config : 0);
    case AMDGPU_INFO_TIMESTAMP:
        return REPLY(args, uint64_t, fake_gpu_clock());
    case INFO_GPUVM_FAULT:
        return reply(args, &file->last_fault, sizeof(file->last_fault));
    case AMDGPU_INFO_RAS_ENABLED_FEATURES:
        return device->sramecc ? REPLY(args, uint64_t, (uint64_t)AMDGPU_INFO_RAS_ENABLED_GFX << 32) : EINVAL;
    case AMDGPU_INFO_MEMORY:
        return REPLY(args, struct drm_amdgpu_memory_info, .vram = describe_heap(device->vram_size, device->vram_used),
                     .cpu_accessible_vram = describe_heap(device->visible_vram_size, 0),
                     .gtt = describe_heap(FAKE_SYSTEM_MEMORY, 0));
    case AMDGPU_INFO_VRAM_GTT:
        return REPLY(args, struct drm_amdgpu_info_vram_gtt, device->vram_size, device->visible_vram_size,
                     FAKE_SYSTEM_MEMORY);
    case AMDGPU_INFO_VRAM_USAGE:
        return REPLY(args, uint64_t, device->vram_used);
    case AMDGPU_INFO_VIS_VRAM_USAGE:
    case AMDGPU_INFO_GTT_USAGE:
        return REPLY(args, uint64_t, 0);
    default:
        fake_trace("INFO query %#x is not known", args->query);
        return EINVAL;
    }
}

int fake_drm_ioctl(struct fake_file *file, unsigned long request, void *argument)
{
    switch (_IOC_NR(request)) {
#define IOCTL(name, result)                                                                                            \
    case _IOC_NR(DRM_IOCTL_##name):                                                                                    \
        return fake_ioctl_traced(#name, result)
        IOCTL(VERSION, get_version(argument));
        IOCTL(GET_CAP, get_capability(argument));
        IOCTL(AMDGPU_INFO, get_info(file, argument));
        IOCTL(AMDGPU_GEM_CREATE, fake_drm_create_buffer(file, argument));
        IOCTL(AMDGPU_GEM_USERPTR, fake_drm_lock_user_memory(file, argument));
        IOCTL(GEM_CLOSE, fake_drm_close_buffer(file, argument));
        IOCTL(AMDGPU_GEM_MMAP, fake_drm_get_mmap_offset(file, argument));
        IOCTL(AMDGPU_GEM_VA, fake_drm_change_mapping(file, argument));
        IOCTL(AMDGPU_GEM_WAIT_IDLE, fake_drm_wait_for_buffer(file, argument));
        IOCTL(AMDGPU_BO_LIST, fake_drm_change_list(file, argument));
        IOCTL(AMDGPU_CTX, fake_drm_change_context(file, argument));
        IOCTL(AMDGPU_CS, fake_drm_submit(file, argument));
        IOCTL(AMDGPU_WAIT_CS, fake_drm_wait_for_fence(file, argument));
#undef IOCTL
    default:
        return fake_ioctl_unknown(request);
    }
}
