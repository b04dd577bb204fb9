#include "amdgpu/object/metadata.h"

#include <msgpack.h>
#include <string.h>

enum { ZONE_CHUNK = 8192 };
/* Far above what a compiler writes or a driver takes. */
enum { LARGEST_METADATA = 64 << 20, LARGEST_KERNARG = 1 << 20, LARGEST_ALIGNMENT = 1 << 16 };

/* The first defect sticks, so that a run of reads needs one check after it. */
struct reader {
    msgpack_zone *zone;
    struct kiln_reason *reason;
    bool failed;
};

static void fail(struct reader *reader, const char *key, const char *defect)
{
    if (!reader->failed)
        kiln_refuse(reader->reason, "the kernel metadata is damaged: %s %s", key, defect);
    reader->failed = true;
}

static void *allocate(struct reader *reader, size_t count, size_t size)
{
    void *memory = msgpack_zone_malloc(reader->zone, count * size + 1);
    if (memory)
        return memset(memory, 0, count * size + 1);
    kiln_refuse(reader->reason, "out of memory");
    reader->failed = true;
    return NULL;
}

/* NULL if the key is absent. Keys that nobody asks for are ignored, as AMD's runtime does. */
static const msgpack_object *member(struct reader *reader, const msgpack_object *map, const char *key,
                                    msgpack_object_type type)
{
    if (map->type != MSGPACK_OBJECT_MAP) {
        fail(reader, key, "is not inside a map");
        return NULL;
    }
    size_t size = strlen(key);
    for (uint32_t i = 0; i < map->via.map.size; i++) {
        const msgpack_object_kv *pair = &map->via.map.ptr[i];
        if (pair->key.type != MSGPACK_OBJECT_STR || pair->key.via.str.size != size ||
            memcmp(pair->key.via.str.ptr, key, size) != 0)
            continue;
        if (pair->val.type == type)
            return &pair->val;
        /* LLVM writes these flags as numbers in some versions. */
        if (type == MSGPACK_OBJECT_BOOLEAN && pair->val.type == MSGPACK_OBJECT_POSITIVE_INTEGER)
            return &pair->val;
        fail(reader, key, "has the wrong type");
    }
    return NULL;
}

static uint32_t to_number(struct reader *reader, const msgpack_object *value, const char *key)
{
    if (value && (value->type != MSGPACK_OBJECT_POSITIVE_INTEGER || value->via.u64 > UINT32_MAX))
        fail(reader, key, "is out of range");
    return value && !reader->failed ? (uint32_t)value->via.u64 : 0;
}

static const char *to_string(struct reader *reader, const msgpack_object *value)
{
    char *copy = value && value->via.str.size ? allocate(reader, value->via.str.size, 1) : NULL;
    return copy ? memcpy(copy, value->via.str.ptr, value->via.str.size) : "";
}

static uint32_t number(struct reader *reader, const msgpack_object *map, const char *key)
{
    return to_number(reader, member(reader, map, key, MSGPACK_OBJECT_POSITIVE_INTEGER), key);
}

static const char *string(struct reader *reader, const msgpack_object *map, const char *key)
{
    return to_string(reader, member(reader, map, key, MSGPACK_OBJECT_STR));
}

static bool flag(struct reader *reader, const msgpack_object *map, const char *key)
{
    const msgpack_object *value = member(reader, map, key, MSGPACK_OBJECT_BOOLEAN);
    return value && (value->type == MSGPACK_OBJECT_BOOLEAN ? value->via.boolean : value->via.u64 != 0);
}

static msgpack_object_array array(struct reader *reader, const msgpack_object *map, const char *key)
{
    const msgpack_object *value = member(reader, map, key, MSGPACK_OBJECT_ARRAY);
    return value ? value->via.array : (msgpack_object_array){0};
}

static void numbers(struct reader *reader, const msgpack_object *map, const char *key, uint32_t *out, size_t count)
{
    msgpack_object_array values = array(reader, map, key);
    for (size_t i = 0; i < KILN_MIN(count, values.size); i++)
        out[i] = to_number(reader, &values.ptr[i], key);
}

static uint32_t alignment(struct reader *reader, const msgpack_object *map, const char *key)
{
    uint32_t value = number(reader, map, key);
    if ((value & (value - 1)) || value > LARGEST_ALIGNMENT)
        fail(reader, key, "is not a small power of two");
    return value ? value : 1;
}

/* `count` if the word is none of them. */
static size_t position_of(const char *word, const char *const *words, size_t count)
{
    size_t i = 0;
    while (i < count && strcmp(word, words[i]) != 0)
        i++;
    return i;
}

static enum kiln_argument_kind kind_of(struct reader *reader, const char *name)
{
#define NAME(id, name) name,
    static const char *const names[] = {KILN_ARGUMENT_KINDS(NAME)};
#undef NAME
    size_t kind = position_of(name, names, KILN_COUNT(names));
    if (kind < KILN_COUNT(names))
        return (enum kiln_argument_kind)kind;
    if (!kiln_starts_with(name, "hidden_"))
        fail(reader, ".value_kind", "is unknown");
    return KILN_ARGUMENT_HIDDEN_NONE;
}

