#include <stdatomic.h>

#include "tests/execution/fixture.h"
#include "tests/support/waiting.h"

enum { BYTES = 4096, NODES = 20, FAULT = CL_OUT_OF_RESOURCES, OWED = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST };

static const cl_svm_mem_flags grains[] = {0, CL_MEM_SVM_FINE_GRAIN_BUFFER};

static cl_int release_svm(void *pointer)
{
    clSVMFree(context, pointer);
    return CL_SUCCESS;
}

static void *make_svm(cl_svm_mem_flags flags, size_t size)
{
    void *pointer = keep(clSVMAlloc(context, flags, size, 0), release_svm);
    OK(clEnqueueSVMMemFill(queue, pointer, "", 1, size, NO_EVENTS));
    OK(clFinish(queue));
    return pointer;
}

static cl_kernel make_stepper(const void *pointer)
{
    cl_kernel kernel = make_step_kernel(NULL);
    OK(clSetKernelArgSVMPointer(kernel, 0, pointer));
    return kernel;
}

static cl_int map(cl_command_queue on, void *pointer, size_t size)
{
    return clEnqueueSVMMap(on, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, pointer, size, NO_EVENTS);
}

struct node {
    struct node *next;
    cl_uint value;
};

/* Makes each value n into 3n + 1. */
static cl_kernel make_walker(const struct node *head)
{
    cl_kernel kernel = make_kernel("typedef struct Node { global struct Node *next; uint value; } Node;"
                                   "kernel void k(global Node *node) {"
                                   "    for (; node; node = node->next)"
                                   "        node->value = 3 * node->value + 1;"
                                   "}",
                                   NULL);
    OK(clSetKernelArgSVMPointer(kernel, 0, head));
    return kernel;
}

/* Programs for AMD's runtime often list nothing, which it does not need either. */
START_TEST(kernels_follow_stored_pointers_listed_or_not)
{
    struct node *nodes[NODES];
    for (cl_uint i = NODES; i-- > 0;) {
        nodes[i] = (struct node *)make_svm(grains[i % 2], (i + 1) * sizeof **nodes) + i;
        clSVMFree(context, clSVMAlloc(context, 0, 1, 0));
        OK(map(queue, nodes[i], sizeof **nodes));
        *nodes[i] = (struct node){i + 1 < NODES ? nodes[i + 1] : NULL, i};
        OK(clEnqueueSVMUnmap(queue, nodes[i], NO_EVENTS));
    }
    cl_kernel kernel = make_walker(nodes[0]);
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, _i ? sizeof nodes : 0, nodes));
    launch(queue, kernel, 1, NULL);
    OK(clFinish(queue));
    cl_command_queue other = make_queue(second_device ? second_device : device, 0);
    launch(other, KEEP(kernel, clCloneKernel(kernel, NULL)), 1, NULL);
    for (cl_uint i = 0; i < NODES; i++) {
        OK(map(other, nodes[i], sizeof **nodes));
        ck_assert_uint_eq(nodes[i]->value, 9 * i + 4);
    }
}
END_TEST

START_TEST(commands_copy_and_fill_any_part)
{
    cl_uint *first = make_svm(grains[_i], BYTES), *second = make_svm(0, BYTES), host[4] = {1, 2, 3, 4}, result[7];
    cl_event gate = make_user_event(), copied;
    OK(clEnqueueSVMMemFill(queue, first + 2, (cl_uint[]){7, 8}, 8, 16, 1, &gate, NULL));
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, first + 5, host, 8, NO_EVENTS));
    launch(queue, make_stepper(first + 6), 1, NULL);
    OK(clEnqueueSVMMigrateMem(queue, 2, (const void *[]){first + 1, second}, (size_t[]){4, 0}, 0, NO_EVENTS));
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, second + 1, first + 1, sizeof result, 0, NULL, &copied));
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, host + 2, host, 8, NO_EVENTS));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, result, second + 1, sizeof result, NO_EVENTS));
    ck_assert_mem_eq(result, ((cl_uint[]){0, 7, 8, 7, 1, 7, 0}), sizeof result);
    ck_assert_mem_eq(host, ((cl_uint[]){1, 2, 1, 2}), sizeof host);
    EXPECT(CL_COMMAND_SVM_MEMCPY, INFO(cl_uint, clGetEventInfo, KEEP(event, copied), CL_EVENT_COMMAND_TYPE));
}
END_TEST

