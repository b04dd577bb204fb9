/* Finding and opening the devices, and their memory, through the real libdrm. */
#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xf86drm.h>

#include "amdgpu/target.h"
#include "os/file.h"
#include "tests/fake-gpu/drm_client.h"

static struct amdgpu_gpu_info identify(const char *node)
{
    int descriptor = open(node, O_RDWR);
    uint32_t major, minor;
    amdgpu_device_handle device;
    struct amdgpu_gpu_info info;
    ck_assert_int_eq(amdgpu_device_initialize(descriptor, &major, &minor, &device), 0);
    ck_assert_int_eq(amdgpu_query_gpu_info(device, &info), 0);
    return info;
}

static int allocate_vram(uint64_t size, uint64_t flags, amdgpu_bo_handle *out_buffer)
{
    struct amdgpu_bo_alloc_request request = {
        .alloc_size = size,
        .preferred_heap = AMDGPU_GEM_DOMAIN_VRAM,
        .flags = flags,
    };
    return amdgpu_bo_alloc(client.device, &request, out_buffer);
}

static void append_name(void *names, const char *name)
{
    strncat(names, name, 16);
}

START_TEST(two_gpus_are_told_apart)
{
    setenv("FAKE_GPU_TARGETS", "gfx900,gfx1100", 1);
    drmDevicePtr devices[4];
    ck_assert_int_eq(drmGetDevices2(0, devices, KILN_COUNT(devices)), 2);
    ck_assert_uint_eq(devices[0]->deviceinfo.pci->vendor_id, 0x1002);
    ck_assert_uint_ne(devices[0]->businfo.pci->bus, devices[1]->businfo.pci->bus);
    ck_assert_uint_eq(identify(devices[0]->nodes[DRM_NODE_RENDER]).family_id, AMDGPU_FAMILY_AI);
    ck_assert_uint_eq(identify(devices[1]->nodes[DRM_NODE_RENDER]).family_id, 145);
    drmFreeDevices(devices, 2);

    char names[64] = "";
    ck_assert_int_eq(kiln_folder_list("/dev/dri", append_name, names), 0);
    ck_assert_str_eq(names, "renderD128renderD129");
}

START_TEST(every_target_is_a_fake_gpu)
{
    const struct kiln_target *target = &kiln_targets[_i];
    setenv("FAKE_GPU_TARGETS", target->name, 1);
    uint32_t major, minor;
    amdgpu_device_handle device;
    struct amdgpu_gpu_info info;
    struct drm_amdgpu_info_hw_ip rings;
    ck_assert_int_eq(amdgpu_device_initialize(open("/dev/dri/renderD128", O_RDWR), &major, &minor, &device), 0);
    ck_assert_int_eq(amdgpu_query_gpu_info(device, &info), 0);
    ck_assert_int_eq(amdgpu_query_hw_ip_info(device, AMDGPU_HW_IP_COMPUTE, 0, &rings), 0);
    ck_assert_uint_eq(info.asic_id, target->board.pci_id);

    struct kiln_chip chip = {.family = info.family_id, .revision = info.chip_external_rev};
    memcpy(&chip.graphics_ip,
           (char *)&rings + offsetof(struct drm_amdgpu_info_hw_ip, available_rings) + sizeof(uint32_t),
           sizeof chip.graphics_ip);
    ck_assert_ptr_eq(kiln_target_of_chip(chip), target->flags & KILN_TARGET_PROTOTYPE ? NULL : target);
}

static const struct {
    const char *fault;
    int kfd_error, render_error;
} ways_to_open[] = {
    {"", 0, 0}, {"no-kfd", ENOENT, 0}, {"no-driver", ENOENT, ENOENT}, {"no-permission", EACCES, EACCES}};

static void check_opening(const char *path, int error)
{
    ck_assert_int_eq(open(path, O_RDWR) < 0 ? errno : 0, error);
    ck_assert_int_eq(access(path, R_OK | W_OK) < 0 ? errno : 0, error);
}

START_TEST(opening_can_be_made_to_fail)
{
    setenv("FAKE_GPU_INJECT", ways_to_open[_i].fault, 1);
    check_opening("/dev/kfd", ways_to_open[_i].kfd_error);
    check_opening("/dev/dri/renderD128", ways_to_open[_i].render_error);
}

START_TEST(only_the_first_gpu_is_made_unknown)
{
    setenv("FAKE_GPU_TARGETS", "gfx906,gfx906", 1);
    setenv("FAKE_GPU_INJECT", "unknown-gpu", 1);
    ck_assert_uint_gt(identify("/dev/dri/renderD128").family_id, 200);
    ck_assert_uint_eq(identify("/dev/dri/renderD129").family_id, AMDGPU_FAMILY_AI);
}

START_TEST(a_mistyped_fault_is_refused)
{
    const char *const wrong[] = {"alloc", "allocation:0", "allocation:", "lost:2x", "no-kfd:2", "fault:1,what"};
    for (size_t i = 0; i < KILN_COUNT(wrong); i++)
        ck_assert_msg(!fake_gpu()->inject(wrong[i]), "%s was accepted", wrong[i]);
}

START_TEST(device_memory_can_be_hidden)
{
    client_open();
    amdgpu_bo_handle hidden, visible;
    void *bytes;
    ck_assert_int_eq(allocate_vram(BUFFER_BYTES, AMDGPU_GEM_CREATE_NO_CPU_ACCESS, &hidden), 0);
    ck_assert_int_eq(amdgpu_bo_cpu_map(hidden, &bytes), -EPERM);
    ck_assert_int_eq(allocate_vram(BUFFER_BYTES, 0, &visible), 0);
    ck_assert_int_eq(amdgpu_bo_cpu_map(visible, &bytes), 0);
    ck_assert_msg(*(uint32_t *)bytes != 0, "new device memory was cleared unasked");
}

