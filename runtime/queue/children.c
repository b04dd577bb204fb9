#include "runtime/queue/children.h"

#include <stdlib.h>

#include "os/clock.h"
#include "runtime/error.h"
#include "runtime/memory/svm.h"
#include "runtime/status.h"

/*
 * A chain of kernels ends when it has used up the queue or the events, but a tree that goes on regardless never would.
 * So a launch fails once this many of its kernels have left the queue full, or no event to spare. A search through all
 * the events is slow, so that limit is lower.
 */
enum { MOST_OVERFLOWS = 16384, MOST_SHORTAGES = 1024 };

/* The host's record of the command in a slot. */
struct child {
    struct kiln_link link; /* among those that have not started */
    struct child *parent;
    uint32_t id;
    uint32_t unfinished; /* itself until it has run, and each child that is not complete */
    bool has_failed;     /* it or a descendant was left out, as an event in its wait list had failed */
    struct kiln_interval time;
};

struct family {
    struct kiln_stream *stream;
    const struct kiln_launch_command *launch;
    struct kiln_nursery *nursery;
    struct child *children; /* one for each slot */
    struct child root;      /* the launch */
    uint32_t *known;        /* a mask of the slots that have a record */
    struct child **newborn; /* room to sort the others */
    uint32_t next_id, taken, overflows, shortages;
    struct kiln_link untried, blocked;
    struct kiln_reason reason;
};

static size_t slot_of(const struct family *family, const struct child *child)
{
    return (size_t)(child - family->children);
}

static enum kiln_status fault(struct family *family, const char *what)
{
    kiln_refuse(&family->reason, "%s", what);
    return KILN_FAULT;
}

static enum kiln_status fault_event(struct family *family)
{
    return fault(family, "a command's event is not valid, or was released too often");
}

static enum kiln_status fault_damage(struct family *family)
{
    return fault(family, "the device queue was overwritten");
}

static int newest_first(const void *left, const void *right)
{
    uint32_t a = (*(struct child *const *)left)->id, b = (*(struct child *const *)right)->id;
    return (a < b) - (a > b);
}

static enum kiln_status note_overflow(struct family *family)
{
    if (++family->overflows == MOST_OVERFLOWS)
        return fault(family, "its kernels keep filling the device queue, and seem to nest without end");
    if (family->overflows == 1)
        kiln_report(family->stream->context, CL_OUT_OF_RESOURCES,
                    "kernel %s: the device queue is full with %u commands, and enqueue_kernel fails until some have "
                    "completed; CL_QUEUE_SIZE needs %zu bytes for each",
                    family->launch->launch.kernel->name, family->taken, sizeof(struct kiln_queue_slot));
    return KILN_OK;
}

static enum kiln_status note_shortage(struct family *family)
{
    if (++family->shortages == MOST_SHORTAGES)
        return fault(family, "its kernels keep using up the device's events, and seem to nest without end");
    if (family->shortages == 1)
        kiln_report(family->stream->context, CL_OUT_OF_RESOURCES,
                    "kernel %s: all %d events on the device are in use, and a call that needs one fails until some "
                    "have completed and been released",
                    family->launch->launch.kernel->name, KILN_DEVICE_EVENTS);
    return KILN_OK;
}

/* Every new command is a child of the kernel that has just run. They go first, in the order of their enqueuing. */
static enum kiln_status adopt(struct family *family, struct child *parent)
{
    const struct kiln_nursery *nursery = family->nursery;
    if (nursery->header->next_id == family->next_id)
        return KILN_OK;
    uint32_t count = 0;
    for (uint32_t word = 0; word < nursery->slot_count / 32; word++)
        for (uint32_t fresh; (fresh = nursery->slot_mask[word] & ~family->known[word]);) {
            uint32_t slot = 32 * word + (uint32_t)__builtin_ctz(fresh);
            kiln_mask_flip(family->known, slot);
            family->children[slot] =
                (struct child){.parent = parent, .id = nursery->slots[slot].id - family->next_id, .unfinished = 1};
            family->newborn[count++] = &family->children[slot];
        }
    qsort(family->newborn, count, sizeof *family->newborn, newest_first);
    for (uint32_t i = 0; i < count; i++)
        kiln_list_append(family->untried.next, &family->newborn[i]->link);
    parent->unfinished += count;
    family->taken += count;
    family->next_id = nursery->header->next_id;
    if (family->taken == nursery->slot_count)
        return note_overflow(family);
    return kiln_nursery_has_spare_event(nursery) ? KILN_OK : note_shortage(family);
}

