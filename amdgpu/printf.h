/* Turns what a kernel's printf calls left in their buffer into text. Neither records nor formats are trusted. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/text.h"

/*
 * A kernel is given the address of `used`. Records follow the header, and their room must be filled with
 * KILN_PRINTF_BLANK, which shows what a kernel left unwritten.
 */
struct kiln_printf_header {
    uint64_t lost_count; /* the calls that found no room */
    uint32_t used, capacity;
};

/* In `capacity`, which is a multiple of 4 otherwise. AMD's runtime has no `lost_count`, and never sets this bit. */
enum { KILN_PRINTF_HAS_LOST_COUNT = 1 };

enum { KILN_PRINTF_BLANK = 0xfb };

/* The greatest width or precision. C asks for 4,095. */
enum { KILN_PRINTF_FIELD_LIMIT = 9999 };

/* %[flags][width][.precision][vN][length]letter */
struct kiln_printf_conversion {
    char flags[8];
    int width, precision; /* a precision of -1 is none */
    uint32_t lanes;
    uint32_t bits; /* of an integer, by the length modifier; 0 without one */
    char letter;
    const char *end; /* in the format */
};

/* Reads what follows a percent sign. False if it is no conversion of OpenCL C. */
bool kiln_printf_read_conversion(const char *cursor, struct kiln_printf_conversion *out);

/*
 * Takes one record from the front of `*records` and appends its text. `formats` are a code object's amdhsa.printf
 * entries. False at the end, and at a record that is cut short or has no format.
 */
bool kiln_printf_next(const char *const *formats, size_t format_count, struct kiln_span *records,
                      struct kiln_text *out);

/* Whether a call that does not count itself in `lost_count` would fail in a buffer with this much room left. */
bool kiln_printf_may_lose_uncounted(const char *const *formats, size_t format_count, size_t room);
