/* Passes what the backend and the emulator tell on to the detectors that are wanted. */
#include <stdlib.h>

#include "amdgpu/arguments.h"
#include "emulator/device.h"
#include "sanitizer/detector.h"

enum { CACHE_LINE = 64 };

/* With no hooks where a detector is not wanted. */
static struct kiln_detector detectors[KILN_DETECTOR_COUNT];
static const struct kiln_detector *runner;    /* the one that has `run_block`, if any */
static unsigned enterers, leavers, listeners; /* a bit for each that has `enter_block`, `leave_block` or `access` */

#define EACH_OF(set, id)                                                                                               \
    for (unsigned rest = (set), id; rest && (id = (unsigned)__builtin_ctz(rest), true); rest &= rest - 1)
#define EACH_WITH(hook, detector)                                                                                      \
    for (const struct kiln_detector *detector = detectors; detector < detectors + KILN_DETECTOR_COUNT; detector++)     \
        if (detector->hook)

bool kiln_sanitizer_start(void)
{
    static const struct kiln_detector *const all[] = {
#define DETECTOR(id, name) &kiln_detector_##name,
#include "sanitizer/detectors.def"
#undef DETECTOR
    };
    bool wants_any = false;
    for (size_t i = 0; i < KILN_DETECTOR_COUNT; i++) {
        if (all[i]->is_wanted()) {
            detectors[i] = *all[i];
            runner = all[i]->run_block ? &detectors[i] : runner;
            enterers |= all[i]->enter_block ? 1U << i : 0;
            leavers |= all[i]->leave_block ? 1U << i : 0;
            listeners |= all[i]->access ? 1U << i : 0;
            wants_any = true;
        }
    }
    return wants_any;
}

void kiln_sanitizer_stop(void)
{
    EACH_WITH (stop, detector)
        detector->stop();
}

unsigned kiln_sanitizer_clues(void)
{
    unsigned clues = 0;
    EACH_WITH (clues, detector)
        clues |= detector->clues;
    return clues;
}

struct kiln_watched_buffer *kiln_sanitizer_add_buffer(const struct kiln_emu_mapping *mapping,
                                                      enum kiln_buffer_role role)
{
    struct kiln_watched_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return NULL;
    *buffer = (struct kiln_watched_buffer){.host = mapping->host, .size = (size_t)mapping->size, .role = role};
    bool has_memory = true;
    EACH_WITH (add_buffer, detector)
        has_memory = has_memory && detector->add_buffer(buffer);
    if (has_memory)
        return buffer;
    kiln_sanitizer_remove_buffer(buffer);
    return NULL;
}

void kiln_sanitizer_remove_buffer(struct kiln_watched_buffer *buffer)
{
    EACH_WITH (remove_buffer, detector)
        detector->remove_buffer(buffer);
    free(buffer);
}

void kiln_sanitizer_note_move(const struct kiln_buffer_move *move)
{
    EACH_WITH (note_move, detector)
        detector->note_move(move);
}

void kiln_sanitizer_note_hazard(const char *kernel, const char *message)
{
    kiln_finding_publish(KILN_FINDING_HOST, kernel, message);
}

static void translate(struct kiln_builder *builder, const struct kiln_instruction *instruction)
{
    builder->instruction = instruction;
    EACH_WITH (before, detector)
        detector->before(builder, instruction);
    kiln_translate(builder, instruction);
    EACH_WITH (after, detector)
        detector->after(builder, instruction);
}

static const void *study(const struct kiln_builder *builder, const struct kiln_block *block)
{
    const void **notes = kiln_code_alloc(builder->code, KILN_DETECTOR_COUNT * sizeof *notes);
    EACH_WITH (study, detector) {
        if (!notes || !(notes[detector - detectors] = detector->study(builder, block)))
            return NULL;
    }
    return notes;
}

static void run_block(struct kiln_wave *wave, const struct kiln_block *block)
{
    const void *const *notes = block->notes;
    EACH_OF (enterers, id)
        detectors[id].enter_block(wave, notes[id]);
    if (runner)
        runner->run_block(wave, block, notes[runner - detectors]);
    else
        kiln_run_steps(wave, block);
    EACH_OF (leavers, id)
        detectors[id].leave_block(wave, notes[id]);
}

static size_t whole_lines(size_t bytes)
{
    return KILN_ROUND_UP(bytes, CACHE_LINE);
}

/* How a group's memory begins. Then come each detector's states for the group and for its waves. */
struct watched_group {
    uint64_t launch_number; /* of the last to use this memory. Fresh memory has 0. */
    uint32_t wave_count;    /* the most that it has had in that launch */
    struct kiln_watched_wave waves[KILN_MAX_GROUP_WAVES];
};

static size_t bytes_for_group(const struct kiln_watch *watch)
{
    size_t bytes = whole_lines(sizeof(struct watched_group));
    for (size_t i = 0; i < KILN_DETECTOR_COUNT; i++)
        bytes += whole_lines(watch->group_bytes[i]) + watch->waves_per_group * whole_lines(watch->wave_bytes[i]);
    return bytes;
}

