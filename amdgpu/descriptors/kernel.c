#include "amdgpu/descriptors/kernel.h"

#include <string.h>

#include "base/macros.h"

uint32_t kiln_user_sgprs_fill(const struct kiln_kernel_descriptor *descriptor, const struct kiln_user_inputs *inputs,
                              uint32_t out_sgprs[KILN_MAX_USER_SGPRS])
{
    static const uint32_t input_words[] = {4, 2, 2, 2, 2, 2, 1};
    const char *input = (const char *)inputs;
    uint32_t count = 0;
    for (unsigned i = 0; i < KILN_COUNT(input_words); i++) {
        if (descriptor->properties >> i & 1) {
            memcpy(out_sgprs + count, input, input_words[i] * sizeof *out_sgprs);
            count += input_words[i];
        }
        input += input_words[i] * sizeof *out_sgprs;
    }
    return count;
}
