#include "lines/lines.h"

#include <stdlib.h>
#include <string.h>

#include "amdgpu/object/elf.h"
#include "lines/dwarf.h"
#include "os/file.h"
#include "os/thread.h"

enum { SYMBOL_TYPE_MASK = 15, FUNCTION_SYMBOL = 2, INSTRUCTION_WORD_BYTES = 4, LARGEST_FILE = 64 << 20 };

struct source_file {
    struct source_file *next;
    struct kiln_text text;
    char name[];
};

struct kiln_lines {
    struct kiln_elf running;
    struct kiln_line_supplier supplier;

    struct kiln_mutex lock; /* guards the rest */
    bool has_tried;
    struct kiln_dwarf *dwarf;
    struct kiln_reason why_none;
    struct kiln_elf rebuilt; /* whose bytes `dwarf` owns; empty if the tables are those of `running` */
    struct kiln_elf_index rebuilt_symbols;
    struct source_file *files;
};

struct kiln_lines *kiln_lines_create(const struct kiln_code_object *object, struct kiln_line_supplier supplier)
{
    struct kiln_lines *lines = calloc(1, sizeof *lines);
    if (!lines)
        return NULL;
    lines->supplier = supplier;
    kiln_elf_open(object->elf, &lines->running, NULL);
    return lines;
}

void kiln_lines_destroy(struct kiln_lines *lines)
{
    if (!lines)
        return;
    for (struct source_file *file = lines->files, *next; file; file = next) {
        next = file->next;
        kiln_text_finish(&file->text);
        free(file);
    }
    free(lines->rebuilt_symbols.items);
    kiln_dwarf_close(lines->dwarf);
    free(lines);
}

static void open_tables(struct kiln_lines *lines)
{
    if (lines->has_tried)
        return;
    lines->has_tried = true;
    struct kiln_text elf = {0};
    struct kiln_elf rebuilt;
    struct kiln_reason *reason = &lines->why_none;
    kiln_refuse(reason, "the binary was built without -g");
    if (lines->supplier.rebuild && lines->supplier.rebuild(lines->supplier.context, &elf, reason) &&
        kiln_elf_open(kiln_text_span(&elf), &rebuilt, reason) && (lines->dwarf = kiln_dwarf_open(&elf, reason))) {
        lines->rebuilt = rebuilt;
        lines->rebuilt_symbols = kiln_elf_index_of(&rebuilt, KILN_SHT_SYMTAB);
        return;
    }
    kiln_text_finish(&elf);
    if (kiln_elf_has_section(&lines->running, ".debug_line")) {
        kiln_text_append(&elf, lines->running.file.data, lines->running.file.size);
        lines->dwarf = kiln_dwarf_open(&elf, reason);
    }
}

static bool have_same_word(const struct kiln_lines *lines, uint64_t address, uint64_t rebuilt_address)
{
    const void *word = kiln_elf_bytes_at(&lines->running, address, INSTRUCTION_WORD_BYTES);
    const void *rebuilt_word = kiln_elf_bytes_at(&lines->rebuilt, rebuilt_address, INSTRUCTION_WORD_BYTES);
    return word && rebuilt_word && memcmp(word, rebuilt_word, INSTRUCTION_WORD_BYTES) == 0;
}

/* Its name is empty if there is none. */
static struct kiln_elf_named_symbol function_at(const struct kiln_lines *lines, uint64_t address)
{
    struct kiln_elf_symbols symbols = kiln_elf_symbols_of(&lines->running, KILN_SHT_SYMTAB);
    for (size_t i = 0; i < symbols.count; i++) {
        struct kiln_elf_symbol symbol = kiln_elf_symbol_at(&symbols, i);
        if ((symbol.info & SYMBOL_TYPE_MASK) == FUNCTION_SYMBOL && address - symbol.value < symbol.size)
            return (struct kiln_elf_named_symbol){kiln_elf_symbol_name(&symbols, symbol), symbol};
    }
    return (struct kiln_elf_named_symbol){.name = ""};
}

