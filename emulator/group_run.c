#include "emulator/group.h"
#include "emulator/watcher.h"
#include "os/clock.h"

enum {
    STEPS_PER_TURN = 4096,
    ROUNDS_PER_PROBE = 16,
    /* A loop that counts its tries cannot be told from work, so a long-running group counts as waiting now and then. */
    ROUNDS_PER_DOUBT = 4096,
    LONGEST_SPIN_LOOP = 64, /* in blocks */
};

/* Time for the host or another dispatch to do whatever a spinning wave waits for. */
#define BARRIER_PATIENCE (2 * KILN_NS_PER_SECOND)

static bool wants_to_run(const struct kiln_wave *wave)
{
    return wave->status == KILN_WAVE_RUNNING || wave->status == KILN_WAVE_YIELDED;
}

/* Makes `first` lead those after it that are about to run the same block, up to its team's present size. */
KILN_INLINE void muster(struct kiln_wave *first, const struct kiln_block *block)
{
    uint32_t size = 1;
    for (struct kiln_wave *wave = first + 1; size < first->team_size; wave++, size++) {
        if (wave->pc != block->pc || !wants_to_run(wave) || kiln_state_of(wave) != block->state)
            break;
        wave->status = KILN_WAVE_RUNNING;
        wave->pc = block->end;
    }
    first->pc = block->end;
    kiln_lead(first, size);
}

/* Gives a measure of the work done by each wave. */
KILN_INLINE uint32_t run_block(struct kiln_wave *team, struct kiln_code *code)
{
    const struct kiln_block *block = kiln_code_next(code, team);
    if (!block)
        return 0;
    muster(team, block);
    if (__builtin_expect(team->watcher != NULL, 0))
        team->watcher->run_block(team, block);
    else
        kiln_run_steps(team, block);
    return block->step_count + 1;
}

/* Waves that go another way drop out of the team, and have their turn next. */
static uint32_t take_turn(struct kiln_wave *first, const struct kiln_group *group, struct kiln_code *code)
{
    uint32_t steps = 0;
    first->team_size = KILN_MIN(first->largest_team, group->wave_count - first->index);
    first->status = KILN_WAVE_RUNNING;
    while (first->status == KILN_WAVE_RUNNING && steps < STEPS_PER_TURN)
        steps += run_block(first, code);
    return steps * first->team_size;
}

static uint64_t fingerprint_rows(const struct kiln_wave *wave, unsigned first, unsigned count, uint64_t sum)
{
    uint64_t factor = first + 1;
    for (unsigned row = first; row < first + KILN_MIN(count, KILN_FIRST_AGPR); row++) {
        for (unsigned lane = 0; lane < wave->width; lane++)
            sum += wave->rows[row][lane] * (factor += 0x9e3779b97f4a7c16);
    }
    return sum;
}

/* Of all the registers that the kernel was given. */
static uint64_t fingerprint(const struct kiln_wave *wave, const struct kiln_emu_dispatch *dispatch)
{
    enum kiln_agprs agprs = wave->generation->agprs;
    unsigned block = dispatch->is_wave32 || agprs == KILN_AGPRS_AFTER_VGPRS ? 8 : 4;
    unsigned total = block * (kiln_bits(dispatch->rsrc1, KILN_RSRC1_VGPR_BLOCKS) + 1), vgpr_count = total;
    if (agprs == KILN_AGPRS_AFTER_VGPRS)
        vgpr_count = KILN_MIN(total, 4 * (kiln_bits(dispatch->rsrc3, KILN_RSRC3_FIRST_AGPR_BLOCK) + 1));
    uint64_t sum = 0;
    for (unsigned i = 0; i < KILN_SGPR_COUNT; i++)
        sum = sum * 0x100000001b3 + wave->sgprs[i];
    sum = fingerprint_rows(wave, 0, vgpr_count, sum);
    return fingerprint_rows(wave, KILN_FIRST_AGPR, agprs == KILN_AGPRS_APART ? total : total - vgpr_count, sum);
}

/* Runs the wave on, to see whether it comes round to the same place with the same registers. */
static bool is_spinning(struct kiln_wave *wave, const struct kiln_emu_job *job)
{
    uint64_t start = wave->pc, before = fingerprint(wave, &job->dispatch);
    wave->team_size = 1;
    for (unsigned blocks = 0; blocks < LONGEST_SPIN_LOOP && wants_to_run(wave); blocks++) {
        run_block(wave, job->code);
        if (wave->pc == start)
            return wants_to_run(wave) && fingerprint(wave, &job->dispatch) == before;
    }
    return false;
}

static struct kiln_wave *first_with(struct kiln_group *group, enum kiln_wave_status status)
{
    for (uint32_t i = 0; i < group->wave_count; i++) {
        if (group->waves[i].status == status)
            return &group->waves[i];
    }
    return NULL;
}

