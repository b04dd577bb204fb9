/* Code objects for several GPUs in one file, in the format of clang-offload-bundler. */
#pragma once

#include "amdgpu/target.h"
#include "base/text.h"

enum { KILN_BUNDLE_CAPACITY = 256 };

/* The GPU entries of a bundle; a host's entry is passed over. The code is borrowed from the file, or `unpacked`. */
struct kiln_bundle {
    struct {
        struct kiln_target_name target;
        struct kiln_span code;
    } entries[KILN_BUNDLE_CAPACITY];
    size_t count;
    void *unpacked; /* what a compressed file held */
};

bool kiln_bundle_is(struct kiln_span file);
/* A file that is no bundle is taken as the one entry, with an empty target. Whatever the result, finish `out_bundle`.
 */
bool kiln_bundle_read(struct kiln_span file, struct kiln_bundle *out_bundle, struct kiln_reason *reason);
void kiln_bundle_finish(struct kiln_bundle *bundle);
/* Uncompressed. */
void kiln_bundle_write(const struct kiln_bundle *bundle, struct kiln_text *file);

/* The entry that fits `device` most exactly, and a generic one last. If none does, names what the bundle holds. */
bool kiln_bundle_pick(const struct kiln_bundle *bundle, struct kiln_target_id device, struct kiln_span *out_code,
                      struct kiln_reason *reason);
