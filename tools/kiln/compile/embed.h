#pragma once

#include "amdgpu/object/bundle.h"

/* Writes C that holds the bundle's code objects and defines NAME_build(). `name` is made into an identifier first. */
void embed_generate(struct kiln_span name, const struct kiln_bundle *bundle, struct kiln_text *source,
                    struct kiln_text *header);
