/* DWARF's tables, through elfutils' libdw, which is loaded on first use. One thread at a time for each table. */
#pragma once

#include "lines/lines.h"

/* Takes the bytes of `elf`, whatever the outcome. */
struct kiln_dwarf *kiln_dwarf_open(struct kiln_text *elf, struct kiln_reason *reason);
void kiln_dwarf_close(struct kiln_dwarf *dwarf);
struct kiln_places kiln_dwarf_find(struct kiln_dwarf *dwarf, uint64_t address);
struct kiln_shape kiln_dwarf_pointee(struct kiln_dwarf *dwarf, const char *kernel, uint32_t index);
