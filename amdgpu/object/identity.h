/* What the ELF header of any AMDGPU file says, whether or not Kiln or a driver could load it. */
#pragma once

#include "amdgpu/object/elf.h"
#include "amdgpu/target.h"

struct kiln_identity {
    const char *os; /* "amdhsa", "amdpal", "mesa3d" or "unknown" */
    bool is_amdhsa, is_linked;
    uint32_t version;         /* of the amdhsa code object */
    struct kiln_target_id id; /* its target is NULL for an unknown GPU */
    struct kiln_target_name name;
};

/* Fails only if the file is not for an AMD GPU. */
bool kiln_identity_read(const struct kiln_elf *elf, struct kiln_identity *out_identity, struct kiln_reason *reason);
