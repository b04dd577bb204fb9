/* Code objects for several GPUs in one file, in the uncompressed format of clang-offload-bundler. */
#pragma once

#include "amdgpu/target.h"
#include "base/text.h"

enum { KILN_BUNDLE_CAPACITY = 256 };

/* The GPU entries of a bundle; a host's entry is passed over. The code is borrowed. */
struct kiln_bundle {
    struct {
        struct kiln_target_name target;
        struct kiln_span code;
    } entries[KILN_BUNDLE_CAPACITY];
    size_t count;
};

/* True for a compressed bundle too, so that reading it can say what is wrong. */
bool kiln_bundle_is(struct kiln_span file);
bool kiln_bundle_read(struct kiln_span file, struct kiln_bundle *out_bundle, struct kiln_reason *reason);
/* The same, but a file that is no bundle is taken as the one entry, with an empty target. */
bool kiln_bundle_read_any(struct kiln_span file, struct kiln_bundle *out_bundle, struct kiln_reason *reason);
void kiln_bundle_write(const struct kiln_bundle *bundle, struct kiln_text *file);

/* The entry that fits `device` most exactly, borrowed from `file`. If none does, names what the bundle holds. */
bool kiln_bundle_pick(struct kiln_span file, struct kiln_target_id device, struct kiln_span *out_code,
                      struct kiln_reason *reason);
