/* A part's text. What clang numbers through the whole program is numbered anew, so that the rest leaves no trace. */
#include <stdlib.h>

#include "compiler/parts/division.h"

struct writer {
    const struct kiln_division *division;
    size_t *numbers; /* for each item, from 1; 0 if it keeps its name */
    struct kiln_text *text;
};

/* Every part that has such a variable defines it, and the linker keeps one. Other linkages allow that as they are. */
static bool needs_merging(const struct kiln_division *division, size_t index)
{
    const struct kiln_item *item = &division->graph.items[index];
    return item->kind == KILN_ITEM_VARIABLE && division->sharers[index] > 1 &&
           !kiln_item_is(item, "external extern_weak available_externally linkonce linkonce_odr weak weak_odr common");
}

static bool is_numbered(const struct kiln_division *division, size_t index)
{
    const struct kiln_item *item = &division->graph.items[index];
    if (item->kind == KILN_ITEM_VARIABLE)
        return kiln_item_is(item, "private") && !needs_merging(division, index);
    return item->kind == KILN_ITEM_ATTRIBUTES || item->kind == KILN_ITEM_NODE ||
           kiln_span_begins(item->name, "@__kiln_printf.");
}

static const char *end_of(const struct kiln_item *item)
{
    return (const char *)item->text.data + item->text.size;
}

/* A stretch of the item's text. */
static void copy(const struct writer *writer, const struct kiln_item *item, const char *at, const char *end)
{
    const struct kiln_graph *graph = &writer->division->graph;
    for (size_t i = item->first_use; i < item->end_use; i++) {
        struct kiln_use use = graph->uses[i];
        if (!use.at || use.at < at || use.at >= end || !writer->numbers[use.item])
            continue;
        kiln_text_append(writer->text, at, (size_t)(use.at + 1 - at));
        kiln_text_printf(writer->text, "%s%zu", *use.at == '@' ? "local-" : "", writer->numbers[use.item]);
        at = use.at + graph->items[use.item].name.size;
    }
    kiln_text_append(writer->text, at, (size_t)(end - at));
}

/* A variable's attributes, such as a block's, come after all that has a comma. */
static const char *end_of_properties(const struct kiln_item *variable)
{
    struct kiln_span last = kiln_ir_last_token(variable->text);
    return kiln_span_begins(last, "#") ? (const char *)last.data - 1 : end_of(variable);
}

static void write_merged(const struct writer *writer, const struct kiln_item *variable)
{
    const char *at = variable->text.data;
    kiln_ir_seek(&at, "=");
    bool is_local = kiln_item_is(variable, "private internal");
    if (is_local)
        kiln_ir_token(&at);
    kiln_text_printf(writer->text, "$%.*s = comdat any\n%.*s = %s", KILN_SPAN(kiln_span_after(variable->name, 1)),
                     KILN_SPAN(variable->name), is_local ? "linkonce_odr hidden" : "weak_odr");
    copy(writer, variable, at, end_of_properties(variable));
    kiln_text_add(writer->text, ", comdat");
    copy(writer, variable, end_of_properties(variable), end_of(variable));
}

void kiln_part_write(const struct kiln_division *division, const struct kiln_part *part, struct kiln_text *text)
{
    const struct kiln_item *items = division->graph.items;
    struct writer writer = {division, calloc(division->graph.item_count, sizeof *writer.numbers), text};
    text->failed |= !writer.numbers;
    if (!writer.numbers)
        return;
    size_t counts[KILN_ITEM_KIND_COUNT] = {0}, names = 0;
    for (const size_t *index = part->items; index < part->items + part->item_count; index++)
        if (is_numbered(division, *index))
            writer.numbers[*index] = kiln_span_begins(items[*index].name, "@") ? ++names : ++counts[items[*index].kind];

    for (enum kiln_item_kind kind = 0; kind < KILN_ITEM_KIND_COUNT; kind++) {
        for (const size_t *index = part->items; index < part->items + part->item_count; index++) {
            if (items[*index].kind != kind)
                continue;
            if (needs_merging(division, *index))
                write_merged(&writer, &items[*index]);
            else
                copy(&writer, &items[*index], items[*index].text.data, end_of(&items[*index]));
            kiln_text_add(text, "\n");
        }
    }
    free(writer.numbers);
}
