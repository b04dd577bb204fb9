/* Runs each launch first from an unoptimised build, on an emulator and a copy of memory of its own, and compares. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "amdgpu/arguments.h"
#include "backends/driver/launch.h"
#include "base/settings.h"
#include "sanitizer/detector.h"
#include "sanitizer/elements.h"
#include "sanitizer/publish.h"

/* Below every allocation of the backend's. */
#define BLOCK_ADDRESS (UINT64_C(1) << 39)
enum { WORD_BYTES = 4, LOCAL_ALIGNMENT = 256, KERNEL_DISPATCH_PACKET = 2 };

struct launch_block {
    struct kiln_aql_dispatch packet;
    struct kiln_aql_queue queue;
    alignas(16) char arguments[];
};

/* For each of the launch's allocations; empty where one stands again. */
struct copy {
    char *bytes; /* the twin's, as far from a multiple of 8 as the address is */
    /* As it was before, and at the end with the real launch's stores. Other commands may be writing the rest. */
    char *actual;
    _Atomic uint32_t *writers; /* for each word, the ELF address of the real launch's last store to it, or 0 */
};

struct trial {
    struct kiln_reason obstacle;  /* empty if the twin has run */
    atomic_bool depends_on_order; /* of its atomic operations */
    struct copy copies[];
};

static bool is_wanted(void)
{
    return kiln_sanitizer_wants(KILN_FINDING_MISCOMPILE);
}

static const struct kiln_kernel_info *find_twin(const struct kiln_launch *launch, struct kiln_reason *reason)
{
    const struct kiln_reference *reference = launch->module->reference;
    const struct kiln_kernel_info *twin = NULL;
    if (!reference || !reference->object) {
        kiln_refuse(reason, "%s", reference ? reference->why_none.text : "out of memory");
        return NULL;
    }
    for (uint32_t i = 0; launch->grants && i < launch->kernel->visible_count; i++) {
        if (launch->grants[i].is_live) {
            kiln_refuse(reason, "it may talk to the host through atomics");
            return NULL;
        }
    }
    for (size_t i = 0; i < reference->object->kernel_count; i++) {
        const struct kiln_kernel_info *kernel = &reference->object->kernels[i];
        if (kernel->role == KILN_ROLE_BLOCK) {
            kiln_refuse(reason, "its program enqueues kernels");
            return NULL;
        }
        if (strcmp(kernel->name, launch->kernel->name) == 0 && kernel->visible_count == launch->kernel->visible_count)
            twin = kernel;
    }
    if (!twin)
        kiln_refuse(reason, "the unoptimised build has no such kernel");
    return twin;
}

/* The twin may ask for hidden arguments that the optimiser did without, and keep local arrays that it removed. */
static void move_arguments(const struct kiln_watch *watch, const struct kiln_kernel_info *twin, uint32_t local_shift,
                           char *segment)
{
    const struct kiln_launch *launch = watch->launch;
    const struct kiln_kernel_info *kernel = launch->kernel;
    struct kiln_range range = {.dimensions = launch->dimensions};
    memcpy(range.offset, watch->global_offset, sizeof range.offset);
    memcpy(range.grid, launch->grid, sizeof range.grid);
    memcpy(range.group, launch->group, sizeof range.group);
    kiln_hidden_arguments_store(twin, &range, launch->lds_bytes - kernel->lds_bytes, segment);

    for (uint32_t i = 0; i < kernel->visible_count; i++) {
        const struct kiln_argument_info *from = &kernel->arguments[i], *to = &twin->arguments[i];
        if (from->kind == KILN_ARGUMENT_LOCAL_POINTER)
            kiln_argument_store(to, kiln_argument_load(from, launch->arguments) + local_shift, segment);
        else
            memcpy(segment + to->offset, (const char *)launch->arguments + from->offset,
                   KILN_MIN(from->size, to->size));
    }
    for (uint32_t i = kernel->visible_count; i < kernel->argument_count; i++)
        for (uint32_t j = twin->visible_count; j < twin->argument_count; j++)
            if (kernel->arguments[i].kind == twin->arguments[j].kind &&
                twin->arguments[j].kind != KILN_ARGUMENT_HIDDEN_NONE)
                kiln_argument_store(&twin->arguments[j], kiln_argument_load(&kernel->arguments[i], launch->arguments),
                                    segment);
}

