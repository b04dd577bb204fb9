#include "runtime/memory/map.h"

#include <stdlib.h>

#include "runtime/error.h"

struct mapping {
    struct kiln_link link;
    struct kiln_end on_device, on_host;
    struct kiln_extent extent;
    enum kiln_passage way_back;
};

static struct mapping *mapping_at(struct kiln_link *link)
{
    return KILN_CONTAINER_OF(link, struct mapping, link);
}

static void add_mapping(struct kiln_mem *mem, struct mapping *mapping)
{
    kiln_mutex_lock(&mem->lock);
    kiln_list_append(&mem->mappings, &mapping->link);
    kiln_mutex_unlock(&mem->lock);
}

/* The newest at that address, or NULL. */
static struct mapping *take_mapping(struct kiln_mem *mem, const void *pointer)
{
    kiln_mutex_lock(&mem->lock);
    struct kiln_link *link = mem->mappings.previous;
    while (link != &mem->mappings && mapping_at(link)->on_host.host != pointer)
        link = link->previous;
    struct mapping *mapping = link == &mem->mappings ? NULL : mapping_at(link);
    if (mapping)
        kiln_list_remove(link);
    kiln_mutex_unlock(&mem->lock);
    return mapping;
}

cl_int kiln_enqueue_map(const struct kiln_order *order, struct kiln_mem *mem, cl_map_flags flags,
                        const size_t origin[3], struct kiln_extent extent, struct kiln_end *out_end)
{
    cl_int error = kiln_storage_reserve(mem->storage, order->queue->device);
    if (error)
        return error;
    char *direct = mem->host_pointer ? NULL : kiln_storage_direct(mem->storage);
    char *base = mem->host_pointer ? mem->host_pointer : direct ? direct : kiln_storage_shadow(mem->storage);
    if (!base)
        return kiln_fail_in(mem->settings.context, CL_MAP_FAILURE, "no host memory for %zu bytes", mem->storage->size);

    struct mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return kiln_fail_memory();
    struct kiln_window seen = kiln_window_at(mem->host_pointer ? mem->settings.host_layout : mem->layout, origin);
    *out_end = (struct kiln_end){.host = base + seen.offset, .window = {0, seen.row_pitch, seen.slice_pitch, false}};
    bool replaces = flags == CL_MAP_WRITE_INVALIDATE_REGION;
    enum kiln_passage bytes = direct ? 0 : KILN_PASS_BYTES;
    *mapping = (struct mapping){
        .on_device = kiln_mem_end(mem, origin, extent),
        .on_host = *out_end,
        .extent = extent,
        .way_back = flags == CL_MAP_READ ? 0 : bytes | (replaces ? KILN_PASS_CONTENT : 0),
    };

    /* A command that passes nothing still keeps the object alive. */
    error = kiln_enqueue_passage(order, mapping->on_host, mapping->on_device, extent,
                                 replaces ? 0 : bytes | KILN_PASS_CONTENT);
    if (error)
        free(mapping);
    else
        add_mapping(mem, mapping);
    return error;
}

cl_int kiln_enqueue_unmap(const struct kiln_order *order, struct kiln_mem *mem, void *pointer)
{
    struct mapping *mapping = take_mapping(mem, pointer);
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

cl_uint kiln_mappings_count(struct kiln_mem *mem)
{
    cl_uint count = 0;
    kiln_mutex_lock(&mem->lock);
    KILN_LIST_FOR_EACH (link, &mem->mappings)
        count++;
    kiln_mutex_unlock(&mem->lock);
    return count;
}

void kiln_mappings_drop(struct kiln_mem *mem)
{
    for (struct kiln_link *link = mem->mappings.next, *next; link != &mem->mappings; link = next) {
        next = link->next;
        free(mapping_at(link));
    }
}
