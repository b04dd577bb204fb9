#pragma once

#include "amdgpu/clues.h"
#include "compiler/module.h"

/* Adds the `wanted` clues to a whole program as the front end wrote it. One that needs none is left unchanged. */
void kiln_leave_clues(struct kiln_module *module, unsigned wanted, unsigned language);
