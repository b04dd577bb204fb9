#include <stdint.h>

#include "tests/amdgpu/exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    exercise_binary((struct kiln_span){data, size});
    return 0;
}
