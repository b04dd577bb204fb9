/* The emulated GPUs. Their memory is the host's, and a launch runs on the thread that submits it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amdgpu/arguments.h"
#include "amdgpu/selection.h"
#include "backends/board.h"
#include "backends/driver/launch.h"
#include "backends/emu/report.h"
#include "base/settings.h"
#include "emulator/emulator.h"
#include "os/clock.h"
#include "os/memory.h"
#include "os/thread.h"
#include "sanitizer/kinds.h"
#include "sanitizer/sanitizer.h"

/*
 * Allocations start at slots that are taken in steps of the golden ratio. So they lie far apart, terabytes while they
 * are few, and at no round distance that a wrong index would find. A slot is used again only when all have had their
 * turn, so that a stale pointer faults too.
 */
#define FIRST_ADDRESS (UINT64_C(1) << 40)
enum { SLOT_BYTES = 2 << 20, SLOT_COUNT = 1 << 25, SLOT_STEP = 20737779 };
enum { PLACEMENT_TRIES = 1 << 10, QUEUE_OFFSET = 128, KERNARG_OFFSET = 256, GPU_PAGE_BYTES = 4096 };
enum { LARGE_BUFFER_BYTES = 4 << 20 };
enum { LEAST_MEMORY_MIB = 512 };  /* programs expect a buffer to take 128 MiB */
enum { SANITIZER_SECONDS = 600 }; /* for a launch, unless KILN_EMU_TIMEOUT is set */

struct emu_gpu {
    struct kiln_gpu base;
    struct kiln_emu *_Atomic emu; /* made on first use */
    atomic_uint_fast64_t used_bytes;
    uint64_t time_limit;
    bool is_strict;
};

struct emu_alloc {
    struct kiln_alloc base;
    size_t page_bytes;               /* at `host`; 0 if those are pinned */
    struct kiln_emu_mapping mapping; /* but for its address */
};

struct emu_ring {
    struct kiln_ring base;
    struct kiln_alloc *launch_block; /* the packet, then a queue and the arguments at their offsets */
    uint64_t launch_count;
};

static struct emu_gpu *gpus;
static struct kiln_gpu *gpu_list[KILN_SELECTION_CAPACITY];
static size_t gpu_count;

static struct emu_gpu *emu_gpu(struct kiln_gpu *gpu)
{
    return KILN_CONTAINER_OF(gpu, struct emu_gpu, base);
}

static void init_gpu(struct kiln_gpu *gpu, struct kiln_target_id id)
{
    uint64_t memory_bytes = KILN_MIN(kiln_setting_value(KILN_SETTING_EMU_MEMORY), kiln_memory_total() / 2);
    memory_bytes = KILN_MAX(memory_bytes >> 20, LEAST_MEMORY_MIB) << 20;
    *gpu = kiln_board_describe(id);
    gpu->backend = &kiln_backend_emu;
    gpu->compute_units = kiln_processor_count();
    gpu->has_host_atomics = gpu->is_emulated = true;
    gpu->memory_bytes = memory_bytes;
    gpu->largest_alloc = memory_bytes / 4;
    snprintf(gpu->board_name, sizeof gpu->board_name, "%s (emulated)", id.target->board.name);
}

static bool start(struct kiln_gpu *const **out_gpus, size_t *out_count, struct kiln_reason *reason)
{
    const char *targets = kiln_setting_text(KILN_SETTING_TARGETS);
    struct kiln_selection selection = {0};
    kiln_selection_add(&selection, targets ? targets : "gfx906", NULL); /* the platform reports unknown names */
    if (!selection.count)
        return kiln_refuse(reason, "KILN_TARGETS=%s names no GPU; `kiln targets` lists them", targets);
    if (!(gpus = calloc(selection.count, sizeof *gpus)))
        return kiln_refuse(reason, "out of memory");

    bool is_watched = kiln_sanitizer_start();
    uint64_t seconds = kiln_setting_value(KILN_SETTING_EMU_TIMEOUT);
    for (gpu_count = 0; gpu_count < selection.count; gpu_count++) {
        gpu_list[gpu_count] = &gpus[gpu_count].base;
        gpus[gpu_count].is_strict = kiln_setting_value(KILN_SETTING_EMU_STRICT);
        init_gpu(gpu_list[gpu_count], selection.items[gpu_count].id);
        gpu_list[gpu_count]->is_watched = is_watched;
        gpu_list[gpu_count]->wants_hazards = is_watched && kiln_sanitizer_wants(KILN_FINDING_HOST);
        gpu_list[gpu_count]->wants_references = is_watched && kiln_sanitizer_wants(KILN_FINDING_MISCOMPILE);
        gpus[gpu_count].time_limit =
            (seconds || !kiln_sanitizer_kinds() ? seconds : SANITIZER_SECONDS) * KILN_NS_PER_SECOND;
        gpu_list[gpu_count]->clues = kiln_sanitizer_clues();
    }
    *out_gpus = gpu_list;
    *out_count = gpu_count;
    return true;
}

