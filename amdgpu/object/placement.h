#pragma once

#include "amdgpu/object/elf.h"

/* Whether kiln_code_object_place() could lay the file out: its segments are sane and its relocations known. */
bool kiln_placement_check(const struct kiln_elf *elf, struct kiln_reason *reason);
