/* `kiln doctor`, `kiln run` and the trace layer. */
#include <cjson/cJSON.h>
#include <elf.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "os/path.h"
#include "tests/icd/fixtures.h"
#include "tests/support/scratch.h"

static const char command[] = TEST_BUILD_DIR "/bin/kiln";
static cJSON *report;

static void examine(int expected_exit_code)
{
    const struct kiln_process_result *result = test_run(command, "doctor", "--json", "--timeout", "3");
    cJSON_Delete(report);
    report = cJSON_Parse(test_expect_exit(expected_exit_code, result)->output);
    ck_assert_ptr_nonnull(report);
}

static const char *text(const cJSON *object, const char *key)
{
    const char *value = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return value ? value : "";
}

/* The item of a list whose `key` holds `part`; or NULL. */
static const cJSON *find(const cJSON *object, const char *list, const char *key, const char *part)
{
    const cJSON *item;
    cJSON_ArrayForEach(item, cJSON_GetObjectItem(object, list))
    {
        if (strstr(text(item, key), part))
            return item;
    }
    return NULL;
}

static void assert_vendor(const char *file, const char *status, const char *key, const char *part)
{
    const cJSON *vendor = find(report, "vendors", "source", file);
    ck_assert_str_eq(text(vendor, "status"), status);
    ck_assert_contains(text(vendor, key), part);
}

static void register_altered_library(const char *name, size_t offset, char byte)
{
    size_t size;
    char *content = (char *)test_read(TEST_VENDOR, &size);
    content[offset] = byte;
    test_write(test_format("vendors/%s.icd", name), test_write_bytes(test_format("%s.so", name), content, size));
}

START_TEST(doctor_tells_what_became_of_each_vendor)
{
    static const char *const vendors[] = {"crash", "exit", "hang", "none", "nosuffix", "empty", "noisy_gpu"};
    for (size_t i = 0; i < KILN_COUNT(vendors); i++)
        register_vendor(test_format("%s.icd", vendors[i]), vendors[i]);
    test_write("vendors/again.icd", test_format("%s\r\n", test_path("lib/empty.so")));
    test_write("vendors/blank.icd", "");
    test_write("vendors/absent.icd", "/absent/libcl.so");
    test_write("vendors/needy.icd", TEST_NEEDY_LIBRARY);
    test_write("vendors/plain.icd", TEST_LATE_LIBRARY);
    test_write("vendors/loader.icd", TEST_LOADER);
    test_write("vendors/layer.icd", TEST_LAYER);
    test_write("vendors/text.icd", test_write("text.so", "not a library"));
    register_altered_library("narrow", EI_CLASS, ELFCLASS32);
    register_altered_library("foreign", offsetof(Elf64_Ehdr, e_machine), EM_S390);
    set("OPENCL_LAYERS", test_format(TEST_LAYER ":" TEST_LATE_LIBRARY ":%s", test_copy(TEST_LAYER, "future.so")));

    examine(1);
    assert_vendor("crash.icd", "crash", "problem", "signal 11");
    assert_vendor("exit.icd", "crash", "output", "no licence server");
    assert_vendor("hang.icd", "hang", "problem", "3 s");
    assert_vendor("none.icd", "no platform", "fix", "hardware");
    assert_vendor("nosuffix.icd", "unusable", "problem", "SUFFIX");
    assert_vendor("gpu.icd", "ok", "path", "gpu.so");
    assert_vendor("again.icd", "ok", "note", "other loaders");
    assert_vendor("empty.icd", "duplicate", "note", "again.icd");
    assert_vendor("blank.icd", "bad file", "problem", "names no library");
    assert_vendor("absent.icd", "missing file", "fix", "install");
    assert_vendor("needy.icd", "missing dependency", "fix", "install libicd_dependency.so");
    assert_vendor("plain.icd", "no entry point", "problem", "clGetExtensionFunctionAddress");
    assert_vendor("loader.icd", "loader", "fix", "vendor's own");
    assert_vendor("layer.icd", "layer", "fix", ".lay");
    assert_vendor("text.icd", "not loadable", "problem", "text.so");
    assert_vendor("narrow.icd", "wrong architecture", "fix", "architecture");
    assert_vendor("foreign.icd", "wrong architecture", "fix", "architecture");
    ck_assert_str_eq(text(find(report, "layers", "library", TEST_LAYER), "status"), "ok");
    ck_assert_str_eq(text(find(report, "layers", "library", TEST_LATE_LIBRARY), "status"), "no entry point");
    ck_assert_contains(text(find(report, "layers", "library", "future.so"), "problem"), "layer interface 200");
    ck_assert_str_eq(test_keep(cJSON_PrintUnformatted(cJSON_GetObjectItem(report, "platform_order"))),
                     "[\"noisy_gpu\",\"empty\"]");
}
END_TEST

