/* What the files that read DWARF share. */
#pragma once

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "lines/dwarf.h"

/* clang-format off */
#define KILN_LIBDW_FUNCTIONS(X)                                                                                        \
    X(elf_version) X(elf_memory) X(elf_end) X(dwarf_begin_elf) X(dwarf_end) X(dwarf_get_units) X(dwarf_haspc)          \
    X(dwarf_child) X(dwarf_siblingof) X(dwarf_tag) X(dwarf_attr_integrate) X(dwarf_formudata) X(dwarf_getsrcfiles)     \
    X(dwarf_filesrc) X(dwarf_getsrc_die) X(dwarf_linesrc) X(dwarf_lineno) X(dwarf_linecol) X(dwarf_lineaddr)           \
    X(dwarf_diename) X(dwarf_formref_die) X(dwarf_peel_type) X(dwarf_aggregate_size)
/* clang-format on */

/* Bound once any table has been opened. */
extern struct kiln_libdw {
#define FIELD(name) __typeof__(name) *(name);
    KILN_LIBDW_FUNCTIONS(FIELD)
#undef FIELD
} kiln_dw;

struct kiln_dwarf {
    struct kiln_text bytes;
    Elf *elf;
    Dwarf *tables;
};

#define KILN_EACH_CHILD(child, parent)                                                                                 \
    for (int end = kiln_dw.dwarf_child(parent, child); !end; end = kiln_dw.dwarf_siblingof(child, child))

/* 0 if the entry lacks it. */
static inline uint64_t kiln_dwarf_number(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    bool is_read =
        kiln_dw.dwarf_attr_integrate(entry, name, &attribute) && !kiln_dw.dwarf_formudata(&attribute, &number);
    return is_read ? number : 0;
}
