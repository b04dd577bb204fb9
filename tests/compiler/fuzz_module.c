#include <stdint.h>
#include <stdlib.h>

#include "tests/compiler/exercise_module.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!exercise_module((struct kiln_span){data, size}))
        abort();
    return 0;
}
