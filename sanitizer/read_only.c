/* Finds writes to what a kernel may only read, and reads of what it may only write. */
#include "sanitizer/names.h"

static void report(const struct kiln_wave *wave, const struct kiln_step *step, unsigned lane, const char *verb,
                   const char *memory, const char *why)
{
    struct kiln_reporter *reporter = &wave->watched->watch->reporter;
    struct kiln_finding finding = {.kind = KILN_FINDING_READ_ONLY, .pc = step->instruction->pc, .wave = wave};
    if (!kiln_finding_repeats(reporter, &finding))
        kiln_finding_add(reporter, &finding, "work-item %s %s %s, %s", kiln_name_item(wave, lane).text, verb, memory,
                         why);
}

/* Memory that is several arguments allows what any of them does. */
static void check_grants(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    const struct kiln_watch *watch = wave->watched->watch;
    const struct kiln_launch *launch = watch->launch;
    const struct kiln_grant *refusing = NULL;
    for (uint32_t i = 0; i < launch->kernel->visible_count; i++) {
        const struct kiln_grant *grant = &launch->grants[i];
        if (!kiln_grant_is_for(grant, access->mapping))
            continue;
        bool forbids_writes = grant->forbids_writes || launch->kernel->arguments[i].space == KILN_SPACE_CONSTANT;
        if (!(access->direction & ((grant->forbids_reads ? KILN_READS : 0) | (forbids_writes ? KILN_WRITES : 0))))
            return;
        refusing = grant;
    }
    if (!refusing)
        return;
    bool is_read = refusing->forbids_reads && access->direction & KILN_READS;
    report(wave, access->step, kiln_first_lane(access->is_scalar ? kiln_exec(wave) : access->lanes),
           is_read ? "read" : "wrote to", kiln_name_mapping(watch, access->mapping).text,
           is_read                    ? "which is CL_MEM_WRITE_ONLY"
           : refusing->forbids_writes ? "which is CL_MEM_READ_ONLY"
                                      : "which is `constant`");
}

static void check_program(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    const struct kiln_module *module = wave->watched->watch->launch->module;
    for (uint64_t rest = access->lanes; rest; rest &= rest - 1) {
        unsigned lane = kiln_first_lane(rest);
        if (access->start + access->offsets[lane] < module->object->first_variable) {
            report(wave, access->step, lane, "wrote to", "a constant of the program", "which is read-only");
            return;
        }
    }
}

static void check(const struct kiln_wave *wave, const struct kiln_lane_access *access)
{
    if (access->mapping->watched->role == KILN_BUFFER_PROGRAM && access->direction & KILN_WRITES)
        check_program(wave, access);
    else if (wave->watched->watch->state[KILN_DETECTOR_READ_ONLY])
        check_grants(wave, access);
}

static bool excuse(const struct kiln_wave *wave, const struct kiln_step *step, unsigned lane,
                   struct kiln_bad_access access)
{
    if (access.kind != KILN_EMU_READ_ONLY)
        return false;
    const struct kiln_emu_mapping *mapping = kiln_view_find(wave->view, access.address);
    report(wave, step, lane, "wrote to", kiln_name_mapping(wave->watched->watch, mapping).text, "which is read-only");
    return true;
}

/* The state says whether any argument forbids anything. */
static bool start_launch(struct kiln_watch *watch)
{
    const struct kiln_launch *launch = watch->launch;
    kiln_watch_ignore(watch, KILN_DETECTOR_READ_ONLY, KILN_MEMORY_LOCAL);
    kiln_watch_ignore(watch, KILN_DETECTOR_READ_ONLY, KILN_MEMORY_PRIVATE);
    for (uint32_t i = 0; launch->grants && i < launch->kernel->visible_count; i++) {
        const struct kiln_grant *grant = &launch->grants[i];
        if (grant->forbids_reads || grant->forbids_writes || launch->kernel->arguments[i].space == KILN_SPACE_CONSTANT)
            watch->state[KILN_DETECTOR_READ_ONLY] = watch;
    }
    return true;
}

static bool is_wanted(void)
{
    return kiln_sanitizer_wants(KILN_FINDING_READ_ONLY);
}

const struct kiln_detector kiln_detector_read_only = {
    .is_wanted = is_wanted, .start_launch = start_launch, .access = check, .excuse = excuse};
