/* Mesa's OpenCL driver on the fake: machine code and command streams that owe nothing to Kiln. */
#include <CL/cl_icd.h>
#include <stdio.h>

#include "tests/fake-gpu/client.h"

enum { COUNT = 1024, GROUP = 256 };

#define ck_assert_cl(call) ck_assert_int_eq(call, CL_SUCCESS)

static const char *source =
    "kernel void arithmetic(global int *to, global const int *from) {\n"
    "    int i = get_global_id(0);\n"
    "    to[i] = from[i] * 7 / (i % 5 + 1) + (int)sqrt((float)(i * i) + 0.5f) + (int)((double)i / 3.0);\n"
    "}\n"
    "kernel void reverse_groups(global int *to, global const int *from) {\n"
    "    local int shared[256];\n"
    "    shared[get_local_id(0)] = from[get_global_id(0)];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    to[get_global_id(0)] = shared[255 - get_local_id(0)];\n"
    "}\n"
    "kernel void through_scratch(global int *to, global const int *from) {\n"
    "    int i = get_global_id(0);\n"
    "    volatile int copies[100];\n"
    "    for (int k = 0; k < 100; k++)\n"
    "        copies[k] = from[i] + k;\n"
    "    to[i] = copies[i % 100];\n"
    "}\n"
    "kernel void add_up(global int *to, global const int *from) {\n"
    "    atomic_add(&to[get_global_id(0) % 4], from[get_global_id(0)]);\n"
    "}\n";

/* libclc has one library for all GPUs, under each one's name, and Debian's names end at gfx906. */
KILN_EXPORT int open(const char *path, int flags, unsigned mode);
int open(const char *path, int flags, unsigned mode)
{
    char known[256];
    const char *name = strstr(path, "/clc/gfx1");
    if (name)
        snprintf(known, sizeof known, "%.*s/clc/gfx906%s", (int)(name - path), path, strchr(name, '-'));
    return ((__typeof__(open) *)dlsym(RTLD_NEXT, "open"))(name ? known : path, flags, mode);
}

static const cl_icd_dispatch *cl;
static cl_context context;
static cl_command_queue queue;
static cl_program program;

/* Straight through the driver's dispatch table, so that no loader is involved. */
static void start_mesa(void)
{
    void *mesa = dlopen(TEST_MESA, RTLD_NOW);
    ck_assert_msg(mesa, "%s", dlerror());
    void *(*find)(const char *) = (void *(*)(const char *))dlsym(mesa, "clGetExtensionFunctionAddress");
    clIcdGetPlatformIDsKHR_fn get_platforms = (clIcdGetPlatformIDsKHR_fn)find("clIcdGetPlatformIDsKHR");
    cl_platform_id platform;
    cl_device_id device;
    ck_assert_cl(get_platforms(1, &platform, NULL));
    cl = *(const cl_icd_dispatch **)platform;
    ck_assert_cl(cl->clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    context = cl->clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = cl->clCreateCommandQueue(context, device, 0, NULL);
    program = cl->clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    ck_assert_cl(cl->clBuildProgram(program, 1, &device, "", NULL, NULL));
}

static cl_mem upload(int *values)
{
    return cl->clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, COUNT * sizeof(*values), values, NULL);
}

static void launch(const char *name, cl_mem to, cl_mem from)
{
    cl_kernel kernel = cl->clCreateKernel(program, name, NULL);
    ck_assert_cl(cl->clSetKernelArg(kernel, 0, sizeof(to), &to));
    ck_assert_cl(cl->clSetKernelArg(kernel, 1, sizeof(from), &from));
    ck_assert_cl(cl->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){COUNT}, &(size_t){GROUP}, 0, NULL, NULL));
}

static void check_holds(cl_mem buffer, const int *expected)
{
    int values[COUNT];
    ck_assert_cl(cl->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(values), values, 0, NULL, NULL));
    ck_assert_no_violation();
    for (int i = 0; i < COUNT; i++)
        ck_assert_int_eq(values[i], expected[i]);
}

static const char *const targets[] = {"gfx906", "gfx902", "gfx803", "gfx1010", "gfx1030", "gfx1100"};

START_TEST(a_chain_of_kernels_gives_the_right_results)
{
    setenv("FAKE_GPU_TARGETS", targets[_i], 1);
    start_mesa();
    int input[COUNT], computed[COUNT], shuffled[COUNT], sums[COUNT] = {0};
    for (int i = 0; i < COUNT; i++) {
        input[i] = 3 * i - 1000;
        computed[i] = input[i] * 7 / (i % 5 + 1) + i + i / 3;
    }
    cl_mem a = upload(input), b = upload(sums), c = upload(sums), total = upload(sums);
    for (int i = 0; i < COUNT; i++) {
        shuffled[i] = computed[i ^ (GROUP - 1)] + i % 100;
        sums[i % 4] += shuffled[i];
    }

    launch("arithmetic", b, a);
    launch("reverse_groups", c, b);
    launch("through_scratch", a, c);
    launch("add_up", total, a);
    ck_assert_cl(cl->clEnqueueCopyBuffer(queue, total, c, 0, 0, sizeof(sums), 0, NULL, NULL));
    check_holds(b, computed);
    check_holds(a, shuffled);
    check_holds(c, sums);
    ck_assert_uint_ge(COUNTER(dispatches), 4);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("mesa");
    TCase *tests = tcase_create("mesa");
    tcase_add_loop_test(tests, a_chain_of_kernels_gives_the_right_results, 0, KILN_COUNT(targets));
    suite_add_tcase(suite, tests);
    return suite;
}
