#include "sanitizer/spot.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/strings.h"
#include "emulator/emulator.h"

struct kept_spot {
    struct kept_spot *next;
    struct kiln_spot spot;
    struct kiln_strings strings;
};

/* Lists that only grow, so that they need no lock. */
static struct kept_spot *_Atomic kept_spots[256];

static bool are_same(const struct kiln_spot *a, const struct kiln_spot *b)
{
    if (strcmp(a->kernel, b->kernel) != 0 || a->note_count != b->note_count)
        return false;
    for (size_t i = 0; i < a->note_count; i++) {
        const struct kiln_note *x = &a->notes[i], *y = &b->notes[i];
        if (x->place.line != y->place.line || x->place.column != y->place.column || x->has_offset != y->has_offset ||
            x->offset != y->offset || strcmp(x->place.file, y->place.file) != 0 || strcmp(x->quote, y->quote) != 0)
            return false;
    }
    return true;
}

static const char *own(struct kept_spot *kept, char *string)
{
    kiln_strings_adopt(&kept->strings, string);
    return kept->strings.failed ? "" : string;
}

static void describe(struct kept_spot *kept, const struct kiln_scene *scene, uint64_t pc,
                     const struct kiln_emu_calls *calls)
{
    struct kiln_places places = {0};
    if (pc)
        places =
            kiln_lines_trace(scene->lines, scene->base, pc, calls ? calls->returns : NULL, calls ? calls->depth : 0);
    struct kiln_spot *spot = &kept->spot;
    *spot = (struct kiln_spot){.kernel = own(kept, strdup(scene->kernel->name)),
                               .note_count = KILN_MAX(places.count, 1),
                               .notes = {{.place.file = "", .quote = ""}}};
    for (size_t i = 0; i < places.count; i++) {
        struct kiln_text quote = {0};
        kiln_lines_quote(scene->lines, places.items[i], &quote);
        spot->notes[i] = (struct kiln_note){.place = places.items[i], .is_call = i > 0, .message = "called from here"};
        spot->notes[i].place.file = own(kept, strdup(places.items[i].file));
        spot->notes[i].quote = own(kept, kiln_text_take(&quote));
    }
    if (pc && !places.count) {
        const char *why = kiln_lines_why_none(scene->lines);
        spot->why_no_lines = why ? own(kept, strdup(why)) : NULL;
        spot->notes[0].has_offset = true;
        spot->notes[0].offset = (int64_t)(pc - scene->base - scene->kernel->code_address);
    }
}

const struct kiln_spot *kiln_spot_of(const struct kiln_scene *scene, uint64_t pc, const struct kiln_emu_calls *calls)
{
    static const struct kiln_spot nowhere = {.kernel = "", .note_count = 1, .notes = {{.place.file = ""}}};
    struct kept_spot *made = calloc(1, sizeof *made);
    if (!made)
        return &nowhere;
    describe(made, scene, pc, calls);

    const struct kiln_note *first = made->spot.notes;
    struct kept_spot *_Atomic *list =
        &kept_spots[(first->place.line + (uint64_t)first->offset / 4) % KILN_COUNT(kept_spots)];
    for (const struct kept_spot *kept = *list; kept; kept = kept->next) {
        if (are_same(&kept->spot, &made->spot)) {
            kiln_strings_finish(&made->strings);
            free(made);
            return &kept->spot;
        }
    }
    made->next = *list;
    while (!atomic_compare_exchange_weak(list, &made->next, made))
        continue;
    return &made->spot;
}