/* The GPUs themselves stay, as the platform's devices point at them. */
static void stop(void)
{
    for (size_t i = 0; i < gpu_count; i++) {
        struct kiln_emu *emu = atomic_exchange(&gpus[i].emu, NULL);
        if (emu)
            kiln_emu_destroy(emu);
    }
    if (gpu_count && gpus[0].base.is_watched)
        kiln_sanitizer_stop();
}

static struct kiln_emu *emulator_of(struct emu_gpu *gpu)
{
    struct kiln_emu *emu = gpu->emu;
    if (emu)
        return emu;
    struct kiln_emu *made = kiln_emu_create(gpu->base.id.target);
    if (!made || atomic_compare_exchange_strong(&gpu->emu, &emu, made))
        return made;
    kiln_emu_destroy(made);
    return emu;
}

/* At the host's own address for SVM. Gives the address, or 0. */
static uint64_t map(struct kiln_emu *emu, struct kiln_emu_mapping mapping, bool is_svm)
{
    static atomic_uint_fast64_t cursor;
    for (unsigned i = 0; i < (is_svm ? 1 : PLACEMENT_TRIES); i++) {
        uint64_t slot = FIRST_ADDRESS + atomic_fetch_add(&cursor, SLOT_STEP) % SLOT_COUNT * SLOT_BYTES;
        mapping.address = is_svm ? (uintptr_t)mapping.host : slot + (uintptr_t)mapping.host % GPU_PAGE_BYTES;
        if (kiln_emu_map(emu, &mapping))
            return mapping.address;
    }
    return 0;
}

static struct kiln_watched_buffer *watched_of(struct kiln_alloc *alloc)
{
    return alloc ? KILN_CONTAINER_OF(alloc, struct emu_alloc, base)->mapping.watched : NULL;
}

static void note_move(struct kiln_alloc *to, size_t to_offset, struct kiln_alloc *from, size_t from_offset, size_t size)
{
    kiln_sanitizer_note_move(
        &(struct kiln_buffer_move){watched_of(to), watched_of(from), to_offset, from_offset, size});
}

static void free_alloc(struct kiln_gpu *base, struct kiln_alloc *alloc)
{
    struct emu_gpu *gpu = emu_gpu(base);
    if (!alloc)
        return;
    if (alloc->address)
        kiln_emu_unmap(gpu->emu, alloc->address, alloc->size);
    if (watched_of(alloc))
        kiln_sanitizer_remove_buffer(watched_of(alloc));
    size_t page_bytes = KILN_CONTAINER_OF(alloc, struct emu_alloc, base)->page_bytes;
    if (page_bytes) {
        kiln_pages_free(alloc->host, page_bytes);
        gpu->used_bytes -= alloc->size;
    }
    free(alloc);
}

/* `mapping` gives the size, the label and the protection; and the host's memory, if that is to be pinned. */
static enum kiln_status make_alloc(struct kiln_gpu *base, struct kiln_emu_mapping mapping, bool is_svm,
                                   enum kiln_buffer_role role, struct kiln_alloc **out_alloc,
                                   struct kiln_reason *reason)
{
    struct emu_gpu *gpu = emu_gpu(base);
    struct kiln_emu *emu = emulator_of(gpu);
    struct emu_alloc *made = emu ? calloc(1, sizeof *made) : NULL;
    if (!made)
        return kiln_out_of_host_memory(reason);
    struct kiln_alloc *alloc = &made->base;
    *alloc = (struct kiln_alloc){.host = mapping.host, .size = (size_t)mapping.size};
    bool is_pinned = mapping.host != NULL;
    /* A spare page keeps SVM apart from the next, so that running off its end faults. */
    made->page_bytes = is_pinned ? 0 : alloc->size + (is_svm ? GPU_PAGE_BYTES : 0);

    uint64_t used = atomic_fetch_add(&gpu->used_bytes, is_pinned ? 0 : mapping.size);
    if (!is_pinned && used + mapping.size <= gpu->base.memory_bytes)
        alloc->host = mapping.host = kiln_pages_alloc(made->page_bytes);
    /* The rest of a page of the application's is never the kernel's to reach. */
    if (!gpu->is_strict && (is_svm || !is_pinned))
        mapping.size = KILN_ROUND_UP(mapping.size, GPU_PAGE_BYTES);
    if (alloc->host && base->is_watched)
        mapping.watched = kiln_sanitizer_add_buffer(&mapping, role);
    made->mapping = mapping;
    if (!alloc->host || (base->is_watched && !mapping.watched) || !(alloc->address = map(emu, mapping, is_svm))) {
        kiln_refuse(reason, "the emulated GPU has no room for %zu bytes, with %llu of %llu in use", alloc->size,
                    (unsigned long long)used, (unsigned long long)gpu->base.memory_bytes);
        free_alloc(base, alloc);
        return KILN_OUT_OF_DEVICE_MEMORY;
    }
    *out_alloc = alloc;
    return KILN_OK;
}

