/* What the ELF header of any AMDGPU file says, whether or not Kiln or a driver could load it. */
#pragma once

#include "amdgpu/object/elf.h"
#include "amdgpu/target.h"

struct kiln_identity {
    const char *os; /* "amdhsa", "amdpal", "mesa3d" or "unknown" */
    bool is_amdhsa, is_linked;
    uint32_t version;         /* of the amdhsa code object */
    struct kiln_target_id id; /* its target is NULL for an unknown GPU */
    bool overlooks_sramecc;   /* its code is wrong on a device with sramecc+, though its id does not say so */
    struct kiln_target_name name;
};

/* Whether the file is in the container of AMD's HSAIL compiler. */
bool kiln_identity_is_hsail(struct kiln_span file);
/* As kiln_elf_open, and fails too if the file is not a code object for an AMD GPU. */
bool kiln_identity_read(struct kiln_span file, struct kiln_elf *out_elf, struct kiln_identity *out_identity,
                        struct kiln_reason *reason);
/* Rewrites the header of a generic code object as that of a v5 one for `gpu`, which it differs from in nothing else. */
void kiln_identity_narrow(void *file, const struct kiln_target *gpu);
/* Changes the GPU that the header names, and nothing else. */
void kiln_identity_set_machine(void *file, const struct kiln_target *gpu);
