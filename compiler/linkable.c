/*
 * Version 1, in the terms of record.h:
 *   "KILNLINK", version, type, target id, unit count,
 *   for each unit: language, level, code object version, code flags, unit flags, bitcode,
 *   digest
 */
#include "compiler/linkable.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/bitcode.h"
#include "compiler/record.h"

#define MAGIC "KILNLINK"
enum { FORMAT_VERSION = 1 };
enum { STORED_OBJECT = 1, STORED_LIBRARY = 2 };
enum { UNIT_HAS_KERNELS = 1 << 0 }; /* the other bits are not read */

/* From the least optimised to the most. */
static const char levels[] = "01zs23";

void kiln_linkable_write(const struct kiln_linkable *linkable, struct kiln_text *binary)
{
    kiln_text_add(binary, MAGIC);
    kiln_record_put_number(binary, FORMAT_VERSION);
    kiln_record_put_number(binary, linkable->type == KILN_BINARY_LIBRARY ? STORED_LIBRARY : STORED_OBJECT);
    kiln_record_put_string(binary, kiln_target_id_name(linkable->target).text);
    kiln_record_put_number(binary, linkable->unit_count);
    for (size_t i = 0; i < linkable->unit_count; i++) {
        const struct kiln_unit *unit = &linkable->units[i];
        kiln_record_put_number(binary, unit->code.language);
        kiln_record_put_number(binary, unit->code.level);
        kiln_record_put_number(binary, unit->code.object_version);
        kiln_record_put_number(binary, unit->code.flags);
        kiln_record_put_number(binary, unit->has_kernels ? UNIT_HAS_KERNELS : 0);
        kiln_record_put_bytes(binary, unit->bitcode);
    }
    kiln_record_seal(binary);
}

static bool read_unit(struct kiln_record_reader *reader, struct kiln_unit *out_unit)
{
    struct kiln_code_settings *code = &out_unit->code;
    code->language = (uint32_t)kiln_record_get_number(reader);
    code->level = (unsigned char)kiln_record_get_number(reader);
    code->object_version = (uint32_t)kiln_record_get_number(reader);
    code->flags = (uint32_t)kiln_record_get_number(reader);
    out_unit->has_kernels = kiln_record_get_number(reader) & UNIT_HAS_KERNELS;
    out_unit->bitcode = kiln_record_get_bytes(reader);
    return !reader->failed && code->level && strchr(levels, (int)code->level) && code->object_version >= 4 &&
           code->object_version <= 6 && kiln_bitcode_producer(out_unit->bitcode);
}

bool kiln_linkable_is(struct kiln_span binary)
{
    return kiln_span_begins(binary, MAGIC);
}

/* Checks all of `binary`, fills in everything but the units, and leaves `out_reader` at the first of them. */
static bool open_linkable(struct kiln_span binary, struct kiln_linkable *out_linkable,
                          struct kiln_record_reader *out_reader, struct kiln_reason *reason)
{
    if (!kiln_linkable_is(binary))
        return kiln_refuse(reason, "it is not a compiled object or a library that Kiln made");
    if (!kiln_record_open(binary, out_reader))
        return kiln_refuse(reason, "the compiled object or library is damaged or cut short: its checksum is wrong");

    kiln_record_get_number(out_reader); /* the magic */
    uint64_t version = kiln_record_get_number(out_reader);
    if (version != FORMAT_VERSION)
        return kiln_refuse(reason, "the compiled object or library has format %" PRIu64 ", which needs a newer Kiln",
                           version);
    uint64_t type = kiln_record_get_number(out_reader);
    *out_linkable = (struct kiln_linkable){.type = type == STORED_LIBRARY ? KILN_BINARY_LIBRARY : KILN_BINARY_OBJECT};
    if (!kiln_target_id_parse(kiln_record_get_string(out_reader), &out_linkable->target, reason))
        return false;
    out_linkable->unit_count = (size_t)kiln_record_get_number(out_reader);

