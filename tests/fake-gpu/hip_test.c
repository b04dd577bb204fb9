/* AMD's HIP runtime, with its default settings, loads and runs a binary from `kiln compile`. */
#include "tests/fake-gpu/client.h"
#include "tests/support/scratch.h"

enum { COUNT = 1024, GROUP = 256, TO_DEVICE = 1, TO_HOST = 2 };

static const char source[] = "kernel void shuffle(global int *to, global const int *from, int step) {\n"
                             "    local int shared[256];\n"
                             "    volatile int copies[100];\n"
                             "    int i = get_global_id(0);\n"
                             "    shared[get_local_id(0)] = from[i];\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                             "    for (int k = 0; k < 100; k++)\n"
                             "        copies[k] = shared[255 - get_local_id(0)] + k * step;\n"
                             "    to[i] = copies[i % 100];\n"
                             "}\n";

/* The package has no headers. Every function returns a hipError_t, and its handles are pointers. */
int hipModuleLoad(void **module, const char *path);
int hipModuleGetFunction(void **function, void *module, const char *name);
int hipModuleLaunchKernel(void *function, unsigned groups_x, unsigned groups_y, unsigned groups_z, unsigned size_x,
                          unsigned size_y, unsigned size_z, unsigned local_bytes, void *stream, void **arguments,
                          void **extra);
int hipMalloc(void **memory, size_t size);
int hipMemcpy(void *to, const void *from, size_t size, int direction);
int hipEventCreate(void **event);
int hipEventRecord(void *event, void *stream);
int hipEventSynchronize(void *event);

static void *find(const char *name)
{
    void *library = dlopen(TEST_HIP, RTLD_NOW);
    void *function = library ? dlsym(library, name) : NULL;
    ck_assert_msg(function, "%s", dlerror());
    return function;
}

#define HIP(name, ...) ck_assert_int_eq(((__typeof__(name) *)find(#name))(__VA_ARGS__), 0)

static const char *const targets[] = {"gfx906", "gfx942", "gfx1030", "gfx1100"};

START_TEST(a_kiln_binary_gives_the_right_results)
{
    setenv("FAKE_GPU_TARGETS", targets[_i], 1);
    test_write("shuffle.cl", source);
    const char *binary = test_path("shuffle.co");
    const struct kiln_process_result *built =
        test_run(KILN_COMMAND, "compile", "-t", targets[_i], "-o", binary, test_path("shuffle.cl"));
    ck_assert_msg(built->exit_code == 0, "%s", built->errors);

    int values[COUNT], expected[2][COUNT];
    for (int i = 0; i < COUNT; i++)
        values[i] = expected[0][i] = 3 * i - 1000;
    void *module, *kernel, *event, *buffers[2];
    HIP(hipModuleLoad, &module, binary);
    HIP(hipModuleGetFunction, &kernel, module, "shuffle");
    HIP(hipEventCreate, &event);
    HIP(hipMalloc, &buffers[0], sizeof values);
    HIP(hipMalloc, &buffers[1], sizeof values);
    HIP(hipMemcpy, buffers[0], values, sizeof values, TO_DEVICE);

    /* One launch follows another, and one follows a wait by the host. */
    for (int step = 1; step <= 3; step++) {
        int to = step % 2;
        void *arguments[] = {&buffers[to], &buffers[!to], &step};
        HIP(hipModuleLaunchKernel, kernel, COUNT / GROUP, 1, 1, GROUP, 1, 1, 0, NULL, arguments, NULL);
        for (int i = 0; i < COUNT; i++)
            expected[to][i] = expected[!to][i ^ (GROUP - 1)] + i % 100 * step;
        if (step == 2) {
            HIP(hipEventRecord, event, NULL);
            HIP(hipEventSynchronize, event);
        }
    }
    HIP(hipMemcpy, values, buffers[1], sizeof values, TO_HOST);
    ck_assert_no_violation();
    ck_assert_mem_eq(values, expected[1], sizeof values);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("hip");
    TCase *tests = tcase_create("hip");
    tcase_add_loop_test(tests, a_kiln_binary_gives_the_right_results, 0, KILN_COUNT(targets));
    suite_add_tcase(suite, tests);
    return suite;
}
