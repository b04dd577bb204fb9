#include "tests/execution/fixture.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/thread.h"

cl_device_id device, second_device;
cl_context context;
cl_command_queue queue;
char last_reason[1024];

static struct {
    void *object;
    cl_int (*release)(void *object);
} kept[1024];
static size_t kept_count;

void *keep(void *object, cl_int (*release)(void *object))
{
    ck_assert_msg(object, "not made: %s", last_reason);
    ck_assert_uint_lt(kept_count, KILN_COUNT(kept));
    kept[kept_count].object = object;
    kept[kept_count++].release = release;
    return object;
}

#define DEFINE_RELEASE(kind, function)                                                                                 \
    cl_int release_##kind(void *handle)                                                                                \
    {                                                                                                                  \
        return function(handle);                                                                                       \
    }
DEFINE_RELEASE(mem, clReleaseMemObject)
DEFINE_RELEASE(queue, clReleaseCommandQueue)
DEFINE_RELEASE(device_queue, clReleaseCommandQueue)
DEFINE_RELEASE(event, clReleaseEvent)
DEFINE_RELEASE(sampler, clReleaseSampler)
DEFINE_RELEASE(kernel, clReleaseKernel)

cl_command_queue make_queue(cl_device_id on, cl_command_queue_properties flags)
{
    return KEEP(queue, clCreateCommandQueue(context, on, flags, NULL));
}

cl_mem make_buffer(cl_mem_flags flags, size_t size, void *host)
{
    return KEEP(mem, clCreateBuffer(context, flags, size, host, NULL));
}

cl_mem make_sub_buffer(cl_mem parent, cl_mem_flags flags, size_t origin, size_t size)
{
    cl_buffer_region region = {origin, size};
    return KEEP(mem, clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL));
}

cl_event make_user_event(void)
{
    return KEEP(event, clCreateUserEvent(context, NULL));
}

cl_kernel make_kernel(const char *source, const char *options)
{
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    char log[2048] = "";
    cl_int error = clBuildProgram(program, 0, NULL, options, NULL, NULL);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    ck_assert_msg(error == CL_SUCCESS, "%s\n%s", last_reason, log);
    cl_kernel kernel = KEEP(kernel, clCreateKernel(program, "k", NULL));
    OK(clReleaseProgram(program));
    return kernel;
}

cl_kernel make_divided_kernel(const char *source, const char *options, unsigned long fewest_parts)
{
    const char *path = test_write("log", "");
    int usual = dup(STDERR_FILENO), file = open(path, O_WRONLY);
    ck_assert(usual >= 0 && dup2(file, STDERR_FILENO) >= 0 && setenv("KILN_LOG", "compiler", 1) == 0);
    cl_kernel kernel = make_kernel(source, test_format("-kcache-disable %s", options));
    ck_assert(unsetenv("KILN_LOG") == 0 && dup2(usual, STDERR_FILENO) >= 0 && close(usual) == 0 && close(file) == 0);
    const char *log = test_read(path, NULL), *count = strstr(log, "built in ");
    ck_assert_msg(count && strtoul(count + strlen("built in "), NULL, 10) >= fewest_parts, "too few parts:\n%s", log);
    return kernel;
}

cl_kernel make_sibling(cl_kernel kernel, const char *name)
{
    return KEEP(kernel, clCreateKernel(INFO(cl_program, clGetKernelInfo, kernel, CL_KERNEL_PROGRAM), name, NULL));
}

struct kiln_target_id device_id(void)
{
    char name[64];
    struct kiln_target_id id;
    OK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    ck_assert(kiln_target_id_parse(name, &id, NULL));
    return id;
}

cl_kernel kernel_from(const char *binary_path, const char *name)
{
    size_t size;
    const unsigned char *bytes = (const unsigned char *)test_read(binary_path, &size);
    cl_int code;
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, &code);
    ck_assert_msg(program, "%s", last_reason);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = KEEP(kernel, clCreateKernel(program, name, &code));
    OK(clReleaseProgram(program));
    return kernel;
}

