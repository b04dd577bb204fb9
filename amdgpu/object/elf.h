/*
 * A bounds-checked view of a little-endian ELF64 file. The structs are the gABI's, declared here because Windows has no
 * <elf.h>. Entries are copied out, so the file may lie at any alignment.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/reason.h"
#include "base/text.h"

struct kiln_elf_header {
    uint8_t magic[4], word_size, byte_order, ident_version, os_abi, abi_version, padding[7];
    uint16_t type, machine;
    uint32_t version;
    uint64_t entry, segments_offset, sections_offset;
    uint32_t flags;
    uint16_t header_size, segment_size, segment_count, section_size, section_count, names_section;
};

struct kiln_elf_segment {
    uint32_t type, flags;
    uint64_t offset, address, physical_address, file_size, memory_size, align;
};

struct kiln_elf_section {
    uint32_t name, type;
    uint64_t flags, address, offset, size;
    uint32_t link, info;
    uint64_t align, entry_size;
};

struct kiln_elf_symbol {
    uint32_t name;
    uint8_t info, other;
    uint16_t section;
    uint64_t value, size;
};

struct kiln_elf_relocation {
    uint64_t address;
    uint32_t type, symbol;
    int64_t addend;
};

enum {
    KILN_ET_DYN = 3,
    KILN_EM_AMDGPU = 224,
    KILN_PT_LOAD = 1,
    KILN_SHT_SYMTAB = 2,
    KILN_SHT_RELA = 4,
    KILN_SHT_NOTE = 7,
    KILN_SHT_NOBITS = 8,
    KILN_SHT_DYNSYM = 11,
    KILN_SHF_ALLOC = 2,
    KILN_SHN_UNDEF = 0,
    KILN_SHN_ABS = 0xfff1,
};

struct kiln_elf {
    struct kiln_span file;
    struct kiln_elf_header header;
};

bool kiln_elf_is(struct kiln_span file);
/* Checks that every section and segment lies inside the file, so that nothing below can fail on bounds. */
bool kiln_elf_open(struct kiln_span file, struct kiln_elf *out_elf, struct kiln_reason *reason);

/* An index past the end gives an entry of zeros. */
struct kiln_elf_segment kiln_elf_segment_at(const struct kiln_elf *elf, size_t index);
struct kiln_elf_section kiln_elf_section_at(const struct kiln_elf *elf, size_t index);
struct kiln_span kiln_elf_section_bytes(const struct kiln_elf *elf, struct kiln_elf_section section);
const char *kiln_elf_section_name(const struct kiln_elf *elf, struct kiln_elf_section section);
bool kiln_elf_has_section(const struct kiln_elf *elf, const char *name);

/* The file's bytes for `size` bytes of memory at `address`; NULL unless one segment holds them all. */
const void *kiln_elf_bytes_at(const struct kiln_elf *elf, uint64_t address, uint64_t size);

/* Where a walk through the notes stands. It begins with only `elf` set. */
struct kiln_elf_notes {
    const struct kiln_elf *elf;
    size_t section;
    uint64_t offset;
};

/* The content of the next such note; false after the last. */
bool kiln_elf_next_note(struct kiln_elf_notes *walk, const char *owner, uint32_t type, struct kiln_span *out_content);

struct kiln_elf_symbols {
    struct kiln_span entries, names;
    size_t count;
};

/* The first table of that section type; empty if there is none. */
struct kiln_elf_symbols kiln_elf_symbols_of(const struct kiln_elf *elf, uint32_t section_type);
struct kiln_elf_symbol kiln_elf_symbol_at(const struct kiln_elf_symbols *symbols, size_t index);
/* Never NULL. */
const char *kiln_elf_symbol_name(const struct kiln_elf_symbols *symbols, struct kiln_elf_symbol symbol);
/* A dynamic symbol that the file uses and does not define, or NULL. */
const char *kiln_elf_undefined_symbol(const struct kiln_elf *elf);

/* A symbol table sorted by name. */
struct kiln_elf_index {
    struct kiln_elf_named_symbol {
        const char *name;
        struct kiln_elf_symbol symbol;
    } *items; /* for the caller to free; NULL if memory ran out */
    size_t count;
};

struct kiln_elf_index kiln_elf_index_of(const struct kiln_elf *elf, uint32_t section_type);
/* NULL if there is none. */
const struct kiln_elf_named_symbol *kiln_elf_find_symbol(struct kiln_elf_index index, const char *name);