static bool holds(const struct kiln_alloc *alloc, uint64_t address, size_t size)
{
    return address - alloc->address < alloc->size && alloc->size - (address - alloc->address) >= size;
}

/* A kernel may name a program-scope variable, a buffer of the launch, or any shared virtual memory. */
static enum kiln_status write_times(struct family *family, const struct kiln_queue_event *event)
{
    const struct kiln_launch *launch = &family->launch->launch;
    struct kiln_device *device = family->stream->device;
    uint64_t times[] = {event->ended_at - event->started_at, event->completed_at - event->started_at};
    uint64_t address = event->times_wanted_at;
    struct kiln_mem *svm = kiln_svm_find(family->stream->context, (void *)(uintptr_t)address);
    struct kiln_alloc *alloc = svm ? kiln_storage_alloc(svm->storage, device) : launch->module->image;
    for (size_t i = 0; i < launch->alloc_count && !holds(alloc, address, sizeof times); i++)
        alloc = launch->allocs[i];

    struct kiln_site to = {device->gpu, alloc, .window.offset = (size_t)(address - alloc->address)};
    enum kiln_status status =
        holds(alloc, address, sizeof times)
            ? kiln_blit_copy(to, (struct kiln_site){.host = times}, kiln_line(sizeof times), &family->reason)
            : fault(family, "capture_event_profiling_info was given a pointer that leads to no buffer");
    kiln_mem_release(svm);
    return status;
}

static enum kiln_status complete_event(struct family *family, const struct child *child, uint64_t address)
{
    struct kiln_queue_event *event = kiln_nursery_event(family->nursery, address);
    if (!event)
        return fault_event(family);
    event->status = child->has_failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_COMPLETE;
    event->started_at = child->time.start;
    event->ended_at = child->time.end;
    event->completed_at = kiln_clock_now();
    enum kiln_status status = event->times_wanted_at ? write_times(family, event) : KILN_OK;
    kiln_nursery_release_event(family->nursery, event);
    return status;
}

/* For a command that has run. It completes with its last child, and may be the last of its own parent. */
static enum kiln_status settle(struct family *family, struct child *child)
{
    enum kiln_status status = KILN_OK;
    for (; --child->unfinished == 0 && child->parent && !status; child = child->parent) {
        size_t slot = slot_of(family, child);
        if (!kiln_mask_has(family->nursery->slot_mask, slot))
            return fault_damage(family);
        if (family->nursery->slots[slot].event)
            status = complete_event(family, child, family->nursery->slots[slot].event);
        child->parent->has_failed |= child->has_failed;
        kiln_mask_flip(family->nursery->slot_mask, slot);
        kiln_mask_flip(family->known, slot);
        family->taken--;
    }
    return status;
}

static const struct kiln_kernel_info *find_block(const struct kiln_launch_command *launch, uint64_t descriptor)
{
    const struct kiln_code_object *code = launch->variant->code;
    for (const struct kiln_kernel_info *kernel = code->kernels; kernel < code->kernels + code->kernel_count; kernel++)
        if (kernel->role == KILN_ROLE_BLOCK && launch->launch.module->base + kernel->descriptor_address == descriptor)
            return kernel;
    return NULL;
}

static enum kiln_status run_kernel(struct family *family, size_t slot)
{
    struct kiln_aql_dispatch packet = family->nursery->slots[slot].packet;
    const struct kiln_kernel_info *kernel = find_block(family->launch, packet.descriptor);
    if (!kernel || kernel->kernarg_bytes > KILN_SLOT_ARGUMENT_BYTES || packet.lds_bytes < kernel->lds_bytes)
        return fault_damage(family);

    struct kiln_range range = {.dimensions = packet.dimensions};
    uint64_t items = 1;
    for (size_t i = 0; i < 3; i++) {
        range.grid[i] = packet.grid[i];
        items *= range.group[i] = packet.group[i];
    }
    if (kiln_range_is_empty(&range))
        return KILN_OK;
    if (range.dimensions < 1 || range.dimensions > 3 || items == 0 || items > kernel->max_group_size)
        return fault(family, "a block was enqueued with an invalid ndrange_t");
    if (packet.lds_bytes > kiln_device_target(family->stream->device)->generation->lds_bytes)
        return fault(family, "a block was enqueued with more local memory than the device has");

