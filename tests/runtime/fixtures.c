#include "tests/runtime/fixtures.h"

#include <stdio.h>

#include "tests/support/scratch.h"

char notices[8192];

void forget_settings(void)
{
    static const char *const variables[] = {"KILN_BACKEND", "GPU_ENABLE_PAL", "KILN_TARGETS", "KILN_IDENTITY"};
    for (size_t i = 0; i < KILN_COUNT(variables); i++)
        unsetenv(variables[i]);
    /* A machine that has a GPU must pass as one that has none. */
    set("GPU_DEVICE_ORDINAL", "none");
}

void set(const char *variable, const char *value)
{
    ck_assert_int_eq(setenv(variable, value, true), 0);
}

cl_platform_id the_platform(void)
{
    cl_platform_id platform = NULL;
    cl_uint count = 0;
    expect_ok(clGetPlatformIDs(0, NULL, &count));
    ck_assert_uint_eq(count, 1);
    expect_ok(clGetPlatformIDs(count, &platform, NULL));
    return platform;
}

struct devices listed_devices(void)
{
    struct devices list = {0};
    cl_int code = clGetDeviceIDs(the_platform(), CL_DEVICE_TYPE_ALL, KILN_COUNT(list.items), list.items, &list.count);
    expect(list.count ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, code);
    return list;
}

struct devices devices_of(cl_context context)
{
    struct devices list;
    size_t size = 0;
    expect_ok(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof list.items, list.items, &size));
    list.count = (cl_uint)(size / sizeof *list.items);
    return list;
}

static void CL_CALLBACK take_notice(const char *text, const void *detail, size_t size, void *user_data)
{
    (void)detail, (void)size, (void)user_data;
    size_t used = strlen(notices);
    snprintf(notices + used, sizeof notices - used, "%s\n", text);
}

cl_context offline_context(void)
{
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)the_platform(),
                                                OFFLINE_DEVICES_AMD, 1, 0};
    cl_int code = 1;
    cl_context context = clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, take_notice, NULL, &code);
    expect_ok(code);
    return context;
}

cl_context context_for(const char *targets)
{
    set("KILN_TARGETS", targets);
    return offline_context();
}

const char *device_string(cl_device_id device, cl_device_info name)
{
    size_t size = 0;
    expect_ok(clGetDeviceInfo(device, name, 0, NULL, &size));
    char *string = test_keep(malloc(size));
    expect_ok(clGetDeviceInfo(device, name, size, string, NULL));
    return string;
}

const char *names_of(struct devices devices)
{
    struct kiln_text names = {0};
    for (cl_uint i = 0; i < devices.count; i++)
        kiln_text_printf(&names, "%s%s", i ? " " : "", device_string(devices.items[i], CL_DEVICE_NAME));
    return test_keep(kiln_text_take(&names));
}

const char *log_of(cl_program program, cl_device_id device)
{
    size_t size = 0;
    expect_ok(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size));
    char *log = test_keep(malloc(size));
    expect_ok(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL));
    return log;
}

struct kiln_span binary_of(cl_program program, cl_uint device_index)
{
    size_t sizes[64];
    void *places[64] = {0};
    expect_ok(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL));
    places[device_index] = test_keep(malloc(sizes[device_index] + 1));
    expect_ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof places, places, NULL));
    return (struct kiln_span){places[device_index], sizes[device_index]};
}

void capture_log(void)
{
    set("KILN_LOG", "all");
    ck_assert_ptr_nonnull(freopen(test_path("stderr"), "w", stderr));
}

const char *captured_log(void)
{
    fflush(stderr);
    return test_read(test_path("stderr"), NULL);
}

cl_ulong device_number(cl_device_id device, cl_device_info name)
{
    cl_ulong number = 0;
    expect_ok(clGetDeviceInfo(device, name, sizeof number, &number, NULL));
    return number;
}

cl_backend_info_kiln backend_info(const char *name)
{
    cl_backend_info_kiln infos[3];
    expect_ok(clGetPlatformInfo(the_platform(), CL_PLATFORM_BACKENDS_KILN, sizeof infos, infos, NULL));
    size_t i = 0;
    while (i + 1 < KILN_COUNT(infos) && strcmp(infos[i].name, name) != 0)
        i++;
    ck_assert_str_eq(infos[i].name, name);
    return infos[i];
}

cl_program from_source(cl_context context, const char *source)
{
    cl_int code = 1;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    expect_ok(code);
    return program;
}

cl_program built(cl_context context, const char *source, const char *options)
{
    cl_program program = from_source(context, source);
    cl_int code = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    ck_assert_msg(code == CL_SUCCESS, "%.2000s", notices);
    return program;
}
