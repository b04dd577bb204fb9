#include <signal.h>
#include <stdlib.h>

#include "tests/tools/cases.h"

START_TEST(each_file_and_target_gets_an_output)
{
    test_write("lib/second.v2.cl", "kernel void second(global int *out) { *out = VALUE; }");
    expect_silence(kiln("compile", "-cl-std=CL3.0", "saxpy.cl", "-D", "VALUE=(1 + 2)", "-t", "gfx900,Radeon VII",
                        "--out-dir=new/folder", "lib/second.v2.cl", "-j2"));
    expect_files("new/folder", "saxpy.gfx900.co saxpy.gfx906.co second.v2.gfx900.co second.v2.gfx906.co");
    ck_assert_contains(test_run("llvm-readelf-19", "-h", "new/folder/saxpy.gfx906.co")->output, "gfx906");
}
END_TEST

START_TEST(a_build_option_may_have_two_dashes)
{
    test_write("k.cl", "_Static_assert(sizeof 1.0 == sizeof(float), \"double\");");
    test_expect_exit(1, kiln("compile", "-t", "gfx906", "k.cl"));
    expect_silence(kiln("compile", "-t", "gfx906", "--single_precision_constant", "k.cl"));
}
END_TEST

START_TEST(an_obsolete_option_is_not_taken_for_a_short_one)
{
    expect_silence(kiln("compile", "-tgfx906", "-time", "-just-kernel=saxpy", "-j1", "saxpy.cl", "--out-dir=out"));
    expect_files("out", "saxpy.gfx906.co");
}
END_TEST

START_TEST(an_option_that_lacks_its_value_says_so)
{
    expect_refusal(2, "--profile needs its FILE", kiln("run", "--emulate=gfx906", "--profile", "--", "true"));
    expect_refusal(2, "--report needs its FILE", kiln("run", "--emulate=gfx906", "--report", "--sanitize", "true"));
    expect_refusal(2, "-o needs its FILE", kiln("compile", "-tgfx906", "-o", "--", "saxpy.cl"));
    expect_refusal(2, "-I needs its value", kiln("compile", "-tgfx906", "-I", "--", "saxpy.cl"));
    expect_refusal(2, "-D needs its value", kiln("compile", "-tgfx906", "saxpy.cl", "-D"));
    expect_silence(kiln("compile", "-tgfx906", "--out-dir=--", "saxpy.cl"));
    expect_files("./--", "saxpy.gfx906.co");
}
END_TEST

START_TEST(streams_and_response_files_give_the_same_binary)
{
    expect_silence(kiln("compile", "-t", "gfx906", "saxpy.cl", "-o", "plain.co"));
    expect_silence(shell("\"$0\" compile -t gfx906 - -o - < saxpy.cl > piped.co"));
    expect_same_bytes("plain.co", "piped.co");

    test_write("outer.rsp", "\xef\xbb\xbf\r\n  -t \"Radeon VII\"\r\n\r\n@inner.rsp\r\n");
    test_write("inner.rsp", "-o \"from response.co\" saxpy.cl");
    expect_silence(kiln("compile", "@outer.rsp"));
    expect_same_bytes("plain.co", "from response.co");
}
END_TEST

START_TEST(output_is_the_same_from_any_folder_and_job_count)
{
    setenv("KILN_CACHE", "0", 1);
    expect_silence(kiln("compile", "-t", "gfx900,gfx1030", "--bundle", "-j1", "saxpy.cl"));
    expect_silence(shell("mkdir d; cd d; KILN_WORKER=0 \"$0\" compile -tgfx900,gfx1030 --bundle -j4 \"$PWD\"/../*.cl"));
    expect_same_bytes("saxpy.bundle", "d/saxpy.bundle");
}
END_TEST

START_TEST(no_folder_is_recorded_by_debug_info_or_file_macros)
{
    setenv("KILN_CACHE", "0", 1);
    test_write("a/include/h.h", "static void f() { printf(__FILE__); }");
    test_write("a/k.cl", "#include <h.h>\nkernel void k() { f(); printf(__FILE__ __TIME__); }");
    expect_silence(shell("cp -r a b && cd b && \"$0\" compile -t gfx906 -g -I include k.cl"));
    expect_silence(kiln("compile", "-t", "gfx906", "-g", "-I", test_path("a/include"), test_path("a/k.cl")));
    expect_same_bytes("k.gfx906.co", "b/k.gfx906.co");
}
END_TEST

