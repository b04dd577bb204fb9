#include "amdgpu/selection.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { LONGEST_NAME = 63, SHORTEST_PART = 3 };
/* What a typo adds to the distance between names. A slip is a likely one: two letters swapped, or a name cut short. */
enum { SLIP = 1, EDIT = 2, FARTHEST_TYPO = 2 * EDIT };

/* A name without what people vary: letter case, spacing, punctuation and the brand. */
struct key {
    char text[LONGEST_NAME + 1];
};

static struct key key_of(struct kiln_span name)
{
    struct key key = {""};
    size_t size = 0;
    for (size_t i = 0; i < name.size && size < LONGEST_NAME; i++) {
        char c = ((const char *)name.data)[i];
        if (c >= 'A' && c <= 'Z')
            key.text[size++] = (char)(c - 'A' + 'a');
        else if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9'))
            key.text[size++] = c;
    }
    static const char *const before[] = {"amd", "radeon", "tm", "instinct", "rx"};
    static const char *const after[] = {"graphics", "series"};
    for (size_t i = 0; i < KILN_COUNT(after); i++)
        if (kiln_ends_with(key.text, after[i]))
            key.text[strlen(key.text) - strlen(after[i])] = '\0';
    const char *model = key.text;
    for (size_t i = 0; i < KILN_COUNT(before); i++)
        model += kiln_starts_with(model, before[i]) ? strlen(before[i]) : 0;
    /* A W7900 is always a Pro, but a Pro Vega 20 is not a Vega 20. */
    model += kiln_starts_with(model, "prow") ? strlen("pro") : 0;
    memmove(key.text, model, strlen(model) + 1);
    return key;
}

static unsigned edit_distance(const char *a, const char *b)
{
    unsigned costs[LONGEST_NAME + 1][LONGEST_NAME + 1];
    size_t a_size = strlen(a), b_size = strlen(b);
    for (size_t i = 0; i <= a_size; i++)
        for (size_t j = 0; j <= b_size; j++) {
            unsigned cost = (unsigned)(i + j) * EDIT;
            if (i && j)
                cost = KILN_MIN(KILN_MIN(costs[i - 1][j], costs[i][j - 1]) + EDIT,
                                costs[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : EDIT));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost = KILN_MIN(cost, costs[i - 2][j - 2] + SLIP);
            costs[i][j] = cost;
        }
    return costs[a_size][b_size];
}

static unsigned distance_to(const char *typed, const char *known)
{
    if (strcmp(typed, known) == 0)
        return 0;
    bool is_part = strlen(typed) >= SHORTEST_PART && (kiln_starts_with(known, typed) || kiln_ends_with(known, typed));
    return is_part ? SLIP : edit_distance(typed, known);
}

/* Looks for one name, and remembers the nearest of those that it is not. */
struct search {
    struct key wanted;
    unsigned distance;
    char nearest[LONGEST_NAME + 1];
};

static bool matches(struct search *search, struct kiln_span name)
{
    if (!name.size)
        return false;
    struct key key = key_of(name);
    unsigned distance = distance_to(search->wanted.text, key.text);
    if (distance < search->distance) {
        search->distance = distance;
        snprintf(search->nearest, sizeof search->nearest, "%.*s", KILN_SPAN(name));
    }
    return distance == 0;
}

static bool names_target(struct search *search, const struct kiln_target *target)
{
    const char *const lists[] = {target->name, target->code_name, target->board.name, target->other_names};
    for (size_t i = 0; i < KILN_COUNT(lists); i++) {
        const char *cursor = lists[i];
        for (struct kiln_span name; kiln_next_item(&cursor, ",", &name);)
            if (matches(search, name))
                return true;
    }
    return false;
}

