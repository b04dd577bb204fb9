#include "tests/tools/cases.h"

enum { INVALID_BINARY = 42 };

/* A stand-in for AMD's driver: it names its device as told, and saves the binary that it is given. */
static const char driver[] =
    "#include <stdio.h>\n#include <string.h>\n#include \"2 kernels.h\"\n"
    "cl_int clGetDeviceInfo(cl_device_id d, cl_device_info, size_t, void *out, size_t *)\n"
    "{ strcpy((char *)out, (char *)d); return 0; }\n"
    "cl_program clCreateProgramWithBinary(cl_context, cl_uint, const cl_device_id *, const size_t *size,\n"
    "                                     const unsigned char **bytes, cl_int *, cl_int *error)\n"
    "{ FILE *f = fopen(\"given.co\", \"wb\"); fwrite(*bytes, 1, *size, f); *error = fclose(f); return (cl_program)1; "
    "}\n"
    "cl_int clBuildProgram(cl_program, cl_uint, const cl_device_id *, const char *, void (*)(cl_program, void *), void "
    "*)\n"
    "{ return 0; }\n"
    "int main(int, char **argv) { cl_program p; return -cl_2_kernels_build(0, (cl_device_id)argv[1], 0, &p); }\n";

START_TEST(embedded_code_picks_by_name_and_modes_without_kiln)
{
    const char *targets = "gfx906,gfx906:xnack+,gfx90a:xnack-,gfx1030";
    expect_silence(kiln("compile", "-t", targets, "saxpy.cl"));
    expect_silence(kiln("compile", "-t", targets, "--embed", "-o", "2 kernels.c", "saxpy.cl"));
    expect_silence(test_run("cc", "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Wconversion", "-c", "2 kernels.c"));
    expect_silence(test_run("c++", test_write("driver.cpp", driver), "2 kernels.o", "-o", "program"));

    static const char *const picks[][2] = {
        {"gfx906:sramecc+:xnack-", "saxpy.gfx906.co"},
        {"gfx906:sramecc+:xnack+", "saxpy.gfx906:xnack+.co"},
        {"gfx906", "saxpy.gfx906.co"},
        {"gfx90a:sramecc+:xnack-", "saxpy.gfx90a:xnack-.co"},
        {"gfx1030", "saxpy.gfx1030.co"},
    };
    for (size_t i = 0; i < KILN_COUNT(picks); i++) {
        expect_silence(test_run("./program", picks[i][0]));
        expect_same_bytes("given.co", picks[i][1]);
    }
    test_expect_exit(INVALID_BINARY, test_run("./program", "gfx90a:sramecc+:xnack+"));
    test_expect_exit(INVALID_BINARY, test_run("./program", "gfx103"));
}
END_TEST

START_TEST(generic_code_serves_the_members_that_have_none_of_their_own)
{
    const char *targets = "gfx11-generic,gfx1101";
    expect_silence(kiln("compile", "-t", targets, "saxpy.cl"));
    ck_assert_str_eq(json_at(kiln("inspect", "--json", "saxpy.gfx11-generic.co"), "objects/0/code_object_version"),
                     "6");
    expect_silence(kiln("compile", "-t", targets, "--embed", "-o", "2 kernels.c", "saxpy.cl"));
    expect_silence(test_run("cc", "-c", "2 kernels.c"));
    expect_silence(test_run("c++", test_write("driver.cpp", driver), "2 kernels.o", "-o", "program"));

    expect_silence(test_run("./program", "gfx1151"));
    expect_same_bytes("given.co", "saxpy.gfx11-generic.co");
    expect_silence(test_run("./program", "gfx1101"));
    expect_same_bytes("given.co", "saxpy.gfx1101.co");
    test_expect_exit(INVALID_BINARY, test_run("./program", "gfx1200"));
    expect_refusal(2, "needs code object v6",
                   kiln("compile", "-t", "gfx11-generic", "-mcode-object-version=5", "saxpy.cl"));
}
END_TEST

/* With ECC on, a load into half a register clears the other half. */
START_TEST(generic_code_for_gfx9_suits_gfx906_with_ecc)
{
    test_write("k.cl", "kernel void k(global short2 *out, global short *a, global short *b)"
                       "{ size_t i = get_global_id(0); out[i] = (short2)(a[i], b[i]); }");
    expect_silence(kiln("compile", "-t", "gfx9-generic", "k.cl", "-o", "k.co"));
    ck_assert_lacks(test_expect_exit(0, kiln("inspect", "--isa", "k.co"))->output, "load_short_d16");
    ck_assert_str_eq(
        test_expect_exit(0, kiln("check", "--driver=rocm:6.4", "--device=gfx906:sramecc+", "k.co"))->output,
        "gfx9-generic on rocm:6.4: will load\n");
}
END_TEST

START_TEST(a_header_that_the_source_includes_is_not_replaced)
{
    test_write("shapes.h", "#define N 1\n");
    test_write("shapes.cl", "#include \"shapes.h\"\nkernel void k(global int *out) { *out = N; }");
    expect_refusal(5, "shapes.cl includes it",
                   kiln("compile", "-t", "gfx906", "--embed", "-o", "shapes.c", "shapes.cl"));
    ck_assert_str_eq(test_read("shapes.h", NULL), "#define N 1\n");
}
END_TEST

void add_embed_cases(Suite *suite)
{
    TCase *embed = test_add_case(suite, "embed", embedded_code_picks_by_name_and_modes_without_kiln,
                                 a_header_that_the_source_includes_is_not_replaced);
    tcase_add_checked_fixture(embed, enter_scratch_folder, NULL);

    TCase *generic =
        test_add_case(suite, "generic targets", generic_code_serves_the_members_that_have_none_of_their_own,
                      generic_code_for_gfx9_suits_gfx906_with_ecc);
    tcase_set_tags(generic, "generic");
    tcase_add_checked_fixture(generic, enter_scratch_folder, NULL);
}
