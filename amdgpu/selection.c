#include "amdgpu/selection.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

enum { LONGEST_NAME = 63, LONGEST_TYPO = 2 };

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
    static const char *const brand[] = {"amd", "radeon", "tm", "instinct", "rx"};
    for (size_t i = 0; i < KILN_COUNT(brand); i++)
        if (kiln_starts_with(key.text, brand[i]))
            memmove(key.text, key.text + strlen(brand[i]), sizeof key.text - strlen(brand[i]));
    return key;
}

static unsigned edit_distance(const char *a, const char *b)
{
    unsigned row[LONGEST_NAME + 1];
    size_t size = strlen(b);
    for (unsigned j = 0; j <= size; j++)
        row[j] = j;
    for (; *a; a++) {
        unsigned diagonal = row[0]++;
        for (size_t j = 1; j <= size; j++) {
            unsigned replaced = diagonal + (*a != b[j - 1]);
            diagonal = row[j];
            row[j] = KILN_MIN(replaced, KILN_MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[size];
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
    unsigned distance = edit_distance(search->wanted.text, key.text);
    if (distance < search->distance) {
        search->distance = distance;
        snprintf(search->nearest, sizeof search->nearest, "%.*s", (int)name.size, (const char *)name.data);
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
    char generation[8];
    snprintf(generation, sizeof generation, "gfx%u", target->major);
    const char *family = target->family;
    /* "rdna3.5" is also "rdna3" and "rdna". */
    const struct kiln_span groups[] = {kiln_span_of("all"),
                                       kiln_span_of(generation),
                                       kiln_span_of(family),
                                       {family, strcspn(family, ".")},
                                       {family, strcspn(family, "123456789")}};
    for (size_t i = 0; i < KILN_COUNT(groups); i++)
        if (matches(search, groups[i]))
            return true;
    return false;
}

static void add_id(struct kiln_selection *selection, struct kiln_target_id id, bool by_group)
{
    for (size_t i = 0; i < selection->count; i++) {
        struct kiln_target_id known = selection->items[i].id;
        if (known.target == id.target && known.sramecc == id.sramecc && known.xnack == id.xnack) {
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
    for (size_t i = 0; i < kiln_target_count && item.size <= LONGEST_NAME; i++) {
        bool by_name = names_target(&search, &kiln_targets[i]);
        if (!by_name && !names_group_of(&search, &kiln_targets[i]))
            continue;
        char spelled[2 * sizeof text];
        snprintf(spelled, sizeof spelled, "%s%s", kiln_targets[i].name, modes);
        struct kiln_target_id id;
        if (!kiln_target_id_parse(spelled, &id, reason))
            return false;
        add_id(selection, id, !by_name);
        found = true;
    }
    if (!found && search.distance <= LONGEST_TYPO && search.distance < strlen(search.wanted.text))
        return kiln_refuse(reason, "unknown target \"%s\"; did you mean \"%s\"? `kiln targets` lists them all", text,
                           search.nearest);
    return found || kiln_refuse(reason, "unknown target \"%s\"; `kiln targets` lists the known ones", text);
}

bool kiln_selection_add(struct kiln_selection *selection, const char *list, struct kiln_reason *reason)
{
    bool all_known = true;
    for (struct kiln_span item; kiln_next_item(&list, ",;", &item);)
        all_known &= add_name(selection, item, all_known ? reason : NULL);
    return all_known;
}
