#include "compiler/features.h"

#include "base/macros.h"

#define LATER_EXTENSION(name, needs, language) {#name, KILN_CL_VERSION(1, 0), KILN_FEATURE_EXTENSION, needs, language}
#define EXTENSION(name, needs) {#name, KILN_CL_VERSION(1, 0), KILN_FEATURE_EXTENSION, needs, 0}
#define API_EXTENSION(name, needs) {#name, KILN_CL_VERSION(1, 0), KILN_FEATURE_API_EXTENSION, needs, 0}
#define OPENCL_C(name, needs) {"__opencl_c_" #name, KILN_CL_VERSION(3, 0), KILN_FEATURE_OPENCL_C, needs, 0}

const struct kiln_feature kiln_features[] = {
    EXTENSION(cl_khr_byte_addressable_store, 0),
    EXTENSION(cl_khr_fp16, 0),
    EXTENSION(cl_khr_fp64, 0),
    EXTENSION(cl_khr_global_int32_base_atomics, 0),
    EXTENSION(cl_khr_global_int32_extended_atomics, 0),
    EXTENSION(cl_khr_local_int32_base_atomics, 0),
    EXTENSION(cl_khr_local_int32_extended_atomics, 0),
    EXTENSION(cl_khr_int64_base_atomics, 0),
    EXTENSION(cl_khr_int64_extended_atomics, 0),
    LATER_EXTENSION(cl_khr_subgroups, 0, 200),
    EXTENSION(cl_khr_3d_image_writes, KILN_TARGET_IMAGES),
    LATER_EXTENSION(cl_khr_depth_images, KILN_TARGET_IMAGES, 120),
    EXTENSION(cl_amd_media_ops, 0),
    EXTENSION(cl_amd_media_ops2, 0),

    API_EXTENSION(cl_khr_icd, 0),
    API_EXTENSION(cl_khr_image2d_from_buffer, KILN_TARGET_IMAGES),
    API_EXTENSION(cl_ext_cxx_for_opencl, 0),
    API_EXTENSION(cl_amd_device_attribute_query, 0),

    OPENCL_C(3d_image_writes, KILN_TARGET_IMAGES),
    OPENCL_C(atomic_order_acq_rel, 0),
    OPENCL_C(atomic_order_seq_cst, 0),
    OPENCL_C(atomic_scope_all_devices, 0),
    OPENCL_C(atomic_scope_device, 0),
    OPENCL_C(device_enqueue, 0),
    OPENCL_C(fp64, 0),
    OPENCL_C(generic_address_space, 0),
    OPENCL_C(images, KILN_TARGET_IMAGES),
    OPENCL_C(int64, 0),
    OPENCL_C(pipes, 0),
    OPENCL_C(program_scope_global_variables, 0),
    OPENCL_C(read_write_images, KILN_TARGET_IMAGES),
    OPENCL_C(subgroups, 0),
    OPENCL_C(work_group_collective_functions, 0),
};
const size_t kiln_feature_count = KILN_COUNT(kiln_features);

#define LANGUAGE(name, major, minor, is_cxx) {name, (major) * 100 + (minor) * 10, KILN_CL_VERSION(major, minor), is_cxx}
#define C(major, minor) LANGUAGE("CL" #major "." #minor, major, minor, false)
#define CXX(suffix, major) LANGUAGE("CLC++" suffix, major, 0, true)

const struct kiln_language kiln_languages[] = {
    CXX("", 2), CXX("1.0", 2), CXX("2021", 3), C(1, 0), C(1, 1), C(1, 2), C(2, 0), C(3, 0),
};
const size_t kiln_language_count = KILN_COUNT(kiln_languages);
