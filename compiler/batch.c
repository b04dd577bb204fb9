/* Several builds at once. */
#include "compiler/batch.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/settings.h"
#include "compiler/twins.h"

static unsigned allowed_jobs(unsigned asked)
{
    uint64_t jobs = asked ? asked : kiln_setting_value(KILN_SETTING_JOBS);
    return jobs ? (unsigned)KILN_MIN(jobs, UINT16_MAX) : kiln_processor_count();
}

static void build_and_report(void *context, size_t index)
{
    struct kiln_batch *batch = context;
    const struct kiln_build_batch *asked = batch->asked;
    kiln_build_in_batch(batch, &asked->requests[index], &asked->results[index]);
    kiln_twins_settle(batch, &asked->requests[index]);
    if (asked->on_result) {
        kiln_mutex_lock(&batch->reporting);
        asked->on_result(asked->context, index);
        kiln_mutex_unlock(&batch->reporting);
    }
}

void kiln_build_all(const struct kiln_build_batch *asked)
{
    struct kiln_batch batch = {
        .asked = asked,
        .crew = {.places = allowed_jobs(asked->jobs), .server = asked->server, .working = 1},
        .builds = {.count = asked->count, .run = build_and_report, .context = &batch},
        .is_settled = asked->count > 1 ? calloc(asked->count, sizeof(bool)) : NULL,
    };
    kiln_crew_run(&batch.crew, &batch.builds);
    kiln_twins_finish(&batch);
    free(batch.is_settled);
    kiln_text_finish(&batch.crew.tokens);
}

void kiln_build(const struct kiln_build_request *request, unsigned jobs, struct kiln_build_result *out_result)
{
    kiln_build_all(&(struct kiln_build_batch){.requests = request, .results = out_result, .count = 1, .jobs = jobs});
}