START_TEST(a_bundle_labels_an_entry_with_the_modes_it_really_has)
{
    expect_silence(kiln("compile", "-t", "gfx906", "-mxnack", "--bundle", "saxpy.cl"));
    ck_assert_contains(test_run("clang-offload-bundler-19", "--list", "--type=o", "--input=saxpy.bundle")->output,
                       "gfx906:xnack+\n");
}
END_TEST

/* Each clang notes how many are running, and the one token of `make -j2` must come back. */
START_TEST(builds_share_the_jobs_of_make)
{
    test_write("clang", "#!/bin/sh\ntouch running/$$; clang-19 \"$@\"; status=$?\n"
                        "ls running | wc -l >> counts; rm running/$$; exit $status\n");
    test_write("Makefile",
               test_format("all:\n\t%s$(KILN) compile -t gfx900,gfx906,gfx908,gfx1030 saxpy.cl\n", _i ? "+" : ""));
    expect_silence(shell(("chmod +x clang; mkdir running; ln -s \"$(command -v ld.lld-19)\" ld.lld;"
                          "KILN_CLANG=$PWD/clang KILN_CACHE=0 KILN_JOBS=4 MAKEFLAGS= make -s -j2 KILN=\"$0\"")));
    ck_assert_int_le(strtol(shell("sort -n counts | tail -n 1")->output, NULL, 10), _i ? 2 : 1);
    expect_silence(shell("test -s counts -a -s saxpy.gfx1030.co"));
}
END_TEST

START_TEST(an_unknown_job_server_is_not_standard_input)
{
    const char *script = "echo mine | { MAKEFLAGS=--jobserver-auth=other KILN_CACHE=0 \"$0\" compile -j2 "
                         "-t gfx900,gfx906,gfx908 saxpy.cl; cat; }";
    ck_assert_str_eq(shell(script)->output, "mine\n");
}
END_TEST

START_TEST(clangs_bundler_opens_a_bundle)
{
    expect_silence(kiln("compile", "-t", "gfx906:xnack-,gfx1030", "--bundle", "-o", "all.bin", "saxpy.cl"));
    expect_silence(kiln("compile", "-t", "gfx1030", "saxpy.cl"));
    const char *listing = test_run("clang-offload-bundler-19", "--list", "--type=o", "--input=all.bin")->output;
    ck_assert_contains(listing, "amdgcn-amd-amdhsa--gfx906:xnack-\n");
    expect_silence(test_run("clang-offload-bundler-19", "--unbundle", "--type=o", "--input=all.bin",
                            "--targets=hipv4-amdgcn-amd-amdhsa--gfx1030", "--output=unpacked.co"));
    expect_same_bytes("saxpy.gfx1030.co", "unpacked.co");
}
END_TEST

START_TEST(assembly_is_text)
{
    ck_assert_contains(test_expect_exit(0, kiln("compile", "-S", "-t", "gfx906", "saxpy.cl", "-o", "-"))->output,
                       "s_endpgm");
}
END_TEST

START_TEST(a_depfile_escapes_names_as_make_reads_them)
{
    test_write("in c$/a#b.h", "#define N 1\n");
    test_write("k.cl", "#include <a#b.h>\nkernel void k(global int *out) { *out = N; }");
    expect_silence(kiln("compile", "-t", "gfx906:xnack-", "-I", "in c$", "-MD", "-MP", "k.cl"));
    ck_assert_str_eq(test_read("k.gfx906:xnack-.d", NULL),
                     "k.gfx906\\:xnack-.co: k.cl \\\n  in\\ c$$/a\\#b.h\n\nin\\ c$$/a\\#b.h:\n");

    expect_silence(kiln("compile", "-t", "gfx900,gfx906", "-Iin c$", "-MF", "all.d", "k.cl"));
    test_write("Makefile", "include all.d\n%.co:\n\t@echo stale\n");
    test_expect_exit(0, test_run("make", "-q", "k.gfx900.co", "k.gfx906.co"));
    test_expect_exit(1, test_run("make", "-q", "-W", "in c$/a#b.h", "k.gfx906.co"));
}
END_TEST