static enum kiln_status make_buffer(struct kiln_gpu *gpu, struct kiln_emu_mapping mapping, bool is_svm,
                                    struct kiln_alloc **out_alloc, struct kiln_reason *reason)
{
    snprintf(mapping.label, sizeof mapping.label, "%s", is_svm ? "shared virtual memory" : "a buffer");
    return make_alloc(gpu, mapping, is_svm, is_svm || mapping.host ? KILN_BUFFER_OPEN : KILN_BUFFER_PLAIN, out_alloc,
                      reason);
}

static enum kiln_status alloc_buffer(struct kiln_gpu *gpu, size_t size, enum kiln_placement placement,
                                     struct kiln_alloc **out_alloc, struct kiln_reason *reason)
{
    struct kiln_emu_mapping mapping = {.size = size};
    enum kiln_status status = make_buffer(gpu, mapping, kiln_placement_is_svm(placement), out_alloc, reason);
    if (!status && size >= LARGE_BUFFER_BYTES)
        kiln_pages_expect_full((*out_alloc)->host, size);
    return status;
}

static enum kiln_status pin(struct kiln_gpu *gpu, void *host, size_t size, bool is_svm, struct kiln_alloc **out_alloc,
                            struct kiln_reason *reason)
{
    struct kiln_emu_mapping mapping = {
        .size = size, .host = host, .read_only = !is_svm && !kiln_page_is_writable(host)};
    return make_buffer(gpu, mapping, is_svm, out_alloc, reason);
}

static void unload(struct kiln_gpu *gpu, struct kiln_module *module)
{
    free_alloc(gpu, module->image);
    free(module);
}

static enum kiln_status load(struct kiln_gpu *gpu, const struct kiln_code_object *object,
                             struct kiln_module **out_module, struct kiln_reason *reason)
{
    struct kiln_module *module = calloc(1, sizeof *module);
    if (!module)
        return kiln_out_of_host_memory(reason);
    struct kiln_emu_mapping mapping = {.size = kiln_code_object_image_size(object), .label = "a program"};
    enum kiln_status status = make_alloc(gpu, mapping, false, KILN_BUFFER_PROGRAM, &module->image, reason);
    if (!status) {
        module->object = object;
        module->base = module->image->address;
        if (!kiln_code_object_place(object, module->base, module->image->host, reason))
            status = KILN_REFUSED;
    }
    if (status)
        unload(gpu, module);
    else
        *out_module = module;
    return status;
}

static enum kiln_status open_ring(struct kiln_gpu *gpu, struct kiln_ring **out_ring, struct kiln_reason *reason)
{
    struct emu_ring *ring = malloc(sizeof *ring);
    if (!ring)
        return kiln_out_of_host_memory(reason);
    *ring = (struct emu_ring){.base.gpu = gpu};
    *out_ring = &ring->base;
    return KILN_OK;
}

static void close_ring(struct kiln_ring *base)
{
    struct emu_ring *ring = KILN_CONTAINER_OF(base, struct emu_ring, base);
    free_alloc(base->gpu, ring->launch_block);
    free(ring);
}

static enum kiln_status write_launch_block(struct emu_ring *ring, const struct kiln_launch *launch,
                                           struct kiln_reason *reason)
{
    struct kiln_gpu *gpu = ring->base.gpu;
    size_t size = KILN_ROUND_UP(KERNARG_OFFSET + (size_t)launch->kernel->kernarg_bytes, GPU_PAGE_BYTES);
    if (!ring->launch_block || ring->launch_block->size < size) {
        free_alloc(gpu, ring->launch_block);
        ring->launch_block = NULL;
        struct kiln_emu_mapping mapping = {.size = size, .read_only = true, .label = "the kernel's arguments"};
        enum kiln_status status = make_alloc(gpu, mapping, false, KILN_BUFFER_INTERNAL, &ring->launch_block, reason);
        if (status)
            return status;
    }

