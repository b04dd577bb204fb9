/* A code object's kernels and what they cost, for people and for programs. */
#pragma once

#include "amdgpu/object/code_object.h"
#include "tools/kiln/json.h"

void cli_print_kernels(const struct kiln_code_object *object);
/* Adds "code_object_version" and "kernels" to `parent`. */
void cli_json_add_kernels(cJSON *parent, const struct kiln_code_object *object);
