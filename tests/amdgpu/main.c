#include "tests/amdgpu/cases.h"

Suite *test_suite(void)
{
    Suite *suite = suite_create("amdgpu");
    add_target_cases(suite);
    add_code_object_cases(suite);
    add_occupancy_cases(suite);
    add_driver_cases(suite);
    return suite;
}