static size_t block_bytes(const struct kiln_kernel_info *twin)
{
    return sizeof(struct launch_block) + KILN_ROUND_UP(twin->kernarg_bytes + 1, 64);
}

/* NULL if memory ran out. */
static struct launch_block *make_block(const struct kiln_watch *watch, const struct kiln_kernel_info *twin)
{
    struct kiln_launch launch = *watch->launch;
    struct launch_block *block = calloc(1, block_bytes(twin));
    char *arguments = block ? calloc(1, twin->kernarg_bytes + 1) : NULL;
    if (!arguments) {
        free(block);
        return NULL;
    }
    uint32_t more_local = twin->lds_bytes - KILN_MIN(twin->lds_bytes, launch.kernel->lds_bytes);
    uint32_t local_shift = KILN_ROUND_UP(more_local, LOCAL_ALIGNMENT);
    move_arguments(watch, twin, local_shift, arguments);
    launch.kernel = twin;
    launch.arguments = arguments;
    launch.lds_bytes += local_shift;
    launch.scratch_bytes = kiln_kernel_scratch_bytes(twin);

    struct kiln_apertures apertures = {KILN_EMU_SHARED_APERTURE >> 32, KILN_EMU_PRIVATE_APERTURE >> 32,
                                       BLOCK_ADDRESS + offsetof(struct launch_block, queue)};
    block->packet = kiln_aql_dispatch_of(&launch, BLOCK_ADDRESS + offsetof(struct launch_block, arguments));
    block->packet.header = KERNEL_DISPATCH_PACKET;
    block->queue = (struct kiln_aql_queue){.shared_aperture = apertures.shared, .private_aperture = apertures.private};
    kiln_launch_write_arguments(&launch, apertures, block->arguments);
    free(arguments);
    return block;
}

/* Of the first of the launch's allocations that is this one. */
static size_t index_of(const struct kiln_launch *launch, const struct kiln_alloc *alloc)
{
    size_t index = 0;
    while (index < launch->alloc_count && launch->allocs[index] != alloc)
        index++;
    return index;
}

static char *bytes_of(const struct copy *copy, const struct kiln_alloc *alloc)
{
    return copy->bytes + alloc->address % sizeof(uint64_t);
}

/* At the same addresses, so that pointers in memory and in descriptors hold. */
static bool map_copies(struct kiln_emu *emu, const struct kiln_launch *launch, struct copy *copies)
{
    for (size_t i = 0; i < launch->alloc_count; i++) {
        const struct kiln_alloc *alloc = launch->allocs[i];
        if (index_of(launch, alloc) < i)
            continue;
        copies[i].bytes = calloc(1, alloc->size + 2 * sizeof(uint64_t));
        copies[i].writers = calloc(alloc->size / WORD_BYTES + 1, sizeof *copies[i].writers);
        copies[i].actual = malloc(alloc->size + 1);
        if (!copies[i].bytes || !copies[i].writers || !copies[i].actual)
            return false;
        memcpy(copies[i].actual, alloc->host, alloc->size);
        struct kiln_emu_mapping mapping = {.address = alloc->address, .size = alloc->size};
        mapping.host = memcpy(bytes_of(&copies[i], alloc), copies[i].actual, alloc->size);
        if (!kiln_emu_map(emu, &mapping))
            return false;
    }
    return true;
}