START_TEST(a_buffer_over_svm_is_that_memory)
{
    cl_ulong *svm = clSVMAlloc(context, grains[_i], BYTES, 0);
    REFUSES(CL_INVALID_BUFFER_SIZE, clCreateBuffer, context, CL_MEM_USE_HOST_PTR, BYTES, svm + 1);
    cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, BYTES - 8, svm + 1), part = make_sub_buffer(buffer, 0, 256, 8);
    ck_assert(INFO(cl_bool, clGetMemObjectInfo, part, CL_MEM_USES_SVM_POINTER));
    ck_assert(!INFO(cl_bool, clGetMemObjectInfo, make_buffer(CL_MEM_COPY_HOST_PTR, 8, svm), CL_MEM_USES_SVM_POINTER));
    ck_assert_ptr_null(INFO(cl_mem, clGetMemObjectInfo, buffer, CL_MEM_ASSOCIATED_MEMOBJECT));
    ck_assert_uint_eq(INFO(size_t, clGetMemObjectInfo, buffer, CL_MEM_OFFSET), 0);
    clSVMFree(context, svm); /* too early, which must do no harm */

    cl_kernel kernel = make_kernel("kernel void k(global ulong *self) { *self = (ulong)self; }", NULL);
    SET_ARGUMENT(kernel, 0, cl_mem, part);
    launch(queue, kernel, 1, NULL);
    ck_assert_ptr_eq(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 256, 8, NO_EVENTS, NULL), &svm[33]);
    ck_assert_uint_eq(svm[33], (uintptr_t)&svm[33]);
}
END_TEST

START_TEST(the_host_and_a_running_kernel_talk_through_atomics)
{
    cl_svm_mem_flags flags = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
    if (!(INFO(cl_bitfield, clGetDeviceInfo, device, CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_ATOMICS)) {
        ck_assert_ptr_null(clSVMAlloc(context, flags, 4, 0));
        ck_assert_contains(last_reason, "CL_DEVICE_SVM_ATOMICS");
        return;
    }
    atomic_uint *turn = make_svm(flags, sizeof *turn);
    cl_kernel kernel = make_kernel("#define ALL memory_order_seq_cst, memory_scope_all_svm_devices\n"
                                   "kernel void k(global atomic_uint *turn) {"
                                   "    for (uint mine = 0; mine < 6; mine += 2) {"
                                   "        while (atomic_fetch_or_explicit(turn, 0, ALL) != mine) {}"
                                   "        atomic_fetch_add_explicit(turn, 1, ALL);"
                                   "    }"
                                   "}",
                                   "-cl-std=CL2.0");
    OK(clSetKernelArgSVMPointer(kernel, 0, turn));
    launch(queue, kernel, 1, NULL);
    OK(clFlush(queue));
    for (unsigned mine = 1; mine < 6; mine += 2) {
        WAIT_UNTIL(*turn == mine);
        ++*turn;
    }
}
END_TEST

static void CL_CALLBACK free_last(cl_command_queue on, cl_uint count, void *pointers[], void *out_queue)
{
    *(cl_command_queue *)out_queue = on;
    clSVMFree(context, pointers[count - 1]);
}

START_TEST(a_queue_frees_in_its_turn)
{
    cl_uint *svm = clSVMAlloc(context, 0, BYTES, BYTES), result = 5;
    ck_assert_uint_eq((uintptr_t)svm % BYTES, 0);
    cl_kernel kernel = make_stepper(svm);
    cl_event gate = make_user_event();
    cl_command_queue caller = NULL;
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, svm, &result, 4, 1, &gate, NULL));
    launch(queue, kernel, 1, NULL);
    OK(clEnqueueSVMMemcpy(queue, CL_FALSE, &result, svm, 4, NO_EVENTS));
    if (_i == 2)
        clSVMFree(context, svm);
    else
        OK(clEnqueueSVMFree(queue, 2, (void *[]){NULL, svm}, _i ? free_last : NULL, &caller, NO_EVENTS));
    EXPECT(_i == 2 ? CL_INVALID_ARG_VALUE : CL_SUCCESS, clSetKernelArgSVMPointer(kernel, 0, svm));
    OK(clSetUserEventStatus(gate, CL_COMPLETE));
    OK(clFinish(queue));
    ck_assert_uint_eq(result, 16);
    ck_assert_ptr_eq(caller, _i == 1 ? queue : NULL);
    EXPECT(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queue, kernel, NO_EVENTS));
    ck_assert_contains(last_reason, "argument 0 of k has been freed");
}
END_TEST

