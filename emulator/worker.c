#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/group.h"
#include "emulator/pool.h"
#include "emulator/watcher.h"
#include "os/clock.h"

enum {
    /* About as long as waking a thread takes. */
    STEPS_BEFORE_HELP = 2048,
    /* A worker runs one group at a time, and takes on more only while those it has are waiting. */
    MAX_RESIDENT_GROUPS = 64,
};

struct kiln_worker *kiln_worker_create(struct kiln_space *space)
{
    struct kiln_worker *worker = calloc(1, sizeof *worker);
    if (worker)
        worker->view.space = space;
    return worker;
}

static struct kiln_group *pop(struct kiln_group **list)
{
    struct kiln_group *group = *list;
    *list = group->next;
    return group;
}

static void push(struct kiln_group **list, struct kiln_group *group)
{
    group->next = *list;
    *list = group;
}

void kiln_worker_destroy(struct kiln_worker *worker)
{
    while (worker->spare)
        kiln_group_destroy(pop(&worker->spare));
    free(worker);
}

static void fail(struct kiln_worker *worker)
{
    if (!atomic_exchange(&worker->job->failed, true))
        *worker->job->fault = worker->fault;
}

static bool has_unclaimed_groups(const struct kiln_emu_job *job)
{
    return atomic_load_explicit(&job->next_group, memory_order_relaxed) < job->group_count;
}

static bool claim(struct kiln_worker *worker)
{
    struct kiln_emu_job *job = worker->job;
    if (worker->next_group >= worker->end_group) {
        worker->next_group = atomic_fetch_add_explicit(&job->next_group, job->groups_per_claim, memory_order_relaxed);
        worker->end_group = KILN_MIN(worker->next_group + job->groups_per_claim, job->group_count);
    }
    return worker->next_group < worker->end_group;
}

static bool run_out_of_memory(struct kiln_worker *worker)
{
    kiln_fault(&worker->fault, KILN_EMU_OUT_OF_MEMORY, "ran out of host memory for its registers and scratch");
    fail(worker);
    return false;
}

static bool take_seat(struct kiln_group *group, struct kiln_worker *worker)
{
    struct kiln_emu_job *job = worker->job;
    group->seat = job->next_seat < job->seat_count ? job->next_seat++ : job->seat_count;
    if (group->seat >= job->seat_count)
        return false;
    group->has_seat = kiln_group_furnish(group, worker);
    return group->has_seat || run_out_of_memory(worker);
}

/* Makes another group resident, if there is one and it can have scratch. */
static bool admit(struct kiln_worker *worker)
{
    if (worker->next_group >= worker->end_group && !has_unclaimed_groups(worker->job))
        return false;
    if (!worker->spare && !(worker->spare = kiln_group_create()))
        return run_out_of_memory(worker);
    if (!(worker->spare->has_seat || take_seat(worker->spare, worker)) || !claim(worker))
        return false;
    kiln_group_start(worker->spare, worker->job, worker->next_group++);
    push(&worker->resident, pop(&worker->spare));
    return true;
}

static void add_stop(struct kiln_emu_fault *fault, const struct kiln_wave *wave)
{
    bool is_at_barrier = wave->status == KILN_WAVE_AT_BARRIER && wave->last_barrier;
    uint64_t pc = is_at_barrier ? wave->last_barrier->pc : wave->pc;
    for (struct kiln_emu_stop *stop = fault->stops; stop < fault->stops + KILN_COUNT(fault->stops); stop++) {
        if (!stop->wave_count || stop->pc == pc) {
            *stop = (struct kiln_emu_stop){stop->wave_count + 1, is_at_barrier, pc, wave->calls};
            return;
        }
    }
}

static void time_out(struct kiln_worker *worker)
{
    const struct kiln_group *group = worker->resident;
    struct kiln_emu_fault *fault = &worker->fault;
    kiln_fault(fault, KILN_EMU_TIMED_OUT, "ran for longer than %u s",
               (unsigned)(worker->job->dispatch.environment.time_limit / KILN_NS_PER_SECOND));
    fault->entry = worker->job->dispatch.entry;
    memcpy(fault->group, group->id, sizeof fault->group);
    for (uint32_t i = 0; i < group->wave_count; i++)
        if (group->waves[i].status != KILN_WAVE_ENDED)
            add_stop(fault, &group->waves[i]);
    fail(worker);
}

static void run_round(struct kiln_worker *worker)
{
    if (worker->job->deadline && kiln_clock_now() > worker->job->deadline) {
        time_out(worker);
        return;
    }
    unsigned resident_count = 0;
    bool someone_waits = false;
    for (struct kiln_group **link = &worker->resident; *link;) {
        enum kiln_group_outcome outcome = kiln_group_advance(*link, worker);
        if (outcome == KILN_GROUP_FAULTED) {
            fail(worker);
            return;
        }
        if (outcome == KILN_GROUP_DONE) {
            if (worker->job->dispatch.environment.watcher)
                worker->job->dispatch.environment.watcher->end_group(*link);
            push(&worker->spare, pop(link));
            continue;
        }
        someone_waits |= outcome == KILN_GROUP_WAITING;
        resident_count++;
        link = &(*link)->next;
    }
    if (someone_waits && !(resident_count < MAX_RESIDENT_GROUPS && admit(worker)))
        kiln_thread_yield();
}

static bool may_go_on(struct kiln_worker *worker)
{
    const atomic_bool *cancel = worker->job->dispatch.environment.cancel;
    kiln_view_give_way(&worker->view);
    if (cancel && atomic_load_explicit(cancel, memory_order_relaxed)) {
        kiln_fault(&worker->fault, KILN_EMU_CANCELLED, "was cancelled");
        fail(worker);
    }
    return !atomic_load_explicit(&worker->job->failed, memory_order_relaxed);
}

/* Keeps one group's memory for the next job. */
static void tidy(struct kiln_worker *worker)
{
    while (worker->resident)
        push(&worker->spare, pop(&worker->resident));
    while (worker->spare && worker->spare->next)
        kiln_group_destroy(pop(&worker->spare));
    if (worker->spare)
        worker->spare->has_seat = false;
    kiln_view_clear(&worker->view);
}

void kiln_worker_run(struct kiln_worker *worker, struct kiln_emu_job *job, bool is_owner)
{
    /* The application's thread may flush denormals, round otherwise, or trap. */
    fenv_t host_environment;
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);

    worker->job = job;
    worker->next_group = worker->end_group = worker->steps_run = 0;
    for (bool may_ask = is_owner; may_go_on(worker) && (worker->resident || admit(worker));) {
        if (may_ask && worker->steps_run >= STEPS_BEFORE_HELP && has_unclaimed_groups(job)) {
            kiln_pool_ask_for_help(job);
            may_ask = false;
        }
        run_round(worker);
    }
    tidy(worker);
    fesetenv(&host_environment);
}