static enum kiln_group_outcome blame(const struct kiln_group *group, const struct kiln_wave *wave,
                                     struct kiln_worker *worker)
{
    const struct kiln_emu_dispatch *dispatch = &worker->job->dispatch;
    struct kiln_emu_fault *fault = &worker->fault;
    *fault = *wave->fault;
    fault->in_wave = true;
    fault->entry = dispatch->entry;
    for (unsigned axis = 0; axis < 3; axis++) {
        fault->group[axis] = group->id[axis];
        fault->local_id[axis] = group->local_ids[axis][wave->index * wave->width + wave->faulting_lane];
        fault->global_id[axis] = (uint64_t)group->id[axis] * dispatch->group_size[axis] + fault->local_id[axis];
    }
    return KILN_GROUP_FAULTED;
}

static enum kiln_group_outcome blame_barrier(struct kiln_group *group, struct kiln_worker *worker, const char *why)
{
    struct kiln_wave *wave = first_with(group, KILN_WAVE_AT_BARRIER);
    kiln_wave_fault(wave, wave->last_barrier, kiln_first_lane(kiln_exec(wave)), KILN_EMU_STUCK_BARRIER,
                    "waits at a barrier that cannot complete, because others of its group %s", why);
    return blame(group, wave, worker);
}

/* Whether nothing in the whole job has got anywhere for a long time. */
static bool has_lost_patience(struct kiln_group *group, const struct kiln_emu_job *job)
{
    uint64_t now = kiln_clock_now(), progress = job->signs_of_life + KILN_MIN(job->next_group, job->group_count);
    if (!group->stuck_since || progress != group->progress_seen) {
        group->stuck_since = now;
        group->progress_seen = progress;
    }
    return now - group->stuck_since > BARRIER_PATIENCE;
}

static enum kiln_group_outcome probe(struct kiln_group *group, struct kiln_worker *worker)
{
    struct kiln_emu_job *job = worker->job;
    group->is_spinning = false;
    for (uint32_t i = 0; i < group->wave_count; i++) {
        struct kiln_wave *wave = &group->waves[i];
        if (!wants_to_run(wave) || is_spinning(wave, job))
            continue;
        if (wave->status == KILN_WAVE_FAULTED)
            return blame(group, wave, worker);
        job->signs_of_life++;
        return group->long_rounds % ROUNDS_PER_DOUBT ? KILN_GROUP_BUSY : KILN_GROUP_WAITING;
    }
    group->is_spinning = true;
    if (first_with(group, KILN_WAVE_AT_BARRIER) && has_lost_patience(group, job))
        return blame_barrier(group, worker, "are in an endless loop");
    return KILN_GROUP_WAITING;
}

/* Lets go the waves that wait for no barrier after the one that all have signalled. Gives how many there were. */
static uint32_t release(struct kiln_group *group, uint64_t signalled_by_all)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < group->wave_count; i++) {
        struct kiln_wave *wave = &group->waves[i];
        if (wave->status == KILN_WAVE_AT_BARRIER && wave->barriers_signalled <= signalled_by_all) {
            wave->status = KILN_WAVE_RUNNING;
            group->stuck_since = 0;
            count++;
        }
    }
    return count;
}

enum kiln_group_outcome kiln_group_advance(struct kiln_group *group, struct kiln_worker *worker)
{
    struct kiln_emu_job *job = worker->job;
    for (uint32_t i = 0; i < group->wave_count && !group->is_spinning; i++) {
        if (wants_to_run(&group->waves[i])) {
            worker->steps_run += take_turn(&group->waves[i], group, job->code);
            i += group->waves[i].team_size - 1;
        }
    }

    uint32_t ended = 0, waiting = 0;
    uint64_t signalled_by_all = UINT64_MAX;
    for (uint32_t i = 0; i < group->wave_count; i++) {
        const struct kiln_wave *wave = &group->waves[i];
        if (wave->status == KILN_WAVE_FAULTED)
            return blame(group, wave, worker);
        ended += wave->status == KILN_WAVE_ENDED;
        waiting += wave->status == KILN_WAVE_AT_BARRIER;
        if (wave->status != KILN_WAVE_ENDED || job->dispatch.environment.strict_barriers)
            signalled_by_all = KILN_MIN(signalled_by_all, wave->barriers_signalled);
    }
    if (ended == group->wave_count)
        return KILN_GROUP_DONE;
    if (waiting && release(group, signalled_by_all))
        return KILN_GROUP_BUSY;
    if (ended + waiting == group->wave_count)
        return blame_barrier(group, worker, "have ended without reaching it (undefined, though a GPU lets it pass)");
    return group->is_spinning || ++group->long_rounds % ROUNDS_PER_PROBE == 0 ? probe(group, worker) : KILN_GROUP_BUSY;
}
