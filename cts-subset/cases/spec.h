/*
 * Cases written from the OpenCL 3.0 specification, for any vendor. Each runs in a process of its own, on the first
 * device of the first platform.
 */
#pragma once

#include <CL/cl_ext.h>
#include <check.h>
#include <stdbool.h>
#include <string.h>

#include "base/macros.h"

#define SPEC_GROUPS(X) X(platform) X(device) X(context) X(program) X(link) X(kernel) X(compiler)

/* Each group's file defines spec_visit_GROUP() with SPEC_CASES. */
#define DECLARE(group) void spec_visit_##group(void (*visit)(const char *group_name, const TTest *test));
SPEC_GROUPS(DECLARE)
#undef DECLARE

#define SPEC_CASES(group, ...)                                                                                         \
    void spec_visit_##group(void (*visit)(const char *group_name, const TTest *test))                                  \
    {                                                                                                                  \
        const TTest *tests[] = {__VA_ARGS__};                                                                          \
        for (size_t i = 0; i < KILN_COUNT(tests); i++)                                                                 \
            visit(#group, tests[i]);                                                                                   \
    }

/* Made before each case, and released after it with all that the functions below have made. */
extern cl_platform_id platform;
extern cl_device_id device;
extern cl_context context;
void spec_set_up(void);
void spec_tear_down(void);

/* For a case that does not apply to this device. */
_Noreturn void skip(const char *why);

#define expect(code, call) ck_assert_int_eq(call, code)
#define expect_ok(call) expect(CL_SUCCESS, call)
/* For a function that gives a handle, and takes errcode_ret after these arguments. */
#define expect_refusal(code, function, ...)                                                                            \
    do {                                                                                                               \
        cl_int code_ = CL_SUCCESS;                                                                                     \
        ck_assert_ptr_null(function(__VA_ARGS__, &code_));                                                             \
        expect(code, code_);                                                                                           \
    } while (0)

/* query(cl_uint, clGetDeviceInfo, device, NAME) is the answer, whose size must be that of the type. */
#define query(type, function, ...)                                                                                     \
    __extension__({                                                                                                    \
        type value_;                                                                                                   \
        size_t size_ = 0;                                                                                              \
        expect_ok(function(__VA_ARGS__, sizeof value_, &value_, &size_));                                              \
        ck_assert_uint_eq(size_, sizeof value_);                                                                       \
        value_;                                                                                                        \
    })
/* The same for a string, whose size must count its NUL and nothing after. */
#define query_string(function, ...)                                                                                    \
    __extension__({                                                                                                    \
        size_t size_ = 0;                                                                                              \
        expect_ok(function(__VA_ARGS__, 0, NULL, &size_));                                                             \
        char *string_ = scratch(size_ + 1);                                                                            \
        expect_ok(function(__VA_ARGS__, size_, string_, NULL));                                                        \
        ck_assert_uint_eq(strlen(string_) + 1, size_);                                                                 \
        (const char *)string_;                                                                                         \
    })
#define device_info(type, name) query(type, clGetDeviceInfo, device, name)
#define build_info(type, program, name) query(type, clGetProgramBuildInfo, program, device, name)

/* A name that no query has. */
enum { NO_SUCH_QUERY = 0x7FFF };

/* Zeroed memory that lasts as long as the case. */
void *scratch(size_t size);
const char *format(const char *pattern, ...) KILN_PRINTF(1);
/* Whether `word` is an item of a list with spaces or semicolons between. */
bool has_word(const char *list, const char *word);
bool has_extension(const char *name);
void need_opencl_3(void);

cl_program from_source(const char *source);
cl_program built(const char *source, const char *options);
cl_program compiled(const char *source);
/* Links the inputs, which must give `code`. NULL if that gives no program. */
cl_program link_programs(cl_int code, const char *options, cl_uint count, const cl_program *inputs);
#define linked(options, ...)                                                                                           \
    link_programs(CL_SUCCESS, options, (cl_uint)KILN_COUNT(((cl_program[]){__VA_ARGS__})), (cl_program[]){__VA_ARGS__})
/* A new program from the binary of `program`. */
cl_program reloaded(cl_program program);
unsigned char *binary_of(cl_program program, size_t *out_size);
const char *log_of(cl_program program);
cl_kernel kernel_of(cl_program program, const char *name);

/* What one work-item of `kernel void k(global int *out)` stores. Skips the case on a device that only compiles. */
cl_int result_of(cl_program program);
