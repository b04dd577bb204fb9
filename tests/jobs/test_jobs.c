/* Files, logs, limits and failures of single jobs. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/jobs/request.h"
#include "tests/jobs/plan.h"
#include "tests/support/support.h"

static const char *log_of(const struct kiln_job_result *result)
{
    return kiln_text_string(&result->log);
}

static const char *const varied_sources[] = {
    small_kernel,
    "kernel void k(global double *a) { a[0] = pow(a[1], a[2]) + tgamma(a[3]) + __FILE__[get_local_id(0)]; }",
    "kernel void k(read_only image2d_t i, write_only image2d_t o) { write_imageui(o, (int2)(0), read_imageui(i, "
    "(int2)(1))); }",
    "kernel void k(global int *a) { int unused; a[0] == 1; atomic_add(a, 1); barrier(CLK_LOCAL_MEM_FENCE); }",
};
static const char *const varied_options[] = {"-O3", "-O0", "-debug-info-kind=constructor"};

START_TEST(the_same_bytes_come_either_way_from_any_folder)
{
    const char *source = varied_sources[(size_t)_i % KILN_COUNT(varied_sources)];
    const char *option = varied_options[(size_t)_i % KILN_COUNT(varied_options)];
    struct kiln_job_result results[2];
    for (int i = 0; i < 2; i++) {
        struct plan plan;
        plan_init(&plan, i % ways_to_run(), source);
        plan_add_option(&plan, option);
        plan.job.folder = i ? test_path("") : "/";
        kiln_job_run(&plan.job, &results[i]);
        plan_finish(&plan);
        ck_assert_msg(results[i].end == KILN_JOB_SUCCEEDED, "%s", log_of(&results[i]));
    }
    ck_assert(kiln_spans_equal(kiln_text_span(&results[0].outputs[OUTPUT_BINARY]),
                               kiln_text_span(&results[1].outputs[OUTPUT_BINARY])));
    ck_assert_str_eq(log_of(&results[0]), log_of(&results[1]));
    kiln_job_result_finish(&results[0]);
    kiln_job_result_finish(&results[1]);
}
END_TEST

START_TEST(inputs_stand_among_real_files)
{
    test_write("dir/source.cl", "#error the input should hide this file\n");
    test_write("dir/beside.h", "#define A 1\n");
    struct plan plan;
    plan_init(&plan, _i,
              "#include \"beside.h\"\n#include <x/../x/a\\b;é.h>\nkernel void k(global int *a) { *a = A + B; }");
    plan.inputs[plan.job.input_count++] = (struct kiln_job_input){"<headers>/x/a\\b;é.h", kiln_span_of("#define B 2")};
    plan_add_option(&plan, "-I<headers>");
    ck_assert_int_eq(chdir(test_path("")), 0);

    const char *includes = kiln_text_string(&plan_expect(&plan, KILN_JOB_SUCCEEDED)->outputs[OUTPUT_INCLUDES]);
    ck_assert_contains(includes, " dir/beside.h");
    ck_assert_lacks(includes, "/proc");
}
END_TEST

START_TEST(links_lead_where_they_do_for_plain_clang)
{
    test_write("real/parent.h", "#define A 1\n");
    test_write("real/include/child.h", "#include \"../parent.h\"\n");
    ck_assert_int_eq(symlink("real/include", test_path("link")), 0);
    struct plan plan;
    plan_init(&plan, _i, "#include <child.h>\nkernel void k(global int *a) { *a = A; }");
    plan_add_option(&plan, "-Ilink");
    plan.job.folder = test_path("");
    plan_expect(&plan, KILN_JOB_SUCCEEDED);
}
END_TEST

START_TEST(thousands_of_inputs)
{
    enum { COUNT = 3000 };
    static struct kiln_job_input inputs[COUNT + 1];
    static char names[COUNT][24];
    struct plan plan;
    plan_init(&plan, _i, "#include \"2999.h\"\n");
    inputs[COUNT] = plan.inputs[0];
    for (int i = 0; i < COUNT; i++) {
        snprintf(names[i], sizeof names[i], "dir/%d.h", i);
        inputs[i] = (struct kiln_job_input){names[i], kiln_span_of(small_kernel)};
    }
    plan.job.inputs = inputs;
    plan.job.input_count = KILN_COUNT(inputs);
    plan_expect(&plan, KILN_JOB_SUCCEEDED);
}
END_TEST

START_TEST(logs_use_the_plans_names)
{
    struct plan plan;
    plan_init(&plan, _i, "\nkernel void k(void) { oops; }");
    ck_assert(kiln_starts_with(log_of(plan_expect(&plan, KILN_JOB_FAILED)), "dir/source.cl:2:23: error: "));

    plan_init(&plan, _i, "void missing(void); kernel void k(void) { missing(); }");
    const char *log = log_of(plan_expect(&plan, KILN_JOB_FAILED));
    ck_assert_contains(log, ": error: undefined hidden symbol: missing");
    ck_assert_contains(log, "<object>");
    ck_assert_lacks(log, "/proc");
}
END_TEST

START_TEST(the_back_end_reports_the_source_line)
{
    struct plan plan;
    plan_init(&plan, _i, "\n\nkernel void k(global int *a) { local volatile int big[99999]; *a = big[*a]; }");
    const char *log = log_of(plan_expect(&plan, KILN_JOB_FAILED));
    ck_assert_contains(log, "dir/source.cl:3:");
    ck_assert_contains(log, "local memory");
}
END_TEST

START_TEST(a_crash_costs_one_job)
{
    struct plan plan;
    plan_init(&plan, _i, "#pragma clang __debug crash\n");
    ck_assert_contains(log_of(plan_expect(&plan, KILN_JOB_CRASHED)), "the compiler crashed");
    expect_small_build(_i);
}
END_TEST

START_TEST(time_is_limited)
{
    struct plan plan;
    plan_init(&plan, _i, endless_source);
    plan.job.limits.seconds = 1;
    ck_assert_contains(log_of(plan_expect(&plan, KILN_JOB_OVER_LIMIT)), "limit of 1 s (KILN_BUILD_TIMEOUT)");
    expect_small_build(_i);
}
END_TEST

START_TEST(memory_is_limited)
{
    struct plan plan;
    plan_init(&plan, _i, "#define A(x) x x x x x x x x x x x x x x x x\nA(A(A(A(A(A(A(A(A(A(;))))))))))");
    plan.job.limits.memory = 128 << 20;
    ck_assert_contains(log_of(plan_expect(&plan, KILN_JOB_OVER_LIMIT)), "limit is 128 MiB (KILN_BUILD_MEMORY)");
}
END_TEST

/* Clang writes this gigabyte of zeros without ever holding them. */
START_TEST(outputs_are_limited)
{
    struct plan plan;
    plan_init(&plan, _i, "constant int a[1L << 28] = {1};\nkernel void k(global long *p) { *p = a[*p]; }\n");
    plan.job.limits.memory = 128 << 20;
    ck_assert_contains(log_of(plan_expect(&plan, KILN_JOB_OVER_LIMIT)), "output is too large; its limit is 32 MiB");
}
END_TEST