static struct kiln_argument_info read_argument(struct reader *reader, const msgpack_object *map)
{
    static const char *const spaces[] = {"private", "global", "constant", "local"};
    static const char *const accesses[] = {"", "read_only", "write_only", "read_write"};
    size_t space = position_of(string(reader, map, ".address_space"), spaces, KILN_COUNT(spaces));
    size_t access = position_of(string(reader, map, ".access"), accesses, KILN_COUNT(accesses));

    struct kiln_argument_info argument = {
        .kind_name = string(reader, map, ".value_kind"),
        .name = string(reader, map, ".name"),
        .type_name = string(reader, map, ".type_name"),
        .offset = number(reader, map, ".offset"),
        .size = number(reader, map, ".size"),
        .pointee_align = alignment(reader, map, ".pointee_align"),
        .space = (enum kiln_address_space)(space % KILN_COUNT(spaces)),
        .access = (enum kiln_access)(access % KILN_COUNT(accesses)),
        .is_const = flag(reader, map, ".is_const"),
        .is_restrict = flag(reader, map, ".is_restrict"),
        .is_volatile = flag(reader, map, ".is_volatile"),
    };
    argument.kind = kind_of(reader, argument.kind_name);
    if (argument.kind == KILN_ARGUMENT_IMAGE || (argument.kind == KILN_ARGUMENT_GLOBAL_BUFFER && !argument.space))
        argument.space = KILN_SPACE_GLOBAL;
    return argument;
}

/* The size that a runtime writes for each kind; 0 where the argument itself decides. */
static uint32_t fixed_size_of(enum kiln_argument_kind kind)
{
    if (kind == KILN_ARGUMENT_BY_VALUE || kind == KILN_ARGUMENT_HIDDEN_NONE)
        return 0;
    if (kind == KILN_ARGUMENT_LOCAL_POINTER ||
        (kind >= KILN_ARGUMENT_HIDDEN_PRIVATE_BASE && kind <= KILN_ARGUMENT_HIDDEN_DYNAMIC_LDS_SIZE) ||
        (kind >= KILN_ARGUMENT_HIDDEN_BLOCK_COUNT_X && kind <= KILN_ARGUMENT_HIDDEN_BLOCK_COUNT_Z))
        return sizeof(uint32_t);
    if (kind >= KILN_ARGUMENT_HIDDEN_GROUP_SIZE_X && kind <= KILN_ARGUMENT_HIDDEN_GRID_DIMS)
        return sizeof(uint16_t);
    return sizeof(uint64_t);
}

static void read_arguments(struct reader *reader, const msgpack_object *map, struct kiln_kernel_info *kernel)
{
    msgpack_object_array list = array(reader, map, ".args");
    if (list.size > LARGEST_KERNARG)
        fail(reader, ".args", "is too long");
    struct kiln_argument_info *arguments = reader->failed ? NULL : allocate(reader, list.size, sizeof *arguments);
    for (uint32_t i = 0; i < list.size && !reader->failed; i++) {
        struct kiln_argument_info argument = arguments[i] = read_argument(reader, &list.ptr[i]);
        uint32_t fixed_size = fixed_size_of(argument.kind);
        if ((uint64_t)argument.offset + argument.size > kernel->kernarg_bytes)
            fail(reader, "an argument", "lies outside the kernarg segment");
        if (fixed_size && argument.size != fixed_size)
            fail(reader, "an argument", "has the wrong size for its kind");
        if (argument.kind < KILN_ARGUMENT_HIDDEN_NONE && kernel->visible_count++ != i)
            fail(reader, "an argument", "follows the hidden ones");
        kernel->wants_default_queue |= argument.kind == KILN_ARGUMENT_HIDDEN_DEFAULT_QUEUE;
    }
    kernel->arguments = arguments;
    kernel->argument_count = list.size;
}

static enum kiln_kernel_role role_of(const char *kind, const char *handle_symbol)
{
    if (strcmp(kind, "init") == 0)
        return KILN_ROLE_CONSTRUCTOR;
    if (strcmp(kind, "fini") == 0)
        return KILN_ROLE_DESTRUCTOR;
    return *handle_symbol ? KILN_ROLE_BLOCK : KILN_ROLE_ENTRY;
}

