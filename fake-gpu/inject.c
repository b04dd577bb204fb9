#include "fake-gpu/inject.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static const struct {
    const char *name;
    enum { ONCE, ONWARD, LIMIT, ALWAYS } when;
} kinds[] = {
#define ROW(id, name, when) {name, when},
    FAKE_FAULTS(ROW)
#undef ROW
};

/* Occasions until each fault strikes; 0 if it never will. */
static atomic_long remaining[KILN_COUNT(kinds)];

static bool parse(struct kiln_span item, long *counts)
{
    const char *text = item.data;
    const char *colon = memchr(text, ':', item.size);
    struct kiln_span name = {text, colon ? (size_t)(colon - text) : item.size};
    for (size_t i = 0; i < KILN_COUNT(kinds); i++) {
        if (!kiln_span_is(name, kinds[i].name))
            continue;
        if (!colon) {
            counts[i] = 1;
            return true;
        }
        char *end;
        counts[i] = strtol(colon + 1, &end, 10);
        return kinds[i].when != ALWAYS && counts[i] > 0 && end == text + item.size;
    }
    return false;
}

bool fake_inject(const char *faults)
{
    long counts[KILN_COUNT(kinds)] = {0};
    for (struct kiln_span item; kiln_next_item(&faults, ",", &item);)
        if (!parse(item, counts))
            return false;
    for (size_t i = 0; i < KILN_COUNT(kinds); i++)
        remaining[i] = counts[i];
    return true;
}

bool fake_injected(enum fake_fault fault)
{
    long last = kinds[fault].when == ONCE ? 0 : 1, left = remaining[fault];
    while (left > last && !atomic_compare_exchange_weak(&remaining[fault], &left, left - 1))
        continue;
    return left == 1;
}

uint64_t fake_injected_limit(enum fake_fault fault)
{
    return (uint64_t)remaining[fault];
}
