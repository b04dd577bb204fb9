#include "runtime/fault.h"

#include <stdlib.h>

static uint64_t last_stamp;

struct kiln_fault *kiln_fault_create(cl_int code)
{
    struct kiln_fault *fault = malloc(sizeof *fault);
    if (fault)
        *fault = (struct kiln_fault){.references = 1, .has_event = true, .code = code};
    return fault;
}

struct kiln_fault *kiln_fault_retain(struct kiln_fault *fault)
{
    fault->references++;
    return fault;
}

void kiln_fault_release(struct kiln_fault *fault)
{
    if (fault && --fault->references == 0)
        free(fault);
}

/* An array with room for one more item: the same, or a larger one in its place. NULL if memory ran out. */
static void *with_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    void *larger = realloc(items, 2 * (count + 1) * item_size);
    if (larger)
        *capacity = 2 * (count + 1);
    return larger;
}

static void stamp_all(const struct kiln_faults *faults)
{
    last_stamp++;
    for (size_t i = 0; i < faults->count; i++)
        faults->items[i]->stamp = last_stamp;
}

static bool add_unless_stamped(struct kiln_faults *faults, struct kiln_fault *fault)
{
    if (fault->stamp == last_stamp || fault->state == KILN_FAULT_SEEN)
        return true;
    struct kiln_fault **items = with_room(faults->items, faults->count, &faults->capacity, sizeof *items);
    if (!items)
        return false;
    faults->items = items;
    items[faults->count++] = kiln_fault_retain(fault);
    fault->stamp = last_stamp;
    return true;
}

bool kiln_faults_add(struct kiln_faults *faults, struct kiln_fault *fault)
{
    return kiln_faults_add_all(faults, &(struct kiln_faults){.items = &fault, .count = 1});
}

bool kiln_faults_add_all(struct kiln_faults *faults, const struct kiln_faults *more)
{
    stamp_all(faults);
    for (size_t i = 0; i < more->count; i++)
        if (!add_unless_stamped(faults, more->items[i]))
            return false;
    return true;
}

void kiln_faults_prune(struct kiln_faults *faults)
{
    bool has_bare[KILN_FAULT_SEEN] = {false};
    size_t kept = 0;
    for (size_t i = 0; i < faults->count; i++) {
        struct kiln_fault *fault = faults->items[i];
        bool is_over = fault->state == KILN_FAULT_SEEN || (fault->state == KILN_FAULT_TOLD && fault->mark_count == 0);
        /* Without marks or an event, one fault stands for all in its state. */
        bool is_bare = !is_over && fault->mark_count == 0 && !fault->has_event;
        if (is_over || (is_bare && has_bare[fault->state])) {
            kiln_fault_release(fault);
            continue;
        }
        has_bare[fault->state] |= is_bare;
        faults->items[kept++] = fault;
    }
    faults->count = kept;
}

void kiln_faults_finish(struct kiln_faults *faults)
{
    for (size_t i = 0; i < faults->count; i++)
        kiln_fault_release(faults->items[i]);
    free(faults->items);
}

bool kiln_marks_find(const struct kiln_marks *marks, size_t start, size_t end, struct kiln_faults *found)
{
    stamp_all(found);
    for (size_t i = 0; i < marks->count; i++) {
        const struct kiln_mark *mark = &marks->items[i];
        if (mark->start < end && start < mark->end && !add_unless_stamped(found, mark->fault))
            return false;
    }
    return true;
}

static bool append_mark(struct kiln_marks *marks, struct kiln_mark mark)
{
    struct kiln_mark *items = with_room(marks->items, marks->count, &marks->capacity, sizeof *items);
    if (!items)
        return false;
    marks->items = items;
    items[marks->count++] = mark;
    kiln_fault_retain(mark.fault)->mark_count++;
    return true;
}

static void remove_mark(struct kiln_marks *marks, size_t index)
{
    struct kiln_fault *fault = marks->items[index].fault;
    marks->items[index] = marks->items[--marks->count];
    fault->mark_count--;
    kiln_fault_release(fault);
}

/*
 * A mark whose fault can no longer be seen outlasts any other, so it tells for those that would lie under it. That
 * keeps the lists short however often a kernel faults.
 */
static bool stand_for(const struct kiln_faults *faults)
{
    for (size_t i = 0; i < faults->count; i++)
        if (faults->items[i]->state == KILN_FAULT_UNTOLD && faults->items[i]->mark_count == 0)
            faults->items[i]->state = KILN_FAULT_TOLD;
    return true;
}

bool kiln_marks_add(struct kiln_marks *marks, size_t start, size_t end, const struct kiln_faults *faults)
{
    last_stamp++;
    for (size_t i = marks->count; i-- > 0;) {
        struct kiln_mark mark = marks->items[i];
        if (mark.fault->state == KILN_FAULT_SEEN) {
            remove_mark(marks, i);
        } else if (mark.start <= start && end <= mark.end) {
            if (!mark.fault->has_event)
                return stand_for(faults);
            mark.fault->stamp = last_stamp;
        }
    }
    for (size_t i = 0; i < faults->count; i++)
        if (faults->items[i]->stamp != last_stamp &&
            !append_mark(marks, (struct kiln_mark){faults->items[i], start, end}))
            return false;
    return true;
}

bool kiln_marks_erase(struct kiln_marks *marks, size_t start, size_t end)
{
    for (size_t i = marks->count; i-- > 0;) {
        struct kiln_mark mark = marks->items[i];
        if (mark.fault->state != KILN_FAULT_SEEN) {
            if (mark.end <= start || end <= mark.start)
                continue;
            if ((mark.start < start && !append_mark(marks, (struct kiln_mark){mark.fault, mark.start, start})) ||
                (end < mark.end && !append_mark(marks, (struct kiln_mark){mark.fault, end, mark.end})))
                return false;
        }
        if (mark.fault->mark_count == 1 && mark.fault->state == KILN_FAULT_UNTOLD)
            mark.fault->state = KILN_FAULT_TOLD; /* nothing of it is left to tell */
        remove_mark(marks, i);
    }
    return true;
}

void kiln_marks_finish(struct kiln_marks *marks)
{
    while (marks->count > 0)
        remove_mark(marks, marks->count - 1);
    free(marks->items);
}