START_TEST(freed_and_foreign_pointers_are_refused)
{
    cl_kernel kernel = make_stepper(NULL);
    char *good = make_svm(0, 4), plain[4];
    cl_context other = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    void *foreign = clSVMAlloc(other, 0, 4, 0), *freed = clSVMAlloc(context, 0, 4 << 20, 0);
    clSVMFree(context, freed);
    EXPECT(CL_INVALID_VALUE, clEnqueueSVMMemcpy(queue, CL_TRUE, good, freed, 4, NO_EVENTS));
    ck_assert_contains(last_reason, "freed");

    void *pointers[] = {freed, foreign, plain, good + 5};
    for (void **bad = pointers; bad < pointers + KILN_COUNT(pointers); bad++) {
        EXPECT(CL_INVALID_ARG_VALUE, clSetKernelArgSVMPointer(kernel, 0, *bad));
        EXPECT(CL_INVALID_VALUE, clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof *bad, bad));
        EXPECT(CL_INVALID_VALUE, map(queue, *bad, 4));
        EXPECT(CL_INVALID_VALUE, clEnqueueSVMUnmap(queue, *bad, NO_EVENTS));
        EXPECT(CL_INVALID_VALUE, clEnqueueSVMMemFill(queue, *bad, "", 1, 4, NO_EVENTS));
        EXPECT(CL_INVALID_VALUE, clEnqueueSVMMigrateMem(queue, 1, (const void **)bad, NULL, 0, NO_EVENTS));
        EXPECT(CL_INVALID_VALUE, clEnqueueSVMFree(queue, 1, bad, NULL, NULL, NO_EVENTS));
        last_reason[0] = '\0';
        clSVMFree(context, *bad);
        ck_assert_contains(last_reason, "has been freed, or comes from elsewhere");
    }
    OK(clSetKernelArgSVMPointer(kernel, 0, good + 4));
    clSVMFree(other, foreign);
    OK(clReleaseContext(other));
}
END_TEST

