#include "compiler/parts/division.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/record.h"

/* A weight estimates the work after the front end: it counts instructions as if every call were inlined. */
enum {
    LIBRARY_CALL = 20,
    LIGHTEST_PART = 3000, /* about a tenth of a second, beside which a part's fixed cost is small */
    HEAVY_FUNCTION = 1500,
    DEEPEST_CALL = 64,
};
#define HEAVIEST ((uint64_t)1 << 32)
#define NONE SIZE_MAX

/* What is known of an item. A root is a kernel, or one of LLVM's lists such as that of the symbols to keep. */
struct note {
    uint64_t weight; /* 0 until it is weighed */
    bool is_root, is_tie;
    size_t group; /* of a root: an earlier one of its group, or itself. Of any other tie: a root that reaches it */
    size_t part;  /* of a group's first root */
    size_t walk;  /* the last that reached it */
};

/* Roots that must be in one part. */
struct group {
    size_t first_root;
    uint64_t weight;
    struct kiln_digest lot;
};

struct planner {
    struct kiln_division *division;
    const struct kiln_graph *graph;
    struct note *notes;
    size_t *common, common_count; /* what every part has */
    size_t *reached, reached_count, walk;
    struct group *groups;
    size_t group_count;
};

bool kiln_module_is_divisible(const struct kiln_module *module)
{
    size_t kernels = 0;
    for (size_t i = 0; i < module->global_count; i++)
        kernels += module->globals[i].is_kernel;
    /* The back end gives a caller the registers of any function that it may reach, so it must see them all. */
    for (size_t i = 0; kernels > 1 && i < module->call_count; i++) {
        const char *at = module->lines.items[module->calls[i].line];
        if (!module->calls[i].callee && !kiln_ir_seek(&at, "asm").size)
            return false;
    }
    return kernels > 1;
}

/* Those that only carry debug information do not count, so that -g leaves the division as it is. */
static uint64_t count_instructions(struct kiln_span body)
{
    uint64_t count = 0;
    for (struct kiln_span line; kiln_take_line(&body, &line);)
        count += kiln_span_begins(line, "  ") && !kiln_span_begins(line, "    #dbg_") &&
                 !kiln_span_begins(line, "  call void @llvm.dbg.");
    return count;
}

static uint64_t weigh(struct planner *planner, size_t index, unsigned depth)
{
    const struct kiln_item *item = &planner->graph->items[index];
    struct note *note = &planner->notes[index];
    if (item->kind != KILN_ITEM_FUNCTION)
        return item->kind == KILN_ITEM_DECLARATION && !kiln_span_begins(item->name, "@llvm.") ? LIBRARY_CALL : 0;
    if (note->weight || depth == DEEPEST_CALL)
        return note->weight;
    uint64_t weight = note->weight = 1 + count_instructions(item->text);
    for (size_t use = item->first_use; use < item->end_use; use++)
        if (planner->graph->uses[use].item != index)
            weight += weigh(planner, planner->graph->uses[use].item, depth + 1);
    return note->weight = KILN_MIN(weight, HEAVIEST);
}

/*
 * Whether all kernels that reach it must be in one part. Other functions are copied, since they will be inlined, and
 * other variables are merged by the linker.
 */
static bool is_tie(struct planner *planner, size_t index)
{
    const struct kiln_item *item = &planner->graph->items[index];
    /* Copies of a heavy function would each be optimised, and inlined where the whole program calls it. */
    if (item->kind == KILN_ITEM_FUNCTION)
        return weigh(planner, index, 0) >= HEAVY_FUNCTION;
    if (item->kind != KILN_ITEM_VARIABLE || kiln_item_is(item, "external"))
        return false;
    /* The optimiser draws conclusions from seeing every use of a static variable. */
    bool is_static = kiln_item_is(item, "internal private") && !kiln_item_is(item, "constant");
    return is_static || kiln_item_is(item, "alias externally_initialized");
}

