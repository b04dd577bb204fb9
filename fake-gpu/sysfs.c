#include "fake-gpu/sysfs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "fake-gpu/inject.h"
#include "fake-gpu/machine.h"

#define TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology"
#define SECOND_NUMA_NODE "/sys/devices/system/node/node1"

enum {
    VENDOR_AMD = 0x1002,
    UNKNOWN_GFX_VERSION = 990000,
    HEAP_SYSTEM = 0,
    HEAP_PUBLIC_VRAM = 1,
    HEAP_PRIVATE_VRAM = 2,
    CAPABILITY_LEGACY_DOORBELL = 1 << 12,
    CAPABILITY_AQL_DOORBELL = 2 << 12,
    CAPABILITY_DEBUGGER = 1 << 15 | 1 << 29, /* in the kernel, and in the firmware */
    CAPABILITY_SRAM_ECC = 1 << 26,
    CACHE_OF_GPU_DATA = 9,
    LINK_PCI_EXPRESS = 2,
};

static const char *const covered[] = {
    "/dev/kfd", "/dev/dri", "/proc/modules", "/sys/module/amdgpu", "/sys/devices/virtual/kfd", "/sys/dev/char/226:",
};

static struct fake_node nodes[160];
static size_t node_count;

bool fake_sysfs_covers(const char *path)
{
    for (size_t i = 0; path && i < KILN_COUNT(covered); i++)
        if (kiln_starts_with(path, covered[i]))
            return true;
    if (!path || !kiln_starts_with(path, SECOND_NUMA_NODE))
        return false;
    fake_machine_start();
    return fake_injected(FAKE_EMPTY_NODE);
}

static struct fake_node *find(const char *path, size_t length)
{
    for (size_t i = 0; i < node_count; i++)
        if (strncmp(nodes[i].path, path, length) == 0 && !nodes[i].path[length])
            return &nodes[i];
    return NULL;
}

const struct fake_node *fake_sysfs_find(const char *path)
{
    fake_machine_start();
    const struct fake_node *node = find(path, strlen(path) - kiln_ends_with(path, "/"));
    if (!node)
        errno = ENOENT;
    return node;
}

const struct fake_node *fake_sysfs_next(const struct fake_node *folder, size_t *cursor)
{
    size_t length = strlen(folder->path);
    while (*cursor < node_count) {
        const struct fake_node *node = &nodes[(*cursor)++];
        if (kiln_starts_with(node->path, folder->path) && strrchr(node->path, '/') == node->path + length)
            return node;
    }
    return NULL;
}

static struct fake_node *add_node(mode_t mode, const char *path, size_t length)
{
    if (node_count == KILN_COUNT(nodes))
        fake_give_up("no room for %s", path);
    nodes[node_count] = (struct fake_node){.path = memcpy(fake_new(length + 1), path, length), .mode = mode};
    return &nodes[node_count++];
}

/* Adds the folders above it too. */
KILN_PRINTF(2) static struct fake_node *add(mode_t mode, const char *format, ...)
{
    char path[128];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof(path), format, arguments);
    va_end(arguments);

    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        if (!find(path, (size_t)(slash - path)))
            add_node(S_IFDIR | 0755, path, (size_t)(slash - path));
    return add_node(mode, path, strlen(path));
}

#define ADD_FILE(...) (&add(S_IFREG | 0444, __VA_ARGS__)->content)

static void property(struct kiln_text *file, const char *name, uint64_t value)
{
    kiln_text_printf(file, "%s %" PRIu64 "\n", name, value);
}

static void add_memory_bank(unsigned node, unsigned heap, uint64_t size, unsigned bus_bits)
{
    struct kiln_text *file = ADD_FILE(TOPOLOGY "/nodes/%u/mem_banks/0/properties", node);
    property(file, "heap_type", heap);
    property(file, "size_in_bytes", size);
    property(file, "width", bus_bits);
    property(file, "mem_clk_max", 1000);
}

