#include "compiler/parts/graph.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/ir.h"

#define SIGILS "@%!#$"

struct reader {
    struct kiln_graph *graph;
    const struct kiln_item **by_name;
    struct kiln_text uses;
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Takes the next name with one of the sigils, and passes over strings and comments. Empty at `end`. */
static struct kiln_span next_name(const char **cursor, const char *end)
{
    while ((*cursor += strcspn(*cursor, SIGILS "\";")) < end && **cursor) {
        const char *start = *cursor;
        if (*start == ';') {
            *cursor += strcspn(start, "\n");
        } else if (*start == '%' && is_digit(start[1])) {
            ++*cursor; /* most names are these, of values within a function */
        } else if (*start == '"') {
            kiln_ir_token(cursor);
        } else {
            if (*start == '$' && start[1] == '"')
                ++*cursor;
            kiln_ir_token(cursor);
            return (struct kiln_span){start, (size_t)(*cursor - start)};
        }
    }
    return (struct kiln_span){end, 0};
}

static enum kiln_item_kind kind_of(const char *line)
{
    switch (*line) {
    case '%':
        return KILN_ITEM_TYPE;
    case '$':
        return KILN_ITEM_COMDAT;
    case '@':
        return KILN_ITEM_VARIABLE;
    case '!':
        return is_digit(line[1]) ? KILN_ITEM_NODE : KILN_ITEM_LIST;
    default:
        return kiln_starts_with(line, "define ")       ? KILN_ITEM_FUNCTION
               : kiln_starts_with(line, "declare ")    ? KILN_ITEM_DECLARATION
               : kiln_starts_with(line, "attributes ") ? KILN_ITEM_ATTRIBUTES
                                                       : KILN_ITEM_SETTING;
    }
}

/* `rest` gives up the body of a function. */
static struct kiln_item read_item(struct kiln_span line, struct kiln_span *rest)
{
    const char *start = line.data, *at = start;
    struct kiln_item item = {.kind = kind_of(start)};
    bool is_function = item.kind == KILN_ITEM_FUNCTION || item.kind == KILN_ITEM_DECLARATION;
    do
        item.name = next_name(&at, start + line.size);
    while (is_function && item.name.size && !kiln_span_begins(item.name, "@"));
    while (item.kind == KILN_ITEM_FUNCTION && !kiln_span_begins(line, "}") && kiln_take_line(rest, &line))
        continue;
    item.text = (struct kiln_span){start, (size_t)((const char *)line.data - start) + line.size};
    return item;
}

static int by_name(const void *left, const void *right)
{
    struct kiln_span a = (*(const struct kiln_item *const *)left)->name;
    struct kiln_span b = (*(const struct kiln_item *const *)right)->name;
    return a.size != b.size ? (a.size < b.size ? -1 : 1) : memcmp(a.data, b.data, a.size);
}

static void add_use(struct reader *reader, struct kiln_span name, const char *at)
{
    struct kiln_graph *graph = reader->graph;
    const struct kiln_item *key = &(struct kiln_item){.name = name};
    const struct kiln_item **found = bsearch(&key, reader->by_name, graph->item_count, sizeof *found, by_name);
    if (!found)
        return;
    struct kiln_use use = {at, (size_t)(*found - graph->items)};
    kiln_text_append(&reader->uses, &use, sizeof use);
    graph->use_count++;
}

/* The word `comdat` alone means the one of the item's own name. */
static void add_own_comdat(struct reader *reader, const struct kiln_item *item)
{
    char *name = kiln_format("$%.*s", KILN_SPAN(kiln_span_after(item->name, 1)));
    reader->uses.failed |= !name;
    if (name)
        add_use(reader, kiln_span_of(name), NULL);
    free(name);
}

static void find_uses(struct reader *reader, struct kiln_item *item)
{
    const char *at = item->text.data, *end = at + item->text.size;
    item->first_use = reader->graph->use_count;
    for (struct kiln_span name; (name = next_name(&at, end)).size;)
        add_use(reader, name, name.data);
    if (item->kind == KILN_ITEM_VARIABLE || item->kind == KILN_ITEM_FUNCTION)
        add_own_comdat(reader, item);
    item->end_use = reader->graph->use_count;
}

bool kiln_graph_read(struct kiln_graph *out_graph, const struct kiln_text *module)
{
    struct kiln_text items = {0};
    for (struct kiln_span rest = kiln_text_span(module), line; kiln_take_line(&rest, &line);) {
        if (!line.size || kiln_span_begins(line, ";"))
            continue;
        struct kiln_item item = read_item(line, &rest);
        kiln_text_append(&items, &item, sizeof item);
    }
    struct kiln_graph *graph = out_graph;
    *graph = (struct kiln_graph){.items = (void *)items.data, .item_count = items.size / sizeof *graph->items};
    struct reader reader = {graph, .by_name = calloc(graph->item_count + 1, sizeof *reader.by_name)};
    if (!reader.by_name)
        return false;
    for (size_t i = 0; i < graph->item_count; i++)
        reader.by_name[i] = &graph->items[i];
    qsort(reader.by_name, graph->item_count, sizeof *reader.by_name, by_name);
    for (size_t i = 0; i < graph->item_count; i++)
        find_uses(&reader, &graph->items[i]);
    graph->uses = (void *)reader.uses.data;
    free(reader.by_name);
    return !module->failed && !items.failed && !reader.uses.failed;
}

void kiln_graph_finish(struct kiln_graph *graph)
{
    free(graph->items);
    free(graph->uses);
    *graph = (struct kiln_graph){0};
}

bool kiln_item_is(const struct kiln_item *item, const char *words)
{
    const char *at = item->text.data;
    for (struct kiln_span word; (word = kiln_ir_token(&at)).size;) {
        if (kiln_ir_is_among(word, words))
            return true;
        if (item->kind == KILN_ITEM_VARIABLE ? kiln_ir_is_among(word, "global constant") : word.data == item->name.data)
            break;
    }
    return false;
}
