#include "tests/fake-gpu/drm_client.h"

#include <fcntl.h>

#include "amdgpu/object/code_object.h"

enum { MAX_BUFFERS = 16, SCRATCH_WAVES = 8, SCRATCH_KIB_PER_WAVE = 32 };

struct client client;

static struct buffer buffers[MAX_BUFFERS];
static size_t buffer_count, words_put, words_submitted, launches;
static struct kiln_code_object *kernels;
static uint64_t last_fence;

static void map(const struct buffer *buffer, uint32_t access, uint32_t operation)
{
    ck_assert_int_eq(
        amdgpu_bo_va_op_raw(client.device, buffer->handle, 0, buffer->size, buffer->address, access, operation), 0);
}

struct buffer *client_allocate(uint64_t size, uint32_t access)
{
    ck_assert_uint_lt(buffer_count, MAX_BUFFERS);
    struct buffer *buffer = &buffers[buffer_count++];
    /* In the upper half, which is sign-extended, and with gaps between. */
    *buffer = (struct buffer){.address = 0xffff800000000000 + (buffer_count << 24), .size = size, .listed = true};
    struct amdgpu_bo_alloc_request request = {.alloc_size = size, .preferred_heap = AMDGPU_GEM_DOMAIN_GTT};
    ck_assert_int_eq(amdgpu_bo_alloc(client.device, &request, &buffer->handle), 0);
    ck_assert_int_eq(amdgpu_bo_cpu_map(buffer->handle, (void **)&buffer->words), 0);
    map(buffer, access, AMDGPU_VA_OP_MAP);
    return buffer;
}

void client_remap(const struct buffer *buffer, uint32_t access)
{
    map(buffer, 0, AMDGPU_VA_OP_UNMAP);
    if (access)
        map(buffer, access, AMDGPU_VA_OP_MAP);
}

static void load_kernels(void)
{
    struct kiln_span elf;
    elf.data = test_read(TEST_KERNELS, &elf.size);
    struct kiln_reason reason;
    kernels = kiln_code_object_read(elf, &reason);
    ck_assert_msg(kernels, "%s", reason.text);
    client.code = client_allocate(KILN_ROUND_UP(kiln_code_object_image_size(kernels), BUFFER_BYTES),
                                  AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_EXECUTABLE);
    ck_assert(kiln_code_object_place(kernels, client.code->address, client.code->words, &reason));
}

void client_open(void)
{
    uint32_t major, minor;
    client.descriptor = open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC);
    ck_assert_int_eq(amdgpu_device_initialize(client.descriptor, &major, &minor, &client.device), 0);
    ck_assert_int_eq(amdgpu_cs_ctx_create(client.device, &client.context), 0);
    load_kernels();
    client.commands = client_allocate(BUFFER_BYTES, READ_WRITE | AMDGPU_VM_PAGE_EXECUTABLE);
    client.arguments = client_allocate(BUFFER_BYTES, READ_WRITE);
    client.scratch = client_allocate(SCRATCH_WAVES * SCRATCH_KIB_PER_WAVE * 1024, READ_WRITE);
    client.a = client_allocate(BUFFER_BYTES, READ_WRITE);
    client.b = client_allocate(BUFFER_BYTES, READ_WRITE);
    client.c = client_allocate(BUFFER_BYTES, READ_WRITE);
    fill_with_indices(client.a->words);
}

void client_put(const uint32_t *words, size_t count)
{
    ck_assert_uint_le((words_put + count) * sizeof(*words), BUFFER_BYTES);
    memcpy(client.commands->words + words_put, words, count * sizeof(*words));
    words_put += count;
}

void client_put_packet(uint32_t opcode, const uint32_t *body, size_t count)
{
    client_put(&(uint32_t){HEADER(opcode, (uint32_t)count)}, 1);
    client_put(body, count);
}

void client_invalidate(uint32_t caches)
{
    PUT(ACQUIRE_MEM, caches, UINT32_MAX, 0xffffff, 0, 0, 10);
}

void client_partial_flush(void)
{
    PUT(EVENT_WRITE, 0x407);
}

void client_set_kernel(const char *name, const struct buffer *to, const struct buffer *from)
{
    const struct kiln_kernel_info *kernel = kernels->kernels;
    while (strcmp(kernel->name, name) != 0)
        kernel++;
    uint32_t descriptor[16];
    memcpy(descriptor, &kernel->descriptor, sizeof(descriptor));

    size_t offset = 64 * launches++;
    memcpy((char *)client.arguments->words + offset, (uint64_t[]){to->address, from->address}, 2 * sizeof(uint64_t));
    uint64_t entry = client.code->address + kernel->code_address;
    uint64_t scratch = client.scratch->address & ((UINT64_C(1) << 48) - 1);
    const uint64_t swizzled = UINT64_C(1) << 63;

    PUT(SET_SH_REG, 0x20c, ADDRESS(entry >> 8));
    PUT(SET_SH_REG, 0x212, descriptor[12], descriptor[13]);
    PUT(SET_SH_REG, 0x218, SCRATCH_WAVES | SCRATCH_KIB_PER_WAVE << 12);
    PUT(SET_SH_REG, 0x207, GROUP_SIZE, 1, 1);
    /* These kernels ask for the scratch descriptor and the arguments, and perhaps the flat scratch base. */
    PUT(SET_SH_REG, 0x240, ADDRESS(scratch | swizzled), UINT32_MAX, 0x00e00000,
        ADDRESS(client.arguments->address + offset), ADDRESS(scratch));
}

void client_dispatch(const char *name, const struct buffer *to, const struct buffer *from)
{
    client_set_kernel(name, to, from);
    PUT(DISPATCH_DIRECT, ITEMS / GROUP_SIZE, 1, 1, 0x45);
}

int client_submit(void)
{
    while (words_put % 8)
        client_put(&(uint32_t){0xffff1000}, 1);
    struct amdgpu_cs_ib_info commands = {
        .ib_mc_address = client.commands->address + words_submitted * sizeof(uint32_t),
        .size = (uint32_t)(words_put - words_submitted),
    };
    words_submitted = words_put;

    amdgpu_bo_handle listed[MAX_BUFFERS];
    uint32_t count = 0;
    for (size_t i = 0; i < buffer_count; i++)
        if (buffers[i].listed)
            listed[count++] = buffers[i].handle;
    struct amdgpu_cs_request request = {.ip_type = AMDGPU_HW_IP_COMPUTE, .number_of_ibs = 1, .ibs = &commands};
    ck_assert_int_eq(amdgpu_bo_list_create(client.device, count, listed, NULL, &request.resources), 0);
    int result = amdgpu_cs_submit(client.context, 0, &request, 1);
    amdgpu_bo_list_destroy(request.resources);
    last_fence = request.seq_no;
    return result;
}

int client_wait(void)
{
    struct amdgpu_cs_fence fence = {.context = client.context, .ip_type = AMDGPU_HW_IP_COMPUTE, .fence = last_fence};
    uint32_t expired;
    int result = amdgpu_cs_query_fence_status(&fence, AMDGPU_TIMEOUT_INFINITE, 0, &expired);
    ck_assert(result || expired);
    return result;
}

int client_run(void)
{
    ck_assert_int_eq(client_submit(), 0);
    return client_wait();
}

uint64_t client_reset_flags(amdgpu_context_handle context)
{
    uint64_t flags;
    ck_assert_int_eq(amdgpu_cs_query_reset_state2(context, &flags), 0);
    return flags;
}