START_TEST(the_log_is_limited)
{
    char *source = kiln_format("#warning again\n%s", endless_source);
    struct plan plan;
    plan_init(&plan, _i, source);
    plan.job.limits.log_size = 64 << 10;
    const struct kiln_job_result *result = plan_expect(&plan, KILN_JOB_OVER_LIMIT);
    ck_assert_uint_lt(result->log.size, 65 << 10);
    ck_assert(kiln_ends_with(log_of(result), "limit of 64 KiB\n"));
    free(source);
}
END_TEST

START_TEST(a_library_that_changes_is_read_again)
{
    static const char *const choices[] = {TEST_DEVICE_LIBS "/oclc_isa_version_900.bc",
                                          TEST_DEVICE_LIBS "/oclc_isa_version_803.bc",
                                          TEST_RESOURCE_DIR "/include/opencl-c-base.h"};
    struct kiln_text binaries[KILN_COUNT(choices)] = {0};
    for (size_t i = 0; i < KILN_COUNT(choices); i++) {
        size_t size;
        const char *content = test_read(choices[i], &size);
        struct plan plan;
        plan_init(&plan, _i,
                  "extern constant int __oclc_ISA_version; kernel void k(global int *a) "
                  "{ *a = __oclc_ISA_version; }");
        for (char **argument = plan.steps[0].arguments.items; *argument; argument++) {
            if (strstr(*argument, "oclc_isa_version")) {
                free(*argument);
                *argument = strdup(test_write_bytes("changing.bc", content, size));
            }
        }
        bool is_bitcode = kiln_ends_with(choices[i], ".bc");
        const struct kiln_job_result *result = plan_expect(&plan, is_bitcode ? KILN_JOB_SUCCEEDED : KILN_JOB_FAILED);
        kiln_text_append(&binaries[i], result->outputs[OUTPUT_BINARY].data, result->outputs[OUTPUT_BINARY].size);
        if (!is_bitcode)
            ck_assert_contains(log_of(result), "changing.bc");
    }
    ck_assert(!kiln_spans_equal(kiln_text_span(&binaries[0]), kiln_text_span(&binaries[1])));
    for (size_t i = 0; i < KILN_COUNT(choices); i++)
        kiln_text_finish(&binaries[i]);
}
END_TEST

/* Each drops the functions that no kernel calls. The worker sets the first itself, and has LLVM parse the second. */
static const char *const llvm_options[] = {"-amdgpu-internalize-symbols", "--amdgpu-internalize-symbols=1"};

