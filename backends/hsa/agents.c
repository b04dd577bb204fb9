/* Turns ROCr's agents into GPUs. */
#include "amdgpu/object/occupancy.h"
#include "backends/hsa/hsa.h"

/* From ROCm 6.1 on. The answer is 64 flags, and the header's constant is the number of a bit. */
enum { AGENT_INFO_MEMORY_PROPERTIES = 0xA114, MEMORY_PROPERTY_IS_APU = 1 };

/* A handle of 0 is a pool that the agent lacks. */
struct pools {
    hsa_amd_memory_pool_t coarse; /* cached, and coherent at a launch's fences */
    hsa_amd_memory_pool_t fine, kernarg;
};

struct search {
    struct kiln_gpu_list found;
    hsa_agent_t cpu;
    struct pools host_pools;
    struct kiln_reason *reason; /* why the last agent was passed over */
};

/* For the attributes of at most 32 bits. One that this ROCr lacks reads as 0. */
static uint32_t agent_number(hsa_agent_t agent, int attribute)
{
    uint32_t value = 0;
    kiln_rocr.hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, &value);
    return value;
}

static size_t pool_number(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute)
{
    size_t value = 0; /* some attributes are narrower, and ROCr runs on little-endian hosts only */
    kiln_rocr.hsa_amd_memory_pool_get_info(pool, attribute, &value);
    return value;
}

static void keep_first(hsa_amd_memory_pool_t *kept, hsa_amd_memory_pool_t pool)
{
    if (!kept->handle)
        *kept = pool;
}

static hsa_status_t sort_pool(hsa_amd_memory_pool_t pool, void *context)
{
    struct pools *pools = context;
    if (pool_number(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT) != HSA_AMD_SEGMENT_GLOBAL ||
        !pool_number(pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED) ||
        !pool_number(pool, HSA_AMD_MEMORY_POOL_INFO_SIZE))
        return HSA_STATUS_SUCCESS;

    size_t flags = pool_number(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS);
    if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED)
        keep_first(&pools->coarse, pool);
    if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED)
        keep_first(&pools->fine, pool);
    if (flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT)
        keep_first(&pools->kernarg, pool);
    return HSA_STATUS_SUCCESS;
}

static struct pools pools_of(hsa_agent_t agent)
{
    struct pools pools = {0};
    kiln_rocr.hsa_amd_agent_iterate_memory_pools(agent, sort_pool, &pools);
    return pools;
}

/* A NUMA node may have processors and no memory. ROCr gives it pools all the same, with a size of 0. */
static hsa_status_t find_host_memory(hsa_agent_t agent, void *context)
{
    struct search *search = context;
    if (agent_number(agent, HSA_AGENT_INFO_DEVICE) != HSA_DEVICE_TYPE_CPU)
        return HSA_STATUS_SUCCESS;
    search->cpu = agent;
    search->host_pools = pools_of(agent);
    return search->host_pools.kernarg.handle ? HSA_STATUS_INFO_BREAK : HSA_STATUS_SUCCESS;
}

static bool identify(hsa_agent_t agent, struct kiln_target_id *out_id, struct kiln_reason *reason)
{
    hsa_isa_t isa;
    uint32_t length = 0;
    char name[128] = "";
    if (kiln_rocr.hsa_agent_get_info(agent, HSA_AGENT_INFO_ISA, &isa) ||
        kiln_rocr.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME_LENGTH, &length) || length >= sizeof name ||
        kiln_rocr.hsa_isa_get_info_alt(isa, HSA_ISA_INFO_NAME, name))
        return kiln_refuse(reason, "ROCr cannot name the instruction set of its GPU");
    if (!kiln_target_id_parse(name, out_id, NULL))
        return kiln_refuse(reason, "unknown GPU %s: `kiln targets` lists those that this release knows", name);
    return true;
}

/* The instruction set does not tell: MI300A has MI300X's, and HSA_OVERRIDE_GFX_VERSION gives an APU another GPU's. */
static bool is_apu(hsa_agent_t agent, const struct kiln_gpu *gpu)
{
    uint64_t flags = 0;
    if (!kiln_rocr.hsa_agent_get_info(agent, (hsa_agent_info_t)AGENT_INFO_MEMORY_PROPERTIES, &flags))
        return flags >> MEMORY_PROPERTY_IS_APU & 1;
    const struct kiln_target *chip = kiln_target_of_pci_id(gpu->pci.id);
    return (chip ? chip : gpu->id.target)->flags & KILN_TARGET_APU;
}

