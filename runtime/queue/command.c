#include "runtime/queue/command.h"

#include <stdlib.h>

#include "runtime/queue/damage.h"
#include "runtime/queue/launch.h"
#include "runtime/queue/queue.h"

void *kiln_command_create(const struct kiln_command_kind *kind, size_t size)
{
    struct kiln_command *command = calloc(1, size);
    if (command)
        command->kind = kind;
    return command;
}

struct kiln_command *kiln_command_create_empty(void)
{
    static const struct kiln_command_kind empty = {0};
    return kiln_command_create(&empty, sizeof(struct kiln_command));
}

void kiln_command_finish(struct kiln_command *command)
{
    if (command->kind->finish)
        command->kind->finish(command);
}

void kiln_command_discard(struct kiln_command *command)
{
    kiln_command_finish(command);
    kiln_command_free(command);
}

bool kiln_command_hold(struct kiln_command *command, size_t dependency_count)
{
    command->blocker_count = 1;
    return dependency_count == 0 || (command->dependencies = calloc(dependency_count, sizeof *command->dependencies));
}

void kiln_command_depend(struct kiln_command *command, struct kiln_event *before, bool is_listed)
{
    if (kiln_event_has_ended(before)) {
        kiln_past_join(command->event->past, before->past);
        if (is_listed && before->status < 0) {
            command->is_doomed = true;
            kiln_damage_inherit(command->event, before);
        }
        return;
    }
    struct kiln_dependency *dependency = &command->dependencies[command->dependency_count++];
    *dependency = (struct kiln_dependency){.before = before, .after = command, .is_listed = is_listed};
    kiln_object_retain(&before->object);
    kiln_list_append(&before->dependents, &dependency->link);
    command->blocker_count++;
}

static void unblock(struct kiln_command *command)
{
    if (--command->blocker_count == 0)
        kiln_queue_make_ready(command->event->queue, command);
}

static void pass(struct kiln_dependency *dependency)
{
    if (dependency->is_passed)
        return;
    dependency->is_passed = true;
    unblock(dependency->after);
}

/* It will not run, so it need not wait out the rest of its list. It keeps its place in the queue's order. */
static void doom(struct kiln_command *command)
{
    command->is_doomed = true;
    for (size_t i = 0; i < command->dependency_count; i++)
        if (command->dependencies[i].is_listed)
            pass(&command->dependencies[i]);
}

static void pass_if_in_same_ring(struct kiln_dependency *dependency)
{
    struct kiln_command *after = dependency->after;
    if (dependency->before->is_on_gpu && after->event->queue == dependency->before->queue && kiln_launch_of(after))
        pass(dependency);
}

void kiln_command_let_go(struct kiln_command *command)
{
    for (size_t i = 0; i < command->dependency_count; i++)
        pass_if_in_same_ring(&command->dependencies[i]);
    if (command->is_doomed)
        doom(command);
    unblock(command);
}

static void cut(struct kiln_dependency *dependency)
{
    kiln_list_remove(&dependency->link);
    kiln_event_release(dependency->before);
    dependency->before = NULL;
}

void kiln_command_free(struct kiln_command *command)
{
    for (size_t i = 0; i < command->dependency_count; i++)
        cut(&command->dependencies[i]);
    kiln_event_release(command->event);
    free(command->dependencies);
    free(command);
}

void kiln_dependents_release(struct kiln_event *event)
{
    while (!kiln_list_is_empty(&event->dependents)) {
        struct kiln_dependency *dependency = KILN_CONTAINER_OF(event->dependents.next, struct kiln_dependency, link);
        kiln_past_join(dependency->after->event->past, event->past);
        if (event->status < 0 && dependency->is_listed) {
            kiln_damage_inherit(dependency->after->event, event);
            if (!dependency->after->is_doomed)
                doom(dependency->after);
        }
        pass(dependency);
        cut(dependency);
    }
}

void kiln_dependents_release_launches(struct kiln_event *event)
{
    event->is_on_gpu = true;
    KILN_LIST_FOR_EACH (link, &event->dependents)
        pass_if_in_same_ring(KILN_CONTAINER_OF(link, struct kiln_dependency, link));
}