static void add_wave(struct kiln_watch *watch, struct kiln_group *group, struct watched_group *watched)
{
    uint32_t index = watched->wave_count++;
    struct kiln_watched_wave *wave = &watched->waves[index];
    *wave = (struct kiln_watched_wave){.watch = watch, .group = group};
    char *next = (char *)watched + whole_lines(sizeof *watched);
    for (size_t i = 0; i < KILN_DETECTOR_COUNT; i++) {
        wave->group_state[i] = next;
        next += whole_lines(watch->group_bytes[i]);
        wave->state[i] = next + index * whole_lines(watch->wave_bytes[i]);
        next += watch->waves_per_group * whole_lines(watch->wave_bytes[i]);
    }
}

static void start_group(struct kiln_emu_watcher *watcher, struct kiln_group *group)
{
    struct kiln_watch *watch = KILN_CONTAINER_OF(watcher, struct kiln_watch, watcher);
    struct watched_group *watched = group->watcher_memory;
    if (watched->launch_number != watch->number)
        watched->wave_count = 0;
    watched->launch_number = watch->number;
    for (uint32_t index = 0; index < group->wave_count; index++) {
        if (index < watched->wave_count)
            watched->waves[index].is_reused = true;
        else
            add_wave(watch, group, watched);
        group->waves[index].watched = &watched->waves[index];
    }
    EACH_WITH (start_group, detector)
        detector->start_group(group);
}

static void end_group(struct kiln_group *group)
{
    EACH_WITH (end_group, detector)
        detector->end_group(group);
}

static void tell_access(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    if (access->is_scalar && access->mapping->watched->role == KILN_BUFFER_INTERNAL)
        return; /* every wave reads its arguments, and nothing can be wrong with that */
    struct kiln_lane_access in_parent;
    if (access->mapping && access->mapping->host != access->mapping->watched->host) {
        in_parent = *access;
        in_parent.start += (uint64_t)((char *)access->mapping->host - access->mapping->watched->host);
        access = &in_parent;
    }
    EACH_OF (wave->watched->watch->listeners[access->memory], id)
        detectors[id].access(wave, access);
}

static bool excuse(const struct kiln_wave *wave, const struct kiln_step *step, unsigned lane,
                   struct kiln_bad_access access)
{
    bool is_excused = false;
    EACH_WITH (excuse, detector)
        is_excused |= detector->excuse(wave, step, lane, access);
    return is_excused;
}

/* A mistake that no detector could excuse has ended the launch. It belongs in the report all the same. */
static void report_fault(struct kiln_watch *watch, const struct kiln_emu_fault *fault)
{
    struct kiln_finding finding = {.pc = fault->pc};
    if (fault->kind == KILN_EMU_STUCK_BARRIER)
        finding.kind = KILN_FINDING_BARRIER;
    else if (fault->kind == KILN_EMU_READ_ONLY)
        finding.kind = KILN_FINDING_READ_ONLY;
    else if (fault->kind == KILN_EMU_BAD_ADDRESS)
        finding.kind = KILN_FINDING_BOUNDS;
    else
        return;
    if (fault->in_wave && kiln_sanitizer_wants(finding.kind))
        kiln_finding_add(&watch->reporter, &finding, "a work-item %s", fault->what);
}

bool kiln_sanitizer_launch(struct kiln_emu *emu, const struct kiln_launch *launch, struct kiln_emu_launch request,
                           struct kiln_emu_fault *out_fault)
{
    static atomic_uint_fast64_t launch_count;
    uint32_t wave_size = kiln_kernel_wave_size(&launch->kernel->descriptor);
    uint32_t items = (uint32_t)launch->group[0] * launch->group[1] * launch->group[2];
    struct kiln_watch watch = {.watcher = {translate, study, run_block, start_group, end_group, tell_access, excuse, 0},
                               .launch = launch,
                               .target = emu->target,
                               .number = ++launch_count,
                               .wave_size = wave_size,
                               .waves_per_group = KILN_DIVIDE_UP(items, wave_size),
                               .lds_bytes = KILN_ROUND_UP(KILN_MIN(launch->lds_bytes, KILN_MAX_LDS_BYTES),
                                                          emu->target->generation->lds_granule),
                               .listeners = {listeners, listeners, listeners},
                               .environment = &request.environment,
                               .reporter.scene = {launch->module->lines, launch->kernel, launch->module->base}};
    kiln_global_offset_load(launch->kernel, launch->arguments, watch.global_offset);
    request.environment.watcher = &watch.watcher;

    bool has_memory = true;
    EACH_WITH (start_launch, detector)
        has_memory = has_memory && detector->start_launch(&watch);
    watch.watcher.group_bytes = bytes_for_group(&watch);
    watch.has_succeeded =
        has_memory ? kiln_emu_launch(emu, &request, out_fault)
                   : kiln_fault(out_fault, KILN_EMU_OUT_OF_MEMORY, "ran out of host memory for the sanitizer");
    EACH_WITH (end_launch, detector)
        detector->end_launch(&watch);
    if (!watch.has_succeeded)
        report_fault(&watch, out_fault);
    kiln_reporter_finish(&watch.reporter);
    return watch.has_succeeded;
}
