/* Reads the MessagePack note that describes a code object's kernels. */
#pragma once

#include "amdgpu/object/code_object.h"
#include "amdgpu/object/elf.h"

struct msgpack_zone;

struct kiln_metadata {
    struct msgpack_zone *zone; /* owns everything below */
    struct kiln_kernel_info *kernels;
    size_t kernel_count;
    const char **printf_formats;
    size_t printf_count;
};

/* The note's content; empty if the file has none. */
struct kiln_span kiln_metadata_note(const struct kiln_elf *elf);

/* Leaves the kernels' addresses and descriptors empty. `out_metadata` needs finishing even after a failure. */
bool kiln_metadata_read(struct kiln_span note, struct kiln_metadata *out_metadata, struct kiln_reason *reason);
void kiln_metadata_finish(struct kiln_metadata *metadata);
