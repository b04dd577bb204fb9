#include "amdgpu/object/elf.h"

#include <stdlib.h>
#include <string.h>

/* Linkers write about a dozen of each. The limit keeps look-ups, which scan them, from growing with the file. */
enum { MOST_SEGMENTS = 256 };

static bool holds(struct kiln_span span, uint64_t offset, uint64_t size)
{
    return offset <= span.size && size <= span.size - offset;
}

static const char *at(struct kiln_span span, uint64_t offset)
{
    return (const char *)span.data + offset;
}

static void copy_entry(struct kiln_span span, uint64_t table, size_t count, size_t index, void *entry, size_t size)
{
    if (index < count)
        memcpy(entry, at(span, table + index * size), size);
    else
        memset(entry, 0, size);
}

static const char *string_at(struct kiln_span table, uint32_t offset)
{
    return offset < table.size && *at(table, table.size - 1) == '\0' ? at(table, offset) : "";
}

bool kiln_elf_is(struct kiln_span file)
{
    return kiln_span_begins(file, "\177ELF");
}

static bool cut_short(const struct kiln_elf *elf, const char *part, struct kiln_reason *reason)
{
    return kiln_refuse(reason, "the file is cut short or damaged: %s lies beyond its %zu bytes", part, elf->file.size);
}

static bool check_tables(const struct kiln_elf *elf, struct kiln_reason *reason)
{
    const struct kiln_elf_header *header = &elf->header;
    if ((header->segment_count && header->segment_size != sizeof(struct kiln_elf_segment)) ||
        (header->section_count && header->section_size != sizeof(struct kiln_elf_section)) ||
        header->segment_count > MOST_SEGMENTS)
        return kiln_refuse(reason, "the ELF header is damaged");
    if (!holds(elf->file, header->segments_offset, (uint64_t)header->segment_count * header->segment_size))
        return cut_short(elf, "the segment table", reason);
    if (!holds(elf->file, header->sections_offset, (uint64_t)header->section_count * header->section_size))
        return cut_short(elf, "the section table", reason);

    for (size_t i = 0; i < header->segment_count; i++) {
        struct kiln_elf_segment segment = kiln_elf_segment_at(elf, i);
        if (!holds(elf->file, segment.offset, segment.file_size))
            return cut_short(elf, "a segment", reason);
    }
    uint64_t total = 0;
    for (size_t i = 0; i < header->section_count; i++) {
        struct kiln_elf_section section = kiln_elf_section_at(elf, i);
        if (section.type == KILN_SHT_NOBITS)
            continue;
        if (!holds(elf->file, section.offset, section.size))
            return cut_short(elf, "a section", reason);
        total += section.size;
    }
    return total <= elf->file.size || kiln_refuse(reason, "the file is damaged: its sections overlap");
}

bool kiln_elf_open(struct kiln_span file, struct kiln_elf *out_elf, struct kiln_reason *reason)
{
    *out_elf = (struct kiln_elf){.file = file};
    if (!kiln_elf_is(file))
        return kiln_refuse(reason, file.size ? "it is not an ELF file, so not a code object" : "it is empty");
    if (file.size < sizeof out_elf->header)
        return cut_short(out_elf, "the ELF header", reason);
    memcpy(&out_elf->header, file.data, sizeof out_elf->header);
    if (out_elf->header.word_size != 2 || out_elf->header.byte_order != 1)
        return kiln_refuse(reason, "it is not a 64-bit little-endian ELF file, so not a code object");
    return check_tables(out_elf, reason);
}

struct kiln_elf_segment kiln_elf_segment_at(const struct kiln_elf *elf, size_t index)
{
    struct kiln_elf_segment segment;
    copy_entry(elf->file, elf->header.segments_offset, elf->header.segment_count, index, &segment, sizeof segment);
    return segment;
}

struct kiln_elf_section kiln_elf_section_at(const struct kiln_elf *elf, size_t index)
{
    struct kiln_elf_section section;
    copy_entry(elf->file, elf->header.sections_offset, elf->header.section_count, index, &section, sizeof section);
    return section;
}

struct kiln_span kiln_elf_section_bytes(const struct kiln_elf *elf, struct kiln_elf_section section)
{
    if (section.type == KILN_SHT_NOBITS)
        return (struct kiln_span){0};
    return (struct kiln_span){at(elf->file, section.offset), (size_t)section.size};
}

const char *kiln_elf_section_name(const struct kiln_elf *elf, struct kiln_elf_section section)
{
    return string_at(kiln_elf_section_bytes(elf, kiln_elf_section_at(elf, elf->header.names_section)), section.name);
}

bool kiln_elf_has_section(const struct kiln_elf *elf, const char *name)
{
    for (size_t i = 0; i < elf->header.section_count; i++)
        if (strcmp(kiln_elf_section_name(elf, kiln_elf_section_at(elf, i)), name) == 0)
            return true;
    return false;
}

