/* C++ for OpenCL. */
#include "tests/execution/fixture.h"

static void expect_numbers(cl_command_queue on, cl_kernel kernel, cl_int first, cl_int second)
{
    cl_int numbers[2] = {0};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers);
    SET_ARGUMENT(kernel, 0, cl_mem, buffer);
    OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, XYZ(5), XYZ(3), NO_EVENTS));
    OK(clFinish(on));
    read_buffer(buffer, numbers, sizeof numbers);
    ck_assert_int_eq(numbers[0], first);
    ck_assert_int_eq(numbers[1], second);
}

static const char objects[] = "template <class T> struct Counter {"
                              "    T n;"
                              "    Counter(T start) : n(start) { printf(\"made %d\\n\", n); }"
                              "    ~Counter() { n = 0; }"
                              "    T next() { return ++n; }"
                              "};\n"
                              "Counter<int> first(10), second(2 * first.next());\n"
                              "extern \"C\" inline int exponent(float x) { int e; frexp(x, &e); return e; }\n"
                              "kernel void k(global int *n) {"
                              "    if (get_global_id(0) < 4) return;"
                              "    static int once = second.next();"
                              "    auto scaled = [=](int by) { return by * exponent(n[0] + 8.0f); };"
                              "    n[1] = scaled(100) + get_local_size(0);"
                              "    n[0] = 100 * once + first.next();"
                              "}";

START_TEST(objects_are_constructed_once_and_in_order)
{
    static const char *const options[] = {"-cl-std=CLC++", "-cl-std=CLC++2021 -O0 -g"};
    cl_kernel kernel = make_kernel(objects, options[_i]);
    const char *path = capture_output();
    expect_numbers(queue, kernel, 2312, 402);
    expect_numbers(make_queue(device, 0), kernel, 2313, 402);
    ck_assert_str_eq(test_read(path, NULL), "made 10\nmade 22\n");
}
END_TEST

START_TEST(constructors_survive_linking_and_storing)
{
#define SHARED "struct Tally { Tally(global int &sum, int n) { sum = 10 * sum + n; } };\n"
    const char *sources[] = {SHARED "int sum; Tally a(sum, 2);", SHARED
                             "extern int sum; Tally b(sum, 3); Tally c __attribute__((init_priority(200))) (sum, 1);"
                             "kernel void k(global int *n) { n[0] = sum; atomic_add(n + 1, get_local_size(0)); }"};
    expect_numbers(queue, link_and_store(sources, (const char *[]){"-cl-std=CLC++1.0", "-cl-std=CLC++2021"}), 123, 13);
}
END_TEST

START_TEST(an_object_that_two_units_define_is_constructed_once)
{
#define TEMPLATE "int bump(); template <class T> struct S { static int s; }; template <class T> int S<T>::s = bump();\n"
    const char *sources[] = {
        TEMPLATE "int calls; int bump() { return 10 + ++calls; } int get() { return S<int>::s; }", TEMPLATE
        "extern int calls; int get(); kernel void k(global int *n) { n[0] = S<int>::s + get(); n[1] = calls; }"};
    expect_numbers(queue, link_and_store(sources, (const char *[]){"-cl-std=CLC++", "-cl-std=CLC++2021"}), 22, 1);
}
END_TEST

START_TEST(a_clcpp_file_needs_no_option)
{
    const char *binary = test_path("objects.co");
    test_expect_exit(0, test_run(KILN_COMMAND, "compile", "-t", device_id().target->name, "-o", binary,
                                 test_write("objects.clcpp", objects)));
    capture_output();
    expect_numbers(queue, kernel_from(binary, "k"), 2312, 402);
}
END_TEST

START_TEST(a_constructors_fault_fails_every_launch)
{
    cl_kernel kernel = make_kernel("struct S { int n; S() { (&n)[1L << 34] = 1; } } s; kernel void k() { s.n++; }",
                                   "-cl-std=CLC++ -O0");
    for (int i = 0; i < 2; i++) {
        cl_event event;
        launch(queue, kernel, 1, &event);
        EXPECT(CL_OUT_OF_RESOURCES, finish_and_see(event));
        ck_assert_contains(last_reason, i ? "could not be constructed" : "amdgcn.device.init");
    }
}
END_TEST

void add_cxx_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "c++", "language");
    tcase_add_loop_test(tests, objects_are_constructed_once_and_in_order, 0, 2);
    tcase_add_test(tests, constructors_survive_linking_and_storing);
    tcase_add_test(tests, an_object_that_two_units_define_is_constructed_once);
    tcase_add_test(tests, a_clcpp_file_needs_no_option);
    tcase_add_test(add_case(suite, "c++ faults", "emulated"), a_constructors_fault_fails_every_launch);
}
