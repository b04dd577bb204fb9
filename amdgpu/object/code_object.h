/* Reads an AMDGPU code object (LLVM's "User Guide for AMDGPU Backend"), trusting none of its bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "amdgpu/descriptors/kernel.h"
#include "amdgpu/target.h"
#include "base/reason.h"
#include "base/text.h"

/* X(id, the metadata's .value_kind). The hidden kinds that Kiln has nothing to put in read as HIDDEN_NONE. */
#define KILN_ARGUMENT_KINDS(X)                                                                                         \
    X(BY_VALUE, "by_value")                                                                                            \
    X(GLOBAL_BUFFER, "global_buffer")                                                                                  \
    X(LOCAL_POINTER, "dynamic_shared_pointer")                                                                         \
    X(SAMPLER, "sampler")                                                                                              \
    X(IMAGE, "image")                                                                                                  \
    X(PIPE, "pipe")                                                                                                    \
    X(QUEUE, "queue")                                                                                                  \
    X(HIDDEN_NONE, "hidden_none")                                                                                      \
    X(HIDDEN_GLOBAL_OFFSET_X, "hidden_global_offset_x")                                                                \
    X(HIDDEN_GLOBAL_OFFSET_Y, "hidden_global_offset_y")                                                                \
    X(HIDDEN_GLOBAL_OFFSET_Z, "hidden_global_offset_z")                                                                \
    X(HIDDEN_BLOCK_COUNT_X, "hidden_block_count_x")                                                                    \
    X(HIDDEN_BLOCK_COUNT_Y, "hidden_block_count_y")                                                                    \
    X(HIDDEN_BLOCK_COUNT_Z, "hidden_block_count_z")                                                                    \
    X(HIDDEN_GROUP_SIZE_X, "hidden_group_size_x")                                                                      \
    X(HIDDEN_GROUP_SIZE_Y, "hidden_group_size_y")                                                                      \
    X(HIDDEN_GROUP_SIZE_Z, "hidden_group_size_z")                                                                      \
    X(HIDDEN_REMAINDER_X, "hidden_remainder_x")                                                                        \
    X(HIDDEN_REMAINDER_Y, "hidden_remainder_y")                                                                        \
    X(HIDDEN_REMAINDER_Z, "hidden_remainder_z")                                                                        \
    X(HIDDEN_GRID_DIMS, "hidden_grid_dims")                                                                            \
    X(HIDDEN_PRINTF_BUFFER, "hidden_printf_buffer")                                                                    \
    X(HIDDEN_DEFAULT_QUEUE, "hidden_default_queue")                                                                    \
    X(HIDDEN_COMPLETION_ACTION, "hidden_completion_action")                                                            \
    X(HIDDEN_PIECE, "hidden_multigrid_sync_arg")                                                                       \
    X(HIDDEN_QUEUE_PTR, "hidden_queue_ptr")                                                                            \
    X(HIDDEN_PRIVATE_BASE, "hidden_private_base")                                                                      \
    X(HIDDEN_SHARED_BASE, "hidden_shared_base")                                                                        \
    X(HIDDEN_DYNAMIC_LDS_SIZE, "hidden_dynamic_lds_size")

enum kiln_argument_kind {
#define ENUMERATOR(id, name) KILN_ARGUMENT_##id,
    KILN_ARGUMENT_KINDS(ENUMERATOR)
#undef ENUMERATOR
};

enum kiln_address_space { KILN_SPACE_PRIVATE, KILN_SPACE_GLOBAL, KILN_SPACE_CONSTANT, KILN_SPACE_LOCAL };
enum kiln_access { KILN_ACCESS_NONE, KILN_ACCESS_READ, KILN_ACCESS_WRITE, KILN_ACCESS_READ_WRITE };

/* No string in these structs is NULL; one that the object lacks is empty. */
struct kiln_argument_info {
    enum kiln_argument_kind kind;
    const char *kind_name, *name, *type_name;
    uint32_t offset, size; /* within the kernarg segment */
    uint32_t pointee_align;
    enum kiln_address_space space;
    enum kiln_access access;
    bool is_const, is_restrict, is_volatile;
};

/* Only the first kind is the application's to see. */
enum kiln_kernel_role { KILN_ROLE_ENTRY, KILN_ROLE_BLOCK, KILN_ROLE_CONSTRUCTOR, KILN_ROLE_DESTRUCTOR };

struct kiln_kernel_info {
    const char *name, *symbol;
    enum kiln_kernel_role role;
    const char *handle_symbol; /* of a block's struct kiln_block_handle */
    bool wants_default_queue;
    /* The `visible_count` arguments of the source, then the hidden ones. */
    const struct kiln_argument_info *arguments;
    uint32_t argument_count, visible_count;
    uint32_t kernarg_bytes, kernarg_align;
    uint32_t lds_bytes, scratch_bytes;
    bool uses_dynamic_stack;
    uint32_t wave_size, vgprs, agprs, sgprs, vgpr_spills, sgpr_spills;
    uint32_t max_group_size;
    uint32_t required_group[3], hinted_group[3]; /* 0 without the attribute */
    const char *hinted_vector_type;
    bool uniform_groups;  /* its language or a build option forbids partial work-groups */
    bool runs_in_pieces;  /* see amdgpu/pieces.h */
    uint32_t language[2]; /* OpenCL C major and minor */
    uint64_t descriptor_address, code_address, code_bytes, handle_address; /* ELF addresses */
    struct kiln_kernel_descriptor descriptor;
    /* The amdhsa.printf entries that its records name. Objects that were linked together each count from 1. */
    const char *const *printf_formats;
    size_t printf_count;
};

struct kiln_code_object {
    struct kiln_span elf; /* its own copy */
    struct kiln_target_id target;
    bool overlooks_sramecc; /* as in kiln_identity */
    uint32_t version;
    const struct kiln_kernel_info *kernels;
    size_t kernel_count;
    bool has_helper_kernels;           /* some are not entries */
    const char *const *printf_formats; /* the amdhsa.printf entries of the first note that has any */
    size_t printf_count;
    uint64_t variable_bytes; /* of program-scope variables */
    uint64_t first_variable; /* the lowest ELF address among them, past all code and constants; or UINT64_MAX */
    bool has_clues;          /* see KILN_CLUES_SECTION */
};

/* An empty section that makes `uniform_groups` true of every kernel. The metadata can say so only from v5 on. */
#define KILN_UNIFORM_GROUPS_SECTION ".kiln.uniform_work_groups"

#define KILN_LARGEST_BINARY ((size_t)1 << 30)

/* NULL, with the defect named, unless `elf` is a whole, linked amdhsa code object. */
struct kiln_code_object *kiln_code_object_read(struct kiln_span elf, struct kiln_reason *reason);
void kiln_code_object_free(struct kiln_code_object *object);

/* For a backend with no loader of its own: the memory that the object takes, and its bytes as they stand at `base`. */
size_t kiln_code_object_image_size(const struct kiln_code_object *object);
bool kiln_code_object_place(const struct kiln_code_object *object, uint64_t base, void *image,
                            struct kiln_reason *reason);