static void add_link(unsigned from, unsigned number, unsigned to)
{
    struct kiln_text *file = ADD_FILE(TOPOLOGY "/nodes/%u/io_links/%u/properties", from, number);
    property(file, "type", LINK_PCI_EXPRESS);
    property(file, "node_from", from);
    property(file, "node_to", to);
    property(file, "weight", 20);
    property(file, "flags", 1);
}

static bool has_large_bar(const struct fake_device *device)
{
    return device->visible_vram_size == device->vram_size;
}

/* The nodes of the processors come first. The last of them has the memory, and the GPUs are attached to it. */
static unsigned memory_node(void)
{
    return fake_injected(FAKE_EMPTY_NODE);
}

static unsigned node_of(const struct fake_device *device)
{
    return memory_node() + 1 + device->index;
}

static void add_cpu_node(unsigned node)
{
    bool has_memory = node == memory_node();
    add_memory_bank(node, HEAP_SYSTEM, has_memory ? FAKE_SYSTEM_MEMORY : 0, 64);
    unsigned links = 0;
    for (unsigned i = 0; has_memory && i < fake_machine.device_count; i++)
        if (has_large_bar(&fake_machine.devices[i]))
            add_link(node, links++, node_of(&fake_machine.devices[i]));

    kiln_text_add(ADD_FILE(TOPOLOGY "/nodes/%u/gpu_id", node), "0\n");
    struct kiln_text *file = ADD_FILE(TOPOLOGY "/nodes/%u/properties", node);
    property(file, "cpu_cores_count", kiln_processor_count());
    property(file, "mem_banks_count", 1);
    property(file, "io_links_count", links);
    property(file, "max_engine_clk_ccompute", 3000);
}

static void add_cache(unsigned node, uint32_t first_simd)
{
    struct kiln_text *file = ADD_FILE(TOPOLOGY "/nodes/%u/caches/0/properties", node);
    property(file, "processor_id_low", first_simd);
    property(file, "level", 1);
    property(file, "size", 16);
    property(file, "cache_line_size", 64);
    property(file, "type", CACHE_OF_GPU_DATA);
}

static void add_gpu_node(const struct fake_device *device)
{
    const struct kiln_target *target = device->target;
    unsigned node = node_of(device);
    uint32_t first_simd = 0x80000000 + 0x1000 * node;
    uint32_t simds_per_unit = target->generation->simds_per_unit;
    uint32_t engines = device->dies * device->shader_engines;
    uint32_t version = target->major * 10000U + target->minor * 100U + target->stepping;

    add_memory_bank(node, has_large_bar(device) ? HEAP_PUBLIC_VRAM : HEAP_PRIVATE_VRAM, device->vram_size,
                    target->board.memory_bus_bits);
    add_cache(node, first_simd);
    add_link(node, 0, memory_node());

    kiln_text_printf(ADD_FILE(TOPOLOGY "/nodes/%u/gpu_id", node), "%u\n", device->kfd_id);
    struct kiln_text *file = ADD_FILE(TOPOLOGY "/nodes/%u/properties", node);
    property(file, "cpu_cores_count", 0);
    property(file, "simd_count", target->board.compute_units * simds_per_unit);
    property(file, "mem_banks_count", 1);
    property(file, "caches_count", 1);
    property(file, "io_links_count", 1);
    property(file, "simd_id_base", first_simd);
    property(file, "max_waves_per_simd", target->generation->wave_slots);
    property(file, "lds_size_in_kb", target->generation->lds_bytes / 1024);
    property(file, "wave_front_size", target->generation->wave_size);
    property(file, "array_count", engines);
    property(file, "simd_arrays_per_engine", 1);
    property(file, "cu_per_simd_array", KILN_DIVIDE_UP(target->board.compute_units, engines));
    property(file, "simd_per_cu", simds_per_unit);
    property(file, "max_slots_scratch_cu", 32);
    property(file, "gfx_target_version", device->unknown ? UNKNOWN_GFX_VERSION : version);
    property(file, "vendor_id", VENDOR_AMD);
    property(file, "device_id", device->pci_id);
    property(file, "location_id", device->pci_bus << 8);
    property(file, "drm_render_minor", FAKE_FIRST_RENDER_MINOR + device->index);
    property(file, "num_cp_queues", 24);
    property(file, "num_sdma_engines", 2); /* their queues are refused, but on gfx942 ROCr divides by this */
    property(file, "max_engine_clk_fcompute", target->board.clock_mhz);
    property(file, "fw_version", FAKE_FIRMWARE_VERSION);
    property(file, "capability",
             (device->commands->has_legacy_aql ? CAPABILITY_LEGACY_DOORBELL : CAPABILITY_AQL_DOORBELL) |
                 (device->sramecc ? CAPABILITY_SRAM_ECC : 0) | (device->debuggable ? CAPABILITY_DEBUGGER : 0));
    property(file, "unique_id", 0x6b696c6e00000000 + node);
    property(file, "num_xcc", device->dies);
}

