#include "amdgpu/object/identity.h"

#include <stdio.h>
#include <string.h>

enum { OS_AMDHSA = 64, OS_AMDPAL = 65, OS_MESA3D = 66 };
enum { MACHINE_MASK = 0xff, XNACK_SHIFT = 8, SRAMECC_SHIFT_V3 = 9, SRAMECC_SHIFT = 10 };
enum { MODE_MASK = 3, MODE_ANY = 1, VERSION_OF_ABI_0 = 2 };
enum { EM_HSAIL = 0xaf5a, EM_HSAIL_64 = 0xaf5b };

/* Before v4 a mode is one bit, and so always either on or off. */
static enum kiln_mode read_mode(uint32_t bits, uint32_t version)
{
    static const enum kiln_mode modes[] = {KILN_MODE_ANY, KILN_MODE_ANY, KILN_MODE_OFF, KILN_MODE_ON};
    return version >= 4 ? modes[bits & MODE_MASK] : bits & 1 ? KILN_MODE_ON : KILN_MODE_OFF;
}

static void read_target(uint32_t flags, struct kiln_identity *identity)
{
    const struct kiln_target *target = identity->id.target = kiln_target_of_machine(flags & MACHINE_MASK);
    const char *name = kiln_machine_name(flags & MACHINE_MASK);

    /* How the modes are stored depends on the version, which only amdhsa has. */
    uint32_t modes = identity->is_amdhsa && target ? target->flags : 0;
    if (modes & KILN_TARGET_XNACK)
        identity->id.xnack = read_mode(flags >> XNACK_SHIFT, identity->version);
    if (modes & KILN_TARGET_SRAMECC)
        identity->id.sramecc =
            read_mode(flags >> (identity->version >= 4 ? SRAMECC_SHIFT : SRAMECC_SHIFT_V3), identity->version);
    identity->overlooks_sramecc =
        target && kiln_target_overlooks_sramecc(target) && !(flags >> SRAMECC_SHIFT & MODE_MASK);

    if (name)
        identity->name = kiln_target_name_with_modes(name, identity->id);
    else
        snprintf(identity->name.text, sizeof identity->name.text, "an unknown GPU (0x%02x)", flags & MACHINE_MASK);
}

/* It may be a 32-bit ELF file, which has its machine in the same place. */
bool kiln_identity_is_hsail(struct kiln_span file)
{
    struct kiln_elf_header header = {0};
    if (kiln_elf_is(file))
        memcpy(&header, file.data, KILN_MIN(file.size, sizeof header));
    return header.machine == EM_HSAIL || header.machine == EM_HSAIL_64;
}

bool kiln_identity_read(struct kiln_span file, struct kiln_elf *out_elf, struct kiln_identity *out_identity,
                        struct kiln_reason *reason)
{
    if (kiln_identity_is_hsail(file))
        return kiln_refuse(reason, "it is AMD's HSAIL container, which only AMD's HSAIL driver reads (the default on "
                                   "Windows for gfx8 and gfx9)");
    if (!kiln_elf_open(file, out_elf, reason))
        return false;
    const struct kiln_elf_header *header = &out_elf->header;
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
        .version = (uint32_t)header->abi_version + VERSION_OF_ABI_0,
    };
    read_target(header->flags, out_identity);
    return true;
}

void kiln_identity_narrow(void *file, const struct kiln_target *gpu)
{
    struct kiln_elf_header header;
    memcpy(&header, file, sizeof header);
    uint32_t xnack = header.flags >> XNACK_SHIFT & MODE_MASK, sramecc = header.flags >> SRAMECC_SHIFT & MODE_MASK;
    sramecc = gpu->flags & KILN_TARGET_SRAMECC ? KILN_MAX(sramecc, MODE_ANY) : 0;
    header.flags = gpu->elf_machine | xnack << XNACK_SHIFT | sramecc << SRAMECC_SHIFT;
    header.abi_version = 5 - VERSION_OF_ABI_0;
    memcpy(file, &header, sizeof header);
}

void kiln_identity_set_machine(void *file, const struct kiln_target *gpu)
{
    struct kiln_elf_header header;
    memcpy(&header, file, sizeof header);
    header.flags = (header.flags & ~(uint32_t)MACHINE_MASK) | gpu->elf_machine;
    memcpy(file, &header, sizeof header);
}
