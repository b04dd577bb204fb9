#include "compiler/parts/parts.h"

#include <inttypes.h>
#include <stdlib.h>

#include "amdgpu/object/notes.h"
#include "base/log.h"
#include "base/settings.h"
#include "compiler/batch.h"
#include "compiler/cache/cached_build.h"
#include "compiler/generate.h"
#include "compiler/workarounds/workarounds.h"
#include "os/clock.h"

struct task {
    const struct kiln_part *part;
    struct kiln_build_result result; /* its binary is an unlinked object */
    enum kiln_job_end end;
    uint64_t took;
};

struct workshop {
    const struct kiln_build *whole;
    const struct kiln_division *division;
    struct task tasks[KILN_MOST_PARTS], *heaviest_first[KILN_MOST_PARTS];
    struct kiln_text *objects[KILN_MOST_PARTS];
    atomic_uint_least64_t spent; /* the parts share the build's time limit */
    atomic_bool has_failed;
};

/* A part gets the built-ins, the late repairs and the second try that it would get as a program. */
static enum kiln_job_end generate(struct kiln_build *build, struct kiln_repaired *part)
{
    struct kiln_module module;
    kiln_module_read(&module, kiln_text_span(&part->module));
    kiln_choose_builtins(&module, build->toolchain.libs, &part->builtins);
    part->needs_late_repairs = part->builtins.count || kiln_late_repairs_needed(kiln_late_build_of(build), &module);
    part->module.failed |= module.lines.failed;
    kiln_module_finish(&module);

    enum kiln_job_end end = kiln_generate(build, part);
    if (end != KILN_JOB_FAILED)
        return end;
    build->is_second_try = true;
    kiln_text_finish(&build->result->log);
    return kiln_generate(build, part);
}

static enum kiln_job_end recall_or_generate(struct kiln_build *build, struct kiln_repaired *part)
{
    struct kiln_steps steps = {0};
    kiln_steps_encode(&steps, &part->module, KILN_OUTPUT_PROGRAM);
    kiln_steps_generate(&steps, build);
    struct kiln_cached_build cached = kiln_cached_build_begin(build, &steps);
    kiln_steps_finish(&steps);

    struct kiln_build_result *result = build->result;
    result->from_cache = kiln_cached_build_recall(&cached);
    enum kiln_job_end end = result->from_cache ? KILN_JOB_SUCCEEDED : generate(build, part);
    if (result->binary.failed || result->log.failed)
        return KILN_JOB_OUT_OF_MEMORY;
    if (end == KILN_JOB_SUCCEEDED && !result->from_cache)
        kiln_cached_build_keep(&cached);
    return end;
}

/* A job gets a second at least, and many parts may each be quicker than that. */
static bool is_out_of_time(const struct kiln_build *build)
{
    uint64_t seconds = kiln_setting_value(KILN_SETTING_BUILD_TIMEOUT);
    bool is_out = seconds && build->spent / KILN_NS_PER_SECOND >= seconds;
    if (is_out)
        kiln_text_printf(&build->result->log,
                         "error: the build timed out at its time limit of %" PRIu64 " s (KILN_BUILD_TIMEOUT)\n",
                         seconds);
    return is_out;
}

static void build_part(void *context, size_t index)
{
    struct workshop *workshop = context;
    struct task *task = workshop->heaviest_first[index];
    if (atomic_load(&workshop->has_failed))
        return;
    uint64_t start = kiln_clock_now(), spent = atomic_load(&workshop->spent);
    /* The copy borrows all that the whole owns. A part reads no header. */
    struct kiln_build build = *workshop->whole;
    build.result = &task->result;
    build.spent = spent;
    build.is_part = true;
    build.read = (struct kiln_strings){0};
    build.unaccounted = NULL;

    struct kiln_repaired part = {0};
    kiln_part_write(workshop->division, task->part, &part.module);
    task->end = is_out_of_time(&build) ? KILN_JOB_OVER_LIMIT : recall_or_generate(&build, &part);
    kiln_repaired_finish(&part);
    atomic_fetch_add(&workshop->spent, build.spent - spent);
    if (task->end != KILN_JOB_SUCCEEDED)
        atomic_store(&workshop->has_failed, true);
    task->took = kiln_clock_now() - start;
}

static int by_weight(const void *left, const void *right)
{
    uint64_t a = (*(struct task *const *)left)->part->weight, b = (*(struct task *const *)right)->part->weight;
    return (a < b) - (a > b);
}

