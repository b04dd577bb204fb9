/*
 * Which commands the application has put before which: by queues, wait lists and its own waits, and never by the
 * order in which they happened to run. It is kept only for the sanitizer. All need the scheduler's lock.
 *
 * Commands are dealt to chains, in which each follows the one before. A past says how much of each chain came before.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct kiln_command;
struct kiln_event;

/* With more commands side by side than this, some count as ordered although they are not. */
enum { KILN_CHAIN_COUNT = 32 };

struct kiln_past {
    uint64_t turns[KILN_CHAIN_COUNT];
};

struct kiln_turn {
    unsigned chain;
    uint64_t number;
};

/* A queue's: what every command that is enqueued now must follow, and all that has ended. */
struct kiln_queue_pasts {
    struct kiln_past floor, ended;
};

static inline bool kiln_past_has(const struct kiln_past *past, struct kiln_turn turn)
{
    return past->turns[turn.chain] >= turn.number;
}

/* Where the order is not kept, pasts are NULL and these two do nothing. */
void kiln_past_join(struct kiln_past *past, const struct kiln_past *other);
/* The application has learned that all this has ended. Its threads are taken to tell each other. */
void kiln_precedence_disclose(const struct kiln_past *past);

/* The application enqueues the event's command, or sets a user event. False if memory ran out. */
bool kiln_precedence_begin(struct kiln_event *event, bool follows_all);
/* All that it waited for has ended, and so has the command. */
struct kiln_turn kiln_precedence_end(struct kiln_command *command);
