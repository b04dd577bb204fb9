#include "sanitizer/kinds.h"

#include <stdio.h>

#include "base/settings.h"
#include "os/thread.h"

const struct kiln_finding_kind_info kiln_finding_kinds[KILN_FINDING_KIND_COUNT] = {
#define ROW(id, name, meaning) {name, meaning},
    KILN_FINDING_KINDS(ROW)
#undef ROW
};

static bool is_among(struct kiln_span word, const char *list)
{
    for (struct kiln_span item; kiln_next_item(&list, " ", &item);)
        if (kiln_spans_match(word, item))
            return true;
    return false;
}

bool kiln_kinds_add(uint32_t *kinds, struct kiln_span word, struct kiln_reason *reason)
{
    uint32_t named = kiln_span_is(word, "all") ? KILN_ALL_DETECTORS : 0;
    for (unsigned kind = 0; kind < KILN_FINDING_KIND_COUNT; kind++)
        if (kiln_span_is(word, kiln_finding_kinds[kind].name))
            named = KILN_FINDING_BIT(kind);
    *kinds |= named;
#define NAME(id, name, meaning) name ", "
    return named || kiln_refuse(reason, "\"%.*s\" is no kind of finding; there are " KILN_FINDING_KINDS(NAME) "and all",
                                KILN_SPAN(word));
#undef NAME
}

bool kiln_kinds_parse(const char *list, uint32_t *out_kinds, struct kiln_reason *reason)
{
    *out_kinds = 0;
    for (struct kiln_span word; kiln_next_item(&list, ", ", &word);) {
        if (is_among(word, "1 on yes true"))
            *out_kinds |= KILN_ALL_DETECTORS;
        else if (!is_among(word, "0 off no false") && !kiln_kinds_add(out_kinds, word, reason))
            return false;
    }
    return true;
}

static uint32_t wanted;

/* A slip of the keys must not leave a program unchecked. */
static void read_setting(void)
{
    struct kiln_reason reason;
    if (kiln_kinds_parse(kiln_setting_text(KILN_SETTING_SANITIZE), &wanted, &reason))
        return;
    fprintf(stderr, "kiln: KILN_SANITIZE: %s. Checking for all.\n", reason.text);
    wanted |= KILN_ALL_DETECTORS;
}

uint32_t kiln_sanitizer_kinds(void)
{
    static struct kiln_once once;
    kiln_once(&once, read_setting);
    return wanted;
}
