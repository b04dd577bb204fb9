#include "lines/dwarf.h"

#include <stdlib.h>
#include <string.h>

#include "lines/libdw.h"
#include "os/library.h"
#include "os/path.h"
#include "os/thread.h"

#define LIBRARY "libdw.so.1"

struct kiln_libdw kiln_dw;

static const struct kiln_symbol symbols[] = {
#define ROW(name) {#name, offsetof(struct kiln_libdw, name), true},
    KILN_LIBDW_FUNCTIONS(ROW)
#undef ROW
};

static struct kiln_once loaded;
static struct kiln_reason load_failure;

enum { DEEPEST_SCOPE = 256 };

static void load(void)
{
    char error[sizeof load_failure.text];
    struct kiln_library *library = kiln_library_open(LIBRARY, error, sizeof error);
    const char *missing = library ? kiln_library_bind(library, symbols, KILN_COUNT(symbols), &kiln_dw) : NULL;
    if (!library)
        kiln_refuse(&load_failure, "reading line tables takes " LIBRARY " (on Debian: apt install libdw1); %s", error);
    else if (missing)
        kiln_refuse(&load_failure, LIBRARY " is too old: it lacks %s", missing);
    else
        kiln_dw.elf_version(EV_CURRENT);
}

struct kiln_dwarf *kiln_dwarf_open(struct kiln_text *elf, struct kiln_reason *reason)
{
    kiln_once(&loaded, load);
    struct kiln_dwarf *dwarf = *load_failure.text || elf->failed ? NULL : calloc(1, sizeof *dwarf);
    if (!dwarf) {
        kiln_refuse(reason, "%s", *load_failure.text ? load_failure.text : "out of memory");
        kiln_text_finish(elf);
        return NULL;
    }
    dwarf->bytes = *elf;
    *elf = (struct kiln_text){0};
    dwarf->elf = kiln_dw.elf_memory(dwarf->bytes.data, dwarf->bytes.size);
    dwarf->tables = dwarf->elf ? kiln_dw.dwarf_begin_elf(dwarf->elf, DWARF_C_READ, NULL) : NULL;
    if (dwarf->tables)
        return dwarf;
    kiln_refuse(reason, "the binary's line tables cannot be read");
    kiln_dwarf_close(dwarf);
    return NULL;
}

void kiln_dwarf_close(struct kiln_dwarf *dwarf)
{
    if (!dwarf)
        return;
    kiln_dw.dwarf_end(dwarf->tables);
    kiln_dw.elf_end(dwarf->elf);
    kiln_text_finish(&dwarf->bytes);
    free(dwarf);
}

/* Kiln's prelude and clang's headers are passed over, so that what they hold is placed at the user's call. */
static void add_place(struct kiln_places *places, const char *file, uint64_t line, uint64_t column)
{
    static const char *const foreign[] = {"<prelude>", "opencl-c-base.h", "opencl-c.h"};
    if (!file || !line)
        return;
    for (size_t i = 0; i < KILN_COUNT(foreign); i++)
        if (strcmp(kiln_path_name(file), foreign[i]) == 0)
            return;
    while (kiln_starts_with(file, "./"))
        file += 2;
    kiln_places_add(places, (struct kiln_place){file, (uint32_t)line, (uint32_t)column});
}

/* Gives the address at which the row begins. */
static uint64_t add_row(struct kiln_places *places, Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Line *row = kiln_dw.dwarf_getsrc_die(unit, address);
    Dwarf_Addr start = 0;
    int line = 0, column = 0;
    if (row && !kiln_dw.dwarf_lineno(row, &line) && !kiln_dw.dwarf_linecol(row, &column) &&
        !kiln_dw.dwarf_lineaddr(row, &start))
        add_place(places, kiln_dw.dwarf_linesrc(row, NULL, NULL), (unsigned)line, (unsigned)column);
    return KILN_MIN(start, address);
}

/* From clang 21 on, a kernel only calls its body, which is a function of the same name. The user wrote no such call. */
static bool is_kernels_body(Dwarf_Die *call, Dwarf_Die *caller)
{
    const char *name = kiln_dw.dwarf_diename(call), *callers_name = kiln_dw.dwarf_diename(caller);
    return kiln_dw.dwarf_tag(caller) == DW_TAG_subprogram && name && callers_name && strcmp(name, callers_name) == 0;
}

/* The innermost comes first. */
static void add_calls(struct kiln_places *places, Dwarf_Files *files, Dwarf_Die *scope, uint64_t address, int depth)
{
    Dwarf_Die child;
    if (depth == DEEPEST_SCOPE)
        return;
    KILN_EACH_CHILD (&child, scope) {
        int tag = kiln_dw.dwarf_tag(&child);
        if (tag != DW_TAG_namespace && kiln_dw.dwarf_haspc(&child, address) != 1)
            continue;
        add_calls(places, files, &child, address, depth + 1);
        if (tag == DW_TAG_inlined_subroutine && !is_kernels_body(&child, scope))
            add_place(places, kiln_dw.dwarf_filesrc(files, kiln_dwarf_number(&child, DW_AT_call_file), NULL, NULL),
                      kiln_dwarf_number(&child, DW_AT_call_line), kiln_dwarf_number(&child, DW_AT_call_column));
        if (tag != DW_TAG_namespace)
            return;
    }
}

static struct kiln_places find_in_unit(Dwarf_Die *unit, uint64_t address)
{
    struct kiln_places places = {0};
    Dwarf_Files *files;
    size_t file_count;
    if (kiln_dw.dwarf_getsrcfiles(unit, &files, &file_count))
        return places;
    /* What the optimiser has merged from several lines has none, and is taken to belong with what precedes it. */
    for (uint64_t start = address + 1; start && !places.count;) {
        address = start - 1;
        start = add_row(&places, unit, address);
        add_calls(&places, files, unit, address, 0);
    }
    return places;
}

struct kiln_places kiln_dwarf_find(struct kiln_dwarf *dwarf, uint64_t address)
{
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL; kiln_dw.dwarf_get_units(dwarf->tables, at, &at, NULL, NULL, &unit, NULL) == 0;)
        if (kiln_dw.dwarf_haspc(&unit, address) == 1)
            return find_in_unit(&unit, address);
    return (struct kiln_places){0};
}
