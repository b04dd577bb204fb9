/* An image in the terms of amdgpu/descriptors/. */
#pragma once

#include "amdgpu/descriptors/image.h"
#include "runtime/memory/mem.h"

/* Its pixels as they lie in `window` of an allocation at `address`. */
struct kiln_image_view kiln_image_view_of(const struct kiln_mem *mem, uint64_t address, struct kiln_window window);
/* A window, on memory of its own, that such a GPU can always describe. */
struct kiln_window kiln_image_native_window(const struct kiln_mem *mem, const struct kiln_target *target);
