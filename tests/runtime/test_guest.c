/* The platform as a guest in a process that has threads, forks, unloads libraries and calls it while exiting. */
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/entry_points.h"
#include "os/thread.h"
#include "tests/runtime/fixtures.h"

static const char *source = "kernel void k(global int *out) { *out = 1; }";

/* Asserts nothing, so that it can run where Check cannot hear. */
static bool build_through(const union kiln_dispatch *cl)
{
    cl_context context = cl->clCreateContextFromType(NULL, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
    cl_program program = cl->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    return !cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL) &&
           !cl->clReleaseKernel(cl->clCreateKernel(program, "k", NULL)) && !cl->clReleaseProgram(program) &&
           !cl->clReleaseContext(context);
}

static const union kiln_dispatch *dispatch_of(cl_platform_id platform)
{
    return *(const union kiln_dispatch **)platform;
}

static void set_up(void)
{
    forget_settings();
    set("KILN_TARGETS", "gfx900,gfx906");
    set("KILN_CACHE", "0");
}

static void open_build_and_close(void)
{
    void *library = dlopen(TEST_PLATFORM, RTLD_NOW);
    ck_assert_msg(library, "%s", dlerror());
    ck_assert_ptr_null(dlsym(library, "clBuildProgram"));
    ck_assert_ptr_null(dlsym(library, "kiln_build"));
    cl_platform_id platform = NULL;
    expect_ok(((clIcdGetPlatformIDsKHR_fn)dlsym(library, "clIcdGetPlatformIDsKHR"))(1, &platform, NULL));
    ck_assert(build_through(dispatch_of(platform)));
    ck_assert_int_eq(dlclose(library), 0);
}

START_TEST(gathers_nothing_over_dlopen_and_dlclose)
{
    open_build_and_close();
    size_t descriptors = test_count_entries("/proc/self/fd");
    for (int i = 0; i < 3; i++)
        open_build_and_close();
    ck_assert_uint_eq(test_count_entries("/proc/self/fd"), descriptors);
}
END_TEST

START_TEST(builds_on_both_sides_of_a_fork)
{
    const union kiln_dispatch *cl = dispatch_of(the_platform());
    ck_assert(build_through(cl));
    pid_t child = fork();
    if (child == 0)
        _exit(!build_through(cl));
    ck_assert(build_through(cl));
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST

static const union kiln_dispatch *call_when_exiting;

__attribute__((destructor)) static void build_late(void)
{
    if (call_when_exiting && !build_through(call_when_exiting))
        _exit(EXIT_FAILURE);
}

START_TEST(builds_from_a_late_destructor)
{
    /* Check fails a test whose process ends badly. */
    call_when_exiting = dispatch_of(the_platform());
    ck_assert(build_through(call_when_exiting));
}
END_TEST

struct builder {
    struct kiln_thread thread;
    cl_program program;
    cl_device_id device;
    cl_int code;
};

static void build_one_device(void *argument)
{
    struct builder *builder = argument;
    builder->code = clBuildProgram(builder->program, 1, &builder->device, NULL, NULL, NULL);
}

START_TEST(builds_one_program_for_two_devices_from_two_threads)
{
    cl_context context = offline_context();
    cl_program program = from_source(context, source);
    struct builder builders[2];
    for (size_t i = 0; i < KILN_COUNT(builders); i++) {
        builders[i] = (struct builder){.program = program, .device = devices_of(context).items[i]};
        ck_assert(kiln_thread_start(&builders[i].thread, build_one_device, &builders[i]));
    }
    for (size_t i = 0; i < KILN_COUNT(builders); i++) {
        cl_build_status status;
        do {
            kiln_thread_yield();
            clGetProgramBuildInfo(program, builders[i].device, CL_PROGRAM_BUILD_STATUS, sizeof status, &status, NULL);
        } while (status == CL_BUILD_NONE || status == CL_BUILD_IN_PROGRESS);
        kiln_thread_join(&builders[i].thread);
        expect_ok(builders[i].code);
        ck_assert_uint_gt(binary_of(program, (cl_uint)i).size, 0);
    }
    expect_ok(clReleaseProgram(program));
    expect_ok(clReleaseContext(context));
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("guest");
    TCase *cases = test_add_case(suite, "host", gathers_nothing_over_dlopen_and_dlclose, builds_on_both_sides_of_a_fork,
                                 builds_from_a_late_destructor, builds_one_program_for_two_devices_from_two_threads);
    tcase_add_checked_fixture(cases, set_up, NULL);
    return suite;
}