static void run_twin(const struct kiln_watch *watch, const struct kiln_kernel_info *twin, struct copy *copies,
                     struct kiln_reason *reason)
{
    const struct kiln_module *module = watch->launch->module;
    const struct kiln_code_object *object = module->reference->object;
    struct kiln_emu *emu = kiln_emu_create(module->reference->target);
    struct launch_block *block = make_block(watch, twin);
    struct kiln_emu_mapping image = {
        .address = module->base, .size = kiln_code_object_image_size(object), .host = module->reference->image};
    bool is_ready =
        emu && block && kiln_emu_map(emu, &image) && map_copies(emu, watch->launch, copies) &&
        kiln_emu_map(emu,
                     &(struct kiln_emu_mapping){.address = BLOCK_ADDRESS, .size = block_bytes(twin), .host = block});
    struct kiln_emu_launch request = {.packet = BLOCK_ADDRESS,
                                      .queue = BLOCK_ADDRESS + offsetof(struct launch_block, queue),
                                      .environment.time_limit = watch->environment->time_limit};
    struct kiln_emu_fault fault;
    if (!is_ready)
        kiln_refuse(reason, "out of memory");
    else if (!kiln_emu_launch(emu, &request, &fault))
        kiln_refuse(reason, "unoptimised, it %s",
                    fault.kind == KILN_EMU_BAD_ADDRESS ? "reaches memory that is not among its arguments" : fault.what);
    if (emu)
        kiln_emu_destroy(emu);
    free(block);
}

static bool start_launch(struct kiln_watch *watch)
{
    struct trial *trial = calloc(1, sizeof *trial + watch->launch->alloc_count * sizeof *trial->copies);
    const struct kiln_kernel_info *twin = trial ? find_twin(watch->launch, &trial->obstacle) : NULL;
    if (twin)
        run_twin(watch, twin, trial->copies, &trial->obstacle);
    watch->state[KILN_DETECTOR_MISCOMPILE] = trial;
    return trial;
}

/* Integer sums, extremes and bits come out the same in any order, as long as nobody looks at them on the way. */
static bool shows_order(const struct kiln_lane_access *access)
{
    if (access->direction != KILN_UPDATES)
        return false;
    enum kiln_operation operation = access->step->transfer;
    return access->step->instruction->result.kind || operation == KILN_OP_ATOMIC_SWAP ||
           operation == KILN_OP_ATOMIC_COMPARE_SWAP || operation == KILN_OP_ATOMIC_ADD_FLOAT;
}

/* The runtime's own buffers are not, such as the one in which printf takes its turn. */
static bool is_argument(const struct kiln_launch *launch, const struct kiln_alloc *alloc)
{
    for (uint32_t i = 0; launch->grants && i < launch->kernel->visible_count; i++)
        if (launch->grants[i].alloc == alloc)
            return true;
    return false;
}

static void note_access(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    const struct kiln_launch *launch = wave->watched->watch->launch;
    struct trial *trial = wave->watched->watch->state[KILN_DETECTOR_MISCOMPILE];
    if (*trial->obstacle.text || !(access->direction & KILN_WRITES))
        return;
    size_t index = access->mapping ? 0 : launch->alloc_count;
    while (index < launch->alloc_count && launch->allocs[index]->host != access->mapping->watched->host)
        index++;
    if (shows_order(access) && (index == launch->alloc_count || is_argument(launch, launch->allocs[index])))
        atomic_store_explicit(&trial->depends_on_order, true, memory_order_relaxed);
    if (index == launch->alloc_count)
        return;
    uint32_t writer = (uint32_t)(access->step->instruction->pc - launch->module->base);
    for (uint64_t lanes = access->lanes; lanes; lanes &= lanes - 1) {
        uint64_t start = access->start + access->offsets[kiln_first_lane(lanes)];
        uint64_t end = KILN_MIN(start + access->size, launch->allocs[index]->size);
        for (uint64_t word = start / WORD_BYTES; word * WORD_BYTES < end; word++)
            atomic_store_explicit(&trial->copies[index].writers[word], writer, memory_order_relaxed);
    }
}

static void gather_stores(const struct kiln_alloc *alloc, struct copy *copy)
{
    for (size_t at = 0; copy->actual && at < alloc->size; at += WORD_BYTES)
        if (atomic_load_explicit(&copy->writers[at / WORD_BYTES], memory_order_relaxed))
            memcpy(copy->actual + at, (const char *)alloc->host + at, KILN_MIN(alloc->size - at, WORD_BYTES));
}