    struct kiln_record_reader rest = *out_reader;
    struct kiln_unit unit;
    bool whole = (type == STORED_OBJECT || type == STORED_LIBRARY) && out_linkable->unit_count > 0;
    for (size_t i = 0; whole && i < out_linkable->unit_count; i++)
        whole = read_unit(&rest, &unit);
    return (whole && rest.rest.size == 0) || kiln_refuse(reason, "the compiled object or library is malformed");
}

bool kiln_linkable_identify(struct kiln_span binary, enum kiln_binary_type *out_type, struct kiln_target_id *out_target,
                            struct kiln_reason *reason)
{
    struct kiln_linkable linkable = {0};
    struct kiln_record_reader reader;
    if (!open_linkable(binary, &linkable, &reader, reason))
        return false;
    *out_type = linkable.type;
    *out_target = linkable.target;
    return true;
}

static bool add_input(struct kiln_linkable *library, struct kiln_span binary, struct kiln_reason *reason)
{
    struct kiln_linkable input = {0};
    struct kiln_record_reader reader;
    if (!open_linkable(binary, &input, &reader, reason))
        return false;
    if (!kiln_target_id_fits(input.target, library->target))
        return kiln_refuse(reason, "it was compiled for %s, not for %s", kiln_target_id_name(input.target).text,
                           kiln_target_id_name(library->target).text);
    if (input.target.xnack != KILN_MODE_ANY)
        library->target.xnack = input.target.xnack;
    if (input.target.sramecc != KILN_MODE_ANY)
        library->target.sramecc = input.target.sramecc;

    struct kiln_unit *units = realloc(library->units, (library->unit_count + input.unit_count) * sizeof(*units));
    if (!units)
        return kiln_refuse(reason, "out of memory");
    library->units = units;
    for (size_t i = 0; i < input.unit_count; i++)
        read_unit(&reader, &units[library->unit_count++]);
    return true;
}

bool kiln_linkable_gather(const struct kiln_span *inputs, size_t input_count, struct kiln_target_id target,
                          struct kiln_linkable *out_library, struct kiln_reason *reason)
{
    *out_library = (struct kiln_linkable){.type = KILN_BINARY_LIBRARY, .target = target};
    for (size_t i = 0; i < input_count; i++) {
        if (!add_input(out_library, inputs[i], reason))
            return kiln_refuse(reason, "input %zu cannot be linked: %s", i + 1, reason->text);
    }
    return input_count > 0 || kiln_refuse(reason, "there is nothing to link");
}

bool kiln_linkable_summarise(const struct kiln_linkable *linkable, struct kiln_unit *out_whole,
                             struct kiln_reason *reason)
{
    /* The device libraries serve every unit, so they take a liberty only if all allow it. */
    const uint32_t if_any = KILN_CODE_EXACT_DIVIDE_SQRT | KILN_CODE_UNIFORM_GROUPS | KILN_CODE_DEBUG;
    *out_whole = (struct kiln_unit){.code = linkable->units[0].code};
    struct kiln_code_settings *whole = &out_whole->code;
    whole->flags &= ~(uint32_t)KILN_CODE_CXX; /* bitcode has no such difference */

    for (size_t i = 0; i < linkable->unit_count; i++) {
        const struct kiln_unit *unit = &linkable->units[i];
        if (unit->code.object_version != whole->object_version)
            return kiln_refuse(reason, "the inputs were compiled for different code object versions, %u and %u",
                               whole->object_version, unit->code.object_version);
        if ((unit->code.flags ^ whole->flags) & KILN_CODE_WAVE64)
            return kiln_refuse(reason, "only some of the inputs were compiled with -mwavefrontsize64");
        if ((unit->code.flags ^ whole->flags) & KILN_CODE_CU_MODE)
            return kiln_refuse(reason, "only some of the inputs were compiled with -mcumode");

        whole->flags = (whole->flags & unit->code.flags) | ((whole->flags | unit->code.flags) & if_any);
        if (strchr(levels, (int)unit->code.level) < strchr(levels, (int)whole->level))
            whole->level = unit->code.level;
        /* A code object names one language, from which runtimes decide whether its kernels need uniform groups. */
        if (unit->has_kernels && (!out_whole->has_kernels || unit->code.language < whole->language))
            whole->language = unit->code.language;
        out_whole->has_kernels |= unit->has_kernels;
    }
    return true;
}
