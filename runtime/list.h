/* A circular list whose links lie inside its items. The head is a link too. */
#pragma once

#include <stdbool.h>

#include "base/macros.h"

struct kiln_link {
    struct kiln_link *previous, *next;
};

static inline void kiln_list_init(struct kiln_link *list)
{
    list->previous = list->next = list;
}

static inline bool kiln_list_is_empty(const struct kiln_link *list)
{
    return list->next == list;
}

static inline void kiln_list_append(struct kiln_link *list, struct kiln_link *link)
{
    *link = (struct kiln_link){list->previous, list};
    list->previous->next = link;
    list->previous = link;
}

/* Leaves the link as an empty list, so removing it again does nothing. */
static inline void kiln_list_remove(struct kiln_link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    kiln_list_init(link);
}

/* The body must not remove `link`. */
#define KILN_LIST_FOR_EACH(link, list) for (struct kiln_link *link = (list)->next; link != (list); link = link->next)