    struct kiln_launch_command child =
        kiln_launch_beside(family->launch, kernel, &range, family->nursery->data[slot].arguments);
    child.launch.lds_bytes = packet.lds_bytes;
    return kiln_stream_run(family->stream, &child, &family->reason);
}

/* Lets go of the wait list if all of it has ended, and otherwise sets `*out_must_wait`. */
static enum kiln_status pass_wait_list(struct family *family, struct child *child, bool *out_must_wait)
{
    struct kiln_nursery *nursery = family->nursery;
    size_t slot = slot_of(family, child);
    uint32_t count = nursery->slots[slot].wait_count;
    const uint64_t *list = nursery->data[slot].wait_list;
    if (count > KILN_SLOT_WAITS)
        return fault_damage(family);
    for (uint32_t i = 0; i < count; i++) {
        const struct kiln_queue_event *event = kiln_nursery_event(nursery, list[i]);
        if (event && (*out_must_wait = event->status > CL_COMPLETE))
            return KILN_OK;
    }
    for (uint32_t i = 0; i < count; i++) {
        struct kiln_queue_event *event = kiln_nursery_event(nursery, list[i]);
        if (!event)
            return fault_event(family);
        child->has_failed |= event->status < CL_COMPLETE;
        kiln_nursery_release_event(nursery, event);
    }
    return KILN_OK;
}

static enum kiln_status run_command(struct family *family, struct child *child)
{
    size_t slot = slot_of(family, child);
    uint32_t state = family->nursery->slots[slot].state;
    if (state != KILN_SLOT_KERNEL && state != KILN_SLOT_MARKER)
        return fault_damage(family);
    child->time.start = kiln_clock_now();
    enum kiln_status status = state == KILN_SLOT_KERNEL && !child->has_failed ? run_kernel(family, slot) : KILN_OK;
    child->time.end = kiln_clock_now();
    if (status || (status = adopt(family, child)))
        return status;
    return settle(family, child);
}

/* Runs what is untried, and all that it enqueues. What has to wait is set aside. */
static enum kiln_status run_round(struct family *family, bool *out_has_run_any)
{
    enum kiln_status status = KILN_OK;
    while (!status && !kiln_list_is_empty(&family->untried)) {
        struct child *child = KILN_CONTAINER_OF(family->untried.next, struct child, link);
        bool must_wait = false;
        kiln_list_remove(&child->link);
        status = pass_wait_list(family, child, &must_wait);
        if (must_wait) {
            kiln_list_append(&family->blocked, &child->link);
        } else if (!status) {
            status = run_command(family, child);
            *out_has_run_any = true;
        }
    }
    return status;
}

static enum kiln_status run_all(struct family *family)
{
    enum kiln_status status = adopt(family, &family->root);
    while (!status && !kiln_list_is_empty(&family->untried)) {
        bool has_run_any = false;
        status = run_round(family, &has_run_any);
        if (!status && !has_run_any)
            return fault(family, "commands wait for an event that no kernel is left to complete");
        while (!kiln_list_is_empty(&family->blocked)) {
            struct kiln_link *link = family->blocked.next;
            kiln_list_remove(link);
            kiln_list_append(&family->untried, link);
        }
    }
    return status;
}

cl_int kiln_children_run(struct kiln_stream *stream, const struct kiln_launch_command *launch)
{
    struct kiln_nursery *nursery = &stream->nursery;
    if (nursery->header->next_id == 0)
        return CL_SUCCESS;
    struct family family = {
        .stream = stream,
        .launch = launch,
        .nursery = nursery,
        .children = malloc(nursery->slot_count * sizeof *family.children),
        .newborn = malloc(nursery->slot_count * sizeof *family.newborn),
        .known = calloc(nursery->slot_count / 32, sizeof *family.known),
    };
    kiln_list_init(&family.untried);
    kiln_list_init(&family.blocked);
    bool has_memory = family.children && family.newborn && family.known;
    enum kiln_status status = has_memory ? run_all(&family) : KILN_OK;
    free(family.children);
    free(family.newborn);
    free(family.known);

    const char *name = launch->launch.kernel->name;
    if (!has_memory)
        return kiln_fail_memory();
    if (status)
        kiln_refuse(&family.reason, "among the children of kernel %s: %s", name, family.reason.text);
    else if (family.root.has_failed)
        return kiln_fail_in(stream->context, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                            "a child of kernel %s did not run, as an event in its wait list had failed", name);
    return kiln_backend_result(stream->context, status, &family.reason);
}