START_TEST(diagnostics_come_once_when_targets_agree)
{
    test_write("bad.cl", "\nkernel void k() { oops; }\n");
    const char *log = test_expect_exit(1, kiln("compile", "-t", "gfx900,gfx906", "bad.cl"))->errors;
    const char *first = strstr(log, "bad.cl:2:19: error: use of undeclared identifier 'oops'");
    ck_assert_msg(first && !strstr(first + 1, "bad.cl:2:19"), "%s", log);
    ck_assert_lacks(log, "\033");

    test_write("bad.cl", "#ifdef __gfx900__\n#error not here\n#endif\nkernel void k() {}\n");
    ck_assert_contains(test_expect_exit(1, kiln("compile", "-t", "gfx900,gfx906", "bad.cl"))->errors,
                       "bad.cl, for gfx900:");
    expect_files(".", "bad.cl bad.gfx906.co saxpy.cl");
}
END_TEST

START_TEST(a_terminal_gets_progress_and_colour)
{
    test_write("bad.cl", "kernel void k() { oops; }\n");
    setenv("TERM", "xterm", 1);
    unsetenv("NO_COLOR");
    const char *screen = shell("KILN=$0 script -qc '\"$KILN\" compile -t gfx900,gfx906 bad.cl' /dev/null")->output;
    ck_assert_contains(screen, "compiling 1/2\r");
    ck_assert_contains(screen, "\033[1;31merror: ");
}
END_TEST

START_TEST(bad_input_gets_one_line_and_harms_nothing)
{
    test_write("saxpy.gfx906.co", "earlier");
    test_write("sub/saxpy.cl", "");
    test_write_bytes("junk.cl", "\177ELF\0\1\2", 7);
    test_write_bytes("wide.cl",
                     "\xff\xfe"
                     "k\0",
                     4);
    test_write("loop.rsp", "@loop.rsp");
    expect_refusal(5, "absent.cl: No such file", kiln("compile", "-t", "gfx906", "saxpy.cl", "absent.cl"));
    expect_refusal(5, "sub: Is a directory", kiln("compile", "-t", "gfx906", "sub"));
    expect_refusal(5, "binary file", kiln("compile", "-t", "gfx906", "junk.cl"));
    expect_refusal(5, "UTF-16", kiln("compile", "-t", "gfx906", "wide.cl"));
    expect_refusal(5, "over the limit", kiln("compile", "-t", "gfx906", "/dev/zero"));
    expect_refusal(5, "cannot create the folder",
                   kiln("compile", "-t", "gfx906", "saxpy.cl", "--out-dir", "saxpy.cl/x"));
    expect_refusal(5, "cannot write absent/x.co", kiln("compile", "-t", "gfx906", "saxpy.cl", "-o", "absent/x.co"));
    expect_refusal(5, "No space left", kiln("compile", "-t", "gfx906", "saxpy.cl", "-o", "/dev/full"));
    expect_refusal(2, "did you mean \"gfx906\"", kiln("compile", "-t", "gxf906", "saxpy.cl"));
    expect_refusal(2, "no target", kiln("compile", "saxpy.cl"));
    expect_refusal(2, "-cl-fast-math", kiln("compile", "-t", "gfx906", "-cl-fast-math", "saxpy.cl"));
    expect_refusal(2, "'--tragets': there is no such", kiln("compile", "--tragets", "gfx906", "saxpy.cl"));
    expect_refusal(2, "2 targets", kiln("compile", "-t", "gfx900,gfx906", "saxpy.cl", "-o", "x.co"));
    expect_refusal(2, "both be written", kiln("compile", "-t", "gfx906", "saxpy.cl", "sub/saxpy.cl"));
    expect_refusal(2, "both the source", kiln("compile", "-t", "gfx906", "saxpy.cl", "-o", "./saxpy.cl"));
    expect_refusal(2, "did you mean --output?", kiln("compile", "-t", "gfx906", "saxpy.cl", "-output=x.co"));
    expect_refusal(2, "the same file", kiln("compile", "-t", "gfx906", "saxpy.cl", "-o", "x", "-MF", "x"));
    expect_refusal(2, "nest", kiln("compile", "@loop.rsp"));
    expect_refusal(2, "whole number", kiln("compile", "-t", "gfx906", "-j0", "saxpy.cl"));
    ck_assert_str_eq(test_read("saxpy.gfx906.co", NULL), "earlier");
    expect_files(".", "junk.cl loop.rsp saxpy.cl saxpy.gfx906.co sub wide.cl");
}
END_TEST