START_TEST(an_interrupted_doctor_leaves_no_hung_driver_behind)
{
    register_vendor("a.icd", "interrupted_hang");
    /* Doctor and its children inherit the writing end, so the pipe hangs up when the last of them has gone. */
    int ends[2];
    ck_assert_int_eq(pipe(ends), 0);
    ck_assert_int_eq(test_run(command, "doctor")->signal, SIGTERM);
    close(ends[1]);
    ck_assert_int_eq(poll(&(struct pollfd){.fd = ends[0]}, 1, 20000), 1);
}
END_TEST

START_TEST(the_line_that_doctor_prints_registers_the_driver)
{
    test_copy(TEST_VENDOR, "driver/libnvidia-opencl.so.1");
    set("LD_LIBRARY_PATH", test_path("driver"));
    examine(1);
    const char *line = text(find(report, "unregistered", "library", "libnvidia-opencl.so.1"), "fix");
    /* It must write to the scratch registry, and nowhere else. */
    ck_assert_contains(line, test_path("vendors"));
    ck_assert_contains(test_run(command, "doctor")->output, line);

    ck_assert_int_eq(test_run("sh", "-c", line)->exit_code, 0);
    ck_assert_str_eq(client(TEST_LOADER, "list")->output, "libnvidia-opencl\n");
    examine(0);
    ck_assert_ptr_null(find(report, "unregistered", "library", "nvidia"));
}
END_TEST

START_TEST(the_line_also_works_where_no_folder_is_read)
{
    test_copy(TEST_VENDOR, "driver/libnvidia-opencl.so.1");
    set("LD_LIBRARY_PATH", test_path("driver"));
    set("OCL_ICD_VENDORS", make_vendor("chosen"));
    set("OCL_ICD_FILENAMES", make_vendor("named"));
    examine(0);
    const char *line = text(find(report, "unregistered", "library", "libnvidia-opencl.so.1"), "fix");
    ck_assert_contains(line, "export ");
    ck_assert_str_eq(
        test_run("sh", "-c", test_format("%s; \"$@\"", line), "sh", TEST_CLIENT, TEST_LOADER, "list")->output,
        "named libnvidia-opencl chosen\n");
}
END_TEST

START_TEST(doctor_reports_kilns_own_state)
{
    set("OCL_ICD_VENDORS", "libkiln.so");
    set("KILN_BACKEND", "pal");
    set("KILN_JOBS", "many");
    examine(1);
    const cJSON *kiln = cJSON_GetObjectItem(report, "kiln");
    ck_assert_str_eq(text(find(report, "vendors", "library", "libkiln.so"), "status"), "ok");
    ck_assert_contains(text(find(kiln, "settings", "name", "KILN_JOBS"), "problem"), "many");
    ck_assert_contains(text(find(kiln, "backends", "name", "hsa"), "state"), "not ");
    ck_assert_ptr_nonnull(find(kiln, "device_nodes", "path", "/dev/kfd"));
    ck_assert_contains(text(find(kiln, "targets", "name", "gfx906"), "compiler"), "clang");

    set("KILN_CLANG", "/absent/clang");
    const char *output = test_run(command, "doctor")->output;
    ck_assert_contains(output, "/absent/clang");
    ck_assert_contains(output, "not buildable: gfx803");
    ck_assert_contains(output, "2 problems found");
}
END_TEST

START_TEST(doctor_does_not_count_on_a_loader_that_is_not_installed)
{
    const char *lone = test_copy_program(command, "unpacked/bin/kiln");
    const char *library_folder = test_keep(kiln_path_parent(TEST_LOADER)) + strlen(TEST_BUILD_DIR);
    test_copy(TEST_VENDOR, test_format("unpacked%s/libkiln.so", library_folder));
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", test_path("vendors"));
    const struct kiln_process_result *result = test_run(lone, "doctor");
    ck_assert_int_eq(result->exit_code, 1);
    ck_assert_contains(result->output, "lacks Kiln's loader");
    ck_assert_ptr_null(strstr(result->output, "beside the loader ->"));
}
END_TEST

