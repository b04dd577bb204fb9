/* Section 4.2, "Device Queries", and the appendix on optional features. */
#include "cts-subset/cases/spec.h"

struct limit {
    const char *label;
    cl_device_info name;
    size_t size;
    cl_ulong least;
};
#define AT_LEAST(name, type, least) {"CL_DEVICE_" #name, CL_DEVICE_##name, sizeof(type), least}
#define ANY(name, type) AT_LEAST(name, type, 0)

static void check_limits(const struct limit *limits, size_t count)
{
    for (const struct limit *limit = limits; limit < limits + count; limit++) {
        union {
            cl_uint narrow;
            cl_ulong wide;
        } answer;
        size_t size = 0;
        ck_assert_msg(!clGetDeviceInfo(device, limit->name, sizeof answer, &answer, &size), "%s fails", limit->label);
        ck_assert_msg(size == limit->size, "%s has %zu bytes", limit->label, size);
        ck_assert_msg((size == sizeof answer.narrow ? answer.narrow : answer.wide) >= limit->least, "%s is too small",
                      limit->label);
        expect(CL_INVALID_VALUE, clGetDeviceInfo(device, limit->name, size - 1, &answer, NULL));
    }
}

START_TEST(meets_the_full_profile)
{
    static const struct limit limits[] = {
        AT_LEAST(TYPE, cl_device_type, 1),
        ANY(VENDOR_ID, cl_uint),
        AT_LEAST(MAX_COMPUTE_UNITS, cl_uint, 1),
        AT_LEAST(MAX_WORK_ITEM_DIMENSIONS, cl_uint, 3),
        AT_LEAST(MAX_WORK_GROUP_SIZE, size_t, 1),
        AT_LEAST(PREFERRED_VECTOR_WIDTH_CHAR, cl_uint, 1),
        AT_LEAST(PREFERRED_VECTOR_WIDTH_SHORT, cl_uint, 1),
        AT_LEAST(PREFERRED_VECTOR_WIDTH_INT, cl_uint, 1),
        AT_LEAST(PREFERRED_VECTOR_WIDTH_LONG, cl_uint, 1),
        AT_LEAST(PREFERRED_VECTOR_WIDTH_FLOAT, cl_uint, 1),
        AT_LEAST(NATIVE_VECTOR_WIDTH_CHAR, cl_uint, 1),
        AT_LEAST(NATIVE_VECTOR_WIDTH_SHORT, cl_uint, 1),
        AT_LEAST(NATIVE_VECTOR_WIDTH_INT, cl_uint, 1),
        AT_LEAST(NATIVE_VECTOR_WIDTH_LONG, cl_uint, 1),
        AT_LEAST(NATIVE_VECTOR_WIDTH_FLOAT, cl_uint, 1),
        ANY(MAX_CLOCK_FREQUENCY, cl_uint),
        AT_LEAST(ADDRESS_BITS, cl_uint, 32),
        AT_LEAST(MAX_MEM_ALLOC_SIZE, cl_ulong, 32 << 20),
        AT_LEAST(MAX_PARAMETER_SIZE, size_t, 1024),
        AT_LEAST(MEM_BASE_ADDR_ALIGN, cl_uint, 8 * sizeof(cl_long16)),
        AT_LEAST(MIN_DATA_TYPE_ALIGN_SIZE, cl_uint, sizeof(cl_long16)),
        ANY(GLOBAL_MEM_CACHE_TYPE, cl_device_mem_cache_type),
        ANY(GLOBAL_MEM_CACHELINE_SIZE, cl_uint),
        ANY(GLOBAL_MEM_CACHE_SIZE, cl_ulong),
        AT_LEAST(MAX_CONSTANT_BUFFER_SIZE, cl_ulong, 64 << 10),
        AT_LEAST(MAX_CONSTANT_ARGS, cl_uint, 8),
        AT_LEAST(LOCAL_MEM_TYPE, cl_device_local_mem_type, CL_LOCAL),
        AT_LEAST(LOCAL_MEM_SIZE, cl_ulong, 32 << 10),
        ANY(ERROR_CORRECTION_SUPPORT, cl_bool),
        ANY(HOST_UNIFIED_MEMORY, cl_bool),
        ANY(PROFILING_TIMER_RESOLUTION, size_t),
        ANY(ENDIAN_LITTLE, cl_bool),
        AT_LEAST(AVAILABLE, cl_bool, CL_TRUE),
        AT_LEAST(COMPILER_AVAILABLE, cl_bool, CL_TRUE),
        AT_LEAST(LINKER_AVAILABLE, cl_bool, CL_TRUE),
        AT_LEAST(PRINTF_BUFFER_SIZE, size_t, 1 << 20),
        ANY(PREFERRED_INTEROP_USER_SYNC, cl_bool),
        ANY(PARTITION_MAX_SUB_DEVICES, cl_uint),
        ANY(PARTITION_AFFINITY_DOMAIN, cl_device_affinity_domain),
    };
    check_limits(limits, KILN_COUNT(limits));
}
END_TEST

