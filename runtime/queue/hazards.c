#include "runtime/queue/hazards.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A conflict with a use that is further back than this goes unseen. */
enum { REMEMBERED_USES = 256 };

/* What one command did to one storage. */
struct use {
    uint64_t storage; /* its serial number */
    struct kiln_turn turn;
    struct kiln_stretches read, written;
    char kernel[64], subject[128];
};

struct open_map {
    struct open_map *next;
    uint64_t storage;
    struct kiln_stretches bytes;
    bool is_writable;
};

/* Under the scheduler's lock. */
static struct use *uses;
static size_t use_count;
static struct open_map *open_maps;

struct hazard {
    char kernel[64];
    struct kiln_reason message;
};

/* The host and kernels may share fine-grained SVM, and kernels a pipe, at any time. */
static bool is_checked(const struct kiln_mem *mem)
{
    const struct kiln_mem *svm = mem && mem->settings.svm ? mem->settings.svm : mem;
    return mem && kiln_mem_kind_of(mem) != KILN_A_PIPE &&
           !(svm->settings.is_svm && svm->settings.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER);
}

void kiln_hazards_prepare(struct kiln_launch_command *launch)
{
    struct kiln_queue *queue = launch->command.event->queue;
    if (!open_maps && !queue->context->has_parallel_commands)
        return;
    struct kiln_footprint *footprints = calloc(launch->operand_count + 1, sizeof *footprints);
    for (size_t i = 0; footprints && i < launch->operand_count; i++)
        if (is_checked(launch->operands[i].mem))
            footprints[i].alloc = kiln_storage_alloc(launch->operands[i].mem->storage, queue->device);
    launch->launch.footprints = footprints;
    launch->launch.footprint_count = footprints ? launch->operand_count : 0;
}

static bool conflict(const struct use *a, const struct use *b, struct hazard *out_hazard)
{
    size_t offset;
    /* Which of the two ended first is chance, and must not show in the message. */
    if (strcmp(a->subject, b->subject) > 0)
        return conflict(b, a, out_hazard);
    const char *verbs[2] = {"writes", "writes"};
    if (kiln_stretches_meet(&a->written, &b->read, &offset))
        verbs[1] = "reads";
    else if (kiln_stretches_meet(&a->read, &b->written, &offset))
        verbs[0] = "reads";
    else if (!kiln_stretches_meet(&a->written, &b->written, &offset))
        return false;
    snprintf(out_hazard->kernel, sizeof out_hazard->kernel, "%s", *a->kernel ? a->kernel : b->kernel);
    kiln_refuse(&out_hazard->message, "%s %s bytes that %s %s, and no event, barrier or wait orders the two commands",
                a->subject, verbs[0], b->subject, verbs[1]);
    return true;
}

/* Takes the use's stretches. */
static void compare_and_remember(struct use *use, const struct kiln_past *past, struct hazard *hazard)
{
    if (!uses && !(uses = calloc(REMEMBERED_USES, sizeof *uses)))
        return;
    for (const struct use *other = uses; other < uses + REMEMBERED_USES && !*hazard->message.text; other++)
        if (other->storage == use->storage && !kiln_past_has(past, other->turn))
            conflict(use, other, hazard);
    struct use *slot = &uses[use_count++ % REMEMBERED_USES];
    kiln_stretches_finish(&slot->read);
    kiln_stretches_finish(&slot->written);
    *slot = *use;
    use->read = use->written = (struct kiln_stretches){0};
}

static void compare_with_maps(const struct use *use, struct hazard *hazard)
{
    size_t offset;
    for (const struct open_map *map = open_maps; map && !*hazard->message.text; map = map->next) {
        if (map->storage != use->storage)
            continue;
        bool writes = kiln_stretches_meet(&map->bytes, &use->written, &offset);
        if (!writes && !(map->is_writable && kiln_stretches_meet(&map->bytes, &use->read, &offset)))
            continue;
        memcpy(hazard->kernel, use->kernel, sizeof hazard->kernel);
        kiln_refuse(&hazard->message, "%s %s bytes that the host has mapped for %s; unmap them first", use->subject,
                    writes ? "writes" : "reads", map->is_writable ? "writing" : "reading");
    }
}

