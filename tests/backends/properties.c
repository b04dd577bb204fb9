/* What a backend reports of the machine. The figures are those of the products, and of the fake's 16 GiB host. */
#include <CL/cl_ext.h>
#include <hsa/hsa_ext_amd.h>
#include <stdlib.h>

#include "base/macros.h"
#include "tests/backends/workload.h"

static cl_ulong number(cl_device_info name)
{
    cl_ulong value = 0;
    ck_assert_int_eq(clGetDeviceInfo(first_gpu(), name, sizeof value, &value, NULL), CL_SUCCESS);
    return value;
}

static bool is_pal(void)
{
    return strstr(device_text(first_gpu(), CL_DRIVER_VERSION), "PAL");
}

/* An RX 6900 XT has 80 compute units, which AMD's runtime counts in pairs. */
START_TEST(rdna_counts_work_group_processors)
{
    setenv("FAKE_GPU_TARGETS", _i ? "gfx1030" : "gfx906", true);
    ck_assert_uint_eq(number(CL_DEVICE_MAX_COMPUTE_UNITS), _i ? 40 : 60);
    ck_assert_uint_eq(number(CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD), 4);
    ck_assert(!number(CL_DEVICE_HOST_UNIFIED_MEMORY));
}
END_TEST

/* This is how most people run ROCm on a laptop. */
START_TEST(an_apu_stays_one_under_another_gpus_name)
{
    setenv("FAKE_GPU_TARGETS", "gfx1035", true);
    setenv("HSA_OVERRIDE_GFX_VERSION", "10.3.0", true);
    ck_assert_str_eq(device_text(first_gpu(), CL_DEVICE_NAME), is_pal() ? "gfx1035" : "gfx1030");
    ck_assert(number(CL_DEVICE_HOST_UNIFIED_MEMORY));
    ck_assert_uint_eq(number(CL_DEVICE_GLOBAL_MEM_SIZE) >> 30, is_pal() ? 16 : 4);
}
END_TEST

START_TEST(an_apu_may_have_more_memory_than_its_host)
{
    setenv("FAKE_GPU_TARGETS", "gfx1151", true);
    setenv("HSA_OVERRIDE_GFX_VERSION", "10.3.0", true); /* for ROCr 5 */
    ck_assert(number(CL_DEVICE_HOST_UNIFIED_MEMORY));
    ck_assert_uint_eq(number(CL_DEVICE_GLOBAL_MEM_SIZE) >> 30, 32);
}
END_TEST

static uint32_t node_that_owns(void *memory)
{
    void *rocr = dlopen("libhsa-runtime64.so.1", RTLD_NOW | RTLD_NOLOAD);
#define ROCR(name, ...) ck_assert_int_eq(((__typeof__(name) *)dlsym(rocr, #name))(__VA_ARGS__), HSA_STATUS_SUCCESS)
    hsa_amd_pointer_info_t info = {.size = sizeof info};
    uint32_t node;
    ROCR(hsa_amd_pointer_info, memory, &info, NULL, NULL, NULL);
    ROCR(hsa_agent_get_info, info.agentOwner, HSA_AGENT_INFO_NODE, &node);
    dlclose(rocr);
    return node;
}

START_TEST(a_numa_node_without_memory_is_passed_over)
{
    setenv("FAKE_GPU_INJECT", "empty-node", true);
    struct workload workload;
    ck_assert_int_eq(workload_open(&workload, first_gpu()), CL_SUCCESS);
    cl_mem buffer = clCreateBuffer(workload.context, CL_MEM_ALLOC_HOST_PTR, 1, NULL, NULL);
    void *memory = clEnqueueMapBuffer(workload.queue, buffer, CL_TRUE, CL_MAP_READ, 0, 1, 0, NULL, NULL, NULL);
    ck_assert_ptr_nonnull(memory);
    if (!is_pal())
        ck_assert_uint_eq(node_that_owns(memory), 1);
    clEnqueueUnmapMemObject(workload.queue, buffer, memory, 0, NULL, NULL);
    clReleaseMemObject(buffer);
    workload_close(&workload);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("properties");
    TCase *tests = test_add_case(suite, "properties", an_apu_stays_one_under_another_gpus_name,
                                 an_apu_may_have_more_memory_than_its_host, a_numa_node_without_memory_is_passed_over);
    tcase_add_loop_test(tests, rdna_counts_work_group_processors, 0, 2);
    return suite;
}
