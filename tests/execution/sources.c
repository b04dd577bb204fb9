/* Sources that clang's driver gets wrong or refuses, with what each must print. CTest runs them with every clang. */
#include "base/text.h"
#include "tests/execution/fixture.h"

#define KERNEL(body) "kernel void k(global int *x) { " body " }\n"
#define SHOW(expression) KERNEL("printf(\"%d\", (int)(" expression "));")
#define TWO_STRINGS "constant char *constant names[] = {\"%d is first\", \"second is %d\"};\n"

/* The kernel's argument holds 0, 1, 2 and so on. */
static const struct {
    const char *options, *source, *printed;
} programs[] = {
    {"", KERNEL("printf(\"%s=%d %s|%s|%s\", \"size\", x[1] + 64, \"8 bytes!\", \"\", \"last\");"),
     "size=65 8 bytes!||last"},
    {"", KERNEL("printf(\"C:\\\\new\\\\72 \\\"%d\\\"\\t\\\\\", x[2]);"), "C:\\new\\72 \"2\"\t\\"},
    {"", KERNEL("printf(\"%F %A %d\", x[1] * 1.5f, x[2] * 1.0, x[3]);"), "1.500000 0X1P+1 3"},
    {"", KERNEL("printf(\"%s %s %d\", x[0] ? \"yes\" : \"no\", x[1] ? \"\" : \"long enough\", x[3]);"), "no  3"},
    {"-g", "void say(constant char *s) { printf(\"%-5s|%.2s|\", s, s); }\n" KERNEL("say(\"four\"); say(\"seventy\");"),
     "four |fo|seventy|se|"},
    {"", KERNEL("printf(x[0] ? \"a%d\" : x[1] ? \"b%d\" : \"c\", x[3]);"), "b3"},
    {"-g",
     "constant char *pick(int i) { constant char *s = \"<%d>\"; if (i) s = \"[%d]\"; return s; }\n"
     "void say(constant char *format, int n) { printf(format, n); }\n" KERNEL(
         "say(pick(x[0]), 1); say(pick(x[1]), 2);"),
     "<1>[2]"},
    {"", TWO_STRINGS KERNEL("printf(names[x[1]], x[2]); printf(\"|%s\", names[x[0]]);"), "second is 2|%d is first"},
    {"",
     KERNEL("char own[41] = {0}; for (int i = 0; i < 40; i++) own[i] = 'a' + i % x[2]; printf(\"%s|%s|%d\", own, own + "
            "39, 7);"),
     "abababababababababababababababababababab|b|7"},
    {"-cl-std=CL1.1", KERNEL("printf(\"%d %lu %zu %hd\", get_global_size(0), x[1], sizeof(int), 65535 * x[1]);"),
     "1 1 4 -1"},

    {"", "inline " SHOW("7"), "7"},
    {"", "extern inline " SHOW("7"), "7"},
    {"", "inline kernel void inner(global int *x) { x[0] = 7; }\n" KERNEL("inner(x); printf(\"%d\", *x);"), "7"},
    {"",
     "__attribute__((noinline)) extern inline int a(int n) { return n + 1; }\n"
     "__attribute__((noinline)) inline int b(int n) { return 2 * n; }\n"
     "extern constant int c;\nconstant int c = 10;\n"
     "int nowhere(void);\ninline int unused(void) { return nowhere(); }\n" SHOW("a(b(x[3])) + c"),
     "17"},
    {"", "uint amd_bfe(uint a, uint b, uint c) { return 99; }\n" SHOW("amd_bfe(x[1], 0u, 1u)"), "99"},
    {"",
     "static uint amd_bfe(uint a, uint b, uint c) { return 99; }\n" SHOW(
         "amd_bfe(1u, 0u, 1u) + amd_bfm((uint)x[2], 0u)"),
     "102"},
    {"-Dfloat=int -Damd_lerp=min", SHOW("amd_bitalign((uint)x[1], 0u, 31u) + amd_lerp(x[3], 5) + (float)0.5"), "5"},
    {"", "\xef\xbb\xbf// it's\n\xef\xbb\xbf" SHOW("sizeof \";\xef\xbb\xbf\""), "5"},
    {"", "#define SAME(x) x\n#if SAME(__has_include(\"absent.h\"))\n#error\n#endif\n" SHOW("1"), "1"},
    {"", "#define S(x) #x\n#define X(x) S(x)\n" KERNEL("printf(X(extern int));"), "extern int"},
    {"",
     "#define SAME(x) x\n#if SAME(__has_include(\"absent.h\"))\n#endif\n"
     "uint amd_bfe(uint a, uint b, uint c) { return 99; }\n" SHOW("amd_bfe(1u, 0u, 1u) + amd_bfm((uint)x[2], 0u)"),
     "102"},
    {"-g", KERNEL("local int t[4]; t[x[1]] = 5; barrier(CLK_LOCAL_MEM_FENCE); printf(\"%d\", t[x[2] - 1]);"), "5"},
    {"-Wf,-fshort-enums,-fno-strict-aliasing -Wf,-fno-vectorize -Wf,-D,TWO=2",
     "enum e { E };" SHOW("sizeof(enum e) + TWO"), "3"},
    {"-Wf,--single_precision_constant -Wf,-std=cl2.0", SHOW("sizeof 1.0 + __OPENCL_C_VERSION__"), "204"},
};

