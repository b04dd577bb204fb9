/* A module's text as the items that it defines or declares, and the places where each names another. */
#pragma once

#include "base/text.h"

/* In the order in which LLVM's parser needs them. */
enum kiln_item_kind {
    KILN_ITEM_SETTING, /* a line without a name, such as the triple */
    KILN_ITEM_TYPE,
    KILN_ITEM_COMDAT,
    KILN_ITEM_VARIABLE, /* or an alias */
    KILN_ITEM_FUNCTION,
    KILN_ITEM_DECLARATION,
    KILN_ITEM_ATTRIBUTES,
    KILN_ITEM_LIST, /* named metadata */
    KILN_ITEM_NODE,
    KILN_ITEM_KIND_COUNT
};

struct kiln_item {
    enum kiln_item_kind kind;
    struct kiln_span name, text; /* the name has its sigil, and the text lacks the last newline */
    size_t first_use, end_use;   /* those in its text, its own name among them */
};

struct kiln_use {
    const char *at; /* NULL where the name is implied */
    size_t item;
};

struct kiln_graph {
    struct kiln_item *items; /* both in the order of the text */
    struct kiln_use *uses;
    size_t item_count, use_count;
};

/* Borrows the text. False if memory runs out; finish the graph either way. */
bool kiln_graph_read(struct kiln_graph *out_graph, const struct kiln_text *module);
void kiln_graph_finish(struct kiln_graph *graph);

/* Whether one of `words` comes before the item's parameters or value, as its linkage does. */
bool kiln_item_is(const struct kiln_item *item, const char *words);