/* Applications see the kernels in the order of the metadata, which is that of the source. */
static void list_kernels(const struct kiln_graph *graph, struct kiln_strings *names)
{
    for (const struct kiln_item *item = graph->items; item < graph->items + graph->item_count; item++) {
        if (item->kind != KILN_ITEM_FUNCTION || !kiln_item_is(item, "amdgpu_kernel"))
            continue;
        struct kiln_text name = {0};
        if (kiln_span_begins(item->name, "@\""))
            kiln_ir_unquote(item->name, &name);
        else
            kiln_text_printf(&name, "%.*s", KILN_SPAN(kiln_span_after(item->name, 1)));
        kiln_strings_adopt(names, kiln_text_take(&name));
    }
}

/* Errors stay out of the result's log: a build of the whole program follows, and tells them with their lines. */
static void report(struct kiln_build *build, enum kiln_job_end end, struct kiln_text *printed)
{
    if (end == KILN_JOB_FAILED)
        kiln_log(KILN_LOG_COMPILER, "a part has errors, so the program is built whole: %s", kiln_text_string(printed));
    else
        kiln_build_add_to_log(build, printed);
}

static enum kiln_job_end join(struct kiln_build *build, struct workshop *workshop)
{
    size_t count = workshop->division->count;
    struct kiln_strings kernels = {0};
    struct kiln_reason reason;
    list_kernels(&workshop->division->graph, &kernels);
    bool is_gathered = kiln_notes_gather(workshop->objects, count, &kernels, &reason);
    kiln_strings_finish(&kernels);
    if (!is_gathered) {
        kiln_text_printf(&build->result->log, "error: the program's parts cannot be joined: %s\n", reason.text);
        return KILN_JOB_CRASHED;
    }
    struct kiln_steps steps = {0};
    struct kiln_job_result job;
    kiln_steps_join(&steps, workshop->objects, count);
    kiln_steps_run(&steps, build, &job);
    for (size_t i = 0; job.end == KILN_JOB_SUCCEEDED && i < count; i++)
        kiln_build_add_to_log(build, &workshop->tasks[i].result.log);
    report(build, job.end, &job.log);
    kiln_build_set_binary(build, &job.outputs[KILN_OUTPUT_RESULT]);
    kiln_job_result_finish(&job);
    return job.end;
}

static void count_parts(struct kiln_build *build, const struct workshop *workshop)
{
    struct kiln_build_result *result = build->result;
    result->parts.count = workshop->division->count;
    for (const struct task *task = workshop->tasks; task < workshop->tasks + result->parts.count; task++) {
        result->parts.from_cache += task->result.from_cache;
        result->parts.took += task->took;
        result->parts.longest = KILN_MAX(result->parts.longest, task->took);
    }
    kiln_log(KILN_LOG_COMPILER, "%s: built in %zu parts, %zu of them from the cache",
             kiln_target_id_name(build->target).text, result->parts.count, result->parts.from_cache);
}

static enum kiln_job_end build_all(struct kiln_build *build, struct workshop *workshop)
{
    size_t count = workshop->division->count;
    for (size_t i = 0; i < count; i++) {
        workshop->tasks[i].part = &workshop->division->parts[i];
        workshop->heaviest_first[i] = &workshop->tasks[i];
        workshop->objects[i] = &workshop->tasks[i].result.binary;
    }
    qsort(workshop->heaviest_first, count, sizeof *workshop->heaviest_first, by_weight);
    kiln_crew_run(&build->batch->crew, &(struct kiln_tasks){.count = count, .run = build_part, .context = workshop});
    build->spent = atomic_load(&workshop->spent);

    for (struct task *task = workshop->tasks; task < workshop->tasks + count; task++) {
        if (task->end != KILN_JOB_SUCCEEDED) {
            report(build, task->end, &task->result.log);
            return task->end;
        }
    }
    enum kiln_job_end end = join(build, workshop);
    if (end == KILN_JOB_SUCCEEDED)
        count_parts(build, workshop);
    return end;
}

enum kiln_job_end kiln_parts_build(struct kiln_build *build, const struct kiln_division *division)
{
    struct workshop *workshop = calloc(1, sizeof *workshop);
    enum kiln_job_end end = KILN_JOB_OUT_OF_MEMORY;
    if (workshop && !division->failed) {
        workshop->whole = build;
        workshop->division = division;
        atomic_init(&workshop->spent, build->spent);
        end = build_all(build, workshop);
    }
    for (size_t i = 0; workshop && i < division->count; i++)
        kiln_build_result_finish(&workshop->tasks[i].result);
    free(workshop);
    build->result->status = kiln_status_after(end);
    return end;
}
