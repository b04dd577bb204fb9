/* Rewrites the metadata notes of what a compiler has just made. */
#pragma once

#include "amdgpu/target.h"
#include "base/reason.h"
#include "base/strings.h"

/*
 * Prepares unlinked objects so that their link has one note, since AMD's runtime refuses several with printf formats.
 * Those that have formats must have the same. Kernels come in the order of `names`, and then any others.
 */
bool kiln_notes_gather(struct kiln_text *const *objects, size_t count, const struct kiln_strings *names,
                       struct kiln_reason *reason);

/* Relabels a code object for another GPU, whose name is as long. The caller knows that its code suits that GPU. */
bool kiln_notes_relabel(struct kiln_text *object, const struct kiln_target *from, const struct kiln_target *to);