static bool names_group_of(struct search *search, const struct kiln_target *target)
{
    char generation[16], series[16], chips[LONGEST_NAME + 1] = "";
    snprintf(generation, sizeof generation, "gfx%u", target->major);
    snprintf(series, sizeof series, "gfx%u%ux", target->major, target->minor);
    /* "Navi 31" is also "Navi 3x" and "Navi". */
    size_t word = strcspn(target->code_name, "123456789");
    if (target->code_name[word])
        snprintf(chips, sizeof chips, "%.*sx", (int)word + 1, target->code_name);
    /* "rdna3.5" is also "rdna3" and "rdna". */
    const char *family = target->generation->name;
    const struct kiln_span groups[] = {
        kiln_span_of("all"),
        kiln_span_of(generation),
        kiln_span_of(series),
        kiln_span_of(chips),
        kiln_span_trim((struct kiln_span){chips, *chips ? word : 0}),
        kiln_span_of(family),
        {family, strcspn(family, ".")},
        {family, strcspn(family, "123456789")},
    };
    for (size_t i = 0; i < KILN_COUNT(groups); i++)
        if (matches(search, groups[i]))
            return true;
    return false;
}

static void add_id(struct kiln_selection *selection, struct kiln_target_id id, bool by_group)
{
    for (size_t i = 0; i < selection->count; i++) {
        if (kiln_target_ids_equal(selection->items[i].id, id)) {
            selection->items[i].by_group &= by_group;
            return;
        }
    }
    if (selection->count < KILN_SELECTION_CAPACITY) {
        selection->items[selection->count].id = id;
        selection->items[selection->count++].by_group = by_group;
    }
}

static bool add_name(struct kiln_selection *selection, struct kiln_span item, struct kiln_reason *reason)
{
    char text[LONGEST_NAME + 1];
    snprintf(text, sizeof text, "%.*s", (int)KILN_MIN(item.size, LONGEST_NAME), (const char *)item.data);
    const char *after_triple = strstr(text, "amdhsa--");
    const char *name = after_triple ? after_triple + strlen("amdhsa--") : text;
    const char *modes = name + strcspn(name, ":");

    struct search search = {.wanted = key_of((struct kiln_span){name, (size_t)(modes - name)}), .distance = UINT_MAX};
    bool found = false;
    for (size_t i = 0; kiln_target_at(i) && item.size <= LONGEST_NAME; i++) {
        const struct kiln_target *target = kiln_target_at(i);
        /* A generic target comes only by its own name, since a group has its members already. */
        bool is_generic = target->flags & KILN_TARGET_GENERIC;
        bool by_name = is_generic ? matches(&search, kiln_span_of(target->name)) : names_target(&search, target);
        if (!by_name && (is_generic || !names_group_of(&search, target)))
            continue;
        char spelled[2 * sizeof text];
        snprintf(spelled, sizeof spelled, "%s%s", target->name, modes);
        struct kiln_target_id id;
        if (!kiln_target_id_parse(spelled, &id, reason))
            return false;
        add_id(selection, id, !by_name);
        found = true;
    }
    if (!found && search.distance <= KILN_MIN(FARTHEST_TYPO, strlen(search.wanted.text) / SHORTEST_PART * EDIT))
        return kiln_refuse(reason, "unknown target \"%s\"; did you mean \"%s\"? `kiln targets` lists them all", text,
                           search.nearest);
    return found || kiln_refuse(reason, "unknown target \"%s\"; `kiln targets` lists the known ones", text);
}

/* Products have spaces in their names, so a space separates only ids: "gfx900 gfx906". */
static struct kiln_span take_name(struct kiln_span *item)
{
    const char *text = item->data;
    size_t size = 0;
    while (size < item->size && text[size] != ' ')
        size++;
    struct kiln_span rest = kiln_span_trim((struct kiln_span){text + size, item->size - size});
    bool are_ids = kiln_starts_with(key_of(*item).text, "gfx") && kiln_starts_with(key_of(rest).text, "gfx");
    struct kiln_span name = {text, are_ids ? size : item->size};
    *item = are_ids ? rest : (struct kiln_span){0};
    return name;
}

bool kiln_selection_add(struct kiln_selection *selection, const char *list, struct kiln_reason *reason)
{
    bool all_known = true;
    for (struct kiln_span item; kiln_next_item(&list, ",;", &item);)
        while (item.size)
            all_known &= add_name(selection, take_name(&item), all_known ? reason : NULL);
    return all_known;
}
