#include "amdgpu/descriptors/descriptors.h"

#include "amdgpu/descriptors/codec.h"

void kiln_gfx9_describe_scratch(uint64_t address, uint32_t out_words[4])
{
    kiln_scratch_encode(&kiln_descriptors_gfx9, address, 64, out_words);
}
