/* Binaries that other tools made. */
#include "tests/execution/fixture.h"

START_TEST(each_linked_object_prints_its_own_formats)
{
    const char *gpu = device_id().target->name, *both = test_path("both.co");
    test_expect_exit(0, test_run(KILN_COMMAND, "compile", "-t", gpu, "-S", "--out-dir", test_path(""),
                                 test_write("a.cl", "kernel void a() { printf(\"first %d, \", 1); }"),
                                 test_write("b.cl", "kernel void b() { printf(\"second %d %d\", 2, 3); }")));
    test_expect_exit(0, test_run("clang-19", "--target=amdgcn-amd-amdhsa", test_format("-mcpu=%s", gpu),
                                 "-mcode-object-version=4", "-o", both, test_path(test_format("a.%s.s", gpu)),
                                 test_path(test_format("b.%s.s", gpu))));
    const char *output = capture_output();
    launch(queue, kernel_from(both, "a"), 1, NULL);
    launch(queue, kernel_from(both, "b"), 1, NULL);
    OK(clFinish(queue));
    ck_assert_str_eq(test_read(output, NULL), "first 1, second 2 3");
}
END_TEST

/* For a GPU that no generic target covers, this tries only the bundle. */
START_TEST(generic_code_runs_out_of_a_compressed_bundle)
{
    const struct kiln_target *gpu = device_id().target, *target = gpu;
    for (size_t i = kiln_target_count; kiln_target_at(i); i++)
        if (kiln_target_covers(kiln_target_at(i), gpu) && kiln_target_at(i)->first_clang <= 19)
            target = kiln_target_at(i);
    const char *source = "kernel void k(global int *out) { out[__builtin_amdgcn_workitem_id_x()] = 42; }";
    const char *ecc = gpu->flags & KILN_TARGET_SRAMECC ? "+sramecc-support" : "-sramecc-support";
    test_expect_exit(0, test_run("clang-19", "--target=amdgcn-amd-amdhsa", test_format("-mcpu=%s", target->name),
                                 "-mcode-object-version=6", "-Xclang", "-target-feature", "-Xclang", ecc, "-nogpulib",
                                 "-O2", test_write("k.cl", source), "-o", test_path("k.co")));
    test_expect_exit(
        0, test_run("clang-offload-bundler-19", "--compress", "--type=o",
                    test_format("--targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--%s", target->name),
                    "--input=/dev/null", "--input", test_path("k.co"), "--output", test_path("k.bundle")));

    cl_int numbers[2] = {0};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers);
    cl_kernel kernel = kernel_from(test_path("k.bundle"), "k");
    SET_ARGUMENT(kernel, 0, cl_mem, buffer);
    launch(queue, kernel, 2, NULL);
    read_buffer(buffer, numbers, sizeof numbers);
    ck_assert(numbers[0] == 42 && numbers[1] == 42);
}
END_TEST

void add_binary_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "binaries", NULL);
    tcase_add_test(tests, each_linked_object_prints_its_own_formats);
    tcase_add_test(tests, generic_code_runs_out_of_a_compressed_bundle);
}
