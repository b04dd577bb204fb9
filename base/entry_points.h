/* The dispatch table, and the macros that turn a row of base/entry_points.def into C. */
#pragma once

#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

/* For Windows, cl_icd.h would bring in all of Direct3D, and declare its calls with other types than the list has. */
#pragma push_macro("_WIN32")
#undef _WIN32
#include <CL/cl_newer_kiln.h>
#pragma pop_macro("_WIN32")

typedef void(CL_CALLBACK *kiln_context_notify)(const char *message, const void *detail, size_t size, void *user_data);
typedef void(CL_CALLBACK *kiln_context_destructor)(cl_context context, void *user_data);
typedef void(CL_CALLBACK *kiln_event_notify)(cl_event event, cl_int status, void *user_data);
typedef void(CL_CALLBACK *kiln_mem_notify)(cl_mem mem, void *user_data);
typedef void(CL_CALLBACK *kiln_program_notify)(cl_program program, void *user_data);
typedef void(CL_CALLBACK *kiln_native_kernel)(void *arguments);
typedef void(CL_CALLBACK *kiln_svm_free)(cl_command_queue queue, cl_uint count, void **pointers, void *user_data);

/* KILN_MAP(apply, (a, b), (c, d)) is apply(a, b), apply(c, d). */
#define KILN_MAX_PARAMETERS 14
#define KILN_MAP(apply, ...)                                                                                           \
    KILN_MAP_PICK(__VA_ARGS__, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, )(apply, __VA_ARGS__)
#define KILN_MAP_PICK(a, b, c, d, e, f, g, h, i, j, k, l, m, n, count, ...) KILN_MAP_##count
#define KILN_MAP_1(apply, last) apply last
#define KILN_MAP_2(apply, first, ...) apply first, KILN_MAP_1(apply, __VA_ARGS__)
#define KILN_MAP_3(apply, first, ...) apply first, KILN_MAP_2(apply, __VA_ARGS__)
#define KILN_MAP_4(apply, first, ...) apply first, KILN_MAP_3(apply, __VA_ARGS__)
#define KILN_MAP_5(apply, first, ...) apply first, KILN_MAP_4(apply, __VA_ARGS__)
#define KILN_MAP_6(apply, first, ...) apply first, KILN_MAP_5(apply, __VA_ARGS__)
#define KILN_MAP_7(apply, first, ...) apply first, KILN_MAP_6(apply, __VA_ARGS__)
#define KILN_MAP_8(apply, first, ...) apply first, KILN_MAP_7(apply, __VA_ARGS__)
#define KILN_MAP_9(apply, first, ...) apply first, KILN_MAP_8(apply, __VA_ARGS__)
#define KILN_MAP_10(apply, first, ...) apply first, KILN_MAP_9(apply, __VA_ARGS__)
#define KILN_MAP_11(apply, first, ...) apply first, KILN_MAP_10(apply, __VA_ARGS__)
#define KILN_MAP_12(apply, first, ...) apply first, KILN_MAP_11(apply, __VA_ARGS__)
#define KILN_MAP_13(apply, first, ...) apply first, KILN_MAP_12(apply, __VA_ARGS__)
#define KILN_MAP_14(apply, first, ...) apply first, KILN_MAP_13(apply, __VA_ARGS__)

/* A row's parameters as a function declares them, and as it passes them on. */
#define KILN_PARAMETERS(...) KILN_MAP(KILN_PARAMETER, __VA_ARGS__)
#define KILN_ARGUMENTS(...) KILN_MAP(KILN_ARGUMENT, __VA_ARGS__)
#define KILN_PARAMETER(type, name) type name
#define KILN_ARGUMENT(type, name) name

/* KILN_FAIL_##failure(code) leaves a row's function with an error. */
#define KILN_FAIL_STATUS(code) return (code)
#define KILN_FAIL_ERRCODE(code) return kiln_null_with_code(errcode_ret, (code))
#define KILN_FAIL_POINTER(code) return kiln_null_with_code(NULL, (code))
#define KILN_FAIL_NOTHING(code) return (void)(code)

static inline void *kiln_null_with_code(cl_int *out_code, cl_int code)
{
    if (out_code)
        *out_code = code;
    return NULL;
}

enum kiln_slot {
#define ENTRY(name, ...) KILN_SLOT_##name,
#include "base/entry_points.def"
#undef ENTRY
    KILN_SLOT_COUNT
};

typedef void (*kiln_function)(void);

/* Khronos' cl_icd_dispatch, but with every slot present and typed whatever the headers' age. */
union kiln_dispatch {
    struct {
#define ENTRY(name, node, result, failure, route, ...) result(CL_API_CALL *name)(KILN_PARAMETERS(__VA_ARGS__));
#include "base/entry_points.def"
#undef ENTRY
    };
    kiln_function slots[KILN_SLOT_COUNT];
};