    enum { KERNEL_DISPATCH_PACKET = 2 };
    const struct kiln_alloc *block = ring->launch_block;
    struct kiln_aql_dispatch *packet = block->host;
    *packet = kiln_aql_dispatch_of(launch, block->address + KERNARG_OFFSET);
    packet->header = KERNEL_DISPATCH_PACKET;
    struct kiln_apertures apertures = {KILN_EMU_SHARED_APERTURE >> 32, KILN_EMU_PRIVATE_APERTURE >> 32,
                                       block->address + QUEUE_OFFSET};
    *(struct kiln_aql_queue *)((char *)block->host + QUEUE_OFFSET) =
        (struct kiln_aql_queue){.shared_aperture = apertures.shared, .private_aperture = apertures.private};
    kiln_launch_write_arguments(launch, apertures, (char *)block->host + KERNARG_OFFSET);
    return KILN_OK;
}

static uint64_t pointer_among(const void *arguments, const struct kiln_launch *launch, uint32_t index)
{
    uint64_t pointer;
    memcpy(&pointer, (const char *)arguments + launch->kernel->arguments[index].offset, sizeof pointer);
    return pointer;
}

/* Gives each sub-buffer a second address for one launch, far from the rest of its parent. */
static void map_sub_buffers(struct kiln_emu *emu, const struct kiln_launch *launch, void *arguments)
{
    for (uint32_t i = 0; launch->grants && i < launch->kernel->visible_count; i++) {
        const struct kiln_grant *grant = &launch->grants[i], *same = launch->grants;
        if (!grant->is_sub_buffer)
            continue;
        while (!same->is_sub_buffer || same->alloc != grant->alloc || same->offset != grant->offset ||
               same->size != grant->size)
            same++;
        struct kiln_emu_mapping mapping = KILN_CONTAINER_OF(grant->alloc, struct emu_alloc, base)->mapping;
        mapping.host = (char *)mapping.host + grant->offset;
        mapping.size = grant->size;
        uint64_t address = same < grant ? pointer_among(arguments, launch, (uint32_t)(same - launch->grants))
                                        : map(emu, mapping, false);
        if (address)
            kiln_argument_store(&launch->kernel->arguments[i], address, arguments);
    }
}

static void unmap_sub_buffers(struct kiln_emu *emu, const struct kiln_launch *launch, const void *arguments)
{
    for (uint32_t i = 0; launch->grants && i < launch->kernel->visible_count; i++) {
        uint64_t address = launch->grants[i].is_sub_buffer ? pointer_among(arguments, launch, i) : 0;
        if (address && address != pointer_among(launch->arguments, launch, i))
            kiln_emu_unmap(emu, address, 1);
    }
}

static bool run_watched(struct emu_ring *ring, const struct kiln_launch *launch, struct kiln_emu_launch request,
                        struct kiln_emu_fault *out_fault)
{
    struct kiln_emu *emu = emu_gpu(ring->base.gpu)->emu;
    char *arguments = (char *)ring->launch_block->host + KERNARG_OFFSET;
    map_sub_buffers(emu, launch, arguments);
    bool succeeded = kiln_sanitizer_launch(emu, launch, request, out_fault);
    unmap_sub_buffers(emu, launch, arguments);
    return succeeded;
}

static enum kiln_status submit(struct kiln_ring *base, const struct kiln_launch *launch, uint64_t *out_ticket,
                               struct kiln_reason *reason)
{
    struct emu_ring *ring = KILN_CONTAINER_OF(base, struct emu_ring, base);
    enum kiln_status status = kiln_launch_check(launch, reason);
    if (status || (status = write_launch_block(ring, launch, reason)))
        return status;

    *out_ticket = ring->launch_count++;
    struct emu_gpu *gpu = emu_gpu(base->gpu);
    struct kiln_emu_launch request = {
        .packet = ring->launch_block->address,
        .queue = ring->launch_block->address + QUEUE_OFFSET,
        .dispatch_id = *out_ticket,
        .environment = {.strict_barriers = gpu->is_strict, .time_limit = gpu->time_limit}};
    struct kiln_emu_fault fault;
    if (gpu->base.is_watched ? run_watched(ring, launch, request, &fault) : kiln_emu_launch(gpu->emu, &request, &fault))
        return KILN_OK;
    kiln_emu_report(launch, &fault, reason);
    return fault.kind == KILN_EMU_OUT_OF_MEMORY ? KILN_OUT_OF_HOST_MEMORY : KILN_FAULT;
}

const struct kiln_backend kiln_backend_emu = {
    .name = "EMU",
    .start = start,
    .stop = stop,
    .alloc = alloc_buffer,
    .pin = pin,
    .free = free_alloc,
    .note_move = note_move,
    .note_hazard = kiln_sanitizer_note_hazard,
    .load = load,
    .unload = unload,
    .open_ring = open_ring,
    .close_ring = close_ring,
    .submit = submit,
};
