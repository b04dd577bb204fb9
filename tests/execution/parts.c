/* What the kernels of a program share, when each is compiled in a part of its own. */
#include "tests/execution/fixture.h"
#include "tests/support/ballast.h"

enum { NUMBERS = 8 };

static const char *const variants[] = {"", " -g"};

/* Runs the kernels in turn on one buffer, which starts as zeros, and returns what they printed. */
static const char *run_in_turn(cl_kernel any, const char *names, size_t items, cl_int out_numbers[NUMBERS])
{
    const char *path = capture_output();
    memset(out_numbers, 0, NUMBERS * sizeof *out_numbers);
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, NUMBERS * sizeof *out_numbers, out_numbers);
    for (const char *name = names; *name; name++) {
        cl_kernel kernel = make_sibling(any, test_format("%c", *name));
        SET_ARGUMENT(kernel, 0, cl_mem, buffer);
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, &items, NO_EVENTS));
    }
    read_buffer(buffer, out_numbers, NUMBERS * sizeof *out_numbers);
    return test_read(path, NULL);
}

#define EXPECT_NUMBERS(numbers, ...) ck_assert_mem_eq((numbers), ((cl_int[NUMBERS]){__VA_ARGS__}), sizeof(numbers))

START_TEST(variables_are_the_same_in_every_part)
{
    static const char source[] = WITH_BALLAST
        "int count = 5; static int own; static constant int table[] = {10, 20, 30}; global int *global place = &count;"
        "constant int *seen; constant char *word;"
        "kernel void k(global int *n) { BALLAST count += table[n[7] + 1]; seen = table; word = \"w\"; own = 3; }"
        "kernel void l(global int *n) { BALLAST n[0] = *place; n[1] = seen == table; n[2] = table[n[7] + 2]; ++*place; "
        "}"
        "kernel void m(global int *n) { BALLAST n[3] = count; n[4] = *word; }"
        "kernel void o(global int *n) { BALLAST n[5] = own; }";
    cl_int numbers[NUMBERS];
    run_in_turn(make_divided_kernel(source, test_format("-cl-std=CL2.0%s", variants[_i]), 3), "klmo", 1, numbers);
    EXPECT_NUMBERS(numbers, 25, 1, 30, 26, 'w', 3);
}
END_TEST

START_TEST(functions_local_memory_and_called_kernels_work)
{
    static const char source[] = WITH_BALLAST
        "__attribute__((noinline)) int from_last(local int *all, int own) {"
        "    all[get_local_id(0)] = own; barrier(CLK_LOCAL_MEM_FENCE); return all[get_local_size(0) - 1]; }"
        "kernel void k(global int *n) { BALLAST local int a[70]; n[0] = from_last(a, get_local_id(0)); }"
        "kernel void l(global int *n) { BALLAST local int a[70], b[70];"
        "    n[1] = from_last(a, 2) + from_last(b, 3 * get_local_id(0)) + a[n[7]]; }"
        "kernel void m(global int *n) { BALLAST atomic_inc(n + 2); }"
        "kernel void o(global int *n) { BALLAST m(n + 1); }";
    cl_int numbers[NUMBERS];
    run_in_turn(make_divided_kernel(source, variants[_i], 3), "klmo", 70, numbers);
    EXPECT_NUMBERS(numbers, 69, 211, 70, 70);
}
END_TEST

START_TEST(each_part_prints_its_own_formats)
{
    static const char source[] =
        WITH_BALLAST "constant char *chosen; void show(int n) { printf(\"shared %d\\n\", n); }"
                     "kernel void k(global int *n) { BALLAST n[0] = 4; chosen = \"chosen %d\\n\"; }"
                     "kernel void l(global int *n) { BALLAST printf(\"l %s %d\\n\", \"text\", n[0]); show(1); }"
                     "kernel void m(global int *n) { BALLAST show(2); printf(\"m %.1f\\n\", n[0] / 8.f); }"
                     "constant char *constant formats[] = {\"first %d\\n\", \"second %d\\n\"};"
                     "kernel void o(global int *n) { BALLAST printf(formats[n[0] / 4], 7); n[1] = *chosen; }"
                     "kernel void p(global int *n) { BALLAST printf(formats[n[7]], 8); }";
    cl_int numbers[NUMBERS];
    cl_kernel kernel = make_divided_kernel(source, test_format("-cl-std=CL2.0%s", variants[_i]), 5);
    ck_assert_str_eq(run_in_turn(kernel, "klmop", 1, numbers),
                     "l text 4\nshared 1\nshared 2\nm 0.5\nsecond 7\nfirst 8\n");
    EXPECT_NUMBERS(numbers, 4, 'c');
}
END_TEST