START_TEST(no_output_replaces_an_input_or_another_output)
{
    static const char header[] = "#define N 1\n";
    test_write("k_cl.h", header);
    test_write("k.cl", "#include \"k_cl.h\"\nkernel void k(global int *out) { *out = N; }");
    test_write("source.d", "kernel void k() {}");
    expect_refusal(5, "k.cl includes it", kiln("compile", "-t", "gfx906", "--embed", "k.cl"));
    expect_refusal(5, "k.cl includes it", kiln("compile", "-t", "gfx906", "-MF", "k_cl.h", "saxpy.cl", "k.cl"));
    expect_refusal(2, "both the source", kiln("compile", "-t", "gfx906", "-MD", "-o", "source.co", "source.d"));
    expect_refusal(2, "and a depfile", kiln("compile", "-t", "gfx906", "-MF", "./k.gfx906.co", "k.cl"));
    expect_refusal(2, "and a depfile", kiln("compile", "-t", "gfx906", "-MD", "-o", "k.d", "k.cl"));
    ck_assert_str_eq(test_read("k_cl.h", NULL), header);
    expect_files(".", "k.cl k_cl.h saxpy.cl source.d");

    expect_silence(kiln("compile", "-t", "gfx906", "--embed", "-MD", "-o", "kernels.c", "k.cl"));
    expect_silence(kiln("compile", "-t", "gfx906", "-o", "/dev/null", "-MF", "/dev/./null", "k.cl"));
}
END_TEST

START_TEST(a_missing_compiler_has_its_own_exit_code)
{
    setenv("KILN_CLANG", "/absent/clang", 1);
    ck_assert_contains(test_expect_exit(3, kiln("compile", "-t", "gfx906", "saxpy.cl"))->errors, "/absent/clang");
    test_expect_exit(3, kiln("compile", "-t", "all", "saxpy.cl"));
}
END_TEST

START_TEST(a_family_leaves_out_what_cannot_be_built)
{
    setenv("KILN_CLANG", "clang-15", 1);
    const char *warning = test_expect_exit(0, kiln("compile", "-t", "cdna3", "-t", "gfx906", "saxpy.cl"))->errors;
    ck_assert_contains(warning, "warning: left out");
    ck_assert_contains(warning, "gfx942");
    test_expect_exit(3, kiln("compile", "-t", "cdna3,gfx942,gfx906", "saxpy.cl"));
}
END_TEST

START_TEST(ctrl_c_leaves_nothing_behind)
{
    /* The compiler waits for ever on this header, so the signal always finds it at work. */
    test_write("stuck.cl", "#include \"pipe.h\"\n");
    test_write("stuck.gfx906.co", "earlier");
    const char *line =
        "mkfifo pipe.h; (exec 3> pipe.h; kill -INT $$; while echo >&3; do sleep 0.05; done) 2> /dev/null &"
        "exec env --default-signal=INT \"$0\" compile -t gfx906 stuck.cl";
    const struct kiln_process_result *result = shell(line);
    ck_assert_int_eq(result->signal, SIGINT);
    ck_assert_str_eq(result->errors, "");
    ck_assert_str_eq(test_read("stuck.gfx906.co", NULL), "earlier");
    expect_files(".", "pipe.h saxpy.cl stuck.cl stuck.gfx906.co");
}
END_TEST

