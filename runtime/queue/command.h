/* A command, and the graph that says when it may start. */
#pragma once

#include "runtime/memory/mem.h"
#include "runtime/queue/event.h"

struct kiln_command;

/* What a command does to a box of a memory object. */
struct kiln_touch {
    struct kiln_mem *mem; /* NULL for nothing */
    struct kiln_window window;
    struct kiln_extent extent;
    enum kiln_use use;
};

struct kiln_command_kind {
    /* Optional: does the work. A kernel launch has none, and goes to its queue's stream instead. */
    cl_int (*run)(struct kiln_command *command, struct kiln_device *device);
    /* Optional: releases what the command holds, even if it is half built. */
    void (*finish)(struct kiln_command *command);
    /* For each index below the command's `touch_count`. */
    struct kiln_touch (*touch)(const struct kiln_command *command, size_t index);
};

struct kiln_dependency {
    struct kiln_link link;     /* among the dependents of `before` */
    struct kiln_event *before; /* retained; NULL once it has ended */
    struct kiln_command *after;
    bool is_listed; /* it came from a wait list, so its failure is that of `after` too */
    bool is_passed;
};

/* For a map or an unmap. */
enum kiln_mapping { KILN_NO_MAPPING, KILN_MAPPING_READ_ONLY, KILN_MAPPING_WRITABLE };

/* The first member of a larger struct from malloc(). Once it is enqueued, the scheduler's lock guards these fields. */
struct kiln_command {
    const struct kiln_command_kind *kind;
    struct kiln_event *event;
    struct kiln_link in_queue; /* among the commands that have not ended */
    struct kiln_link in_stage; /* among the ready ones, or those on the GPU */
    struct kiln_dependency *dependencies;
    size_t dependency_count, blocker_count;
    size_t touch_count;
    struct kiln_marks *variables; /* of a program that has some, which the command may read and write */
    bool reaches_host;            /* what it reads goes to the application */
    bool has_hidden_output;       /* it may write SVM that it does not name */
    enum kiln_mapping mapping;
    bool is_blocking;
    bool follows_all; /* a marker or barrier that waits for all before it */
    bool is_doomed;   /* an event in its wait list has failed */
};

/* `size` is that of the larger struct, which starts as zeros. NULL if memory ran out. */
void *kiln_command_create(const struct kiln_command_kind *kind, size_t size);
/* A command that does nothing, as a marker does. */
struct kiln_command *kiln_command_create_empty(void);
void kiln_command_finish(struct kiln_command *command);
/* For one that was never enqueued. */
void kiln_command_discard(struct kiln_command *command);

/* The rest need the scheduler's lock. */

/* Makes room for that many dependencies, and holds the command back until kiln_command_let_go(). */
bool kiln_command_hold(struct kiln_command *command, size_t dependency_count);
void kiln_command_depend(struct kiln_command *command, struct kiln_event *before, bool is_listed);
void kiln_command_let_go(struct kiln_command *command);
/* Frees a finished command. Its queue must have another reference. */
void kiln_command_free(struct kiln_command *command);

/* The event has ended. */
void kiln_dependents_release(struct kiln_event *event);
/* The event's launch is on the GPU, so launches that will follow it through the same ring need not wait here. */
void kiln_dependents_release_launches(struct kiln_event *event);