START_TEST(an_llvm_option_lasts_for_its_step)
{
    bool has_function[2];
    for (size_t step = 0; step < 2; step++) {
        struct plan plan;
        plan_init(&plan, ways_to_run() - 1, "int never_called(int x) { return x; } kernel void k(void) {}");
        kiln_strings_finish(&plan.steps[1].arguments);
        plan.steps[1].tool = KILN_TOOL_CLANG;
        kiln_strings_extend(&plan.steps[1].arguments, &plan.steps[0].arguments);
        kiln_strings_add(&plan.steps[step].arguments, "-mllvm");
        kiln_strings_add(&plan.steps[step].arguments, llvm_options[_i]);
        struct kiln_job_result result;
        kiln_job_run(&plan.job, &result);
        plan_finish(&plan);
        ck_assert_msg(result.end == KILN_JOB_SUCCEEDED, "%s", log_of(&result));
        const struct kiln_text *object = &result.outputs[OUTPUT_OBJECT];
        has_function[step] = memmem(object->data, object->size, "never_called", strlen("never_called"));
        kiln_job_result_finish(&result);
    }
    ck_assert(has_function[0] && !has_function[1]);
}
END_TEST

START_TEST(a_missing_program_is_named)
{
    struct plan plan;
    plan_init(&plan, SPAWNED, small_kernel);
    plan.job.programs[KILN_TOOL_LLD] = "/no/such/lld";
    ck_assert_contains(log_of(plan_expect(&plan, KILN_JOB_NOT_STARTED)), "the linker: /no/such/lld: No such file");
}
END_TEST

START_TEST(a_silent_failure_is_explained)
{
    struct plan plan;
    plan_init(&plan, SPAWNED, small_kernel);
    plan.job.programs[KILN_TOOL_CLANG] = "/bin/false";
    ck_assert_contains(log_of(plan_expect(&plan, KILN_JOB_FAILED)), "exit code 1");
}
END_TEST

START_TEST(a_request_is_read_whole_or_not_at_all)
{
    struct plan plan;
    plan_init(&plan, SPAWNED, small_kernel);
    int fd = kiln_request_write(&plan.job);
    struct kiln_request request;
    ck_assert(kiln_request_read(fd, &request));
    ck_assert_str_eq(request.job.programs[KILN_TOOL_LLD], TEST_LLD);
    ck_assert_uint_eq(request.job.inputs[0].content.size, strlen(small_kernel));
    ck_assert_mem_eq(request.job.inputs[0].content.data, small_kernel, strlen(small_kernel));
    ck_assert_uint_eq(request.job.steps[0].arguments.count, plan.steps[0].arguments.count);
    kiln_request_finish(&request);
    plan_finish(&plan);

    for (off_t size = lseek(fd, 0, SEEK_END); size-- > 0;) {
        ck_assert_int_eq(ftruncate(fd, size), 0);
        ck_assert(!kiln_request_read(fd, &request));
        kiln_request_finish(&request);
    }
}
END_TEST

Suite *test_suite(void)
{
    TCase *cases = tcase_create("jobs");
    tcase_add_loop_test(cases, the_same_bytes_come_either_way_from_any_folder, 0,
                        KILN_COUNT(varied_sources) * KILN_COUNT(varied_options));
    tcase_add_loop_test(cases, inputs_stand_among_real_files, 0, ways_to_run());
    tcase_add_loop_test(cases, links_lead_where_they_do_for_plain_clang, 0, ways_to_run());
    tcase_add_loop_test(cases, thousands_of_inputs, 0, ways_to_run());
    tcase_add_loop_test(cases, logs_use_the_plans_names, 0, ways_to_run());
    tcase_add_loop_test(cases, the_back_end_reports_the_source_line, 0, ways_to_run());
    tcase_add_loop_test(cases, a_crash_costs_one_job, 0, ways_to_run());
    tcase_add_loop_test(cases, time_is_limited, 0, ways_to_run());
    tcase_add_loop_test(cases, memory_is_limited, 0, ways_to_run());
    tcase_add_loop_test(cases, outputs_are_limited, 0, ways_to_run());
    tcase_add_loop_test(cases, the_log_is_limited, 0, ways_to_run());
    tcase_add_loop_test(cases, a_library_that_changes_is_read_again, 0, ways_to_run());
    tcase_add_loop_test(cases, an_llvm_option_lasts_for_its_step, 0, KILN_COUNT(llvm_options));
    tcase_add_test(cases, a_missing_program_is_named);
    tcase_add_test(cases, a_silent_failure_is_explained);
    tcase_add_test(cases, a_request_is_read_whole_or_not_at_all);
    Suite *suite = suite_create("jobs");
    suite_add_tcase(suite, cases);
    return suite;
}
