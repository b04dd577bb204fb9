#include "runtime/queue/damage.h"

#include "runtime/error.h"

enum action { FIND, ERASE, MARK };

/* Goes through a box in as few ranges as it has. `faults` receives what is found, or gives what is marked. */
static bool apply(enum action action, const struct kiln_touch *touch, struct kiln_faults *faults)
{
    struct kiln_marks *marks = &touch->mem->storage->marks;
    struct kiln_window window = touch->window;
    struct kiln_extent extent = touch->extent;
    if (extent.bytes == 0 || (action == MARK ? faults->count : marks->count) == 0)
        return true;
    if (window.has_padding || extent.bytes == window.row_pitch)
        extent = (struct kiln_extent){window.row_pitch * extent.rows, 1, extent.slices};
    if (extent.rows == 1 && extent.bytes == window.slice_pitch)
        extent = kiln_line(extent.bytes * extent.slices);

    for (size_t i = 0; i < extent.rows * extent.slices; i++) {
        size_t start = kiln_window_at(window, (size_t[]){0, i % extent.rows, i / extent.rows}).offset;
        size_t end = start + extent.bytes;
        if (!(action == FIND    ? kiln_marks_find(marks, start, end, faults)
              : action == ERASE ? kiln_marks_erase(marks, start, end)
                                : kiln_marks_add(marks, start, end, faults)))
            return false;
    }
    return true;
}

/* Whether the application can read what the command wrote without another command. */
static bool reaches_host(const struct kiln_command *command)
{
    for (size_t i = 0; i < command->touch_count; i++) {
        struct kiln_touch touch = command->kind->touch(command, i);
        if (touch.mem && touch.use != KILN_USE_READ && touch.mem->storage->in_place)
            return true;
    }
    return command->reaches_host;
}

/* Adds what the command has read to `met`, and passes all of that on to what it has written. */
static bool spread(const struct kiln_command *command, bool has_run, struct kiln_faults *met, bool *out_has_output)
{
    bool is_whole = true;
    if (command->variables && command->variables->count > 0 && has_run)
        is_whole = kiln_marks_find(command->variables, 0, 1, met);
    for (size_t i = 0; i < command->touch_count && has_run; i++) {
        struct kiln_touch touch = command->kind->touch(command, i);
        if (touch.mem && touch.use != KILN_USE_REPLACE)
            is_whole &= apply(FIND, &touch, met);
    }
    for (size_t i = 0; i < command->touch_count; i++) {
        struct kiln_touch touch = command->kind->touch(command, i);
        if (!touch.mem || touch.use == KILN_USE_READ)
            continue;
        *out_has_output = true;
        if (has_run && touch.use == KILN_USE_REPLACE)
            is_whole &= apply(ERASE, &touch, met);
        is_whole &= apply(MARK, &touch, met);
    }
    *out_has_output |= command->variables != NULL;
    if (command->variables && met->count > 0)
        is_whole &= kiln_marks_add(command->variables, 0, 1, met);
    return is_whole;
}

static struct kiln_fault *find_owed(const struct kiln_queue *queue)
{
    for (size_t i = 0; i < queue->faults.count; i++)
        if (queue->faults.items[i]->state == KILN_FAULT_OWED)
            return queue->faults.items[i];
    return NULL;
}

/* The fault, if any, with which a command that went well must fail, because it would vouch for bad data. */
static struct kiln_fault *find_objection(const struct kiln_command *command, const struct kiln_faults *met)
{
    const struct kiln_event *event = command->event;
    if (met->count > 0 && reaches_host(command))
        return met->items[0];
    bool is_fence = event->type == CL_COMMAND_MARKER || event->type == CL_COMMAND_BARRIER;
    return is_fence && command->follows_all && event->is_public ? find_owed(event->queue) : NULL;
}

cl_int kiln_damage_trace(struct kiln_command *command, cl_int error)
{
    struct kiln_event *event = command->event;
    struct kiln_queue *queue = event->queue;
    struct kiln_faults met = {0};
    bool is_whole = true, has_output = false;
    if (command->is_doomed) {
        error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    } else if (error) {
        event->fault = kiln_fault_create(error);
        is_whole = event->is_origin = event->fault != NULL;
    }
    if (event->fault)
        is_whole = kiln_faults_add(&met, event->fault);
    is_whole &= spread(command, !command->is_doomed, &met, &has_output);

    struct kiln_fault *objection = error ? NULL : find_objection(command, &met);
    if (objection) {
        event->fault = kiln_fault_retain(objection);
        error = objection->code;
    }
    if (met.count > 0) {
        bool escapes = (reaches_host(command) && !command->is_blocking) || command->has_hidden_output ||
                       (event->is_origin && !has_output);
        for (size_t i = 0; i < met.count && escapes; i++)
            met.items[i]->state = KILN_FAULT_OWED;
        kiln_faults_prune(&queue->faults);
        is_whole &= kiln_faults_add_all(&queue->faults, &met);
    }
    kiln_faults_finish(&met);
    queue->has_lost_track |= !is_whole;
    return error;
}

void kiln_damage_inherit(struct kiln_event *event, const struct kiln_event *cause)
{
    if (!cause->fault || kiln_event_has_ended(event) || (event->fault && event->fault->state != KILN_FAULT_SEEN))
        return;
    kiln_fault_release(event->fault);
    event->fault = kiln_fault_retain(cause->fault);
}

void kiln_damage_disclose(struct kiln_event *event)
{
    if (event->fault && kiln_event_has_ended(event) && event->fault->state != KILN_FAULT_SEEN)
        event->fault->state = event->is_origin ? KILN_FAULT_SEEN : KILN_FAULT_TOLD;
}

static cl_int tell(struct kiln_queue *queue, bool only_owed)
{
    if (queue->has_lost_track)
        return kiln_fail(CL_OUT_OF_HOST_MEMORY, "a command has failed, and there was no memory to track its effects");
    kiln_faults_prune(&queue->faults);
    cl_int code = CL_SUCCESS;
    for (size_t i = 0; i < queue->faults.count; i++) {
        struct kiln_fault *fault = queue->faults.items[i];
        if (!only_owed || fault->state == KILN_FAULT_OWED) {
            fault->state = KILN_FAULT_TOLD;
            code = code ? code : fault->code;
        }
    }
    return code;
}

cl_int kiln_damage_tell_owed(struct kiln_queue *queue)
{
    /* It is told only once, so not with a code that passes for a lack of memory: programs repeat such a call. */
    return tell(queue, true) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

cl_int kiln_damage_tell_all(struct kiln_queue *queue)
{
    return tell(queue, false);
}