static void read_kernel(struct reader *reader, const msgpack_object *map, struct kiln_kernel_info *kernel)
{
    *kernel = (struct kiln_kernel_info){
        .name = string(reader, map, ".name"),
        .symbol = string(reader, map, ".symbol"),
        .handle_symbol = string(reader, map, ".device_enqueue_symbol"),
        .kernarg_bytes = number(reader, map, ".kernarg_segment_size"),
        .kernarg_align = alignment(reader, map, ".kernarg_segment_align"),
        .lds_bytes = number(reader, map, ".group_segment_fixed_size"),
        .scratch_bytes = number(reader, map, ".private_segment_fixed_size"),
        .uses_dynamic_stack = flag(reader, map, ".uses_dynamic_stack"),
        .wave_size = number(reader, map, ".wavefront_size"),
        .vgprs = number(reader, map, ".vgpr_count"),
        .agprs = number(reader, map, ".agpr_count"),
        .sgprs = number(reader, map, ".sgpr_count"),
        .vgpr_spills = number(reader, map, ".vgpr_spill_count"),
        .sgpr_spills = number(reader, map, ".sgpr_spill_count"),
        .max_group_size = number(reader, map, ".max_flat_workgroup_size"),
        .hinted_vector_type = string(reader, map, ".vec_type_hint"),
        .uniform_groups = flag(reader, map, ".uniform_work_group_size"),
    };
    numbers(reader, map, ".reqd_workgroup_size", kernel->required_group, KILN_COUNT(kernel->required_group));
    numbers(reader, map, ".workgroup_size_hint", kernel->hinted_group, KILN_COUNT(kernel->hinted_group));
    numbers(reader, map, ".language_version", kernel->language, KILN_COUNT(kernel->language));
    kernel->uniform_groups |= kernel->language[0] < 2;
    kernel->role = role_of(string(reader, map, ".kind"), kernel->handle_symbol);

    if (!*kernel->name || !*kernel->symbol)
        fail(reader, "a kernel", "has no name");
    if (kernel->wave_size != 32 && kernel->wave_size != 64)
        fail(reader, ".wavefront_size", "is neither 32 nor 64");
    if (!kernel->max_group_size)
        fail(reader, ".max_flat_workgroup_size", "is missing");
    if (kernel->kernarg_bytes > LARGEST_KERNARG)
        fail(reader, ".kernarg_segment_size", "is over 1 MiB");
    read_arguments(reader, map, kernel);
}

static void read_root(struct reader *reader, const msgpack_object *root, struct kiln_metadata_note *note)
{
    numbers(reader, root, "amdhsa.version", note->version, KILN_COUNT(note->version));
    if (array(reader, root, "amdhsa.version").size < KILN_COUNT(note->version))
        note->lacked_key = "amdhsa.version";
    else if (!member(reader, root, "amdhsa.kernels", MSGPACK_OBJECT_ARRAY))
        note->lacked_key = "amdhsa.kernels";

    msgpack_object_array kernels = array(reader, root, "amdhsa.kernels");
    for (uint32_t i = 0; i < kernels.size; i++)
        if (!member(reader, &kernels.ptr[i], ".symbol", MSGPACK_OBJECT_STR))
            fail(reader, "a kernel", "has no symbol");
    note->kernels = reader->failed ? NULL : allocate(reader, kernels.size, sizeof *note->kernels);
    for (uint32_t i = 0; i < kernels.size && !reader->failed; i++)
        read_kernel(reader, &kernels.ptr[i], &note->kernels[note->kernel_count++]);

    msgpack_object_array formats = array(reader, root, "amdhsa.printf");
    note->printf_formats = allocate(reader, formats.size, sizeof *note->printf_formats);
    for (uint32_t i = 0; i < formats.size && !reader->failed; i++) {
        if (formats.ptr[i].type != MSGPACK_OBJECT_STR)
            fail(reader, "amdhsa.printf", "holds more than strings");
        else
            note->printf_formats[note->printf_count++] = to_string(reader, &formats.ptr[i]);
    }
}

bool kiln_metadata_add_note(struct kiln_metadata *metadata, struct kiln_span content, struct kiln_reason *reason)
{
    if (!metadata->zone && !(metadata->zone = msgpack_zone_new(ZONE_CHUNK)))
        return kiln_refuse(reason, "out of memory");
    if ((metadata->byte_count += content.size) > LARGEST_METADATA)
        return kiln_refuse(reason, "the kernel metadata is over the limit of %d MiB", LARGEST_METADATA >> 20);

    msgpack_object root;
    if (msgpack_unpack(content.data, content.size, NULL, metadata->zone, &root) <= MSGPACK_UNPACK_CONTINUE)
        return kiln_refuse(reason, "the kernel metadata is damaged: it is not MessagePack");
    struct reader reader = {.zone = metadata->zone, .reason = reason};
    struct kiln_metadata_note *note = allocate(&reader, 1, sizeof *note);
    if (note)
        read_root(&reader, &root, note);
    if (!note || reader.failed)
        return false;
    *(metadata->last ? &metadata->last->next : &metadata->first) = note;
    metadata->last = note;
    metadata->kernel_count += note->kernel_count;
    return true;
}

bool kiln_metadata_read(const struct kiln_elf *elf, struct kiln_metadata *out_metadata, struct kiln_reason *reason)
{
    *out_metadata = (struct kiln_metadata){0};
    struct kiln_elf_notes walk = {.elf = elf};
    for (struct kiln_span content; kiln_elf_next_note(&walk, KILN_METADATA_OWNER, KILN_METADATA_TYPE, &content);)
        if (!kiln_metadata_add_note(out_metadata, content, reason))
            return false;
    return out_metadata->first || kiln_refuse(reason, "the code object has no kernel metadata");
}

void kiln_metadata_finish(struct kiln_metadata *metadata)
{
    msgpack_zone_free(metadata->zone);
    *metadata = (struct kiln_metadata){0};
}
