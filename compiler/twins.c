#include "compiler/twins.h"

#include <stdlib.h>
#include <string.h>

#include "amdgpu/object/notes.h"
#include "base/log.h"
#include "compiler/batch.h"
#include "compiler/record.h"
#include "os/clock.h"

/* A smaller module is built in about the time that its fingerprint takes. */
enum { FEWEST_LINES = 500 };

/* The first build with a fingerprint. The batch's lock guards it until it is done, and then it never changes. */
struct kiln_first_twin {
    struct kiln_digest fingerprint;
    const struct kiln_build_request *request;
    bool is_done;
    struct kiln_text log, binary; /* no binary if it failed */
    struct kiln_first_twin *next;
};

/* This only spares hopeless fingerprints, and is never a reason to share. */
static bool are_related(const struct kiln_build_request *a, const struct kiln_build_request *b)
{
    return a->target.target != b->target.target && a->target.target->generation == b->target.target->generation &&
           a->action == b->action && a->source.data == b->source.data;
}

bool kiln_may_have_twin(const struct kiln_build *build, const struct kiln_module *module)
{
    const struct kiln_build_batch *asked = build->batch->asked;
    if (!build->toolchain.uses_worker || build->is_second_try || build->first_twin ||
        module->lines.count < FEWEST_LINES)
        return false;
    for (size_t i = 0; i < asked->count; i++)
        if (are_related(build->request, &asked->requests[i]))
            return true;
    return false;
}

/* The worker's answer stands for the GPU's name, and for the library that has its number. */
static void put_arguments(const struct kiln_build *build, const struct kiln_steps *steps, struct kiln_text *record)
{
    char *library = kiln_isa_library(build->toolchain.libs, build->target.target);
    record->failed |= !library;
    for (const struct kiln_job_step *step = steps->steps; library && step < steps->steps + steps->step_count; step++)
        for (size_t i = 0; i < step->arguments.count; i++) {
            const char *word = step->arguments.items[i];
            if (strcmp(word, build->target.target->name) != 0 && strcmp(word, library) != 0)
                kiln_record_put_string(record, word);
        }
    free(library);
}

static bool take_fingerprint(struct kiln_build *build, const struct kiln_repaired *program,
                             struct kiln_digest *out_fingerprint)
{
    struct kiln_steps steps = {.failed = program->builtins.failed};
    struct kiln_text record = {0};
    struct kiln_job_result job;
    kiln_steps_encode(&steps, &program->module, KILN_OUTPUT_PROGRAM);
    if (program->builtins.count)
        kiln_steps_builtins(&steps, build, &program->builtins, KILN_OUTPUT_BUILTINS);
    kiln_steps_fingerprint(&steps, build);
    put_arguments(build, &steps, &record);
    kiln_record_put_number(&record, program->needs_late_repairs);
    kiln_record_put_string(&record, build->request->options ? build->request->options : "");
    kiln_steps_run(&steps, build, &job);
    kiln_record_put_bytes(&record, kiln_text_span(&job.outputs[KILN_OUTPUT_RESULT]));
    *out_fingerprint = kiln_digest_of(kiln_text_span(&record));
    bool is_taken = job.end == KILN_JOB_SUCCEEDED && job.outputs[KILN_OUTPUT_RESULT].size && !record.failed;
    kiln_job_result_finish(&job);
    kiln_text_finish(&record);
    return is_taken;
}

void kiln_twins_settle(struct kiln_batch *batch, const struct kiln_build_request *request)
{
    if (!batch->is_settled)
        return;
    kiln_mutex_lock(&batch->twins_lock);
    batch->is_settled[request - batch->asked->requests] = true;
    kiln_condition_wake_all(&batch->twins_changed);
    kiln_mutex_unlock(&batch->twins_lock);
}

/*
 * Any twin may be the first, but if it is the same one each time, its parts are in the cache. Earlier requests have as
 * much to do as this one had, so it waits no longer than that took.
 */
