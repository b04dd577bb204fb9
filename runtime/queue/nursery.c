#include "runtime/queue/nursery.h"

#include <string.h>

#include "amdgpu/arguments.h"

enum { FEWEST_SLOTS = 128, EVENT_MASK_BYTES = KILN_DEVICE_EVENTS / 8 };

static uint64_t address_of(const struct kiln_nursery *nursery, const void *part)
{
    return nursery->alloc->address + (uint64_t)((const char *)part - (const char *)nursery->alloc->host);
}

static enum kiln_status lay_out(struct kiln_nursery *nursery, struct kiln_gpu *gpu, uint32_t count,
                                struct kiln_reason *reason)
{
    size_t data = KILN_ROUND_UP(sizeof *nursery->header + (count + 1) * sizeof *nursery->slots, KILN_BUFFER_ALIGN);
    size_t events = data + count * sizeof *nursery->data;
    size_t event_mask = events + KILN_DEVICE_EVENTS * sizeof *nursery->events;
    size_t slot_mask = event_mask + EVENT_MASK_BYTES;
    struct kiln_alloc *alloc;
    enum kiln_status status = gpu->backend->alloc(gpu, slot_mask + count / 8, KILN_PLACE_SHARED, &alloc, reason);
    if (status)
        return status;

    char *start = alloc->host;
    *nursery = (struct kiln_nursery){
        .alloc = alloc,
        .slot_count = count,
        .header = alloc->host,
        .slots = (void *)(start + sizeof *nursery->header),
        .data = (void *)(start + data),
        .events = (void *)(start + events),
        .event_mask = (void *)(start + event_mask),
        .slot_mask = (void *)(start + slot_mask),
    };
    for (uint32_t i = 0; i < count; i++)
        nursery->slots[i] = (struct kiln_queue_slot){
            .wait_list = address_of(nursery, nursery->data[i].wait_list),
            .packet.arguments = address_of(nursery, nursery->data[i].arguments),
        };
    return KILN_OK;
}

enum kiln_status kiln_nursery_open(struct kiln_nursery *nursery, struct kiln_gpu *gpu, uint32_t queue_bytes,
                                   struct kiln_reason *reason)
{
    uint32_t count = KILN_DIVIDE_UP(queue_bytes, (uint32_t)sizeof *nursery->slots);
    count = KILN_MAX(KILN_ROUND_UP(count, 32), FEWEST_SLOTS);
    if (count != nursery->slot_count) {
        kiln_nursery_finish(nursery, gpu);
        enum kiln_status status = lay_out(nursery, gpu, count, reason);
        if (status)
            return status;
    }
    *nursery->header = (struct kiln_queue_header){
        .slot_count = count,
        .event_count = KILN_DEVICE_EVENTS,
        .event_mask = address_of(nursery, nursery->event_mask),
        .events = address_of(nursery, nursery->events),
        .slot_mask = address_of(nursery, nursery->slot_mask),
        .most_waits = KILN_SLOT_WAITS,
        .most_argument_bytes = KILN_SLOT_ARGUMENT_BYTES,
        .search_stride = 1,
    };
    memset(nursery->slot_mask, 0, count / 8);
    memset(nursery->event_mask, 0, EVENT_MASK_BYTES);
    return KILN_OK;
}

void kiln_nursery_finish(struct kiln_nursery *nursery, struct kiln_gpu *gpu)
{
    if (nursery->alloc)
        gpu->backend->free(gpu, nursery->alloc);
    *nursery = (struct kiln_nursery){0};
}

void kiln_nursery_store_arguments(const struct kiln_nursery *nursery, const struct kiln_kernel_info *kernel,
                                  void *segment)
{
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const struct kiln_argument_info *argument = &kernel->arguments[i];
        if (argument->kind == KILN_ARGUMENT_QUEUE || argument->kind == KILN_ARGUMENT_HIDDEN_DEFAULT_QUEUE)
            kiln_argument_store(argument, nursery->alloc->address, segment);
        else if (argument->kind == KILN_ARGUMENT_HIDDEN_COMPLETION_ACTION)
            kiln_argument_store(argument, address_of(nursery, &nursery->slots[nursery->slot_count]), segment);
    }
}

struct kiln_queue_event *kiln_nursery_event(const struct kiln_nursery *nursery, uint64_t address)
{
    uint64_t offset = address - address_of(nursery, nursery->events), index = offset / sizeof *nursery->events;
    bool is_event = offset % sizeof *nursery->events == 0 && index < KILN_DEVICE_EVENTS;
    return is_event && kiln_mask_has(nursery->event_mask, (size_t)index) ? &nursery->events[index] : NULL;
}

bool kiln_nursery_has_spare_event(const struct kiln_nursery *nursery)
{
    for (size_t word = 0; word < KILN_DEVICE_EVENTS / 32; word++)
        if (nursery->event_mask[word] != UINT32_MAX)
            return true;
    return false;
}

void kiln_nursery_release_event(struct kiln_nursery *nursery, struct kiln_queue_event *event)
{
    if (--event->references == 0)
        kiln_mask_flip(nursery->event_mask, (size_t)(event - nursery->events));
}
