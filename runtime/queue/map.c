#include "runtime/queue/map.h"

#include <stdlib.h>

#include "runtime/error.h"

struct mapping {
    struct kiln_link link; /* first, as struct kiln_mappings asks */
    struct kiln_end on_device, on_host;
    struct kiln_extent extent;
    enum kiln_passage way_back;
};

static struct mapping *mapping_at(struct kiln_link *link)
{
    return KILN_CONTAINER_OF(link, struct mapping, link);
}

static struct kiln_link *bucket_of(const struct kiln_mappings *table, const void *pointer)
{
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return &table->buckets[(((uintptr_t)pointer * golden_ratio) >> 32) * table->bucket_count >> 32];
}

/* Maps of one address keep their order. */
static bool grow(struct kiln_mappings *table)
{
    struct kiln_mappings larger = {.bucket_count = 2 * table->bucket_count + 1, .count = table->count};
    if (!(larger.buckets = malloc(larger.bucket_count * sizeof *larger.buckets)))
        return false;
    for (size_t i = 0; i < larger.bucket_count; i++)
        kiln_list_init(&larger.buckets[i]);
    for (size_t i = 0; i < table->bucket_count; i++)
        while (!kiln_list_is_empty(&table->buckets[i])) {
            struct kiln_link *link = table->buckets[i].next;
            kiln_list_remove(link);
            kiln_list_append(bucket_of(&larger, mapping_at(link)->on_host.host), link);
        }
    free(table->buckets);
    *table = larger;
    return true;
}

/* After this, add_mapping() cannot fail. */
static bool make_room(struct kiln_mem *mem)
{
    kiln_mutex_lock(&mem->lock);
    bool has_room = mem->mappings.count < mem->mappings.bucket_count || grow(&mem->mappings);
    kiln_mutex_unlock(&mem->lock);
    return has_room;
}

static void add_mapping(struct kiln_mem *mem, struct mapping *mapping)
{
    kiln_mutex_lock(&mem->lock);
    kiln_list_append(bucket_of(&mem->mappings, mapping->on_host.host), &mapping->link);
    mem->mappings.count++;
    kiln_mutex_unlock(&mem->lock);
}

static struct mapping *find_newest(const struct kiln_mappings *table, const void *pointer)
{
    if (table->count == 0)
        return NULL;
    struct kiln_link *bucket = bucket_of(table, pointer);
    for (struct kiln_link *link = bucket->previous; link != bucket; link = link->previous)
        if (mapping_at(link)->on_host.host == pointer)
            return mapping_at(link);
    return NULL;
}

static struct mapping *take_mapping(struct kiln_mem *mem, const void *pointer)
{
    kiln_mutex_lock(&mem->lock);
    struct mapping *mapping = find_newest(&mem->mappings, pointer);
    if (mapping) {
        kiln_list_remove(&mapping->link);
        mem->mappings.count--;
    }
    kiln_mutex_unlock(&mem->lock);
    return mapping;
}

cl_int kiln_enqueue_map(const struct kiln_order *order, struct kiln_mem *mem, cl_map_flags flags,
                        const size_t origin[3], struct kiln_extent extent, struct kiln_end *out_end)
{
    cl_int error = kiln_storage_reserve(mem->storage, order->queue->device);
    if (error)
        return error;
    char *direct = mem->host_pointer && !mem->storage->in_place ? NULL : kiln_storage_direct(mem->storage);
    char *base = mem->host_pointer ? mem->host_pointer : direct ? direct : kiln_storage_shadow(mem->storage);
    if (!base)
        return kiln_fail_in(mem->settings.context, CL_MAP_FAILURE, "no host memory for %zu bytes", mem->storage->size);

    struct mapping *mapping = make_room(mem) ? malloc(sizeof *mapping) : NULL;
    if (!mapping)
        return kiln_fail_memory();
    struct kiln_window seen = kiln_window_at(mem->host_pointer ? mem->settings.host_layout : mem->layout, origin);
    *out_end = (struct kiln_end){.host = base + seen.offset,
                                 .window = {.row_pitch = seen.row_pitch, .slice_pitch = seen.slice_pitch}};
    bool replaces = flags == CL_MAP_WRITE_INVALIDATE_REGION;
    enum kiln_passage bytes = direct ? 0 : KILN_PASS_BYTES;
    /* A sanitizer is told of a map for reading as of a read, and of the end of any other as of a write. */
    enum kiln_passage told = order->queue->device->gpu->is_watched ? KILN_PASS_BYTES : 0;
    enum kiln_passage kind = flags == CL_MAP_READ ? KILN_PASS_READ_ONLY_MAP : KILN_PASS_WRITABLE_MAP;
    *mapping = (struct mapping){
        .on_device = kiln_mem_end(mem, origin, extent),
        .on_host = *out_end,
        .extent = extent,
        .way_back = kind | (flags == CL_MAP_READ ? 0 : bytes | told | (replaces ? KILN_PASS_CONTENT : 0)),
    };

    /* A command that passes nothing still keeps the object alive. */
    error = kiln_enqueue_passage(order, mapping->on_host, mapping->on_device, extent,
                                 kind | (replaces ? 0 : bytes | (flags & CL_MAP_READ ? told : 0) | KILN_PASS_CONTENT));
    if (error)
        free(mapping);
    else
        add_mapping(mem, mapping);
    return error;
}

cl_int kiln_enqueue_unmap(const struct kiln_order *order, struct kiln_mem *mem, void *pointer)
{
    struct mapping *mapping = take_mapping(mem, pointer);
    /* The specification has no error for this. */
    if (!mapping && mem->settings.is_svm)
        return kiln_enqueue(order, kiln_command_create_empty());
    if (!mapping)
        return kiln_fail_in(mem->settings.context, CL_INVALID_VALUE, "%p is no mapping of this object", pointer);
    cl_int error =
        kiln_enqueue_passage(order, mapping->on_device, mapping->on_host, mapping->extent, mapping->way_back);
    if (error)
        add_mapping(mem, mapping);
    else
        free(mapping);
    return error;
}
