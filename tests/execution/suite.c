#include "tests/execution/fixture.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("execution");
    add_buffer_tests(suite);
    add_host_memory_tests(suite);
    add_svm_tests(suite);
    add_queue_tests(suite);
    add_launch_tests(suite);
    add_image_tests(suite);
    add_printing_tests(suite);
    add_pipe_tests(suite);
    add_children_tests(suite);
    add_cxx_tests(suite);
    add_wave_tests(suite);
    add_damage_tests(suite);
    add_binary_tests(suite);
    add_device_tests(suite);
    add_fault_tests(suite);
    return suite;
}
