#include "tests/fake-gpu/hsa_client.h"

#include <stdio.h>

enum { QUEUE_SIZE = 64 };

struct client client;

static hsa_executable_t executable;
static void *(*arguments)[8];
static union {
    hsa_kernel_dispatch_packet_t dispatch;
    hsa_barrier_and_packet_t barrier;
} packets[QUEUE_SIZE];
static uint64_t packets_made, packets_rung;

static hsa_status_t take_first_pool(hsa_amd_memory_pool_t pool, void *out_pool)
{
    *(hsa_amd_memory_pool_t *)out_pool = pool;
    return HSA_STATUS_INFO_BREAK;
}

static hsa_status_t take_coarse_pool(hsa_amd_memory_pool_t pool, void *out_pool)
{
    uint32_t flags = 0;
    hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
    return flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED ? take_first_pool(pool, out_pool)
                                                                  : HSA_STATUS_SUCCESS;
}

static hsa_status_t note_agent(hsa_agent_t agent, void *unused)
{
    (void)unused;
    hsa_device_type_t type;
    ck_assert_hsa(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    bool is_gpu = type == HSA_DEVICE_TYPE_GPU;
    *(is_gpu ? &client.gpu : &client.cpu) = agent;
    hsa_amd_agent_iterate_memory_pools(agent, take_first_pool, is_gpu ? &client.device_pool : &client.host_pool);
    if (!is_gpu)
        hsa_amd_agent_iterate_memory_pools(agent, take_coarse_pool, &client.coarse_host_pool);
    return HSA_STATUS_SUCCESS;
}

static void note_queue_error(hsa_status_t status, hsa_queue_t *queue, void *unused)
{
    (void)queue, (void)unused;
    client.queue_error = status;
}

static hsa_status_t note_event(const hsa_amd_event_t *event, void *unused)
{
    (void)unused;
    if (event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT) {
        client.fault_address = event->memory_fault.virtual_address;
        client.fault_reasons = event->memory_fault.fault_reason_mask;
    }
    return HSA_STATUS_SUCCESS;
}

void *client_allocate(hsa_amd_memory_pool_t pool, size_t size)
{
    void *memory;
    ck_assert_hsa(hsa_amd_memory_pool_allocate(pool, size, 0, &memory));
    ck_assert_hsa(hsa_amd_agents_allow_access(1, &client.gpu, NULL, memory));
    return memory;
}

static void load_kernels(void)
{
    size_t size;
    const char *elf = test_read(TEST_KERNELS, &size);
    static hsa_code_object_reader_t reader;
    ck_assert_hsa(hsa_code_object_reader_create_from_memory(elf, size, &reader));
    ck_assert_hsa(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_NEAR, NULL, &executable));
    ck_assert_hsa(hsa_executable_load_agent_code_object(executable, client.gpu, reader, NULL, NULL));
    ck_assert_hsa(hsa_executable_freeze(executable, NULL));
}

void client_open(void)
{
    ck_assert_hsa(hsa_init());
    ck_assert_hsa(hsa_iterate_agents(note_agent, NULL));
    ck_assert_hsa(hsa_amd_register_system_event_handler(note_event, NULL));
    ck_assert_hsa(hsa_queue_create(client.gpu, QUEUE_SIZE, HSA_QUEUE_TYPE_SINGLE, note_queue_error, NULL, UINT32_MAX,
                                   UINT32_MAX, &client.queue));
    ck_assert_hsa(hsa_signal_create(1, 0, NULL, &client.done));
    load_kernels();
    arguments = client_allocate(client.host_pool, QUEUE_SIZE * sizeof(*arguments));
    client.a = client_allocate(client.host_pool, BUFFER_BYTES);
    client.b = client_allocate(client.host_pool, BUFFER_BYTES);
    client.c = client_allocate(client.host_pool, BUFFER_BYTES);
    fill_with_indices(client.a);
}

hsa_kernel_dispatch_packet_t *client_dispatch(const char *kernel, void *to, const void *from, unsigned header)
{
    size_t slot = packets_made++ % QUEUE_SIZE;
    arguments[slot][0] = to;
    arguments[slot][1] = (void *)from;
    hsa_kernel_dispatch_packet_t *packet = &packets[slot].dispatch;
    *packet = (hsa_kernel_dispatch_packet_t){
        .header = (uint16_t)(HSA_PACKET_TYPE_KERNEL_DISPATCH | header),
        .setup = 1,
        .workgroup_size_x = GROUP_SIZE,
        .workgroup_size_y = 1,
        .workgroup_size_z = 1,
        .grid_size_x = ITEMS,
        .grid_size_y = 1,
        .grid_size_z = 1,
        .kernarg_address = arguments[slot],
    };
    char name[64];
    snprintf(name, sizeof(name), "%s.kd", kernel);
    hsa_executable_symbol_t symbol;
    ck_assert_hsa(hsa_executable_get_symbol_by_name(executable, name, &client.gpu, &symbol));
    hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &packet->kernel_object);
    hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE,
                                   &packet->private_segment_size);
    return packet;
}

hsa_barrier_and_packet_t *client_barrier(hsa_packet_type_t type, unsigned header)
{
    hsa_barrier_and_packet_t *packet = &packets[packets_made++ % QUEUE_SIZE].barrier;
    *packet = (hsa_barrier_and_packet_t){.header = (uint16_t)(type | header)};
    return packet;
}

void client_ring(void)
{
    for (; packets_rung < packets_made; packets_rung++)
        memcpy((char *)client.queue->base_address + packets_rung % QUEUE_SIZE * sizeof(*packets),
               &packets[packets_rung % QUEUE_SIZE], sizeof(*packets));
    hsa_queue_store_write_index_screlease(client.queue, packets_rung);
    hsa_signal_store_screlease(client.queue->doorbell_signal, (hsa_signal_value_t)packets_rung - 1);
}

void client_run(void)
{
    hsa_signal_store_relaxed(client.done, 1);
    packets[(packets_made - 1) % QUEUE_SIZE].dispatch.completion_signal = client.done;
    client_ring();
    ck_assert_int_eq(
        hsa_signal_wait_scacquire(client.done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED), 0);
    ck_assert_no_violation();
}