static bool compare_argument(struct kiln_watch *watch, uint32_t index, struct trial *trial)
{
    const struct copy *copies = trial->copies;
    const struct kiln_launch *launch = watch->launch;
    const struct kiln_argument_info *argument = &launch->kernel->arguments[index];
    const struct kiln_grant *grant = &launch->grants[index];
    size_t copy = index_of(launch, grant->alloc), start = grant->offset;
    if (copy == launch->alloc_count || grant->forbids_writes || argument->is_const ||
        argument->kind == KILN_ARGUMENT_PIPE)
        return false;
    /* A pointer into the middle of SVM. */
    uint64_t skipped = kiln_argument_load(argument, launch->arguments) - grant->alloc->address - start;
    if (argument->kind != KILN_ARGUMENT_GLOBAL_BUFFER || skipped >= grant->size)
        skipped = 0;
    start += (size_t)skipped;

    struct kiln_comparison comparison = {.type_name = argument->type_name,
                                         .actual = copies[copy].actual + start,
                                         .expected = bytes_of(&copies[copy], grant->alloc) + start,
                                         .size = KILN_MIN(grant->size - (size_t)skipped, grant->alloc->size - start),
                                         .tolerance = (double)kiln_setting_value(KILN_SETTING_COMPARE_TOLERANCE) /
                                                      (double)KILN_WHOLE};
    if (memcmp(comparison.actual, comparison.expected, comparison.size) == 0)
        return false;
    comparison.shape = kiln_lines_pointee(launch->module->reference->lines, launch->kernel->name, index);
    struct kiln_difference difference;
    bool differs = kiln_elements_differ(&comparison, &difference);
    free(comparison.shape.scalars);
    if (!differs)
        return false;
    if (trial->depends_on_order) {
        kiln_refuse(&trial->obstacle, "its results differ, but may depend on the order of its atomic operations");
        return true;
    }
    uint32_t writer = copies[copy].writers[(start + difference.offset) / WORD_BYTES];
    struct kiln_finding finding = {.kind = KILN_FINDING_MISCOMPILE,
                                   .pc = launch->module->base + (writer ? writer : launch->kernel->code_address)};
    kiln_finding_add(&watch->reporter, &finding,
                     "%s of argument %u (%s) is %s, but %s from an unoptimised build. Either the compiler is wrong, or "
                     "the kernel has a race or undefined behaviour",
                     difference.element, index, argument->name, difference.actual, difference.expected);
    return true;
}

static void conclude(struct kiln_watch *watch, struct trial *trial)
{
    const struct kiln_launch *launch = watch->launch;
    if (!*trial->obstacle.text) {
        for (size_t i = 0; i < launch->alloc_count; i++)
            gather_stores(launch->allocs[i], &trial->copies[i]);
        for (uint32_t i = 0; i < launch->kernel->visible_count && !compare_argument(watch, i, trial); i++)
            continue;
    }
    if (*trial->obstacle.text) {
        kiln_refuse(&trial->obstacle, "kernel %.100s is not compared: %s", launch->kernel->name, trial->obstacle.text);
        kiln_publish_notice(trial->obstacle.text);
    }
}

static void end_launch(struct kiln_watch *watch)
{
    struct trial *trial = watch->state[KILN_DETECTOR_MISCOMPILE];
    if (!trial)
        return;
    if (watch->has_succeeded && watch->launch->kernel->role == KILN_ROLE_ENTRY && watch->launch->grants)
        conclude(watch, trial);
    for (size_t i = 0; i < watch->launch->alloc_count; i++) {
        free(trial->copies[i].bytes);
        free(trial->copies[i].actual);
        free((void *)trial->copies[i].writers);
    }
    free(trial);
}

const struct kiln_detector kiln_detector_miscompile = {
    .is_wanted = is_wanted, .start_launch = start_launch, .end_launch = end_launch, .access = note_access};