static void check_launch(struct kiln_launch_command *launch, struct kiln_turn turn, struct hazard *hazard)
{
    for (size_t i = 0; i < launch->launch.footprint_count; i++) {
        const struct kiln_footprint *footprint = &launch->launch.footprints[i];
        const struct kiln_launch_operand *operand = &launch->operands[i];
        if (!footprint->read.count && !footprint->written.count)
            continue;
        struct use use = {.storage = operand->mem->storage->serial,
                          .turn = turn,
                          .read = footprint->read,
                          .written = footprint->written};
        snprintf(use.kernel, sizeof use.kernel, "%s", launch->launch.kernel->name);
        snprintf(use.subject, sizeof use.subject, "%s (through %.40s)", use.kernel,
                 operand->argument->name && *operand->argument->name ? operand->argument->name : "a pointer");
        compare_with_maps(&use, hazard);
        compare_and_remember(&use, launch->command.event->past, hazard);
        kiln_stretches_finish(&use.read);
        kiln_stretches_finish(&use.written);
    }
    free(launch->launch.footprints);
}

static struct kiln_stretches stretches_of(const struct kiln_touch *touch)
{
    struct kiln_stretches bytes = {0};
    for (size_t i = 0; i < touch->extent.rows * touch->extent.slices && bytes.count < KILN_MOST_STRETCHES; i++) {
        size_t start =
            kiln_window_at(touch->window, (size_t[]){0, i % touch->extent.rows, i / touch->extent.rows}).offset;
        kiln_stretches_add(&bytes, start, start + touch->extent.bytes);
    }
    return bytes;
}

static bool are_equal(const struct kiln_stretches *a, const struct kiln_stretches *b)
{
    return a->count == b->count && (!a->count || memcmp(a->items, b->items, a->count * sizeof *a->items) == 0);
}

static void open_or_close_map(const struct kiln_touch *touch, bool is_writable)
{
    struct open_map map = {open_maps, touch->mem->storage->serial, stretches_of(touch), is_writable};
    struct open_map **link = &open_maps, *item;
    if (touch->use == KILN_USE_READ && (item = malloc(sizeof *item))) {
        *item = map;
        open_maps = item;
        return;
    }
    while ((item = *link) &&
           !(item->storage == map.storage && item->is_writable == is_writable && are_equal(&item->bytes, &map.bytes)))
        link = &item->next;
    kiln_stretches_finish(&map.bytes);
    if (item) {
        *link = item->next;
        kiln_stretches_finish(&item->bytes);
        free(item);
    }
}

static const char *name_of(const struct kiln_command *command, const struct kiln_touch ends[2])
{
    cl_command_type type = command->event->type;
    if (command->mapping)
        return ends[0].mem ? "a map" : "an unmap";
    if (type == CL_COMMAND_FILL_BUFFER || type == CL_COMMAND_FILL_IMAGE || type == CL_COMMAND_SVM_MEMFILL)
        return "a fill";
    return !ends[1].mem ? "a copy to the host" : !ends[0].mem ? "a copy from the host" : "a copy";
}

/* Its touches are the source and the destination. A map and its unmap both count as what the host may do between. */
static void check_transfer(const struct kiln_command *command, struct kiln_turn turn, struct hazard *hazard)
{
    const struct kiln_touch ends[] = {command->kind->touch(command, 0), command->kind->touch(command, 1)};
    for (const struct kiln_touch *touch = ends; touch < ends + KILN_COUNT(ends); touch++) {
        if (!is_checked(touch->mem))
            continue;
        bool writes = command->mapping ? command->mapping == KILN_MAPPING_WRITABLE : touch->use != KILN_USE_READ;
        if (command->mapping)
            open_or_close_map(touch, writes);
        if (!command->event->context->has_parallel_commands)
            continue;
        struct use use = {.storage = touch->mem->storage->serial, .turn = turn};
        *(writes ? &use.written : &use.read) = stretches_of(touch);
        snprintf(use.subject, sizeof use.subject, "%s", name_of(command, ends));
        compare_and_remember(&use, command->event->past, hazard);
        kiln_stretches_finish(&use.read);
        kiln_stretches_finish(&use.written);
    }
}

void kiln_hazards_check(struct kiln_command *command)
{
    struct kiln_turn turn = kiln_precedence_end(command);
    struct hazard hazard = {0};
    if (kiln_launch_of(command))
        check_launch(kiln_launch_of(command), turn, &hazard);
    else if (command->kind->touch && (!command->is_doomed || command->mapping))
        check_transfer(command, turn, &hazard);
    if (!*hazard.message.text)
        return;
    kiln_scheduler_unlock();
    command->event->queue->device->gpu->backend->note_hazard(hazard.kernel, hazard.message.text);
    kiln_scheduler_lock();
}