const void *kiln_elf_bytes_at(const struct kiln_elf *elf, uint64_t address, uint64_t size)
{
    for (size_t i = 0; i < elf->header.segment_count; i++) {
        struct kiln_elf_segment segment = kiln_elf_segment_at(elf, i);
        struct kiln_span bytes = {at(elf->file, segment.offset), (size_t)segment.file_size};
        if (segment.type == KILN_PT_LOAD && address >= segment.address && holds(bytes, address - segment.address, size))
            return at(bytes, address - segment.address);
    }
    return NULL;
}

static bool find_note(struct kiln_span notes, uint64_t *offset, const char *owner, uint32_t type,
                      struct kiln_span *out_content)
{
    struct {
        uint32_t owner_size, content_size, type;
    } note;
    while (holds(notes, *offset, sizeof note)) {
        memcpy(&note, at(notes, *offset), sizeof note);
        uint64_t name = *offset + sizeof note, content = name + KILN_ROUND_UP((uint64_t)note.owner_size, 4);
        if (!holds(notes, content, note.content_size))
            break;
        *offset = content + KILN_ROUND_UP((uint64_t)note.content_size, 4);
        *out_content = (struct kiln_span){at(notes, content), note.content_size};
        if (note.type == type && note.owner_size == strlen(owner) + 1 &&
            memcmp(at(notes, name), owner, note.owner_size) == 0)
            return true;
    }
    return false;
}

bool kiln_elf_next_note(struct kiln_elf_notes *walk, const char *owner, uint32_t type, struct kiln_span *out_content)
{
    for (; walk->section < walk->elf->header.section_count; walk->section++, walk->offset = 0) {
        struct kiln_elf_section section = kiln_elf_section_at(walk->elf, walk->section);
        if (section.type == KILN_SHT_NOTE &&
            find_note(kiln_elf_section_bytes(walk->elf, section), &walk->offset, owner, type, out_content))
            return true;
    }
    return false;
}

struct kiln_elf_symbols kiln_elf_symbols_of(const struct kiln_elf *elf, uint32_t section_type)
{
    for (size_t i = 0; i < elf->header.section_count; i++) {
        struct kiln_elf_section section = kiln_elf_section_at(elf, i);
        if (section.type == section_type)
            return (struct kiln_elf_symbols){
                .entries = kiln_elf_section_bytes(elf, section),
                .names = kiln_elf_section_bytes(elf, kiln_elf_section_at(elf, section.link)),
                .count = (size_t)section.size / sizeof(struct kiln_elf_symbol),
            };
    }
    return (struct kiln_elf_symbols){0};
}

struct kiln_elf_symbol kiln_elf_symbol_at(const struct kiln_elf_symbols *symbols, size_t index)
{
    struct kiln_elf_symbol symbol;
    copy_entry(symbols->entries, 0, symbols->count, index, &symbol, sizeof symbol);
    return symbol;
}

const char *kiln_elf_symbol_name(const struct kiln_elf_symbols *symbols, struct kiln_elf_symbol symbol)
{
    return string_at(symbols->names, symbol.name);
}

const char *kiln_elf_undefined_symbol(const struct kiln_elf *elf)
{
    struct kiln_elf_symbols symbols = kiln_elf_symbols_of(elf, KILN_SHT_DYNSYM);
    for (size_t i = 1; i < symbols.count; i++) {
        struct kiln_elf_symbol symbol = kiln_elf_symbol_at(&symbols, i);
        if (symbol.section == KILN_SHN_UNDEF)
            return kiln_elf_symbol_name(&symbols, symbol);
    }
    return NULL;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct kiln_elf_named_symbol *)a)->name, ((const struct kiln_elf_named_symbol *)b)->name);
}

struct kiln_elf_index kiln_elf_index_of(const struct kiln_elf *elf, uint32_t section_type)
{
    struct kiln_elf_symbols symbols = kiln_elf_symbols_of(elf, section_type);
    struct kiln_elf_named_symbol *items = calloc(symbols.count + 1, sizeof *items);
    if (!items)
        return (struct kiln_elf_index){0};
    for (size_t i = 0; i < symbols.count; i++) {
        items[i].symbol = kiln_elf_symbol_at(&symbols, i);
        items[i].name = kiln_elf_symbol_name(&symbols, items[i].symbol);
    }
    qsort(items, symbols.count, sizeof *items, by_name);
    return (struct kiln_elf_index){items, symbols.count};
}

const struct kiln_elf_named_symbol *kiln_elf_find_symbol(struct kiln_elf_index index, const char *name)
{
    return bsearch(&(struct kiln_elf_named_symbol){.name = name}, index.items, index.count, sizeof *index.items,
                   by_name);
}