/* The device libraries may call what the program defines in their place. */
static bool is_common(const struct kiln_item *item)
{
    if (item->kind == KILN_ITEM_SETTING || item->kind == KILN_ITEM_LIST)
        return !kiln_ir_is(item->name, "!llvm.printf.fmts");
    return item->kind != KILN_ITEM_DECLARATION &&
           (kiln_span_begins(item->name, "@__ockl_") || kiln_span_begins(item->name, "@__ocml_") ||
            kiln_span_begins(item->name, "@__oclc_")) &&
           !kiln_item_is(item, "external internal");
}

static void take_notes(struct planner *planner)
{
    const struct kiln_graph *graph = planner->graph;
    for (size_t i = 0; i < graph->item_count; i++) {
        const struct kiln_item *item = &graph->items[i];
        struct note *note = &planner->notes[i];
        bool is_list = item->kind == KILN_ITEM_VARIABLE && kiln_span_begins(item->name, "@llvm.");
        note->is_root = is_list || (item->kind == KILN_ITEM_FUNCTION && kiln_item_is(item, "amdgpu_kernel"));
        note->is_tie |= is_tie(planner, i) || note->is_root;
        note->group = note->is_root ? i : NONE;
        for (size_t use = item->first_use; is_list && use < item->end_use; use++)
            planner->notes[graph->uses[use].item].is_tie = true;
        if (is_common(item))
            planner->common[planner->common_count++] = i;
    }
}

static void reach(struct planner *planner, size_t index)
{
    if (planner->notes[index].walk != planner->walk)
        planner->reached[planner->reached_count++] = index;
    planner->notes[index].walk = planner->walk;
}

static void begin_walk(struct planner *planner)
{
    planner->walk++;
    planner->reached_count = 0;
}

/* The formats are one list, which only parts that print need: a new printf then leaves the others as they are. */
static void reach_formats(struct planner *planner)
{
    for (size_t i = 0; i < planner->graph->item_count; i++)
        if (planner->graph->items[i].kind == KILN_ITEM_LIST)
            reach(planner, i);
}

static void complete_walk(struct planner *planner)
{
    for (size_t i = 0; i < planner->common_count; i++)
        reach(planner, planner->common[i]);
    for (size_t i = 0; i < planner->reached_count; i++) {
        const struct kiln_item *item = &planner->graph->items[planner->reached[i]];
        for (size_t use = item->first_use; use < item->end_use; use++)
            reach(planner, planner->graph->uses[use].item);
        if (kiln_ir_is(item->name, "@__printf_alloc"))
            reach_formats(planner);
    }
}

static size_t first_of_group(struct note *notes, size_t root)
{
    while (notes[root].group != root)
        root = notes[root].group = notes[notes[root].group].group;
    return root;
}

static void tie(struct note *notes, size_t root, size_t reached)
{
    if (notes[reached].group == NONE)
        notes[reached].group = root;
    size_t a = first_of_group(notes, root), b = first_of_group(notes, notes[reached].group);
    notes[KILN_MAX(a, b)].group = KILN_MIN(a, b);
}

/* Returns the weight of them all. */
static uint64_t find_groups(struct planner *planner)
{
    struct note *notes = planner->notes;
    for (size_t root = 0; root < planner->graph->item_count; root++) {
        if (!notes[root].is_root)
            continue;
        begin_walk(planner);
        reach(planner, root);
        complete_walk(planner);
        for (size_t i = 0; i < planner->reached_count; i++)
            if (notes[planner->reached[i]].is_tie)
                tie(notes, root, planner->reached[i]);
    }
    uint64_t total = 0;
    for (size_t root = 0; root < planner->graph->item_count; root++) {
        if (!notes[root].is_root)
            continue;
        size_t first = first_of_group(notes, root);
        /* Until the cuts are made, each group counts as a part. */
        if (first == root) {
            notes[root].part = planner->group_count++;
            planner->groups[notes[root].part] =
                (struct group){root, .lot = kiln_digest_of(planner->graph->items[root].name)};
        }
        planner->groups[notes[first].part].weight += notes[root].weight;
        total += notes[root].weight;
    }
    return total;
}