START_TEST(answers_the_newer_queries)
{
    static const struct limit limits[] = {
        AT_LEAST(NUMERIC_VERSION, cl_version, CL_MAKE_VERSION(3, 0, 0)),
        ANY(MAX_READ_WRITE_IMAGE_ARGS, cl_uint),
        ANY(IMAGE_PITCH_ALIGNMENT, cl_uint),
        ANY(IMAGE_BASE_ADDRESS_ALIGNMENT, cl_uint),
        ANY(MAX_PIPE_ARGS, cl_uint),
        ANY(PIPE_MAX_ACTIVE_RESERVATIONS, cl_uint),
        ANY(PIPE_MAX_PACKET_SIZE, cl_uint),
        ANY(MAX_GLOBAL_VARIABLE_SIZE, size_t),
        ANY(GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, size_t),
        ANY(QUEUE_ON_DEVICE_PROPERTIES, cl_command_queue_properties),
        ANY(QUEUE_ON_DEVICE_PREFERRED_SIZE, cl_uint),
        ANY(QUEUE_ON_DEVICE_MAX_SIZE, cl_uint),
        ANY(MAX_ON_DEVICE_QUEUES, cl_uint),
        ANY(MAX_ON_DEVICE_EVENTS, cl_uint),
        ANY(PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, cl_uint),
        ANY(PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, cl_uint),
        ANY(PREFERRED_LOCAL_ATOMIC_ALIGNMENT, cl_uint),
        ANY(MAX_NUM_SUB_GROUPS, cl_uint),
        ANY(SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, cl_bool),
        ANY(NON_UNIFORM_WORK_GROUP_SUPPORT, cl_bool),
        ANY(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, cl_bool),
        ANY(GENERIC_ADDRESS_SPACE_SUPPORT, cl_bool),
        AT_LEAST(PREFERRED_WORK_GROUP_SIZE_MULTIPLE, size_t, 1),
    };
    need_opencl_3();
    check_limits(limits, KILN_COUNT(limits));
}
END_TEST

START_TEST(meets_the_image_minimums)
{
    static const struct limit limits[] = {
        AT_LEAST(MAX_READ_IMAGE_ARGS, cl_uint, 128),  AT_LEAST(MAX_WRITE_IMAGE_ARGS, cl_uint, 8),
        AT_LEAST(MAX_SAMPLERS, cl_uint, 16),          AT_LEAST(IMAGE2D_MAX_WIDTH, size_t, 8192),
        AT_LEAST(IMAGE2D_MAX_HEIGHT, size_t, 8192),   AT_LEAST(IMAGE3D_MAX_WIDTH, size_t, 2048),
        AT_LEAST(IMAGE3D_MAX_HEIGHT, size_t, 2048),   AT_LEAST(IMAGE3D_MAX_DEPTH, size_t, 2048),
        AT_LEAST(IMAGE_MAX_ARRAY_SIZE, size_t, 2048), AT_LEAST(IMAGE_MAX_BUFFER_SIZE, size_t, 65536),
    };
    if (!device_info(cl_bool, CL_DEVICE_IMAGE_SUPPORT))
        skip("the device has no images");
    check_limits(limits, KILN_COUNT(limits));
}
END_TEST

#define expect_bits(name, bits) ck_assert_uint_eq(device_info(cl_bitfield, name) & (bits), bits)

