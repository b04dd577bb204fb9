/*
 * Where in the source a code object's instructions came from. Nothing is read or built before the first question.
 * Every function is thread-safe, and takes NULL for lines that are not to be had. What they give lives as long as
 * `lines` does.
 */
#pragma once

#include <stdint.h>

#include "amdgpu/object/code_object.h"
#include "lines/shape.h"

struct kiln_place {
    const char *file;      /* "<source>" for the text that the application passed */
    uint32_t line, column; /* from 1; the column counts bytes, and is 0 if unknown */
};

enum { KILN_MAX_PLACES = 8 };

/* An instruction's place, and then that of each call through which it was inlined. Only the user's files count. */
struct kiln_places {
    size_t count;
    struct kiln_place items[KILN_MAX_PLACES]; /* a longer chain loses its middle */
};

/* What whoever built the program can add to its binary. */
struct kiln_line_supplier {
    /* Builds the same code again, with line tables. */
    bool (*rebuild)(void *context, struct kiln_text *out_elf, struct kiln_reason *reason);
    /* Appends the text of a file that those tables name. */
    bool (*read)(void *context, const char *file, struct kiln_text *out_text);
    void *context;
};

/* `object` outlives the lines. With an empty supplier they are those in its own tables. NULL if memory ran out. */
struct kiln_lines *kiln_lines_create(const struct kiln_code_object *object, struct kiln_line_supplier supplier);
void kiln_lines_destroy(struct kiln_lines *lines);

/* Of an ELF address; none in a library's function that was not inlined. The first call may run the compiler. */
struct kiln_places kiln_lines_find(struct kiln_lines *lines, uint64_t address);
/* The same for code loaded at `base`, and on through the calls that will return to `returns`, the last first. */
struct kiln_places kiln_lines_trace(struct kiln_lines *lines, uint64_t base, uint64_t pc, const uint64_t *returns,
                                    size_t depth);
/* All of a file that a place names; empty if it cannot be read. */
struct kiln_span kiln_lines_text(struct kiln_lines *lines, const char *file);
/* What a kernel's argument points to, in a program built with -g. The caller frees its scalars. */
struct kiln_shape kiln_lines_pointee(struct kiln_lines *lines, const char *kernel, uint32_t index);
/* Once a place has been asked for: why the program has no lines at all, or NULL. */
const char *kiln_lines_why_none(struct kiln_lines *lines);

/* Appends "file:line:column". */
void kiln_place_name(struct kiln_place place, struct kiln_text *text);
/* Appends the line of source with a mark under the column, as a compiler shows it; nothing if it cannot be read. */
void kiln_lines_quote(struct kiln_lines *lines, struct kiln_place place, struct kiln_text *text);

static inline void kiln_places_add(struct kiln_places *places, struct kiln_place place)
{
    places->count += places->count < KILN_COUNT(places->items);
    places->items[places->count - 1] = place;
}
