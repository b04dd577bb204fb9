/* Settings are read from the environment on each call. An empty value counts as unset. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/reason.h"

enum kiln_setting {
#define SETTING(id, ...) KILN_SETTING_##id,
#include "base/settings.def"
#undef SETTING
    KILN_SETTING_COUNT
};

enum kiln_setting_kind {
    KILN_KIND_TEXT,
    KILN_KIND_SWITCH,   /* 0 or 1; also off and on, no and yes, false and true */
    KILN_KIND_NUMBER,   /* a whole number above 0 */
    KILN_KIND_SIZE,     /* bytes, with an optional K, M or G */
    KILN_KIND_FRACTION, /* from 0 to 1, as 0.001 or 1e-3; the value counts parts of KILN_WHOLE */
    KILN_KIND_CHOICE,   /* one of the words in `choices`, whose position is the value */
};

#define KILN_WHOLE UINT64_C(1000000000000000000)

struct kiln_setting_info {
    const char *name;
    enum kiln_setting_kind kind;
    const char *choices, *fallback, *meaning;
};

extern const struct kiln_setting_info kiln_settings[KILN_SETTING_COUNT];

/* What the user set, borrowed; NULL if nothing. */
const char *kiln_setting_text(enum kiln_setting setting);
/* The value of any other kind. An invalid one is logged and gives the default; a missing default is 0. */
uint64_t kiln_setting_value(enum kiln_setting setting);
/* False, with the valid values named, if the user set something that cannot be read. */
bool kiln_setting_check(enum kiln_setting setting, struct kiln_reason *reason);
