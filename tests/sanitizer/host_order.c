/* Every way in which an application can order two commands keeps the kind `host` quiet, and nothing else does. */
#include <stdatomic.h>

#include "base/text.h"
#include "os/environment.h"
#include "os/file.h"
#include "tests/execution/fixture.h"
#include "tests/support/waiting.h"

enum { ITEMS = 64 };

static cl_command_queue other;
static cl_mem buffer;
static cl_kernel kernel;

static void prepare(void)
{
    kiln_folder_create(test_path("records"));
    kiln_environment_set("KILN_EMU_RECORDS", test_path("records"));
    other = make_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    buffer = make_buffer(0, 2 * ITEMS * sizeof(cl_uint), NULL);
    kernel = make_step_kernel(buffer);
}

static bool has_finding(void)
{
    OK(clFinish(queue) | clFinish(other));
    return test_count_entries(test_path("records"));
}

static void fill(size_t first, cl_event after)
{
    OK(clEnqueueFillBuffer(other, buffer, &(cl_uint){0}, 4, 4 * first, 4 * (size_t)ITEMS, after != NULL,
                           after ? &after : NULL, NULL));
}

static cl_event launched(void)
{
    cl_event event;
    launch(queue, kernel, ITEMS, &event);
    OK(clFlush(queue));
    return event;
}

static void CL_CALLBACK raise_flag(cl_event event, cl_int status, void *flag)
{
    (void)event, (void)status;
    *(atomic_bool *)flag = true;
}

enum { BY_WAIT, BY_STATUS, BY_CALLBACK, BY_BLOCKING_READ, BY_BARRIER, BY_USER_EVENT, BY_OTHER_BYTES, WAY_COUNT };

START_TEST(ordered_commands_do_not_conflict)
{
    cl_event gate = _i == BY_USER_EVENT ? make_user_event() : NULL;
    if (gate)
        fill(0, gate);
    cl_event event = launched();
    static atomic_bool has_ended;
    switch (_i) {
    case BY_WAIT:
    case BY_USER_EVENT:
        OK(clWaitForEvents(1, &event));
        break;
    case BY_STATUS:
        WAIT_UNTIL(status_of(event) == CL_COMPLETE);
        break;
    case BY_CALLBACK:
        OK(clSetEventCallback(event, CL_COMPLETE, raise_flag, &has_ended));
        WAIT_UNTIL(has_ended);
        break;
    case BY_BLOCKING_READ:
        read_buffer(make_buffer(0, 4, NULL), &(cl_uint){0}, 4);
        break;
    case BY_BARRIER:
        OK(clEnqueueBarrierWithWaitList(other, 1, &event, NULL));
        break;
    default:
        break;
    }
    if (gate)
        OK(clSetUserEventStatus(gate, CL_COMPLETE));
    else
        fill(_i == BY_OTHER_BYTES ? ITEMS : 0, NULL);
    ck_assert(!has_finding());
}
END_TEST

START_TEST(a_marker_orders_nothing_after_it)
{
    cl_event event = launched();
    OK(clEnqueueMarkerWithWaitList(other, 1, &event, NULL));
    fill(ITEMS - 1, NULL);
    ck_assert(has_finding());
}
END_TEST

START_TEST(a_wait_orders_nothing_before_it)
{
    fill(0, NULL);
    cl_event event = launched();
    OK(clWaitForEvents(1, &event));
    ck_assert(has_finding());
}
END_TEST

START_TEST(only_the_mapped_bytes_are_the_hosts)
{
    size_t first = ITEMS - (size_t)_i;
    void *mapped = clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_WRITE, 4 * first, 4, NO_EVENTS, NULL);
    launched();
    OK(clEnqueueUnmapMemObject(queue, buffer, mapped, NO_EVENTS));
    ck_assert_int_eq(has_finding(), _i);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("host order");
    TCase *tests = add_case(suite, "order", NULL);
    tcase_add_checked_fixture(tests, prepare, NULL);
    tcase_add_loop_test(tests, ordered_commands_do_not_conflict, 0, WAY_COUNT);
    tcase_add_test(tests, a_marker_orders_nothing_after_it);
    tcase_add_test(tests, a_wait_orders_nothing_before_it);
    tcase_add_loop_test(tests, only_the_mapped_bytes_are_the_hosts, 0, 2);
    return suite;
}
