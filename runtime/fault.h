/*
 * A command's failure, and the marks that it leaves on memory. A mark counts until the application has seen the status
 * of the command's event, or has replaced the bytes. All but releasing and finishing needs the scheduler's lock.
 */
#pragma once

#include <CL/cl.h>
#include <stdatomic.h>
#include <stdbool.h>

enum kiln_fault_state {
    KILN_FAULT_UNTOLD, /* no call has returned it yet */
    KILN_FAULT_OWED,   /* it has spoiled what cannot be marked, such as the host's memory, so any wait must return it */
    KILN_FAULT_TOLD,   /* only its marks still count */
    KILN_FAULT_SEEN,   /* nothing of it counts */
};

struct kiln_fault {
    atomic_size_t references, mark_count;
    atomic_bool has_event; /* without which it can no longer be seen */
    cl_int code;
    enum kiln_fault_state state;
    uint64_t stamp; /* lets a pass over one list recognise the faults of another */
};

struct kiln_mark {
    struct kiln_fault *fault; /* retained */
    size_t start, end;
};

/* In no order, and they may overlap. Zero is the empty list. */
struct kiln_marks {
    struct kiln_mark *items;
    size_t count, capacity;
};

/* Retained faults, each once. Zero is the empty list. */
struct kiln_faults {
    struct kiln_fault **items;
    size_t count, capacity;
};

/* NULL if memory ran out, as false is below. */
struct kiln_fault *kiln_fault_create(cl_int code);
struct kiln_fault *kiln_fault_retain(struct kiln_fault *fault);
void kiln_fault_release(struct kiln_fault *fault);

bool kiln_faults_add(struct kiln_faults *faults, struct kiln_fault *fault);
bool kiln_faults_add_all(struct kiln_faults *faults, const struct kiln_faults *more);
/* Drops those that no longer count, and those that add nothing to another. */
void kiln_faults_prune(struct kiln_faults *faults);
void kiln_faults_finish(struct kiln_faults *faults);

/* Adds the faults that count somewhere in the range to `found`. */
bool kiln_marks_find(const struct kiln_marks *marks, size_t start, size_t end, struct kiln_faults *found);
bool kiln_marks_add(struct kiln_marks *marks, size_t start, size_t end, const struct kiln_faults *faults);
/* For bytes that have been replaced. */
bool kiln_marks_erase(struct kiln_marks *marks, size_t start, size_t end);
void kiln_marks_finish(struct kiln_marks *marks);
