#include "compiler/crew.h"

/* How long a thread waits for make before it looks whether any task is left. */
enum { MILLISECONDS_FOR_A_TOKEN = 10 };

/* Each thread that gets a place starts the next, so only one is ever waiting in vain. The caller's rank is 0. */
struct hand {
    struct kiln_crew *crew;
    struct kiln_tasks *tasks;
    unsigned rank;
};

bool kiln_tasks_run_next(struct kiln_tasks *tasks)
{
    size_t index = atomic_fetch_add(&tasks->next, 1);
    if (index < tasks->count)
        tasks->run(tasks->context, index);
    return index < tasks->count;
}

/* Lets go of the lock while it waits. */
static bool take_token(struct kiln_crew *crew)
{
    kiln_mutex_unlock(&crew->lock);
    int token = kiln_job_server_take(crew->server, MILLISECONDS_FOR_A_TOKEN);
    kiln_mutex_lock(&crew->lock);
    if (token < 0)
        return false;
    size_t held = crew->tokens.size;
    if (crew->working && crew->working < crew->places)
        kiln_text_append(&crew->tokens, &(unsigned char){(unsigned char)token}, 1);
    if (crew->tokens.size == held)
        kiln_job_server_give(crew->server, token);
    return crew->tokens.size > held;
}

/* With `tasks`, it gives up once all of them have begun. */
static bool take_place(struct kiln_crew *crew, struct kiln_tasks *tasks)
{
    bool has_place = false;
    kiln_mutex_lock(&crew->lock);
    while (!has_place && (!tasks || atomic_load(&tasks->next) < tasks->count)) {
        if (crew->working == crew->places)
            kiln_condition_wait(&crew->place_is_free, &crew->lock);
        else
            has_place = !crew->working || !crew->server || take_token(crew);
    }
    crew->working += has_place;
    kiln_mutex_unlock(&crew->lock);
    return has_place;
}

void kiln_crew_leave(struct kiln_crew *crew)
{
    kiln_mutex_lock(&crew->lock);
    crew->working--;
    if (crew->tokens.size)
        kiln_job_server_give(crew->server, (unsigned char)crew->tokens.data[--crew->tokens.size]);
    kiln_condition_wake_all(&crew->place_is_free);
    kiln_mutex_unlock(&crew->lock);
}

void kiln_crew_return(struct kiln_crew *crew)
{
    take_place(crew, NULL);
}

static void work(void *argument)
{
    const struct hand *hand = argument;
    struct kiln_tasks *tasks = hand->tasks;
    if (hand->rank && !take_place(hand->crew, tasks))
        return;
    struct hand next = {hand->crew, tasks, hand->rank + 1};
    struct kiln_thread thread;
    bool has_help = next.rank < hand->crew->places && atomic_load(&tasks->next) + 1 < tasks->count &&
                    kiln_thread_start(&thread, work, &next);
    while (kiln_tasks_run_next(tasks))
        continue;
    if (hand->rank || has_help)
        kiln_crew_leave(hand->crew);
    if (has_help)
        kiln_thread_join(&thread);
    if (has_help && !hand->rank)
        kiln_crew_return(hand->crew);
}

void kiln_crew_run(struct kiln_crew *crew, struct kiln_tasks *tasks)
{
    work(&(struct hand){crew, tasks, 0});
}
