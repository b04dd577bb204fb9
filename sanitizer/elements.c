#include "sanitizer/elements.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/real.h"
#include "base/text.h"

enum { MOST_LANES = 16, WORD = 4 };

/* Of a number or a vector. The metadata gives any other type by its name alone, and that has no size here. */
static struct kiln_shape shape_named(const char *type_name, struct kiln_scalar *room)
{
    static const struct {
        const char *name;
        struct kiln_scalar scalar;
    } numbers[] = {
        {"char", {KILN_SIGNED_INTEGER, 1}},
        {"uchar", {KILN_UNSIGNED_INTEGER, 1}},
        {"short", {KILN_SIGNED_INTEGER, 2}},
        {"ushort", {KILN_UNSIGNED_INTEGER, 2}},
        {"int", {KILN_SIGNED_INTEGER, 4}},
        {"uint", {KILN_UNSIGNED_INTEGER, 4}},
        {"long", {KILN_SIGNED_INTEGER, 8}},
        {"ulong", {KILN_UNSIGNED_INTEGER, 8}},
        {"half", {KILN_REAL, 2}},
        {"float", {KILN_REAL, 4}},
        {"double", {KILN_REAL, 8}},
    };
    for (size_t i = 0; i < KILN_COUNT(numbers); i++) {
        if (!kiln_starts_with(type_name, numbers[i].name))
            continue;
        char *rest;
        size_t lanes = strtoul(type_name + strlen(numbers[i].name), &rest, 10), size = numbers[i].scalar.size;
        if (strcmp(rest, "*") != 0 || lanes > MOST_LANES)
            continue;
        for (size_t lane = 0; lane < KILN_MAX(lanes, 1); lane++)
            room[lane * size] = numbers[i].scalar;
        return (struct kiln_shape){size * (lanes == 3 ? 4 : KILN_MAX(lanes, 1)), room};
    }
    return (struct kiln_shape){0};
}

static uint64_t bits_at(const struct kiln_comparison *comparison, const void *bytes, size_t offset, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, (const char *)bytes + offset, KILN_MIN(size, comparison->size - offset));
    return bits;
}

static double real_at(const struct kiln_comparison *comparison, const void *bytes, size_t offset, size_t size)
{
    return kiln_real_of(bits_at(comparison, bytes, offset, size), size);
}

static size_t step_at(struct kiln_shape shape, size_t offset)
{
    return KILN_MAX(shape.scalars[offset % shape.size].size, 1U);
}

/* What is left of a difference of larger numbers has their error. So below 1, size counts as the buffer's largest. */
static double least_size(const struct kiln_comparison *comparison, struct kiln_shape shape)
{
    double largest = 0;
    for (size_t offset = 0; offset < comparison->size && largest < 1; offset += step_at(shape, offset)) {
        struct kiln_scalar scalar = shape.scalars[offset % shape.size];
        if (scalar.kind == KILN_REAL)
            largest = fmax(largest, fabs(real_at(comparison, comparison->expected, offset, scalar.size)));
    }
    return fmin(largest, 1);
}

static bool are_close(const struct kiln_comparison *comparison, size_t offset, size_t size, double least)
{
    const double half_steps = 2.0 / 1024;
    double actual = real_at(comparison, comparison->actual, offset, size);
    double expected = real_at(comparison, comparison->expected, offset, size);
    double tolerance =
        size == 2 && comparison->tolerance > 0 ? fmax(comparison->tolerance, half_steps) : comparison->tolerance;
    if (!__builtin_isfinite(actual) || !__builtin_isfinite(expected))
        return __builtin_isnan(actual) && __builtin_isnan(expected);
    return fabs(actual - expected) <= tolerance * fmax(fmax(fabs(actual), fabs(expected)), least);
}

/* Few integers look like numbers of such a size. */
static bool looks_real(const struct kiln_comparison *comparison, size_t offset, size_t size)
{
    double magnitude = fabs(real_at(comparison, comparison->expected, offset, size));
    return magnitude > 1e-20 && magnitude < 1e20;
}

static bool may_be_close(const struct kiln_comparison *comparison, size_t offset)
{
    for (size_t size = sizeof(float); size <= sizeof(double); size *= 2)
        if (looks_real(comparison, offset / size * size, size) && are_close(comparison, offset / size * size, size, 0))
            return true;
    return false;
}

static void print_value(char text[32], struct kiln_scalar scalar, uint64_t bits)
{
    unsigned unused = 64 - 8 * (unsigned)scalar.size;
    if (scalar.kind == KILN_REAL)
        snprintf(text, 32, "%.*g", scalar.size == sizeof(double) ? 17 : 9, kiln_real_of(bits, scalar.size));
    else if (scalar.kind == KILN_SIGNED_INTEGER)
        snprintf(text, 32, "%" PRId64, (int64_t)(bits << unused) >> unused);
    else
        snprintf(text, 32, scalar.kind == KILN_UNSIGNED_INTEGER ? "%" PRIu64 : "0x%08" PRIx64, bits);
}

static bool find_difference(const struct kiln_comparison *comparison, struct kiln_shape shape,
                            struct kiln_difference *out_difference)
{
    double least = least_size(comparison, shape);
    for (size_t offset = 0; offset < comparison->size; offset += step_at(shape, offset)) {
        struct kiln_scalar scalar = shape.scalars[offset % shape.size];
        uint64_t actual = bits_at(comparison, comparison->actual, offset, scalar.size);
        uint64_t expected = bits_at(comparison, comparison->expected, offset, scalar.size);
        if (actual == expected || (scalar.kind == KILN_REAL && are_close(comparison, offset, scalar.size, least)) ||
            (scalar.kind == KILN_UNTYPED && may_be_close(comparison, offset)))
            continue;
        out_difference->offset = offset;
        print_value(out_difference->actual, scalar, actual);
        print_value(out_difference->expected, scalar, expected);
        return true;
    }
    return false;
}

bool kiln_elements_differ(const struct kiln_comparison *comparison, struct kiln_difference *out_difference)
{
    struct kiln_scalar room[MOST_LANES * sizeof(double)] = {{KILN_UNTYPED, WORD}};
    struct kiln_shape named = shape_named(comparison->type_name, room), known = named.size ? named : comparison->shape;
    if (!find_difference(comparison, known.size ? known : (struct kiln_shape){WORD, room}, out_difference))
        return false;

    char *element = out_difference->element;
    size_t offset = out_difference->offset, length = sizeof out_difference->element;
    if (!known.size)
        snprintf(element, length, "the word at byte %zu", offset);
    else if (known.size == known.scalars->size)
        snprintf(element, length, "element %zu", offset / known.size);
    else if (named.size)
        snprintf(element, length, "element %zu.s%zx", offset / known.size, offset % known.size / known.scalars->size);
    else
        snprintf(element, length, "byte %zu of element %zu", offset % known.size, offset / known.size);
    return true;
}
