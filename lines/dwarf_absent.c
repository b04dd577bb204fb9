/* For a build without libdw's headers. */
#include "lines/dwarf.h"

struct kiln_dwarf *kiln_dwarf_open(struct kiln_text *elf, struct kiln_reason *reason)
{
    kiln_text_finish(elf);
    kiln_refuse(reason, "this build of Kiln cannot read line tables, which takes elfutils' libdw");
    return NULL;
}

void kiln_dwarf_close(struct kiln_dwarf *dwarf)
{
    (void)dwarf;
}

struct kiln_places kiln_dwarf_find(struct kiln_dwarf *dwarf, uint64_t address)
{
    (void)dwarf, (void)address;
    return (struct kiln_places){0};
}

struct kiln_shape kiln_dwarf_pointee(struct kiln_dwarf *dwarf, const char *kernel, uint32_t index)
{
    (void)dwarf, (void)kernel, (void)index;
    return (struct kiln_shape){0};
}
