#include "runtime/queue/precedence.h"

#include <stdlib.h>

#include "runtime/queue/queue.h"

static struct kiln_past known_to_host, newest;

void kiln_past_join(struct kiln_past *past, const struct kiln_past *other)
{
    for (size_t i = 0; past && other && i < KILN_CHAIN_COUNT; i++)
        past->turns[i] = KILN_MAX(past->turns[i], other->turns[i]);
}

void kiln_precedence_disclose(const struct kiln_past *past)
{
    kiln_past_join(&known_to_host, past);
}

bool kiln_precedence_begin(struct kiln_event *event, bool follows_all)
{
    if (!event->context->keeps_precedence)
        return true;
    if (!(event->past = malloc(sizeof *event->past)))
        return false;
    *event->past = known_to_host;
    if (event->queue)
        kiln_past_join(event->past, follows_all ? &event->queue->pasts.ended : &event->queue->pasts.floor);
    return true;
}

struct kiln_turn kiln_precedence_end(struct kiln_command *command)
{
    struct kiln_event *event = command->event;
    unsigned chain = 0;
    while (chain + 1 < KILN_CHAIN_COUNT && event->past->turns[chain] < newest.turns[chain])
        chain++;
    event->past->turns[chain] = ++newest.turns[chain];
    kiln_past_join(&event->queue->pasts.ended, event->past);
    if (event->type == CL_COMMAND_BARRIER)
        kiln_past_join(&event->queue->pasts.floor, event->past);
    return (struct kiln_turn){chain, newest.turns[chain]};
}
