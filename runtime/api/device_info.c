/* clGetDeviceInfo, in groups of related queries. */
#include <CL/cl_ext_kiln.h>
#include <stdio.h>

#include "amdgpu/object/occupancy.h"
#include "base/settings.h"
#include "compiler/compiler.h"
#include "compiler/features.h"
#include "runtime/api/versions.h"
#include "runtime/error.h"
#include "runtime/platform.h"

/* Each group of queries gives this for a name that belongs to another. No error code is positive. */
enum { NOT_MINE = 1 };

enum { AMD_VENDOR_ID = 0x1002 };

static cl_int reply_driver_version(const struct kiln_device *device, struct kiln_query query)
{
    /*
     * AMD's form, in which LC stands for the LLVM compiler. Applications take the first number for AMD's build: with a
     * low one they refuse the device, or choose code for an old compiler. They also key their caches of binaries
     * by this text, and those built for the sanitizer must not be mixed with others.
     */
    char version[64];
    snprintf(version, sizeof version, "3581.0 Kiln " KILN_VERSION " (%s,LC)%s", device->backend_name,
             !device->gpu          ? " [Offline]"
             : device->facts.clues ? " [Sanitizer]"
                                   : "");
    return kiln_reply_string(query, version);
}

static cl_int reply_identity(const struct kiln_device *device, cl_device_info name, struct kiln_query query)
{
    switch (name) {
    case CL_DEVICE_TYPE:
        return KILN_REPLY(query, cl_device_type, CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_NAME:
        return kiln_reply_string(query, kiln_target_id_name(device->facts.id).text);
    case CL_DEVICE_VENDOR:
        return kiln_reply_string(query, KILN_AMD_VENDOR);
    case CL_DEVICE_VENDOR_ID:
        return KILN_REPLY(query, cl_uint, AMD_VENDOR_ID);
    case CL_DEVICE_PLATFORM:
        return KILN_REPLY(query, cl_platform_id, kiln_platform_handle());
    case CL_DEVICE_PROFILE:
        return kiln_reply_string(query, "FULL_PROFILE");
    case CL_DEVICE_VERSION:
        return kiln_reply_string(query, KILN_VERSION_STRING);
    case CL_DEVICE_NUMERIC_VERSION:
        return KILN_REPLY(query, cl_version, CL_MAKE_VERSION(3, 0, 0));
    case CL_DRIVER_VERSION:
        return reply_driver_version(device, query);
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
        /* None has been, and the format allows no way to say so but an impossible year. */
        return kiln_reply_string(query, "v0000-01-01-00");
    case CL_DEVICE_AVAILABLE:
        /* KILN_TARGETS is for programs that know nothing of offline devices, and would pass over an unavailable one. */
        return KILN_REPLY(query, cl_bool, device->gpu ? kiln_device_can_run(device) : device->listed);
    case CL_DEVICE_WHY_NO_EXECUTION_KILN:
        return kiln_reply_string(query, device->facts.cannot_run.text);
    case CL_DEVICE_REFERENCE_COUNT:
        return KILN_REPLY(query, cl_uint, 1);
    default:
        return NOT_MINE;
    }
}

static cl_int reply_compiler(const struct kiln_target *target, bool with_reason, struct kiln_query query)
{
    struct kiln_text why_not = {0};
    bool available = kiln_setting_text(KILN_SETTING_PREBUILT) || kiln_compiler_available(target, &why_not);
    if (!available && !with_reason)
        kiln_report(NULL, CL_COMPILER_NOT_AVAILABLE, "%s: %s", target->name, kiln_text_string(&why_not));
    cl_int code =
        with_reason ? kiln_reply_string(query, kiln_text_string(&why_not)) : KILN_REPLY(query, cl_bool, available);
    kiln_text_finish(&why_not);
    return code;
}

static cl_int reply_language(const struct kiln_device *device, cl_device_info name, struct kiln_query query)
{
    const struct kiln_target *target = kiln_device_target(device);
    const cl_device_atomic_capabilities atomics = CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
                                                  CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
                                                  CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES;
    switch (name) {
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_LINKER_AVAILABLE:
        return reply_compiler(target, false, query);
    case CL_DEVICE_WHY_NO_COMPILER_KILN:
        return reply_compiler(target, true, query);
    case CL_DEVICE_OPENCL_C_VERSION:
        return kiln_reply_string(query, "OpenCL C " KILN_COMPATIBLE_LANGUAGE " ");
    case CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT:
        return KILN_REPLY(query, cl_version, CL_MAKE_VERSION(1, 0, 0)); /* what -cl-std=CLC++ builds */
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return kiln_reply_c_versions(query);
    case CL_DEVICE_OPENCL_C_FEATURES:
        return kiln_reply_c_features(query, target);
    case CL_DEVICE_EXTENSIONS:
        return kiln_reply_extensions(query, target, KILN_LIST_NAMES);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return kiln_reply_extensions(query, target, KILN_LIST_VERSIONS);
    case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
        return KILN_REPLY(query, cl_device_atomic_capabilities, atomics);
    case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
        return KILN_REPLY(query, cl_device_atomic_capabilities, atomics | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
    case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
    case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
        return KILN_REPLY(query, cl_bool, CL_TRUE);
    case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
        return KILN_REPLY(query, size_t, (size_t)device->facts.largest_alloc);
    case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
        return KILN_REPLY(query, size_t, (size_t)device->facts.memory_bytes);
    default:
        return NOT_MINE;
    }
}

static cl_int reply_arithmetic(const struct kiln_device *device, cl_device_info name, struct kiln_query query)
{
    const cl_device_fp_config ieee =
        CL_FP_DENORM | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
    const cl_device_fp_config flushed = kiln_device_target(device)->generation->flushes_denormals ? CL_FP_DENORM : 0;
    switch (name) {
    case CL_DEVICE_SINGLE_FP_CONFIG:
        return KILN_REPLY(query, cl_device_fp_config, (ieee & ~flushed) | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);
    case CL_DEVICE_HALF_FP_CONFIG:
    case CL_DEVICE_DOUBLE_FP_CONFIG:
        return KILN_REPLY(query, cl_device_fp_config, ieee);
    /* Each width fills a 32-bit register. */
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
        return KILN_REPLY(query, cl_uint, 4);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
        return KILN_REPLY(query, cl_uint, 2);
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
    case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
        return KILN_REPLY(query, cl_uint, 1);
    case CL_DEVICE_ADDRESS_BITS:
        return KILN_REPLY(query, cl_uint, 64);
    case CL_DEVICE_ENDIAN_LITTLE:
        return KILN_REPLY(query, cl_bool, CL_TRUE);
    default:
        return NOT_MINE;
    }
}

static cl_int reply_execution(const struct kiln_device *device, cl_device_info name, struct kiln_query query)
{
    const struct kiln_target *target = kiln_device_target(device);
    switch (name) {
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return KILN_REPLY(query, cl_uint, device->facts.compute_units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return KILN_REPLY(query, cl_uint, device->facts.clock_mhz);
    case CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS:
        return KILN_REPLY(query, cl_uint, 3);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return KILN_REPLY_ARRAY(query, size_t, KILN_MAX_GROUP_SIZE, KILN_MAX_GROUP_SIZE, KILN_MAX_GROUP_SIZE);
    /* Programs launch with it as it is, so it gives what any kernel takes, not the hardware's limit. */
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return KILN_REPLY(query, size_t, KILN_DEFAULT_GROUP_SIZE);
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
        return KILN_REPLY(query, size_t, target->generation->wave_size);
    case CL_DEVICE_MAX_NUM_SUB_GROUPS:
        return KILN_REPLY(query, cl_uint, KILN_MAX_GROUP_SIZE / target->generation->wave_size);
    case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
    case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
    case CL_DEVICE_PREFERRED_INTEROP_USER_SYNC:
        return KILN_REPLY(query, cl_bool, CL_TRUE);
    case CL_DEVICE_MAX_PARAMETER_SIZE:
        return KILN_REPLY(query, size_t, KILN_MAX_PARAMETER_BYTES);
    case CL_DEVICE_PRINTF_BUFFER_SIZE:
        return KILN_REPLY(query, size_t, KILN_PRINTF_BUFFER_BYTES);
    case CL_DEVICE_EXECUTION_CAPABILITIES:
        return KILN_REPLY(query, cl_device_exec_capabilities, CL_EXEC_KERNEL);
    case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
        return KILN_REPLY(query, cl_command_queue_properties, KILN_QUEUE_PROPERTIES);
    case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
        return KILN_REPLY(query, size_t, 1);
    default:
        return NOT_MINE;
    }
}

static cl_int reply_memory(const struct kiln_device *device, cl_device_info name, struct kiln_query query)
{
    const struct kiln_gpu *facts = &device->facts;
    switch (name) {
    case CL_DEVICE_GLOBAL_MEM_SIZE:
        return KILN_REPLY(query, cl_ulong, facts->memory_bytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE: /* constant memory is global memory */
        return KILN_REPLY(query, cl_ulong, facts->largest_alloc);
    case CL_DEVICE_MAX_CONSTANT_ARGS:
        return KILN_REPLY(query, cl_uint, 8);
    case CL_DEVICE_GLOBAL_MEM_CACHE_TYPE:
        return KILN_REPLY(query, cl_device_mem_cache_type, CL_READ_WRITE_CACHE);
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
        return KILN_REPLY(query, cl_ulong, facts->l2_bytes);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
        return KILN_REPLY(query, cl_uint, facts->id.target->generation->cache_line_bytes);
    case CL_DEVICE_LOCAL_MEM_TYPE:
        return KILN_REPLY(query, cl_device_local_mem_type, CL_LOCAL);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return KILN_REPLY(query, cl_ulong, facts->id.target->generation->lds_bytes);
    case CL_DEVICE_MEM_BASE_ADDR_ALIGN:
        return KILN_REPLY(query, cl_uint, KILN_BUFFER_ALIGN * 8);
    case CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE:
        return KILN_REPLY(query, cl_uint, sizeof(cl_long16));
    case CL_DEVICE_HOST_UNIFIED_MEMORY:
        return KILN_REPLY(query, cl_bool, facts->shares_host_memory);
    case CL_DEVICE_SVM_CAPABILITIES:
        return KILN_REPLY(query, cl_device_svm_capabilities,
                          CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
                              (facts->has_host_atomics ? CL_DEVICE_SVM_ATOMICS : 0));
    case CL_DEVICE_ERROR_CORRECTION_SUPPORT:
        return KILN_REPLY(query, cl_bool, facts->id.sramecc == KILN_MODE_ON);
    case CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT:
    case CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT:
        return KILN_REPLY(query, cl_uint, 0); /* the type's own */
    default:
        return NOT_MINE;
    }
}

static cl_int reply_images(const struct kiln_device *device, cl_device_info name, struct kiln_query query)
{
    bool images = kiln_device_has_images(device);
    switch (name) {
    case CL_DEVICE_IMAGE_SUPPORT:
        return KILN_REPLY(query, cl_bool, images);
    case CL_DEVICE_MAX_SAMPLERS:
        return KILN_REPLY(query, cl_uint, images ? KILN_MAX_SAMPLERS : 0);
    case CL_DEVICE_MAX_READ_IMAGE_ARGS:
        return KILN_REPLY(query, cl_uint, images ? KILN_MAX_READ_IMAGES : 0);
    case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
    case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
        return KILN_REPLY(query, cl_uint, images ? KILN_MAX_WRITE_IMAGES : 0);
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
    case CL_DEVICE_IMAGE3D_MAX_WIDTH:
    case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
        return KILN_REPLY(query, size_t, images ? KILN_MAX_IMAGE_SIDE : 0);
    case CL_DEVICE_IMAGE3D_MAX_DEPTH:
    case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
        return KILN_REPLY(query, size_t, images ? KILN_MAX_IMAGE_DEPTH : 0);
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
        return KILN_REPLY(query, size_t, images ? kiln_image_buffer_limit(device->facts.largest_alloc) : 0);
    case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
        return KILN_REPLY(query, cl_uint, images ? KILN_IMAGE_PITCH_ALIGN : 0);
    case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT:
        return KILN_REPLY(query, cl_uint, images ? KILN_IMAGE_BASE_ALIGN : 0);
    default:
        return NOT_MINE;
    }
}

static cl_int reply_pipes_and_queues(const struct kiln_device *device, cl_device_info name, struct kiln_query query)
{
    (void)device;
    switch (name) {
    case CL_DEVICE_PIPE_SUPPORT:
        return KILN_REPLY(query, cl_bool, CL_TRUE);
    case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
        return KILN_REPLY(query, cl_uint, KILN_MAX_PACKET_BYTES);
    /* Nothing limits the next three, so they are figures that a program can afford to use in full. */
    case CL_DEVICE_MAX_PIPE_ARGS:
    case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
        return KILN_REPLY(query, cl_uint, 16);
    case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
        return KILN_REPLY(query, cl_uint, 4);
    case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
        return KILN_REPLY(query, cl_bitfield, CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT);
    case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
        return KILN_REPLY(query, cl_command_queue_properties, KILN_QUEUE_PROPERTIES);
    case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
        return KILN_REPLY(query, cl_uint, KILN_DEVICE_QUEUE_BYTES);
    case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
        return KILN_REPLY(query, cl_uint, KILN_MAX_DEVICE_QUEUE_BYTES);
    case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
        return KILN_REPLY(query, cl_uint, KILN_DEVICE_EVENTS);
    default:
        return NOT_MINE;
    }
}

/* The answers that the specification's appendix on optional features gives for a device without them. */
static cl_int reply_absent(const struct kiln_device *device, cl_device_info name, struct kiln_query query)
{
    (void)device;
    switch (name) {
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
        return KILN_REPLY(query, cl_bitfield, 0);
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
        return KILN_REPLY(query, cl_uint, 0);
    case CL_DEVICE_PARENT_DEVICE:
        return KILN_REPLY(query, cl_device_id, NULL);
    case CL_DEVICE_PARTITION_PROPERTIES:
        return KILN_REPLY(query, cl_device_partition_property, 0);
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_SPIR_VERSIONS:
    case CL_DEVICE_BUILT_IN_KERNELS:
        return kiln_reply_string(query, "");
    case CL_DEVICE_PARTITION_TYPE:
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
        return kiln_reply(query, NULL, 0);
    default:
        return NOT_MINE;
    }
}

/* AMD's cl_device_topology_amd, which only some releases of Khronos' headers declare. */
struct topology {
    cl_uint type;
    cl_uchar unused[17], bus, device, function;
};
enum { TOPOLOGY_PCIE = 1 };

/* Not every header has these. They count what Kiln lacks, but AMD's runtime always answers, and so programs ask. */
enum {
    MAX_ATOMIC_COUNTERS_EXT = 0x4032,
    REAL_TIME_UNITS_GRANULARITY_AMD = 0x403A,
    MAX_REAL_TIME_QUEUES_AMD = 0x404D,
    MAX_REAL_TIME_UNITS_AMD = 0x404E,
    NUM_P2P_DEVICES_AMD = 0x4088,
    P2P_DEVICES_AMD = 0x4089,
    MAX_SEMAPHORE_SIZE_AMD = 0xF051,
};

/* In KiB: all of it and the largest block. No backend says what other processes hold, so these are upper bounds. */
static cl_int reply_free_memory(const struct kiln_device *device, struct kiln_query query)
{
    uint64_t total = device->facts.memory_bytes, used = device->bytes_in_use, left = total - KILN_MIN(used, total);
    size_t answer[] = {(size_t)(left >> 10), (size_t)(KILN_MIN(left, device->facts.largest_alloc) >> 10)};
    /* As on AMD's runtime, a program may leave room for only the first. */
    return kiln_reply(query, answer, query.value && query.capacity < sizeof answer ? sizeof *answer : sizeof answer);
}

/* cl_amd_device_attribute_query */
static cl_int reply_amd(const struct kiln_device *device, cl_device_info name, struct kiln_query query)
{
    const struct kiln_gpu *facts = &device->facts;
    const struct kiln_target *target = facts->id.target;
    switch (name) {
    case CL_DEVICE_BOARD_NAME_AMD:
        return kiln_reply_string(query, facts->board_name);
    case CL_DEVICE_PCIE_ID_AMD:
        return KILN_REPLY(query, cl_uint, facts->pci.id);
    case CL_DEVICE_TOPOLOGY_AMD: {
        struct topology topology = {TOPOLOGY_PCIE, {0}, facts->pci.bus, facts->pci.device, facts->pci.function};
        return kiln_reply(query, &topology, sizeof topology);
    }
    case CL_DEVICE_GFXIP_MAJOR_AMD:
        return KILN_REPLY(query, cl_uint, target->major);
    case CL_DEVICE_GFXIP_MINOR_AMD:
        return KILN_REPLY(query, cl_uint, target->minor);
    case CL_DEVICE_WAVEFRONT_WIDTH_AMD:
        return KILN_REPLY(query, cl_uint, target->generation->wave_size);
    case CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD:
        return KILN_REPLY(query, cl_uint,
                          target->generation->simds_per_unit * kiln_units_per_group(target->generation));
    case CL_DEVICE_SIMD_WIDTH_AMD:
        return KILN_REPLY(query, cl_uint, target->generation->simd_width);
    case CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD:
        return KILN_REPLY(query, cl_uint, 1);
    case CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD:
        return KILN_REPLY(query, cl_uint, 8); /* as AMD's runtime says; each queue has a ring of its own */
    case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD:
        return KILN_REPLY(query, size_t, KILN_DEFAULT_GROUP_SIZE);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD:
        return KILN_REPLY(query, size_t, KILN_MAX_GROUP_SIZE);
    case CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD:
        return KILN_REPLY(query, cl_uint, target->generation->lds_bytes);
    case CL_DEVICE_LOCAL_MEM_BANKS_AMD:
        return KILN_REPLY(query, cl_uint, target->generation->lds_banks);
    case CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD:
        return KILN_REPLY(query, size_t, 16 << 10); /* the scalar cache */
    case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD:
        return reply_free_memory(device, query);
    case CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD:
        return KILN_REPLY(query, cl_uint, facts->memory_bus_bits / 32);
    case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD:
        return KILN_REPLY(query, cl_uint, 4);
    case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD:
        return KILN_REPLY(query, cl_uint, 256);
    case MAX_ATOMIC_COUNTERS_EXT:
    case REAL_TIME_UNITS_GRANULARITY_AMD:
    case MAX_REAL_TIME_QUEUES_AMD:
    case MAX_REAL_TIME_UNITS_AMD:
    case NUM_P2P_DEVICES_AMD:
    case MAX_SEMAPHORE_SIZE_AMD:
        return KILN_REPLY(query, cl_uint, 0);
    case P2P_DEVICES_AMD:
        return kiln_reply(query, NULL, 0);
    case CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD:
        return KILN_REPLY(query, cl_bool, CL_FALSE);
    case CL_DEVICE_PROFILING_TIMER_OFFSET_AMD:
        return KILN_REPLY(query, cl_ulong, 0);
    default:
        return NOT_MINE;
    }
}

cl_int CL_API_CALL clGetDeviceInfo(cl_device_id handle, cl_device_info name, size_t capacity, void *value,
                                   size_t *out_size)
{
    static cl_int (*const groups[])(const struct kiln_device *, cl_device_info, struct kiln_query) = {
        reply_identity, reply_language,         reply_arithmetic, reply_execution, reply_memory,
        reply_images,   reply_pipes_and_queues, reply_absent,     reply_amd,
    };
    const struct kiln_device *device = kiln_device_from_handle(handle);
    if (!device)
        return kiln_fail_handle(CL_INVALID_DEVICE, handle);
    for (size_t i = 0; i < KILN_COUNT(groups); i++) {
        cl_int code = groups[i](device, name, (struct kiln_query){capacity, value, out_size});
        if (code != NOT_MINE)
            return code;
    }
    return kiln_reply_unknown(name);
}
