#include "amdgpu/object/placement.h"

#include <string.h>

#include "amdgpu/object/code_object.h"

enum { R_NONE = 0, R_ABS32_LO = 1, R_ABS32_HI = 2, R_ABS64 = 3, R_ABS32 = 6, R_RELATIVE64 = 13 };

#define LARGEST_IMAGE (UINT64_C(64) << 30)

/* The ELF address 0 is the image's first byte. More than LARGEST_IMAGE if a segment makes no sense. */
static uint64_t image_size(const struct kiln_elf *elf)
{
    uint64_t size = 0;
    for (size_t i = 0; i < elf->header.segment_count; i++) {
        struct kiln_elf_segment segment = kiln_elf_segment_at(elf, i);
        if (segment.type != KILN_PT_LOAD)
            continue;
        if (segment.address > LARGEST_IMAGE || segment.memory_size > LARGEST_IMAGE ||
            segment.file_size > segment.memory_size)
            return UINT64_MAX;
        size = KILN_MAX(size, segment.address + segment.memory_size);
    }
    return size;
}

/* With no image, only checks. */
struct destination {
    char *image;
    uint64_t size, base;
};

static bool relocate_one(struct kiln_elf_relocation relocation, const struct kiln_elf_symbols *symbols,
                         struct destination to, struct kiln_reason *reason)
{
    struct kiln_elf_symbol symbol = kiln_elf_symbol_at(symbols, relocation.symbol);
    uint64_t value = symbol.value + (symbol.section == KILN_SHN_ABS ? 0 : to.base) + (uint64_t)relocation.addend;
    size_t size = sizeof(uint32_t);
    switch (relocation.type) {
    case R_NONE:
        return true;
    case R_ABS32:
    case R_ABS32_LO:
        break;
    case R_ABS32_HI:
        value >>= 32;
        break;
    case R_ABS64:
    case R_RELATIVE64: /* its symbol is the null one, whose value is 0 */
        size = sizeof(uint64_t);
        break;
    default:
        return kiln_refuse(reason, "the code object has a relocation of type %u, which no loader applies",
                           relocation.type);
    }
    if (relocation.address > to.size || size > to.size - relocation.address)
        return kiln_refuse(reason, "the code object is damaged: a relocation lies outside it");
    if (to.image)
        memcpy(to.image + relocation.address, &value, size);
    return true;
}

static bool relocate(const struct kiln_elf *elf, struct destination to, struct kiln_reason *reason)
{
    struct kiln_elf_symbols symbols = kiln_elf_symbols_of(elf, KILN_SHT_DYNSYM);
    for (size_t i = 0; i < elf->header.section_count; i++) {
        struct kiln_elf_section section = kiln_elf_section_at(elf, i);
        if (section.type != KILN_SHT_RELA || !(section.flags & KILN_SHF_ALLOC))
            continue;
        struct kiln_span entries = kiln_elf_section_bytes(elf, section);
        struct kiln_elf_relocation relocation;
        for (size_t offset = 0; offset + sizeof relocation <= entries.size; offset += sizeof relocation) {
            memcpy(&relocation, (const char *)entries.data + offset, sizeof relocation);
            if (!relocate_one(relocation, &symbols, to, reason))
                return false;
        }
    }
    return true;
}

bool kiln_placement_check(const struct kiln_elf *elf, struct kiln_reason *reason)
{
    uint64_t size = image_size(elf);
    if (!size || size > LARGEST_IMAGE)
        return kiln_refuse(reason, "the code object is damaged: its segments make no sense");
    return relocate(elf, (struct destination){.size = size}, reason);
}

size_t kiln_code_object_image_size(const struct kiln_code_object *object)
{
    struct kiln_elf elf;
    return kiln_elf_open(object->elf, &elf, NULL) ? (size_t)image_size(&elf) : 0;
}

bool kiln_code_object_place(const struct kiln_code_object *object, uint64_t base, void *image,
                            struct kiln_reason *reason)
{
    struct kiln_elf elf;
    if (!kiln_elf_open(object->elf, &elf, reason))
        return false;
    struct destination to = {image, image_size(&elf), base};
    memset(image, 0, (size_t)to.size);
    for (size_t i = 0; i < elf.header.segment_count; i++) {
        struct kiln_elf_segment segment = kiln_elf_segment_at(&elf, i);
        if (segment.type == KILN_PT_LOAD)
            memcpy(to.image + segment.address, (const char *)elf.file.data + segment.offset, (size_t)segment.file_size);
    }
    return relocate(&elf, to, reason);
}
