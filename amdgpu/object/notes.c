#include "amdgpu/object/notes.h"

#include <msgpack.h>
#include <stdlib.h>
#include <string.h>

#include "amdgpu/object/identity.h"
#include "amdgpu/object/metadata.h"

#define SHF_EXCLUDE 0x80000000U
#define TARGET_PREFIX "amdgcn-amd-amdhsa--"

/* Its strings point into the object. */
struct note {
    msgpack_object root;
    size_t header_at; /* of its section, in the file */
    struct kiln_elf_section header;
};

struct kernel {
    msgpack_object map;
    struct kiln_span name;
    size_t rank;
};

static struct kiln_span string_of(const msgpack_object *value)
{
    return value && value->type == MSGPACK_OBJECT_STR ? (struct kiln_span){value->via.str.ptr, value->via.str.size}
                                                      : kiln_span_of("");
}

static msgpack_object *member(const msgpack_object *map, const char *key)
{
    for (uint32_t i = 0; map->type == MSGPACK_OBJECT_MAP && i < map->via.map.size; i++)
        if (kiln_spans_equal(string_of(&map->via.map.ptr[i].key), kiln_span_of(key)))
            return &map->via.map.ptr[i].val;
    return NULL;
}

static bool read_note(const struct kiln_text *object, msgpack_zone *zone, struct note *out_note)
{
    struct kiln_elf elf;
    struct kiln_elf_notes walk = {.elf = &elf};
    struct kiln_span content;
    if (!kiln_elf_open(kiln_text_span(object), &elf, NULL) ||
        !kiln_elf_next_note(&walk, KILN_METADATA_OWNER, KILN_METADATA_TYPE, &content) ||
        msgpack_unpack(content.data, content.size, NULL, zone, &out_note->root) <= MSGPACK_UNPACK_CONTINUE)
        return false;
    out_note->header = kiln_elf_section_at(&elf, walk.section);
    out_note->header_at = (size_t)elf.header.sections_offset + walk.section * sizeof out_note->header;
    const msgpack_object *kernels = member(&out_note->root, "amdhsa.kernels");
    return kernels && kernels->type == MSGPACK_OBJECT_ARRAY;
}

static int by_name(const void *left, const void *right)
{
    struct kiln_span a = ((const struct kernel *)left)->name, b = ((const struct kernel *)right)->name;
    return a.size != b.size ? (a.size < b.size ? -1 : 1) : memcmp(a.data, b.data, a.size);
}

static int by_rank(const void *left, const void *right)
{
    size_t a = ((const struct kernel *)left)->rank, b = ((const struct kernel *)right)->rank;
    return (a > b) - (a < b);
}

static bool list_kernels(const struct note *notes, size_t count, const struct kiln_strings *names, msgpack_zone *zone,
                         msgpack_object_array *out_list)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += member(&notes[i].root, "amdhsa.kernels")->via.array.size;
    struct kernel *kernels = msgpack_zone_malloc(zone, (total + 1) * sizeof *kernels), *next = kernels;
    msgpack_object *maps = msgpack_zone_malloc(zone, (total + 1) * sizeof *maps);
    if (!kernels || !maps)
        return false;
    for (size_t i = 0; i < count; i++) {
        msgpack_object_array own = member(&notes[i].root, "amdhsa.kernels")->via.array;
        for (const msgpack_object *map = own.ptr; map < own.ptr + own.size; map++, next++)
            *next = (struct kernel){*map, string_of(member(map, ".name")), names->count + (size_t)(next - kernels)};
    }
    qsort(kernels, total, sizeof *kernels, by_name);
    for (size_t i = 0; i < names->count; i++) {
        struct kernel key = {.name = kiln_span_of(names->items[i])};
        struct kernel *named = bsearch(&key, kernels, total, sizeof *kernels, by_name);
        if (named)
            named->rank = i;
    }
    qsort(kernels, total, sizeof *kernels, by_rank);
    for (size_t i = 0; i < total; i++)
        maps[i] = kernels[i].map;
    *out_list = (msgpack_object_array){(uint32_t)total, maps};
    return true;
}

static int append_packed(void *text, const char *bytes, size_t size)
{
    kiln_text_append(text, bytes, size);
    return 0;
}

static void pad(struct kiln_text *text)
{
    kiln_text_append(text, "\0\0\0", KILN_ROUND_UP(text->size, 4) - text->size);
}

/* The section moves to the end of the file, where it has room. */
static bool replace_note(struct kiln_text *object, struct note note)
{
    struct kiln_text content = {0};
    msgpack_pack_object(&(msgpack_packer){&content, append_packed}, note.root);
    const uint32_t head[] = {sizeof KILN_METADATA_OWNER, (uint32_t)content.size, KILN_METADATA_TYPE};
    pad(object);
    note.header.offset = object->size;
    kiln_text_append(object, head, sizeof head);
    kiln_text_append(object, KILN_METADATA_OWNER, sizeof KILN_METADATA_OWNER);
    pad(object);
    kiln_text_append(object, content.data, content.size);
    pad(object);
    note.header.size = object->size - note.header.offset;
    memcpy(object->data + note.header_at, &note.header, sizeof note.header);
    bool is_whole = !content.failed && !object->failed;
    kiln_text_finish(&content);
    return is_whole;
}

static bool gather(struct kiln_text *const *objects, struct note *notes, size_t count, const struct kiln_strings *names,
                   msgpack_zone *zone)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!read_note(objects[i], zone, &notes[i]))
            return false;
        if (member(&notes[i].root, "amdhsa.printf"))
            kept = i;
        struct kiln_elf_section excluded = notes[i].header;
        excluded.flags |= SHF_EXCLUDE;
        memcpy(objects[i]->data + notes[i].header_at, &excluded, sizeof excluded);
    }
    return list_kernels(notes, count, names, zone, &member(&notes[kept].root, "amdhsa.kernels")->via.array) &&
           replace_note(objects[kept], notes[kept]);
}

bool kiln_notes_gather(struct kiln_text *const *objects, size_t count, const struct kiln_strings *names,
                       struct kiln_reason *reason)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    struct note *notes = calloc(count, sizeof *notes);
    bool is_gathered = zone && notes && !names->failed && gather(objects, notes, count, names, zone);
    free(notes);
    msgpack_zone_free(zone);
    return is_gathered || kiln_refuse(reason, "one has no kernel metadata, or memory ran out");
}

bool kiln_notes_relabel(struct kiln_text *object, const struct kiln_target *from, const struct kiln_target *to)
{
    msgpack_zone *zone = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
    struct note note;
    bool is_read = zone && read_note(object, zone, &note);
    struct kiln_span id = string_of(is_read ? member(&note.root, "amdhsa.target") : NULL);
    msgpack_zone_free(zone);
    struct kiln_span name = kiln_span_after(id, strlen(TARGET_PREFIX));
    if (!kiln_span_begins(name, from->name) || strlen(from->name) != strlen(to->name))
        return false;
    memcpy(object->data + ((const char *)name.data - object->data), to->name, strlen(to->name));
    kiln_identity_set_machine(object->data, to);
    return true;
}