START_TEST(budgets_fail_a_build_and_keep_its_output_back)
{
    test_write("heavy.cl", "kernel void heavy() { __asm__ volatile(\"\" ::: \"v99\"); }");
    expect_refusal(4, "kernel heavy uses 100 VGPRs", kiln("compile", "-t", "gfx906", "--max-vgprs", "99", "heavy.cl"));
    expect_refusal(4, "occupancy of 2", kiln("compile", "-t", "gfx906", "--min-occupancy=3", "heavy.cl"));
    test_write("spills.cl", "__attribute__((amdgpu_num_vgpr(24))) kernel void spills(volatile global float16 *p)"
                            "{ float16 a = p[0], b = p[1], c = p[2]; p[3] = a; p[4] = b; p[5] = c; }");
    expect_refusal(4, "kernel spills spills", kiln("compile", "-t", "gfx906", "--no-spills", "spills.cl"));
    expect_files(".", "heavy.cl saxpy.cl spills.cl");
    expect_silence(kiln("compile", "-t", "gfx906", "--max-vgprs=100", "--min-occupancy=2", "--no-spills", "heavy.cl"));
}
END_TEST

START_TEST(json_reports_every_build)
{
    test_write("\"b\xff.cl", "oops");
    const struct kiln_process_result *result =
        test_expect_exit(1, kiln("compile", "--json", "-t", "gfx906", "saxpy.cl", "\"b\xff.cl"));
    ck_assert_str_eq(json_at(result, "builds/0/output"), "\"saxpy.gfx906.co\"");
    ck_assert_str_eq(json_at(result, "builds/0/kernels/0/name"), "\"saxpy\"");
    ck_assert_str_eq(json_at(result, "builds/1/source"), "\"\\\"b\xef\xbf\xbd.cl\"");
    ck_assert_str_eq(json_at(result, "builds/1/status"), "\"failed\"");
    ck_assert_contains(json_at(result, "builds/1/log"), "oops");
}
END_TEST

static const char *const clashes[][2] = {
    {"args", "-o ./args"},     {"args", "-MF args"},         {"saxpy.gfx906.d", "-MD"},
    {"k.h", "--embed -o k.c"}, {"saxpy.bundle", "--bundle"},
};

START_TEST(no_output_replaces_a_response_file)
{
    test_write("outer", test_format("-t gfx906 saxpy.cl @%s", clashes[_i][0]));
    test_write(clashes[_i][0], clashes[_i][1]);
    expect_refusal(2, "is both a response file and an output", kiln("compile", "@outer"));
    ck_assert_str_eq(test_read(clashes[_i][0], NULL), clashes[_i][1]);
}
END_TEST

START_TEST(a_binary_that_would_not_load_is_not_written)
{
    test_write("k.cl",
               "kernel void k(global int *out) { __asm(\".pushsection .data\\n.quad absent\\n.popsection\"); }");
    test_write("l.cl", "extern __attribute__((weak, visibility(\"default\"))) constant int absent;"
                       "kernel void k(global int *out) { *out = absent; }");
    const char *errors = test_expect_exit(1, kiln("compile", "-t", "gfx906", "k.cl", "l.cl"))->errors;
    ck_assert_contains(errors, "absent");
    expect_files(".", "k.cl l.cl saxpy.cl");
}
END_TEST

void add_compile_cases(Suite *suite)
{
    TCase *compile = test_add_case(
        suite, "compile", each_file_and_target_gets_an_output, streams_and_response_files_give_the_same_binary,
        output_is_the_same_from_any_folder_and_job_count, no_folder_is_recorded_by_debug_info_or_file_macros,
        a_bundle_labels_an_entry_with_the_modes_it_really_has, an_unknown_job_server_is_not_standard_input,
        clangs_bundler_opens_a_bundle, assembly_is_text, a_depfile_escapes_names_as_make_reads_them,
        diagnostics_come_once_when_targets_agree, a_terminal_gets_progress_and_colour,
        bad_input_gets_one_line_and_harms_nothing, no_output_replaces_an_input_or_another_output,
        a_missing_compiler_has_its_own_exit_code, a_family_leaves_out_what_cannot_be_built,
        ctrl_c_leaves_nothing_behind, budgets_fail_a_build_and_keep_its_output_back, json_reports_every_build,
        a_binary_that_would_not_load_is_not_written, a_build_option_may_have_two_dashes,
        an_obsolete_option_is_not_taken_for_a_short_one, an_option_that_lacks_its_value_says_so);
    tcase_add_loop_test(compile, no_output_replaces_a_response_file, 0, KILN_COUNT(clashes));
    tcase_add_loop_test(compile, builds_share_the_jobs_of_make, 0, 2);
    tcase_add_checked_fixture(compile, enter_scratch_folder, NULL);
}
