/* Reads the MessagePack notes that describe a code object's kernels. The linker leaves one for each of its inputs. */
#pragma once

#include "amdgpu/object/code_object.h"
#include "amdgpu/object/elf.h"

#define KILN_METADATA_OWNER "AMDGPU"
enum { KILN_METADATA_TYPE = 32 };

struct msgpack_zone;

struct kiln_metadata_note {
    const char *lacked_key; /* one that AMD's runtime insists on and Kiln does not; NULL if it has them all */
    uint32_t version[2];
    struct kiln_kernel_info *kernels;
    size_t kernel_count;
    const char **printf_formats;
    size_t printf_count;
    struct kiln_metadata_note *next;
};

struct kiln_metadata {
    struct msgpack_zone *zone; /* owns the notes */
    struct kiln_metadata_note *first, *last;
    size_t kernel_count, byte_count; /* of all notes */
};

/* Leaves the kernels' addresses and descriptors empty. `out_metadata` needs finishing even after a failure. */
bool kiln_metadata_read(const struct kiln_elf *elf, struct kiln_metadata *out_metadata, struct kiln_reason *reason);
/* One step of that. A zeroed `metadata` has no notes yet. */
bool kiln_metadata_add_note(struct kiln_metadata *metadata, struct kiln_span content, struct kiln_reason *reason);
void kiln_metadata_finish(struct kiln_metadata *metadata);
