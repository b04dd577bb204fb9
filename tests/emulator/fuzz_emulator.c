#include <stdlib.h>

#include "tests/emulator/wild_code.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!run_wild_code(bytes, size))
        abort();
    return 0;
}
