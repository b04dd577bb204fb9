#include <stdlib.h>

#include "amdgpu/object/metadata.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct kiln_metadata metadata = {0};
    if (kiln_metadata_add_note(&metadata, (struct kiln_span){data, size}, NULL))
        for (const struct kiln_kernel_info *k = metadata.first->kernels;
             k < metadata.first->kernels + metadata.kernel_count; k++)
            for (uint32_t i = 0; i < k->argument_count; i++)
                if ((uint64_t)k->arguments[i].offset + k->arguments[i].size > k->kernarg_bytes)
                    abort();
    kiln_metadata_finish(&metadata);
    return 0;
}
