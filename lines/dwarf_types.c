/* The shape of what a kernel's argument points to. */
#include <stdlib.h>
#include <string.h>

#include "lines/libdw.h"

enum { LARGEST_TYPE = 1 << 20, DEEPEST_TYPE = 64, WORD = 4 };

/* Without typedefs and qualifiers. `out_type` may be `entry`. */
static bool find_type(Dwarf_Die *entry, Dwarf_Die *out_type)
{
    Dwarf_Attribute attribute;
    return kiln_dw.dwarf_attr_integrate(entry, DW_AT_type, &attribute) &&
           kiln_dw.dwarf_formref_die(&attribute, out_type) && kiln_dw.dwarf_peel_type(out_type, out_type) == 0;
}

static size_t size_of(Dwarf_Die *type)
{
    Dwarf_Word size;
    return kiln_dw.dwarf_aggregate_size(type, &size) == 0 && size <= LARGEST_TYPE ? (size_t)size : 0;
}

static bool fill(struct kiln_shape room, Dwarf_Die *type, int depth);

static struct kiln_shape room_after(struct kiln_shape room, uint64_t offset)
{
    return offset < room.size ? (struct kiln_shape){room.size - (size_t)offset, room.scalars + offset}
                              : (struct kiln_shape){0};
}

/* A vector is an array too. One of three has the size of four. */
static bool fill_array(struct kiln_shape room, Dwarf_Die *array, int depth)
{
    Dwarf_Die element, range;
    uint64_t count = 1;
    KILN_EACH_CHILD (&range, array)
        count *= kiln_dwarf_number(&range, DW_AT_count);
    bool is_filled = find_type(array, &element);
    for (uint64_t i = 0; i < count && is_filled; i++)
        is_filled = fill(room_after(room, i * size_of(&element)), &element, depth);
    return is_filled;
}

static bool fill_members(struct kiln_shape room, Dwarf_Die *type, int depth)
{
    Dwarf_Die member, inner;
    KILN_EACH_CHILD (&member, type) {
        int tag = kiln_dw.dwarf_tag(&member);
        if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
            !(find_type(&member, &inner) &&
              fill(room_after(room, kiln_dwarf_number(&member, DW_AT_data_member_location)), &inner, depth)))
            return false;
    }
    return true;
}

static struct kiln_scalar scalar_of(Dwarf_Die *type, size_t size)
{
    uint64_t encoding = kiln_dwarf_number(type, DW_AT_encoding);
    bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    return (struct kiln_scalar){encoding == DW_ATE_float ? KILN_REAL
                                : is_signed              ? KILN_SIGNED_INTEGER
                                                         : KILN_UNSIGNED_INTEGER,
                                (uint8_t)size};
}

/* False for a type with no size, such as a struct that ends in a flexible array. */
static bool fill(struct kiln_shape room, Dwarf_Die *type, int depth)
{
    size_t size = size_of(type);
    if (!size || size > room.size || depth == DEEPEST_TYPE)
        return false;
    room.size = size;
    switch (kiln_dw.dwarf_tag(type)) {
    case DW_TAG_array_type:
        return fill_array(room, type, depth + 1);
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        return fill_members(room, type, depth + 1);
    case DW_TAG_union_type:
        for (size_t at = 0; at < size; at += WORD)
            room.scalars[at] = (struct kiln_scalar){KILN_UNTYPED, (uint8_t)KILN_MIN(size - at, WORD)};
        return true;
    default:
        *room.scalars = scalar_of(type, size);
        return size <= sizeof(uint64_t);
    }
}

static bool find_function(Dwarf_Die *unit, const char *name, Dwarf_Die *out_function)
{
    KILN_EACH_CHILD (out_function, unit) {
        const char *found = kiln_dw.dwarf_diename(out_function);
        if (kiln_dw.dwarf_tag(out_function) == DW_TAG_subprogram && found && strcmp(found, name) == 0)
            return true;
    }
    return false;
}

static bool find_pointee(Dwarf_Die *function, uint32_t index, Dwarf_Die *out_type)
{
    Dwarf_Die parameter;
    KILN_EACH_CHILD (&parameter, function)
        if (kiln_dw.dwarf_tag(&parameter) == DW_TAG_formal_parameter && index-- == 0)
            return find_type(&parameter, out_type) && kiln_dw.dwarf_tag(out_type) == DW_TAG_pointer_type &&
                   find_type(out_type, out_type);
    return false;
}

struct kiln_shape kiln_dwarf_pointee(struct kiln_dwarf *dwarf, const char *kernel, uint32_t index)
{
    Dwarf_Die unit, function, type;
    for (Dwarf_CU *at = NULL; kiln_dw.dwarf_get_units(dwarf->tables, at, &at, NULL, NULL, &unit, NULL) == 0;) {
        if (!find_function(&unit, kernel, &function) || !find_pointee(&function, index, &type))
            continue;
        struct kiln_shape shape = {size_of(&type), calloc(size_of(&type) + 1, sizeof *shape.scalars)};
        if (shape.scalars && fill(shape, &type, 0))
            return shape;
        free(shape.scalars);
    }
    return (struct kiln_shape){0};
}
