#include "amdgpu/object/code_object.h"

#include <stdlib.h>
#include <string.h>

#include "amdgpu/object/identity.h"
#include "amdgpu/object/metadata.h"
#include "amdgpu/object/placement.h"

enum { OLDEST_VERSION = 3, NEWEST_VERSION = 6, ENTRY_OFFSET_IN_DESCRIPTOR = 16 };

struct owner {
    struct kiln_code_object object; /* first, so that it converts to its owner */
    struct kiln_metadata metadata;
    char file[];
};

static bool check_identity(const struct kiln_identity *identity, struct kiln_reason *reason)
{
    if (!identity->is_amdhsa)
        return kiln_refuse(reason, "it was built for %s; OpenCL needs the triple amdgcn-amd-amdhsa", identity->os);
    if (!identity->is_linked)
        return kiln_refuse(reason, "it is an unlinked object; link it with `ld.lld -shared`, or build without -c");
    if (identity->version < OLDEST_VERSION || identity->version > NEWEST_VERSION)
        return kiln_refuse(reason, "it is a v%u code object; Kiln reads v%d to v%d", identity->version, OLDEST_VERSION,
                           NEWEST_VERSION);
    if (!identity->id.target)
        return kiln_refuse(reason, "it was built for %s; Kiln needs one of the GPUs that `kiln targets` lists",
                           identity->name.text);
    return true;
}

struct named_symbol {
    const char *name;
    struct kiln_elf_symbol symbol;
};

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct named_symbol *)a)->name, ((const struct named_symbol *)b)->name);
}

static const struct kiln_elf_symbol *find_symbol(const struct named_symbol *sorted, size_t count, const char *name)
{
    const struct named_symbol *found =
        bsearch(&(struct named_symbol){.name = name}, sorted, count, sizeof *sorted, by_name);
    return found ? &found->symbol : NULL;
}

static bool locate_kernel(const struct kiln_elf *elf, const struct named_symbol *sorted, size_t count,
                          struct kiln_kernel_info *kernel, struct kiln_reason *reason)
{
    const struct kiln_elf_symbol *descriptor = find_symbol(sorted, count, kernel->symbol);
    const void *bytes = descriptor ? kiln_elf_bytes_at(elf, descriptor->value, sizeof kernel->descriptor) : NULL;
    if (!bytes)
        return kiln_refuse(reason, "the code object is damaged: kernel %s has no descriptor", kernel->name);
    memcpy(kernel->descriptor, bytes, sizeof kernel->descriptor);

    uint64_t entry_offset;
    memcpy(&entry_offset, kernel->descriptor + ENTRY_OFFSET_IN_DESCRIPTOR, sizeof entry_offset);
    kernel->descriptor_address = descriptor->value;
    kernel->code_address = descriptor->value + entry_offset;
    const struct kiln_elf_symbol *code = find_symbol(sorted, count, kernel->name);
    kernel->code_bytes = code ? code->size : 0;
    return kiln_elf_bytes_at(elf, kernel->code_address, KILN_MAX(kernel->code_bytes, sizeof(uint32_t))) ||
           kiln_refuse(reason, "the code object is damaged: kernel %s has no code", kernel->name);
}

static bool locate_kernels(const struct kiln_elf *elf, struct kiln_metadata *metadata, struct kiln_reason *reason)
{
    struct kiln_elf_symbols symbols = kiln_elf_symbols_of(elf, KILN_SHT_DYNSYM);
    struct named_symbol *sorted = calloc(symbols.count + 1, sizeof *sorted);
    if (!sorted)
        return kiln_refuse(reason, "out of memory");
    for (size_t i = 0; i < symbols.count; i++) {
        sorted[i].symbol = kiln_elf_symbol_at(&symbols, i);
        sorted[i].name = kiln_elf_symbol_name(&symbols, sorted[i].symbol);
    }
    qsort(sorted, symbols.count, sizeof *sorted, by_name);

    bool located = true;
    for (size_t i = 0; i < metadata->kernel_count && located; i++)
        located = locate_kernel(elf, sorted, symbols.count, &metadata->kernels[i], reason);
    free(sorted);
    return located;
}

static uint64_t count_variable_bytes(const struct kiln_elf *elf)
{
    uint64_t total = 0;
    for (size_t i = 0; i < elf->header.section_count; i++) {
        struct kiln_elf_section section = kiln_elf_section_at(elf, i);
        const char *name = kiln_elf_section_name(elf, section);
        if (kiln_starts_with(name, ".data") || kiln_starts_with(name, ".bss"))
            total += section.size;
    }
    return total;
}

static bool read_owned(struct owner *owner, struct kiln_span file, struct kiln_reason *reason)
{
    struct kiln_elf elf;
    struct kiln_identity identity;
    if (!kiln_elf_open(file, &elf, reason) || !kiln_identity_read(&elf, &identity, reason) ||
        !check_identity(&identity, reason))
        return false;
    const char *undefined = kiln_elf_undefined_symbol(&elf);
    if (undefined)
        return kiln_refuse(reason, "it uses the symbol %s, which it does not define", undefined);
    if (!kiln_placement_check(&elf, reason) ||
        !kiln_metadata_read(kiln_metadata_note(&elf), &owner->metadata, reason) ||
        !locate_kernels(&elf, &owner->metadata, reason))
        return false;

    owner->object = (struct kiln_code_object){
        .elf = file,
        .target = identity.id,
        .version = identity.version,
        .kernels = owner->metadata.kernels,
        .kernel_count = owner->metadata.kernel_count,
        .printf_formats = owner->metadata.printf_formats,
        .printf_count = owner->metadata.printf_count,
        .variable_bytes = count_variable_bytes(&elf),
    };
    return true;
}

struct kiln_code_object *kiln_code_object_read(struct kiln_span elf, struct kiln_reason *reason)
{
    if (elf.size > KILN_LARGEST_BINARY) {
        kiln_refuse(reason, "it is over the limit of %zu MiB for a binary", KILN_LARGEST_BINARY >> 20);
        return NULL;
    }
    struct owner *owner = calloc(1, sizeof *owner + elf.size);
    if (!owner) {
        kiln_refuse(reason, "out of memory");
        return NULL;
    }
    if (elf.size)
        memcpy(owner->file, elf.data, elf.size);
    if (read_owned(owner, (struct kiln_span){owner->file, elf.size}, reason))
        return &owner->object;
    kiln_code_object_free(&owner->object);
    return NULL;
}

void kiln_code_object_free(struct kiln_code_object *object)
{
    if (!object)
        return;
    struct owner *owner = (struct owner *)object;
    kiln_metadata_finish(&owner->metadata);
    free(owner);
}