/*
 * Of the cuts that leave enough on both sides, the one before the group with the lowest lot is made. Even halves would
 * move with every edit, and so change parts that it did not touch.
 */
static void cut(struct planner *planner, const struct group *groups, size_t count, uint64_t weight, uint64_t lightest)
{
    size_t chosen = 0;
    uint64_t before = 0, before_chosen = 0;
    for (size_t i = 0; i < count && weight - before >= lightest; before += groups[i++].weight) {
        if (before >= lightest && (!chosen || memcmp(&groups[i].lot, &groups[chosen].lot, sizeof groups->lot) < 0)) {
            chosen = i;
            before_chosen = before;
        }
    }
    if (chosen) {
        cut(planner, groups, chosen, before_chosen, lightest);
        cut(planner, groups + chosen, count - chosen, weight - before_chosen, lightest);
        return;
    }
    for (size_t i = 0; i < count; i++)
        planner->notes[groups[i].first_root].part = planner->division->count;
    planner->division->parts[planner->division->count++].weight = weight;
}

static bool fill_part(struct planner *planner, size_t number)
{
    struct note *notes = planner->notes;
    struct kiln_part *part = &planner->division->parts[number];
    begin_walk(planner);
    for (size_t root = 0; root < planner->graph->item_count; root++)
        if (notes[root].is_root && notes[first_of_group(notes, root)].part == number)
            reach(planner, root);
    complete_walk(planner);
    part->items = calloc(planner->reached_count + 1, sizeof *part->items);
    for (; part->items && part->item_count < planner->reached_count; part->item_count++) {
        part->items[part->item_count] = planner->reached[part->item_count];
        planner->division->sharers[part->items[part->item_count]]++;
    }
    return part->items;
}

static bool plan(struct planner *planner)
{
    take_notes(planner);
    uint64_t weight = find_groups(planner), lightest = LIGHTEST_PART;
    while (weight / lightest > KILN_MOST_PARTS)
        lightest *= 2;
    cut(planner, planner->groups, planner->group_count, weight, lightest);
    bool is_whole = true;
    for (size_t i = 0; planner->division->count > 1 && i < planner->division->count; i++)
        is_whole &= fill_part(planner, i);
    return is_whole;
}

void kiln_divide(const struct kiln_text *module, struct kiln_division *out_division)
{
    struct kiln_division *division = out_division;
    *division = (struct kiln_division){0};
    bool is_read = kiln_graph_read(&division->graph, module);
    size_t room = division->graph.item_count + 1;
    division->parts = calloc(KILN_MOST_PARTS, sizeof *division->parts);
    division->sharers = calloc(room, sizeof *division->sharers);
    struct planner planner = {
        .division = division,
        .graph = &division->graph,
        .notes = calloc(room, sizeof *planner.notes),
        .common = calloc(room, sizeof *planner.common),
        .reached = calloc(room, sizeof *planner.reached),
        .groups = calloc(room, sizeof *planner.groups),
    };
    bool is_planned = is_read && division->parts && division->sharers && planner.notes && planner.common &&
                      planner.reached && planner.groups && plan(&planner);
    if (!is_planned || division->count < 2)
        kiln_division_finish(division);
    division->failed = !is_planned;
    free(planner.notes);
    free(planner.common);
    free(planner.reached);
    free(planner.groups);
}

void kiln_division_finish(struct kiln_division *division)
{
    for (size_t i = 0; i < division->count; i++)
        free(division->parts[i].items);
    free(division->parts);
    free(division->sharers);
    kiln_graph_finish(&division->graph);
    *division = (struct kiln_division){0};
}