START_TEST(bad_requests_are_refused)
{
    ck_assert_ptr_null(clSVMAlloc(context, 0, 0, 0));
    ck_assert_ptr_null(clSVMAlloc(context, 0, SIZE_MAX, 0));
    ck_assert_ptr_null(clSVMAlloc(context, 0, 4, 24));
    ck_assert_ptr_null(clSVMAlloc(context, 0, 4, 2 * BYTES));
    ck_assert_ptr_null(clSVMAlloc(context, CL_MEM_SVM_ATOMICS, 4, 0));
    ck_assert_ptr_null(clSVMAlloc(context, CL_MEM_USE_HOST_PTR, 4, 0));
    ck_assert_ptr_null(clSVMAlloc(context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 4, 0));

    char *svm = make_svm(0, 64), host[128];
    clSVMFree(context, svm + 4);
    ck_assert_contains(last_reason, "4 bytes past what clSVMAlloc returned");
    EXPECT(CL_MEM_COPY_OVERLAP, clEnqueueSVMMemcpy(queue, CL_TRUE, svm + 7, svm, 8, NO_EVENTS));
    EXPECT(CL_MEM_COPY_OVERLAP, clEnqueueSVMMemcpy(queue, CL_TRUE, host, host + 7, 8, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueSVMMemcpy(queue, CL_TRUE, host, svm + 1, 64, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueSVMMemcpy(queue, CL_TRUE, NULL, svm, 0, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, clEnqueueSVMMemFill(queue, svm + 2, host, 4, 8, NO_EVENTS));
    EXPECT(CL_INVALID_VALUE, map(queue, svm, 0));
    EXPECT(CL_INVALID_VALUE, map(queue, svm, 65));
    EXPECT(CL_INVALID_VALUE, clEnqueueSVMFree(queue, 1, NULL, NULL, NULL, NO_EVENTS));
    OK(clEnqueueSVMUnmap(queue, svm, NO_EVENTS));

    cl_kernel kernel = make_stepper(svm);
    const cl_kernel_exec_info system = CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM;
    EXPECT(CL_INVALID_ARG_VALUE, clSetKernelArgSVMPointer(kernel, 1, svm));
    EXPECT(CL_INVALID_ARG_INDEX, clSetKernelArgSVMPointer(kernel, 2, svm));
    EXPECT(CL_INVALID_VALUE, clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 7, &svm));
    EXPECT(CL_INVALID_OPERATION, clSetKernelExecInfo(kernel, system, sizeof(cl_bool), &(cl_bool){CL_TRUE}));
    OK(clSetKernelExecInfo(kernel, system, sizeof(cl_bool), &(cl_bool){CL_FALSE}));
}
END_TEST

START_TEST(a_stray_pointer_is_a_fault_and_no_write)
{
    static struct node plain;
    struct node *head = make_svm(CL_MEM_SVM_FINE_GRAIN_BUFFER, BYTES), *freed = clSVMAlloc(context, 0, BYTES, 0);
    struct node *below = make_svm(0, BYTES);
    cl_kernel kernel = make_walker(head);
    clSVMFree(context, freed);
    struct node *strays[] = {&plain, freed, below + BYTES / sizeof *below};
    head->next = strays[_i];
    cl_event event;
    launch(queue, kernel, 1, &event);
    EXPECT(FAULT, finish_and_see(event));
    ck_assert_contains(last_reason, "outside every allocation");
    ck_assert_uint_eq(plain.value, 0);
}
END_TEST

START_TEST(a_fault_marks_what_is_named_or_listed)
{
    struct node *head = make_svm(0, BYTES), *listed = make_svm(0, BYTES), *other = make_svm(0, BYTES);
    cl_kernel kernel = make_walker(head);
    OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(void *), &listed));
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, head, &(struct node){.next = (struct node *)&kernel}, sizeof *head,
                          NO_EVENTS));
    launch(queue, KEEP(kernel, clCloneKernel(kernel, NULL)), 1, NULL);
    EXPECT(FAULT, clFinish(queue));

    cl_command_queue later = make_queue(device, 0);
    OK(map(later, other, BYTES));
    EXPECT(FAULT, map(later, head, 4));
    EXPECT(FAULT, clEnqueueSVMMemcpy(later, CL_TRUE, other, listed, 4, NO_EVENTS));
    EXPECT(FAULT,
           clEnqueueReadBuffer(later, make_buffer(CL_MEM_USE_HOST_PTR, 4, other), CL_TRUE, 0, 4, &(int){0}, NO_EVENTS));
    void *spoilt[] = {head, listed, other};
    for (size_t i = 0; i < KILN_COUNT(spoilt); i++)
        OK(clEnqueueSVMMemFill(later, spoilt[i], "", 1, BYTES, NO_EVENTS));
    OK(map(later, head, BYTES));
}
END_TEST

START_TEST(a_fault_may_hide_in_svm_that_nothing_names)
{
    void *unnamed = make_svm(0, BYTES);
    cl_mem buffer = make_buffer(0, 4, NULL);
    launch(queue, make_step_kernel(buffer), 2, NULL);
    EXPECT(OWED, map(queue, unnamed, BYTES));
    OK(clEnqueueFillBuffer(queue, buffer, "", 1, 0, 4, NO_EVENTS));
}
END_TEST

void add_svm_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "svm", NULL);
    tcase_add_loop_test(tests, kernels_follow_stored_pointers_listed_or_not, 0, 2);
    tcase_add_loop_test(tests, commands_copy_and_fill_any_part, 0, KILN_COUNT(grains));
    tcase_add_loop_test(tests, a_buffer_over_svm_is_that_memory, 0, KILN_COUNT(grains));
    tcase_add_test(tests, freed_and_foreign_pointers_are_refused);
    tcase_add_test(tests, bad_requests_are_refused);

    tests = add_case(suite, "svm-threads", "two-devices concurrent");
    tcase_add_test(tests, kernels_follow_stored_pointers_listed_or_not);
    tcase_add_test(tests, the_host_and_a_running_kernel_talk_through_atomics);
    tcase_add_loop_test(tests, a_queue_frees_in_its_turn, 0, 3);

    tests = add_case(suite, "svm-faults", "emulated");
    tcase_add_loop_test(tests, a_stray_pointer_is_a_fault_and_no_write, 0, 3);
    tcase_add_test(tests, a_fault_marks_what_is_named_or_listed);
    tcase_add_test(tests, a_fault_may_hide_in_svm_that_nothing_names);
}