START_TEST(a_program_prints_what_was_written)
{
    size_t index = (size_t)_i / 2;
    cl_kernel kernel = make_kernel(programs[index].source,
                                   test_format("-w %s %s", programs[index].options, _i % 2 ? "-cl-opt-disable" : ""));
    cl_int numbers[] = {0, 1, 2, 3};
    SET_ARGUMENT(kernel, 0, cl_mem, make_buffer(CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers));
    const char *path = capture_output();
    launch(queue, kernel, 1, NULL);
    OK(clFinish(queue));
    ck_assert_str_eq(test_read(path, NULL), programs[index].printed);
}
END_TEST

static const struct {
    const char *call, *complaint;
} unprintable[] = {
    {"printf(text)", "not a string literal"},
    {"printf(x[0] ? \"%d\" : \"%d %d\", 1)", "'%d' has no argument"},
    {"printf(\"%*d\", 1, 2)", "'%*d' is no conversion"},
    {"printf(\"%f\", x[0])", "'%f' does not suit the type of argument 2"},
    {"printf(\"%v4d\", (int2)0)", "does not suit"},
};

START_TEST(what_cannot_be_printed_fails_at_its_line)
{
    const char *source =
        test_format("kernel void k(global int *x, constant char *text)\n{\n%s;\n}", unprintable[_i].call);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    EXPECT(CL_BUILD_PROGRAM_FAILURE, clBuildProgram(program, 0, NULL, "-w", NULL, NULL));
    char log[1024];
    OK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    OK(clReleaseProgram(program));
    ck_assert_msg(kiln_starts_with(log, "<source>:3:1: error: "), "%s", log);
    ck_assert_contains(log, unprintable[_i].complaint);
}
END_TEST

static cl_program load_sample(const char *name)
{
    size_t size;
    const unsigned char *bytes = (const unsigned char *)test_read(test_format("%s/%s", SAMPLES, name), &size);
    return clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, NULL);
}

/* The sample is `void say(constant char *s, int n) { printf("%s: %F\\%d", s, 0.5, n); }`, as format 1 stores it. */
START_TEST(a_stored_object_prints_another_units_literal)
{
    const char *source = "void say(constant char *, int);\nkernel void k() { say(\"four\", 2); }";
    cl_program parts[] = {load_sample("format1-printf.object"),
                          clCreateProgramWithSource(context, 1, &source, NULL, NULL)};
    OK(clCompileProgram(parts[1], 0, NULL, "", 0, NULL, NULL, NULL, NULL));
    cl_program program = clLinkProgram(context, 0, NULL, "", 2, parts, NULL, NULL, NULL);
    cl_kernel kernel = KEEP(kernel, clCreateKernel(program, "k", NULL));
    OK(clReleaseProgram(program) | clReleaseProgram(parts[0]) | clReleaseProgram(parts[1]));

    const char *path = capture_output();
    launch(queue, kernel, 1, NULL);
    OK(clFinish(queue));
    ck_assert_str_eq(test_read(path, NULL), "four: 0.500000\\2");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sources");
    TCase *tests = add_case(suite, "sources", NULL);
    tcase_add_loop_test(tests, a_program_prints_what_was_written, 0, 2 * KILN_COUNT(programs));
    tcase_add_loop_test(tests, what_cannot_be_printed_fails_at_its_line, 0, KILN_COUNT(unprintable));
    tcase_add_test(tests, a_stored_object_prints_another_units_literal);
    return suite;
}