/* False if the function came out otherwise the second time, as after a header was edited: no line beats a wrong one. */
static bool move_to_rebuilt(const struct kiln_lines *lines, uint64_t *address)
{
    struct kiln_elf_named_symbol function = function_at(lines, *address);
    const struct kiln_elf_named_symbol *twin =
        *function.name ? kiln_elf_find_symbol(lines->rebuilt_symbols, function.name) : NULL;
    uint64_t offset = *address - function.symbol.value;
    if (!twin || twin->symbol.size != function.symbol.size ||
        !have_same_word(lines, *address, twin->symbol.value + offset))
        return false;
    *address = twin->symbol.value + offset;
    return true;
}

struct kiln_places kiln_lines_find(struct kiln_lines *lines, uint64_t address)
{
    struct kiln_places places = {0};
    if (!lines)
        return places;
    kiln_mutex_lock(&lines->lock);
    open_tables(lines);
    if (lines->dwarf && (!lines->rebuilt.file.size || move_to_rebuilt(lines, &address)))
        places = kiln_dwarf_find(lines->dwarf, address);
    kiln_mutex_unlock(&lines->lock);
    return places;
}

struct kiln_shape kiln_lines_pointee(struct kiln_lines *lines, const char *kernel, uint32_t index)
{
    struct kiln_shape shape = {0};
    if (!lines)
        return shape;
    kiln_mutex_lock(&lines->lock);
    open_tables(lines);
    if (lines->dwarf)
        shape = kiln_dwarf_pointee(lines->dwarf, kernel, index);
    kiln_mutex_unlock(&lines->lock);
    return shape;
}

/* As in dwarf.c, where it has been inlined. */
static bool is_kernels_body(const struct kiln_lines *lines, uint64_t address, uint64_t call)
{
    static const char prefix[] = "__clang_ocl_kern_imp_";
    const char *name = function_at(lines, address).name;
    return kiln_starts_with(name, prefix) && strcmp(name + strlen(prefix), function_at(lines, call).name) == 0;
}

struct kiln_places kiln_lines_trace(struct kiln_lines *lines, uint64_t base, uint64_t pc, const uint64_t *returns,
                                    size_t depth)
{
    uint64_t address = pc - base;
    struct kiln_places places = kiln_lines_find(lines, address);
    while (lines && depth--) {
        uint64_t call = returns[depth] - INSTRUCTION_WORD_BYTES - base;
        struct kiln_places more = kiln_lines_find(lines, call);
        for (size_t i = 0; i < more.count && !is_kernels_body(lines, address, call); i++)
            kiln_places_add(&places, more.items[i]);
        address = call;
    }
    return places;
}

static struct source_file *read_file(struct kiln_lines *lines, const char *name)
{
    struct source_file *file = calloc(1, sizeof *file + strlen(name) + 1);
    if (!file)
        return NULL;
    memcpy(file->name, name, strlen(name) + 1);
    if (!lines->supplier.read || !lines->supplier.read(lines->supplier.context, name, &file->text))
        kiln_file_read(name, LARGEST_FILE, &file->text.data, &file->text.size);
    file->next = lines->files;
    return lines->files = file;
}

struct kiln_span kiln_lines_text(struct kiln_lines *lines, const char *file)
{
    if (!lines)
        return kiln_span_of("");
    kiln_mutex_lock(&lines->lock);
    const struct source_file *found = lines->files;
    while (found && strcmp(found->name, file) != 0)
        found = found->next;
    found = found ? found : read_file(lines, file);
    kiln_mutex_unlock(&lines->lock);
    return found ? kiln_span_skip_bom(kiln_text_span(&found->text)) : kiln_span_of("");
}

const char *kiln_lines_why_none(struct kiln_lines *lines)
{
    if (!lines)
        return NULL;
    kiln_mutex_lock(&lines->lock);
    bool has_none = lines->has_tried && !lines->dwarf;
    kiln_mutex_unlock(&lines->lock);
    return has_none ? lines->why_none.text : NULL;
}
