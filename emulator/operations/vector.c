#include "emulator/operations/lanes.h"

kiln_step_function *KILN_OF_VARIANT(kiln_vector_step)(enum kiln_operation operation)
{
    static kiln_step_finder *const families[] = {kiln_integer_step, kiln_float_step, kiln_half_step, kiln_memory_step,
                                                 kiln_image_step};
    kiln_step_function *function = NULL;
    for (size_t i = 0; i < KILN_COUNT(families) && !function; i++)
        function = families[i](operation);
    return function;
}