START_TEST(device_memory_runs_out_and_comes_back)
{
    client_open();
    const uint64_t over_half = UINT64_C(9) << 30;
    amdgpu_bo_handle first, second;
    ck_assert_int_eq(allocate_vram(over_half, 0, &first), 0);
    ck_assert_int_eq(allocate_vram(over_half, 0, &second), -ENOMEM);
    amdgpu_bo_free(first);
    ck_assert_int_eq(allocate_vram(over_half, 0, &second), 0);
}

START_TEST(the_nth_allocation_fails_once)
{
    client_open();
    uint64_t live = COUNTER(live_allocations);
    amdgpu_bo_handle buffer;
    ck_assert(fake_gpu()->inject("allocation:2"));
    ck_assert_int_eq(allocate_vram(1, 0, &buffer), 0);
    ck_assert_int_eq(allocate_vram(1, 0, &buffer), -ENOMEM);
    ck_assert_int_eq(allocate_vram(1, 0, &buffer), 0);
    ck_assert_uint_eq(COUNTER(live_allocations), live + 2);
    amdgpu_bo_free(buffer);
    ck_assert_uint_eq(COUNTER(live_allocations), live + 1);
}

START_TEST(memory_stays_exhausted_until_told_otherwise)
{
    client_open();
    amdgpu_bo_handle buffer;
    ck_assert(fake_gpu()->inject("exhausted:2"));
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(allocate_vram(1, 0, &buffer), i ? -ENOMEM : 0);
    ck_assert(fake_gpu()->inject(""));
    ck_assert_int_eq(allocate_vram(1, 0, &buffer), 0);
}

START_TEST(freed_memory_goes_back_to_a_budget)
{
    const uint64_t half = 32 << 20;
    client_open();
    amdgpu_bo_handle first, second;
    ck_assert(fake_gpu()->inject("device-kib:65535"));
    ck_assert_int_eq(allocate_vram(half, 0, &first), 0);
    ck_assert_int_eq(allocate_vram(half, 0, &second), -ENOMEM);
    ck_assert_uint_ge(COUNTER(next_budget), 65536);
    amdgpu_bo_free(first);
    ck_assert_int_eq(allocate_vram(half, 0, &second), 0);
}

START_TEST(mappings_may_not_overlap)
{
    client_open();
    ck_assert_int_eq(amdgpu_bo_va_op(client.a->handle, 0, BUFFER_BYTES, client.b->address, 0, AMDGPU_VA_OP_MAP),
                     -EINVAL);
    ck_assert_violation("overlaps");
}

START_TEST(the_last_close_frees_a_nodes_objects)
{
    int descriptor = open("/dev/dri/renderD128", O_RDWR), duplicate = dup(descriptor);
    union drm_amdgpu_gem_create buffer = {.in = {.bo_size = 1, .domains = AMDGPU_GEM_DOMAIN_GTT}};
    union drm_amdgpu_ctx context = {.in.op = AMDGPU_CTX_OP_ALLOC_CTX};
    ck_assert_int_eq(drmIoctl(descriptor, DRM_IOCTL_AMDGPU_GEM_CREATE, &buffer), 0);
    ck_assert_int_eq(drmIoctl(duplicate, DRM_IOCTL_AMDGPU_CTX, &context), 0);
    close(descriptor);
    ck_assert_uint_eq(COUNTER(live_allocations) + COUNTER(live_queues), 2);
    close(duplicate);
    ck_assert_uint_eq(COUNTER(live_allocations) + COUNTER(live_queues), 0);
}

START_TEST(a_forked_child_starts_afresh)
{
    client_open();
    pid_t child = fork();
    if (child == 0) {
        uint64_t value;
        bool inherited_fails = drmGetCap(client.descriptor, DRM_CAP_SYNCOBJ, &value) != 0;
        bool own_works = drmGetCap(open("/dev/dri/renderD128", O_RDWR), DRM_CAP_SYNCOBJ, &value) == 0;
        _exit(inherited_fails && own_works && COUNTER(live_allocations) == 0 ? 0 : 1);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
    PUT(NOP, 0);
    ck_assert_int_eq(client_run(), 0);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("devices");
    TCase *tests = tcase_create("devices");
    tcase_add_test(tests, two_gpus_are_told_apart);
    tcase_add_loop_test(tests, every_target_is_a_fake_gpu, 0, (int)kiln_target_count);
    tcase_add_loop_test(tests, opening_can_be_made_to_fail, 0, KILN_COUNT(ways_to_open));
    tcase_add_test(tests, only_the_first_gpu_is_made_unknown);
    tcase_add_test(tests, a_mistyped_fault_is_refused);
    tcase_add_test(tests, device_memory_can_be_hidden);
    tcase_add_test(tests, device_memory_runs_out_and_comes_back);
    tcase_add_test(tests, the_nth_allocation_fails_once);
    tcase_add_test(tests, memory_stays_exhausted_until_told_otherwise);
    tcase_add_test(tests, freed_memory_goes_back_to_a_budget);
    tcase_add_test(tests, mappings_may_not_overlap);
    tcase_add_test(tests, the_last_close_frees_a_nodes_objects);
    tcase_add_test(tests, a_forked_child_starts_afresh);
    suite_add_tcase(suite, tests);
    return suite;
}