static void yield_to_earlier(const struct kiln_build *build)
{
    struct kiln_batch *batch = build->batch;
    const struct kiln_build_request *requests = batch->asked->requests;
    uint64_t deadline = kiln_clock_now() + build->spent;
    for (size_t i = 0; batch->is_settled && &requests[i] != build->request; i++)
        while (!batch->is_settled[i] && are_related(&requests[i], build->request) &&
               kiln_condition_wait_until(&batch->twins_changed, &batch->twins_lock, deadline))
            continue;
}

/* NULL if this build is the first. */
static const struct kiln_first_twin *find_or_become_first(struct kiln_build *build, struct kiln_digest fingerprint)
{
    struct kiln_batch *batch = build->batch;
    kiln_mutex_lock(&batch->twins_lock);
    yield_to_earlier(build);
    const struct kiln_first_twin *first = batch->first_twins;
    while (first && (memcmp(&first->fingerprint, &fingerprint, sizeof fingerprint) != 0 ||
                     !are_related(first->request, build->request)))
        first = first->next;
    if (!first && (build->first_twin = malloc(sizeof *build->first_twin))) {
        *build->first_twin = (struct kiln_first_twin){fingerprint, build->request, .next = batch->first_twins};
        batch->first_twins = build->first_twin;
    }
    kiln_mutex_unlock(&batch->twins_lock);
    return first;
}

static bool is_done(struct kiln_batch *batch, const struct kiln_first_twin *first, bool waits)
{
    kiln_mutex_lock(&batch->twins_lock);
    while (waits && !first->is_done)
        kiln_condition_wait(&batch->twins_changed, &batch->twins_lock);
    bool done = first->is_done;
    kiln_mutex_unlock(&batch->twins_lock);
    return done;
}

/* A first twin waits for no other build, so this thread may begin others meanwhile. Then it makes way for parts. */
static void wait_for(struct kiln_batch *batch, const struct kiln_first_twin *first)
{
    while (!is_done(batch, first, false)) {
        if (kiln_tasks_run_next(&batch->builds))
            continue;
        kiln_crew_leave(&batch->crew);
        is_done(batch, first, true);
        kiln_crew_return(&batch->crew);
    }
}

bool kiln_take_from_twin(struct kiln_build *build, const struct kiln_repaired *program)
{
    struct kiln_digest fingerprint;
    const struct kiln_first_twin *first =
        take_fingerprint(build, program, &fingerprint) ? find_or_become_first(build, fingerprint) : NULL;
    kiln_twins_settle(build->batch, build->request);
    if (!first)
        return false;
    wait_for(build->batch, first);

    /* If the logs differ, the back end may have had something to say. */
    struct kiln_text binary = {0};
    kiln_text_append(&binary, first->binary.data, first->binary.size);
    const struct kiln_target *from = first->request->target.target, *to = build->target.target;
    if (!first->log.failed && kiln_spans_equal(kiln_text_span(&first->log), kiln_text_span(&build->result->log)) &&
        kiln_notes_relabel(&binary, from, to)) {
        kiln_log(KILN_LOG_COMPILER, "%s: the same code as for %s", to->name, from->name);
        kiln_build_set_binary(build, &binary);
        build->result->twin = from;
    }
    kiln_text_finish(&binary);
    return build->result->twin;
}

void kiln_twins_serve(struct kiln_build *build)
{
    struct kiln_first_twin *first = build->first_twin;
    const struct kiln_build_result *result = build->result;
    if (!first)
        return;
    kiln_mutex_lock(&build->batch->twins_lock);
    if (result->status == KILN_BUILD_OK && !result->binary.failed && !result->log.failed) {
        kiln_text_append(&first->log, result->log.data, result->log.size);
        kiln_text_append(&first->binary, result->binary.data, result->binary.size);
    }
    first->is_done = true;
    kiln_condition_wake_all(&build->batch->twins_changed);
    kiln_mutex_unlock(&build->batch->twins_lock);
    build->first_twin = NULL;
}

void kiln_twins_finish(struct kiln_batch *batch)
{
    for (struct kiln_first_twin *first; (first = batch->first_twins); free(first)) {
        batch->first_twins = first->next;
        kiln_text_finish(&first->log);
        kiln_text_finish(&first->binary);
    }
}