static void read_properties(hsa_agent_t agent, struct kiln_gpu *gpu)
{
    _Static_assert(sizeof gpu->board_name == 64, "ROCr writes 64 bytes");
    kiln_rocr.hsa_agent_get_info(agent, (hsa_agent_info_t)HSA_AMD_AGENT_INFO_PRODUCT_NAME, gpu->board_name);
    gpu->board_name[sizeof gpu->board_name - 1] = '\0';

    gpu->compute_units =
        agent_number(agent, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT) / kiln_units_per_group(gpu->id.target->generation);
    gpu->clock_mhz = agent_number(agent, HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY);
    gpu->memory_bus_bits = agent_number(agent, HSA_AMD_AGENT_INFO_MEMORY_WIDTH);

    /* Older kernels describe only the first level. */
    uint32_t cache_bytes[4] = {0};
    kiln_rocr.hsa_agent_get_info(agent, HSA_AGENT_INFO_CACHE_SIZE, cache_bytes);
    gpu->l2_bytes = cache_bytes[1] ? cache_bytes[1] : gpu->id.target->board.l2_kib * 1024;

    uint32_t location = agent_number(agent, HSA_AMD_AGENT_INFO_BDFID);
    gpu->pci.id = (uint16_t)agent_number(agent, HSA_AMD_AGENT_INFO_CHIP_ID);
    gpu->pci.domain = (uint16_t)agent_number(agent, HSA_AMD_AGENT_INFO_DOMAIN);
    gpu->pci.bus = (uint8_t)(location >> 8);
    gpu->pci.device = location >> 3 & 31;
    gpu->pci.function = location & 7;
    gpu->shares_host_memory = is_apu(agent, gpu);
}

/* Some PCIe bridges pass no atomic operations on. */
static bool link_has_atomics(hsa_agent_t agent, hsa_amd_memory_pool_t pool)
{
    hsa_amd_memory_pool_link_info_t links[8];
    uint32_t count = 0;
    kiln_rocr.hsa_amd_agent_memory_pool_get_info(agent, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS, &count);
    bool has_atomics =
        count > 0 && count <= KILN_COUNT(links) &&
        !kiln_rocr.hsa_amd_agent_memory_pool_get_info(agent, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO, links);
    for (uint32_t i = 0; has_atomics && i < count; i++)
        has_atomics = links[i].atomic_support_32bit && links[i].atomic_support_64bit;
    return has_atomics;
}

static void choose_pools(struct kiln_hsa_gpu *gpu, const struct pools *host)
{
    struct kiln_gpu *base = &gpu->driver.base;
    hsa_amd_memory_pool_t own = pools_of(gpu->agent).coarse;
    gpu->kernarg_pool = host->kernarg;
    gpu->shared_pool = host->coarse.handle ? host->coarse : host->fine;
    gpu->atomic_pool = host->fine;
    base->has_host_atomics = link_has_atomics(gpu->agent, host->fine);

    /* An APU has a pool too: what the firmware set aside, or from Linux 6.10 on a share of the host's memory. */
    gpu->driver.lacks_own_memory = !own.handle;
    gpu->device_pool = own.handle ? own : gpu->shared_pool;
    base->shares_host_memory |= !own.handle;

    /* The kernel lets a GPU pin half of the host's memory, unless it is told otherwise. */
    size_t size = pool_number(gpu->device_pool, HSA_AMD_MEMORY_POOL_INFO_SIZE);
    size_t limit = pool_number(gpu->device_pool, HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE);
    kiln_driver_set_memory(base, own.handle ? size : size / 2, limit);
}

static hsa_status_t add_gpu(hsa_agent_t agent, void *context)
{
    struct search *search = context;
    struct kiln_target_id id;
    if (agent_number(agent, HSA_AGENT_INFO_DEVICE) != HSA_DEVICE_TYPE_GPU || !identify(agent, &id, search->reason))
        return HSA_STATUS_SUCCESS;

    struct kiln_gpu *base = kiln_gpu_list_add(&search->found, sizeof(struct kiln_hsa_gpu), search->reason);
    if (!base)
        return HSA_STATUS_INFO_BREAK;
    base->backend = &kiln_backend_hsa;
    base->id = id;
    struct kiln_hsa_gpu *gpu = kiln_hsa_gpu(base);
    gpu->driver.engine = &kiln_hsa_copy_engine;
    gpu->agent = agent;
    gpu->cpu = search->cpu;
    read_properties(agent, base);
    gpu->node = kiln_kfd_find_node(base);
    choose_pools(gpu, &search->host_pools);
    return HSA_STATUS_SUCCESS;
}

bool kiln_hsa_find_gpus(struct kiln_gpu_list *out_list, struct kiln_reason *reason)
{
    struct search search = {.reason = reason};
    if (kiln_rocr.hsa_iterate_agents(find_host_memory, &search) != HSA_STATUS_INFO_BREAK)
        return kiln_refuse(reason, "ROCr offers no host memory for kernel arguments");

    kiln_rocr.hsa_iterate_agents(add_gpu, &search);
    *out_list = search.found;
    if (!out_list->count && !reason->text[0])
        kiln_refuse(reason,
                    "ROCr lists no GPU: it is an unknown GPU to this ROCr, ROCR_VISIBLE_DEVICES hides it, or its "
                    "node in /dev/dri does not open");
    return out_list->count > 0;
}
