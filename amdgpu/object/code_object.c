#include "amdgpu/object/code_object.h"

#include <stdlib.h>
#include <string.h>

#include "amdgpu/arguments.h"
#include "amdgpu/clues.h"
#include "amdgpu/object/identity.h"
#include "amdgpu/object/metadata.h"
#include "amdgpu/object/placement.h"
#include "amdgpu/pieces.h"
#include "amdgpu/queues.h"

enum { OLDEST_VERSION = 3, NEWEST_VERSION = 6, STACK_FOR_UNSEEN_CALLEE = 16384 };

struct owner {
    struct kiln_code_object object; /* first, so that it converts to its owner */
    struct kiln_metadata metadata;
    struct kiln_kernel_info *kernels; /* of all notes */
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

static bool locate_handle(const struct kiln_code_object *object, struct kiln_elf_index symbols,
                          struct kiln_kernel_info *block, struct kiln_reason *reason)
{
    const struct kiln_elf_named_symbol *handle = kiln_elf_find_symbol(symbols, block->handle_symbol);
    size_t size = kiln_code_object_image_size(object);
    if (!handle || handle->symbol.value > size || size - handle->symbol.value < sizeof(struct kiln_block_handle))
        return kiln_refuse(reason, "the code object is damaged: block %s has no handle", block->name);
    block->handle_address = handle->symbol.value;
    return true;
}

static bool locate_kernel(const struct kiln_elf *elf, struct kiln_elf_index symbols, struct kiln_kernel_info *kernel,
                          struct kiln_reason *reason)
{
    const struct kiln_elf_named_symbol *descriptor = kiln_elf_find_symbol(symbols, kernel->symbol);
    const void *bytes = descriptor ? kiln_elf_bytes_at(elf, descriptor->symbol.value, sizeof kernel->descriptor) : NULL;
    if (!bytes)
        return kiln_refuse(reason, "the code object is damaged: kernel %s has no descriptor", kernel->name);
    memcpy(&kernel->descriptor, bytes, sizeof kernel->descriptor);
    kernel->descriptor_address = descriptor->symbol.value;
    kernel->code_address = descriptor->symbol.value + kernel->descriptor.entry_offset;
    const struct kiln_elf_named_symbol *code = kiln_elf_find_symbol(symbols, kernel->name);
    kernel->code_bytes = code ? code->symbol.size : 0;
    return kiln_elf_bytes_at(elf, kernel->code_address, KILN_MAX(kernel->code_bytes, sizeof(uint32_t))) ||
           kiln_refuse(reason, "the code object is damaged: kernel %s has no code", kernel->name);
}

/* Of several weak definitions of a kernel, the linker keeps the first one's code and every one's metadata. */
static bool locate_kernels(const struct kiln_elf *elf, struct owner *owner, struct kiln_reason *reason)
{
    struct kiln_elf_index symbols = kiln_elf_index_of(elf, KILN_SHT_DYNSYM);
    bool *is_taken = calloc(symbols.count + 1, sizeof *is_taken);
    bool located = (symbols.items && is_taken) || kiln_refuse(reason, "out of memory");
    size_t kept = 0;
    for (size_t i = 0; is_taken && i < owner->object.kernel_count && located; i++) {
        struct kiln_kernel_info *kernel = &owner->kernels[i];
        located = locate_kernel(elf, symbols, kernel, reason) &&
                  (kernel->role != KILN_ROLE_BLOCK || locate_handle(&owner->object, symbols, kernel, reason));
        if (!located)
            break;
        owner->object.has_helper_kernels |= kernel->role != KILN_ROLE_ENTRY;
        bool *taken = &is_taken[kiln_elf_find_symbol(symbols, kernel->symbol) - symbols.items];
        if (!*taken)
            owner->kernels[kept++] = *kernel;
        *taken = true;
    }
    owner->object.kernel_count = kept;
    free(is_taken);
    free(symbols.items);
    return located;
}

static bool print_alike(const struct kiln_metadata_note *a, const struct kiln_metadata_note *b)
{
    bool alike = a->printf_count == b->printf_count;
    for (size_t i = 0; alike && i < a->printf_count; i++)
        alike = strcmp(a->printf_formats[i], b->printf_formats[i]) == 0;
    return alike;
}

/* For a callee that it cannot see, LLVM reserves a large stack before v5, and asks for a dynamic one from then on. */
static bool may_print_elsewhere(const struct kiln_kernel_info *kernel)
{
    return kiln_printf_argument(kernel) &&
           (kernel->uses_dynamic_stack || kernel->scratch_bytes >= STACK_FOR_UNSEEN_CALLEE);
}

static bool merge_notes(const struct kiln_elf *elf, struct owner *owner, struct kiln_reason *reason)
{
    struct kiln_code_object *object = &owner->object;
    const struct kiln_metadata_note *first = owner->metadata.first, *printer = first;
    while (!printer->printf_count && printer->next)
        printer = printer->next;
    object->printf_formats = printer->printf_formats;
    object->printf_count = printer->printf_count;
    bool ids_clash = false;
    for (const struct kiln_metadata_note *note = printer->next; note; note = note->next)
        ids_clash |= note->printf_count && !print_alike(note, printer);

    object->kernels = owner->kernels = calloc(owner->metadata.kernel_count + 1, sizeof *owner->kernels);
    if (!owner->kernels)
        return kiln_refuse(reason, "out of memory");
    bool all_uniform = kiln_elf_has_section(elf, KILN_UNIFORM_GROUPS_SECTION);
    /* In an object that was linked from several, the section may speak for only some. */
    bool runs_in_pieces = !first->next && kiln_elf_has_section(elf, KILN_PIECES_SECTION);
    for (const struct kiln_metadata_note *note = first; note; note = note->next)
        for (size_t i = 0; i < note->kernel_count; i++) {
            struct kiln_kernel_info *kernel = &owner->kernels[object->kernel_count++];
            const struct kiln_metadata_note *formats = note->printf_count ? note : printer;
            *kernel = note->kernels[i];
            kernel->printf_formats = formats->printf_formats;
            kernel->printf_count = formats->printf_count;
            kernel->uniform_groups |= all_uniform;
            kernel->runs_in_pieces = runs_in_pieces;
            if (ids_clash && may_print_elsewhere(kernel))
                return kiln_refuse(reason,
                                   "it was linked from several objects that each number their printf formats from 1, "
                                   "and kernel %s may call from one into another; link them as bitcode instead",
                                   kernel->name);
        }
    return true;
}

static void find_variables(const struct kiln_elf *elf, struct kiln_code_object *object)
{
    object->first_variable = UINT64_MAX;
    for (size_t i = 0; i < elf->header.section_count; i++) {
        struct kiln_elf_section section = kiln_elf_section_at(elf, i);
        const char *name = kiln_elf_section_name(elf, section);
        bool is_constant = kiln_starts_with(name, ".data.rel.ro"); /* pointers, which only loading writes */
        if ((kiln_starts_with(name, ".data") && !is_constant) || kiln_starts_with(name, ".bss")) {
            object->variable_bytes += section.size;
            object->first_variable = KILN_MIN(object->first_variable, section.address);
        }
    }
}

static bool read_owned(struct owner *owner, struct kiln_span file, struct kiln_reason *reason)
{
    struct kiln_elf elf;
    struct kiln_identity identity;
    if (!kiln_identity_read(file, &elf, &identity, reason) || !check_identity(&identity, reason))
        return false;
    const char *undefined = kiln_elf_undefined_symbol(&elf);
    if (undefined)
        return kiln_refuse(reason, "it uses the symbol %s, which it does not define", undefined);

    owner->object = (struct kiln_code_object){
        .elf = file,
        .target = identity.id,
        .overlooks_sramecc = identity.overlooks_sramecc,
        .version = identity.version,
        .has_clues = kiln_elf_has_section(&elf, KILN_CLUES_SECTION),
    };
    find_variables(&elf, &owner->object);
    return kiln_placement_check(&elf, reason) && kiln_metadata_read(&elf, &owner->metadata, reason) &&
           merge_notes(&elf, owner, reason) && locate_kernels(&elf, owner, reason);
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
    free(owner->kernels);
    free(owner);
}