static void add_kfd(void)
{
    add(S_IFCHR | 0666, "/dev/kfd");
    kiln_text_add(ADD_FILE(TOPOLOGY "/generation_id"), "1\n");
    property(ADD_FILE(TOPOLOGY "/system_properties"), "platform_oem", 0);
    for (unsigned node = 0; node <= memory_node(); node++)
        add_cpu_node(node);
    /* ROCr 5 wants a cache on each of them. */
    kiln_text_add(ADD_FILE(SECOND_NUMA_NODE "/cpu0/cache/index0/shared_cpu_list"), "0\n");
    kiln_text_add(ADD_FILE(SECOND_NUMA_NODE "/cpu0/cache/index0/shared_cpu_map"), "1\n");
    for (unsigned i = 0; i < fake_machine.device_count; i++)
        add_gpu_node(&fake_machine.devices[i]);
}

static void add_render_node(struct fake_device *device)
{
    unsigned minor = FAKE_FIRST_RENDER_MINOR + device->index;
    add(S_IFCHR | 0666, "/dev/dri/renderD%u", minor)->device = device;

    char pci[64];
    snprintf(pci, sizeof(pci), "/sys/dev/char/%d:%u/device", FAKE_DRM_MAJOR, minor);
    add(S_IFDIR | 0755, "%s/drm/card%u", pci, device->index);
    add(S_IFDIR | 0755, "%s/drm/renderD%u", pci, minor);
    kiln_text_add(&add(S_IFLNK | 0777, "%s/subsystem", pci)->content, "../../../bus/pci");
    kiln_text_printf(ADD_FILE("%s/uevent", pci), "DRIVER=amdgpu\nPCI_SLOT_NAME=0000:%02x:00.0\n", device->pci_bus);
    kiln_text_printf(ADD_FILE("%s/vendor", pci), "%#x\n", VENDOR_AMD);
    kiln_text_printf(ADD_FILE("%s/device", pci), "%#x\n", device->pci_id);
    kiln_text_printf(ADD_FILE("%s/subsystem_vendor", pci), "%#x\n", VENDOR_AMD);
    kiln_text_add(ADD_FILE("%s/subsystem_device", pci), "0x0000\n");
    kiln_text_add(ADD_FILE("%s/revision", pci), "0xc1\n");
}

void fake_sysfs_build(void)
{
    struct kiln_text *modules = ADD_FILE("/proc/modules");
    if (fake_injected(FAKE_NO_DRIVER))
        return;

    /* rocminfo asks lsmod whether the driver is there. */
    kiln_text_add(modules, "amdgpu 4096 0 - Live 0x0000000000000000\n");
    kiln_text_add(ADD_FILE("/sys/module/amdgpu/initstate"), "live\n");
    kiln_text_add(ADD_FILE("/sys/module/amdgpu/refcnt"), "0\n");
    add(S_IFDIR | 0755, "/sys/module/amdgpu/holders");

    for (unsigned i = 0; i < fake_machine.device_count; i++)
        add_render_node(&fake_machine.devices[i]);
    if (!fake_injected(FAKE_NO_KFD))
        add_kfd();
}