cl_kernel link_and_store(const char *sources[2], const char *options[2])
{
    cl_program units[2];
    for (size_t i = 0; i < 2; i++) {
        units[i] = clCreateProgramWithSource(context, 1, &sources[i], NULL, NULL);
        ck_assert_msg(!clCompileProgram(units[i], 0, NULL, options[i], 0, NULL, NULL, NULL, NULL), "%s", last_reason);
    }
    cl_int code;
    cl_program program = clLinkProgram(context, 0, NULL, "", 2, units, NULL, NULL, &code);
    ck_assert_msg(code == CL_SUCCESS, "%s", last_reason);
    ck_assert_uint_eq(INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 1);
    size_t size = INFO(size_t, clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES);
    void *binary = malloc(size);
    OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    OK(clReleaseProgram(program) | clReleaseProgram(units[0]) | clReleaseProgram(units[1]));
    const char *path = test_write_bytes("linked.co", binary, size);
    free(binary);
    return kernel_from(path, "k");
}

cl_kernel make_step_kernel(cl_mem buffer)
{
    cl_kernel kernel = make_kernel("kernel void k(global uint *n, uint step) {"
                                   "    n[get_global_id(0)] = 3 * n[get_global_id(0)] + step;"
                                   "}",
                                   NULL);
    SET_ARGUMENT(kernel, 0, cl_mem, buffer);
    SET_ARGUMENT(kernel, 1, cl_uint, 1);
    return kernel;
}

void launch(cl_command_queue on, cl_kernel kernel, size_t size, cl_event *out_event)
{
    cl_int error = clEnqueueNDRangeKernel(on, kernel, 1, NULL, &size, NULL, 0, NULL, out_event);
    ck_assert_msg(error == CL_SUCCESS, "%d: %s", error, last_reason);
    if (out_event)
        KEEP(event, *out_event);
}

void read_buffer(cl_mem buffer, void *out_bytes, size_t size)
{
    cl_int error = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, size, out_bytes, NO_EVENTS);
    ck_assert_msg(error == CL_SUCCESS, "%d: %s", error, last_reason);
}

cl_int status_of(cl_event event)
{
    return INFO(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

cl_int finish_and_see(cl_event event)
{
    cl_int result = clFinish(queue);
    EXPECT(result, status_of(event));
    return result;
}

const char *capture_output(void)
{
    const char *path = test_write("output", "");
    ck_assert_ptr_nonnull(freopen(path, "w", stdout));
    return path;
}

void fill_randomly(void *bytes, size_t size, uint64_t *seed)
{
    for (size_t i = 0; i < size; i++)
        ((unsigned char *)bytes)[i] = (unsigned char)test_random(seed);
}

static void CL_CALLBACK note_reason(const char *reason, const void *detail, size_t size, void *user_data)
{
    (void)detail, (void)size, (void)user_data;
    static struct kiln_mutex lock;
    kiln_mutex_lock(&lock);
    snprintf(last_reason, sizeof last_reason, "%s", reason);
    kiln_mutex_unlock(&lock);
}

static void set_up(cl_uint device_count)
{
    cl_platform_id platform;
    cl_device_id devices[2] = {0};
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, device_count, devices, NULL));
    device = devices[0];
    second_device = devices[1];
    context = clCreateContext(NULL, device_count, devices, note_reason, NULL, NULL);
    ck_assert_ptr_nonnull(context);
    queue = make_queue(device, 0);
}

void set_up_one_device(void)
{
    set_up(1);
}

static void set_up_two_devices(void)
{
    set_up(2);
}

void release_kept(void)
{
    for (size_t i = 0; i < kept_count; i++)
        if (kept[i].release == release_queue)
            OK(clFinish(kept[i].object));
    for (; kept_count > 0; kept_count--)
        OK(kept[kept_count - 1].release(kept[kept_count - 1].object));
}

void tear_down(void)
{
    release_kept();
    ck_assert_uint_eq(INFO(cl_uint, clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT), 1);
    OK(clReleaseContext(context));
}

TCase *add_case(Suite *suite, const char *name, const char *tags)
{
    TCase *tests = tcase_create(name);
    tcase_set_tags(tests, tags);
    tcase_add_checked_fixture(tests, tags && strstr(tags, "two-devices") ? set_up_two_devices : set_up_one_device,
                              tear_down);
    suite_add_tcase(suite, tests);
    return tests;
}
