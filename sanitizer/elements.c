#include "sanitizer/elements.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct scalar {
    const char *name;
    enum { SIGNED, UNSIGNED, REAL, UNKNOWN } kind;
    size_t size;
};

static const struct scalar scalars[] = {
    {"char", SIGNED, 1}, {"uchar", UNSIGNED, 1}, {"short", SIGNED, 2}, {"ushort", UNSIGNED, 2},
    {"int", SIGNED, 4},  {"uint", UNSIGNED, 4},  {"long", SIGNED, 8},  {"ulong", UNSIGNED, 8},
    {"half", REAL, 2},   {"float", REAL, 4},     {"double", REAL, 8},
};

/* The metadata gives a struct or a typedef by its name alone. */
static struct scalar scalar_of(const char *type_name, size_t *out_lanes)
{
    for (const struct scalar *scalar = scalars; scalar < scalars + KILN_COUNT(scalars); scalar++) {
        if (!kiln_starts_with(type_name, scalar->name))
            continue;
        char *rest;
        size_t lanes = strtoul(type_name + strlen(scalar->name), &rest, 10);
        *out_lanes = KILN_MAX(lanes, 1);
        if (strcmp(rest, "*") == 0 && lanes <= 16)
            return *scalar;
    }
    *out_lanes = 1;
    return (struct scalar){"", UNKNOWN, 4};
}

static uint64_t bits_at(const struct kiln_comparison *comparison, const void *bytes, size_t offset, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)bytes + offset, KILN_MIN(size, comparison->size - offset));
    return bits;
}

static double real_of(uint64_t bits, size_t size)
{
    union {
        uint64_t bits;
        double wide;
        float single;
    } value = {bits};
    if (size > 2)
        return size == sizeof(float) ? value.single : value.wide;
    int exponent = (int)(bits >> 10 & 31), fraction = (int)(bits & 1023);
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                                      : ldexp(fraction + (exponent ? 1024 : 0), KILN_MAX(exponent, 1) - 25);
    return bits >> 15 ? -magnitude : magnitude;
}

/* What is left of a difference of larger numbers has their error. So below 1, size counts as the buffer's largest. */
static double least_size(const struct kiln_comparison *comparison, size_t size)
{
    double largest = 0;
    for (size_t offset = 0; offset < comparison->size && largest < 1; offset += size)
        largest = fmax(largest, fabs(real_of(bits_at(comparison, comparison->expected, offset, size), size)));
    return fmin(largest, 1);
}

static bool are_close(const struct kiln_comparison *comparison, size_t offset, size_t size, double least)
{
    const double half_steps = 2.0 / 1024;
    double actual = real_of(bits_at(comparison, comparison->actual, offset, size), size);
    double expected = real_of(bits_at(comparison, comparison->expected, offset, size), size);
    double tolerance =
        size == 2 && comparison->tolerance > 0 ? fmax(comparison->tolerance, half_steps) : comparison->tolerance;
    if (!__builtin_isfinite(actual) || !__builtin_isfinite(expected))
        return __builtin_isnan(actual) && __builtin_isnan(expected);
    return fabs(actual - expected) <= tolerance * fmax(fmax(fabs(actual), fabs(expected)), least);
}

/* Few integers look like numbers of such a size. */
static bool looks_real(const struct kiln_comparison *comparison, size_t offset, size_t size)
{
    double magnitude = fabs(real_of(bits_at(comparison, comparison->expected, offset, size), size));
    return magnitude > 1e-20 && magnitude < 1e20;
}

static bool may_be_close(const struct kiln_comparison *comparison, size_t offset)
{
    for (size_t size = sizeof(float); size <= sizeof(double); size *= 2)
        if (looks_real(comparison, offset / size * size, size) && are_close(comparison, offset / size * size, size, 0))
            return true;
    return false;
}

static void print_value(char text[32], struct scalar scalar, uint64_t bits)
{
    unsigned unused = 64 - 8 * (unsigned)scalar.size;
    if (scalar.kind == REAL)
        snprintf(text, 32, "%.*g", scalar.size == sizeof(double) ? 17 : 9, real_of(bits, scalar.size));
    else if (scalar.kind == SIGNED)
        snprintf(text, 32, "%" PRId64, (int64_t)(bits << unused) >> unused);
    else
        snprintf(text, 32, scalar.kind == UNSIGNED ? "%" PRIu64 : "0x%08" PRIx64, bits);
}

bool kiln_elements_differ(const struct kiln_comparison *comparison, struct kiln_difference *out_difference)
{
    if (memcmp(comparison->actual, comparison->expected, comparison->size) == 0)
        return false;
    size_t lanes;
    struct scalar scalar = scalar_of(comparison->type_name, &lanes);
    size_t stored_lanes = lanes == 3 ? 4 : lanes;
    double least = scalar.kind == REAL ? least_size(comparison, scalar.size) : 0;
    for (size_t offset = 0; offset < comparison->size; offset += scalar.size) {
        size_t index = offset / scalar.size / stored_lanes, lane = offset / scalar.size % stored_lanes;
        uint64_t actual = bits_at(comparison, comparison->actual, offset, scalar.size);
        uint64_t expected = bits_at(comparison, comparison->expected, offset, scalar.size);
        if (actual == expected || lane == lanes ||
            (scalar.kind == REAL && are_close(comparison, offset, scalar.size, least)) ||
            (scalar.kind == UNKNOWN && may_be_close(comparison, offset)))
            continue;
        out_difference->offset = offset;
        char *element = out_difference->element;
        if (scalar.kind == UNKNOWN)
            snprintf(element, sizeof out_difference->element, "the word at byte %zu", offset);
        else if (lanes > 1)
            snprintf(element, sizeof out_difference->element, "element %zu.s%zx", index, lane);
        else
            snprintf(element, sizeof out_difference->element, "element %zu", index);
        print_value(out_difference->actual, scalar, actual);
        print_value(out_difference->expected, scalar, expected);
        return true;
    }
    return false;
}