START_TEST(children_run_and_print)
{
    static const char source[] =
        WITH_BALLAST "#define GO(...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, "
                     "ndrange_1D(1), __VA_ARGS__)\n"
                     "int sum;"
                     "kernel void k(global int *n) { BALLAST GO(^{ sum += 2; printf(\"child of k\\n\"); }); }"
                     "kernel void l(global int *n) { BALLAST GO(^{ n[0] = sum; GO(^{ sum *= 10; }); }); }"
                     "kernel void m(global int *n) { BALLAST n[1] = sum; printf(\"m\\n\"); }";
    cl_queue_properties properties[] = {
        CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
        0};
    KEEP(device_queue, clCreateCommandQueueWithProperties(context, device, properties, NULL));
    cl_int numbers[NUMBERS];
    cl_kernel kernel = make_divided_kernel(source, "-cl-std=CL2.0", 2);
    ck_assert_str_eq(run_in_turn(kernel, "klm", 1, numbers), "child of k\nm\n");
    EXPECT_NUMBERS(numbers, 2, 20);
}
END_TEST

START_TEST(a_block_of_the_program_serves_every_part)
{
    static const char source[] =
        WITH_BALLAST "int sum = 1; int (^const add)(int) = ^(int more) { return sum += more; };"
                     "kernel void k(global int *n) { BALLAST n[0] = add(2); }"
                     "kernel void l(global int *n) { BALLAST n[1] = add(4); }";
    cl_int numbers[NUMBERS];
    run_in_turn(make_divided_kernel(source, test_format("-cl-std=CL2.0%s", variants[_i]), 2), "kl", 1, numbers);
    EXPECT_NUMBERS(numbers, 3, 7);
}
END_TEST

START_TEST(objects_are_constructed_once)
{
    static const char source[] = WITH_BALLAST
        "template <class T> struct Counter { T n; Counter(T start) : n(start) { printf(\"made %d\\n\", n); }"
        "    __attribute__((noinline)) T next() { return ++n; } };"
        "Counter<int> first(10), second(2 * first.next());"
        "inline int once() { static int kept = second.next(); return kept++; }"
        "kernel void k(global int *n) { BALLAST n[0] = first.next(); n[1] = once(); }"
        "kernel void l(global int *n) { BALLAST n[2] = first.next(); n[3] = once(); }"
        "kernel void m(global int *n) { BALLAST n[4] = second.next(); }";
    cl_int numbers[NUMBERS];
    cl_kernel kernel = make_divided_kernel(source, test_format("-cl-std=CLC++2021%s", variants[_i]), 3);
    ck_assert_str_eq(run_in_turn(kernel, "klm", 1, numbers), "made 10\nmade 22\n");
    EXPECT_NUMBERS(numbers, 12, 23, 13, 24, 24);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("parts");
    TCase *tests = add_case(suite, "plain", NULL), *debugged = add_case(suite, "debugged", NULL);
    const TTest *const varied[] = {variables_are_the_same_in_every_part, functions_local_memory_and_called_kernels_work,
                                   each_part_prints_its_own_formats, a_block_of_the_program_serves_every_part,
                                   objects_are_constructed_once};
    for (size_t i = 0; i < KILN_COUNT(varied); i++) {
        tcase_add_loop_test(tests, varied[i], 0, 1);
        tcase_add_loop_test(debugged, varied[i], 1, 2);
    }
    tcase_add_test(tests, children_run_and_print);
    return suite;
}