START_TEST(has_the_mandated_capabilities)
{
    expect_bits(CL_DEVICE_SINGLE_FP_CONFIG, CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
    expect_bits(CL_DEVICE_EXECUTION_CAPABILITIES, CL_EXEC_KERNEL);
    expect_bits(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, CL_QUEUE_PROFILING_ENABLE);
    need_opencl_3();
    expect_bits(CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,
                CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP);
    expect_bits(CL_DEVICE_ATOMIC_FENCE_CAPABILITIES,
                CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP);
}
END_TEST

START_TEST(agrees_with_itself)
{
    bool doubles = has_extension("cl_khr_fp64");
    ck_assert_int_eq(device_info(cl_uint, CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE) > 0, doubles);
    ck_assert_int_eq(device_info(cl_uint, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE) > 0, doubles);
    if (doubles)
        expect_bits(CL_DEVICE_DOUBLE_FP_CONFIG, CL_FP_FMA | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN | CL_FP_DENORM);

    cl_ulong memory = device_info(cl_ulong, CL_DEVICE_GLOBAL_MEM_SIZE);
    cl_ulong largest = device_info(cl_ulong, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    ck_assert(largest <= memory && largest >= KILN_MIN(memory / 4, 1 << 30));

    size_t size = 0;
    expect_ok(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, 0, NULL, &size));
    ck_assert_uint_eq(size, device_info(cl_uint, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS) * sizeof(size_t));
}
END_TEST

START_TEST(describes_itself)
{
    ck_assert_str_ne(query_string(clGetDeviceInfo, device, CL_DEVICE_NAME), "");
    ck_assert_str_ne(query_string(clGetDeviceInfo, device, CL_DEVICE_VENDOR), "");
    ck_assert_str_ne(query_string(clGetDeviceInfo, device, CL_DRIVER_VERSION), "");
    ck_assert_str_eq(query_string(clGetDeviceInfo, device, CL_DEVICE_PROFILE), "FULL_PROFILE");
    ck_assert_mem_eq(query_string(clGetDeviceInfo, device, CL_DEVICE_VERSION), "OpenCL ", 7);
    ck_assert_mem_eq(query_string(clGetDeviceInfo, device, CL_DEVICE_OPENCL_C_VERSION), "OpenCL C ", 9);
    ck_assert_ptr_eq(device_info(cl_platform_id, CL_DEVICE_PLATFORM), platform);
    expect(CL_INVALID_VALUE, clGetDeviceInfo(device, NO_SUCH_QUERY, 0, NULL, &(size_t){0}));
}
END_TEST

START_TEST(is_a_root_device)
{
    ck_assert_ptr_null(device_info(cl_device_id, CL_DEVICE_PARENT_DEVICE));
    expect_ok(clRetainDevice(device));
    ck_assert_uint_eq(device_info(cl_uint, CL_DEVICE_REFERENCE_COUNT), 1);
    expect_ok(clReleaseDevice(device));
    expect_ok(clReleaseDevice(device));
    ck_assert_uint_eq(device_info(cl_uint, CL_DEVICE_REFERENCE_COUNT), 1);
    expect(CL_INVALID_VALUE,
           clCreateSubDevices(device, (cl_device_partition_property[]){1, 0}, 0, NULL, &(cl_uint){0}));
}
END_TEST

START_TEST(has_timers_or_refuses_them)
{
    need_opencl_3();
    cl_ulong device_time = 0, first = 0, second = 0;
    if (!query(cl_ulong, clGetPlatformInfo, platform, CL_PLATFORM_HOST_TIMER_RESOLUTION)) {
        expect(CL_INVALID_OPERATION, clGetHostTimer(device, &first));
        return;
    }
    expect_ok(clGetDeviceAndHostTimer(device, &device_time, &first));
    expect_ok(clGetHostTimer(device, &second));
    ck_assert(first > 0 && second >= first);
    expect(CL_INVALID_VALUE, clGetHostTimer(device, NULL));
}
END_TEST

START_TEST(refuses_pipes_if_it_has_none)
{
    need_opencl_3();
    if (device_info(cl_bool, CL_DEVICE_PIPE_SUPPORT))
        skip("the device has pipes");
    expect_refusal(CL_INVALID_OPERATION, clCreatePipe, context, 0, 4, 4, NULL);
}
END_TEST

START_TEST(refuses_svm_if_it_has_none)
{
    need_opencl_3();
    if (device_info(cl_device_svm_capabilities, CL_DEVICE_SVM_CAPABILITIES))
        skip("the device has shared virtual memory");
    ck_assert_ptr_null(clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0));
    cl_kernel kernel = kernel_of(built("kernel void k(global int *p) {}", NULL), "k");
    expect(CL_INVALID_OPERATION, clSetKernelArgSVMPointer(kernel, 0, NULL));
}
END_TEST

SPEC_CASES(device, meets_the_full_profile, answers_the_newer_queries, meets_the_image_minimums,
           has_the_mandated_capabilities, agrees_with_itself, describes_itself, is_a_root_device,
           has_timers_or_refuses_them, refuses_pipes_if_it_has_none, refuses_svm_if_it_has_none)