START_TEST(run_passes_on_arguments_and_status)
{
    const struct kiln_process_result *result =
        test_run(command, "run", "sh", "-c", "echo \"$0 $1\"; exit 42", "--trace", "a b");
    ck_assert_str_eq(result->output, "--trace a b\n");
    ck_assert_int_eq(result->exit_code, 42);
    ck_assert_int_eq(test_run(command, "run", "--", "/absent/program")->exit_code, 127);
    ck_assert_int_eq(test_run(command, "run", "--trace")->exit_code, 2);
    ck_assert_contains(test_run(command, "run", "--emulate", "gfx9o6", "true")->errors, "gfx906");
    ck_assert_int_eq(test_run(command, "run", "--emulate", "RX 7900 XTX", "true")->exit_code, 0);
}
END_TEST

START_TEST(run_gives_a_program_kilns_loader_and_platform)
{
    register_vendor("a.icd", "gpu");
    set("OCL_ICD_VENDORS", NULL);
    set("OPENCL_VENDOR_PATH", test_path("vendors"));
    ck_assert_str_eq(test_run(command, "run", TEST_CLIENT, "libOpenCL.so.1", "list")->output, "gpu Kiln\n");
    ck_assert_str_eq(test_run(command, "run", "--emulate", "gfx900", TEST_CLIENT, "libOpenCL.so.1", "list")->output,
                     "Kiln\n");
}
END_TEST

START_TEST(run_asks_for_faults_unless_the_user_has_chosen)
{
    set("KILN_LOG", NULL);
    ck_assert_str_eq(test_run(command, "run", "--emulate", "gfx906", "printenv", "KILN_LOG")->output, "fault\n");
    set("KILN_LOG", "0");
    ck_assert_str_eq(test_run(command, "run", "--emulate", "gfx906", "printenv", "KILN_LOG")->output, "0\n");
}
END_TEST

START_TEST(the_trace_shows_arguments_results_and_times)
{
    register_vendor("a.icd", "gap");
    const struct kiln_process_result *result =
        test_run(command, "run", "--trace", "--", TEST_CLIENT, TEST_LOADER, "flush");
    ck_assert_str_eq(result->output, test_format("%d -59\n", VENDOR_STATUS(KILN_SLOT_clFlush)));
    ck_assert_contains(result->errors, "clGetPlatformIDs(num_entries=1, platforms=0x");
    ck_assert_contains(result->errors, ", num_platforms=NULL) = CL_SUCCESS [");
    ck_assert_contains(result->errors, test_format(") = error %d [", VENDOR_STATUS(KILN_SLOT_clFlush)));
    ck_assert_contains(result->errors, ") = CL_INVALID_OPERATION [");
    ck_assert_contains(result->errors, " us]\n");
}
END_TEST

START_TEST(tracing_changes_no_call)
{
    const char *vendor = register_vendor("a.icd", "good");
    const char *plain = test_run(TEST_CALLER, TEST_LOADER, vendor)->output;
    set("OPENCL_LAYERS", TEST_TRACE_LAYER);
    const struct kiln_process_result *traced = test_run(TEST_CALLER, TEST_LOADER, vendor);
    ck_assert_int_eq(traced->exit_code, 0);
    ck_assert(strcmp(traced->output, plain) == 0);
    ck_assert_contains(traced->errors, "clCreateKernel(program=NULL, kernel_name=\"clAnything\", errcode_ret=0x");
    ck_assert_contains(traced->errors, ") = NULL, CL_INVALID_PROGRAM [");
    ck_assert_contains(traced->errors, "clUnloadCompiler() = CL_SUCCESS [");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("commands");
    TCase *tests = add_case(suite, "doctor");
    tcase_add_test(tests, doctor_tells_what_became_of_each_vendor);
    tcase_add_test(tests, an_interrupted_doctor_leaves_no_hung_driver_behind);
    tcase_add_test(tests, the_line_that_doctor_prints_registers_the_driver);
    tcase_add_test(tests, the_line_also_works_where_no_folder_is_read);
    tcase_add_test(tests, doctor_reports_kilns_own_state);
    tcase_add_test(tests, doctor_does_not_count_on_a_loader_that_is_not_installed);

    tests = add_case(suite, "run");
    tcase_add_test(tests, run_passes_on_arguments_and_status);
    tcase_add_test(tests, run_gives_a_program_kilns_loader_and_platform);
    tcase_add_test(tests, run_asks_for_faults_unless_the_user_has_chosen);
    tcase_add_test(tests, the_trace_shows_arguments_results_and_times);
    tcase_add_test(tests, tracing_changes_no_call);
    return suite;
}
