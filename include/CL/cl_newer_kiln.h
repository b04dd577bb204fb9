/* What Kiln uses of OpenCL that older Khronos headers lack. Beside newer headers, each part steps aside. */
#pragma once

#include <CL/cl_layer.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* OpenCL 3.1 */
#ifndef CL_VERSION_3_1
extern CL_API_ENTRY cl_int CL_API_CALL clGetKernelSuggestedLocalWorkSize(cl_command_queue command_queue,
                                                                         cl_kernel kernel, cl_uint work_dim,
                                                                         const size_t *global_work_offset,
                                                                         const size_t *global_work_size,
                                                                         size_t *suggested_local_work_size);
#endif

/* cl_khr_icd 2.0 */
#ifndef CL_ICD2_TAG_KHR
#if INTPTR_MAX == INT32_MAX
#define CL_ICD2_TAG_KHR ((intptr_t)0x434C3331)
#else
#define CL_ICD2_TAG_KHR ((intptr_t)0x4F50454E434C3331)
#endif
typedef void *(CL_API_CALL *clIcdGetFunctionAddressForPlatformKHR_fn)(cl_platform_id platform, const char *func_name);
typedef cl_int(CL_API_CALL *clIcdSetPlatformDispatchDataKHR_fn)(cl_platform_id platform, void *dispatch_data);
#endif

/* cl_khr_icd_unloadable */
#ifndef CL_PLATFORM_UNLOADABLE_KHR
#define CL_PLATFORM_UNLOADABLE_KHR 0x0921
#endif

/* cl_loader_info */
#ifndef CL_ICDL_OCL_VERSION
typedef cl_uint cl_icdl_info;
#define CL_ICDL_OCL_VERSION 1
#define CL_ICDL_VERSION 2
#define CL_ICDL_NAME 3
#define CL_ICDL_VENDOR 4
typedef cl_int(CL_API_CALL *clGetICDLoaderInfoOCLICD_fn)(cl_icdl_info param_name, size_t param_value_size,
                                                         void *param_value, size_t *param_value_size_ret);
#endif

/* cl_loader_layers 1.0.1 */
#ifndef CL_LAYER_PROPERTIES_LIST_END
typedef cl_properties cl_layer_properties;
#define CL_LAYER_PROPERTIES_LIST_END ((cl_layer_properties)0)
typedef cl_int(CL_API_CALL *clInitLayerWithProperties_fn)(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                                                          cl_uint *num_entries_ret,
                                                          const cl_icd_dispatch **layer_dispatch_ret,
                                                          const cl_layer_properties *properties);
typedef cl_int(CL_API_CALL *clDeinitLayer_fn)(void);
extern CL_API_ENTRY cl_int CL_API_CALL clInitLayerWithProperties(cl_uint num_entries,
                                                                 const cl_icd_dispatch *target_dispatch,
                                                                 cl_uint *num_entries_ret,
                                                                 const cl_icd_dispatch **layer_dispatch_ret,
                                                                 const cl_layer_properties *properties);
extern CL_API_ENTRY cl_int CL_API_CALL clDeinitLayer(void);
#endif

#ifdef __cplusplus
}
#endif
