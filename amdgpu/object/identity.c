#include "amdgpu/object/identity.h"

#include <stdio.h>

enum { OS_AMDHSA = 64, OS_AMDPAL = 65, OS_MESA3D = 66 };
enum { MACHINE_MASK = 0xff, XNACK_SHIFT = 8, SRAMECC_SHIFT_V3 = 9, SRAMECC_SHIFT = 10 };

/* Older GPUs that other compilers build for. */
static const struct {
    unsigned machine;
    const char *name;
} older_targets[] = {
    {0x28, "gfx801"},
    {0x29, "gfx802"},
};

/* Before v4 a mode is one bit, and so always either on or off. */
static enum kiln_mode read_mode(uint32_t bits, uint32_t version)
{
    static const enum kiln_mode modes[] = {KILN_MODE_ANY, KILN_MODE_ANY, KILN_MODE_OFF, KILN_MODE_ON};
    return version >= 4 ? modes[bits & 3] : bits & 1 ? KILN_MODE_ON : KILN_MODE_OFF;
}

static void read_target(uint32_t flags, struct kiln_identity *identity)
{
    const struct kiln_target *target = identity->id.target = kiln_target_of_machine(flags & MACHINE_MASK);
    const char *name = target ? target->name : NULL;
    for (size_t i = 0; i < KILN_COUNT(older_targets); i++)
        if (older_targets[i].machine == (flags & MACHINE_MASK))
            name = older_targets[i].name;

    /* How the modes are stored depends on the version, which only amdhsa has. */
    uint32_t modes = identity->is_amdhsa && target ? target->flags : 0;
    if (modes & KILN_TARGET_XNACK)
        identity->id.xnack = read_mode(flags >> XNACK_SHIFT, identity->version);
    if (modes & KILN_TARGET_SRAMECC)
        identity->id.sramecc =
            read_mode(flags >> (identity->version >= 4 ? SRAMECC_SHIFT : SRAMECC_SHIFT_V3), identity->version);

    if (name)
        identity->name = kiln_target_name_with_modes(name, identity->id);
    else
        snprintf(identity->name.text, sizeof identity->name.text, "an unknown GPU (0x%02x)", flags & MACHINE_MASK);
}

bool kiln_identity_read(const struct kiln_elf *elf, struct kiln_identity *out_identity, struct kiln_reason *reason)
{
    const struct kiln_elf_header *header = &elf->header;
    if (header->machine != KILN_EM_AMDGPU)
        return kiln_refuse(reason, "it is an ELF file for machine %u, not a code object for an AMD GPU",
                           header->machine);
    *out_identity = (struct kiln_identity){
        .os = header->os_abi == OS_AMDHSA   ? "amdhsa"
              : header->os_abi == OS_AMDPAL ? "amdpal"
              : header->os_abi == OS_MESA3D ? "mesa3d"
                                            : "unknown",
        .is_amdhsa = header->os_abi == OS_AMDHSA,
        .is_linked = header->type == KILN_ET_DYN,
        .version = header->abi_version + 2u,
    };
    read_target(header->flags, out_identity);
    return true;
}
