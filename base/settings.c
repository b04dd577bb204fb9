#include "base/settings.h"

#include "base/log.h"
#include "base/text.h"
#include "os/environment.h"

const struct kiln_setting_info kiln_settings[KILN_SETTING_COUNT] = {
#define SETTING(id, name, kind, choices, fallback, meaning) {name, KILN_KIND_##kind, choices, fallback, meaning},
#include "base/settings.def"
#undef SETTING
};

static bool parse_choice(const char *choices, const char *word, uint64_t *out_value)
{
    struct kiln_span choice, given = kiln_span_trim(kiln_span_of(word));
    for (*out_value = 0; kiln_next_item(&choices, " ", &choice); ++*out_value)
        if (kiln_spans_match(choice, given))
            return true;
    return false;
}

static bool parse_number(const char *text, bool with_unit, uint64_t *out_value)
{
    static const struct {
        const char *name;
        unsigned shift;
    } units[] = {{"", 0},    {"K", 10},   {"KB", 10}, {"KiB", 10}, {"M", 20},
                 {"MB", 20}, {"MiB", 20}, {"G", 30},  {"GB", 30},  {"GiB", 30}};

    const char *digit = kiln_span_trim(kiln_span_of(text)).data;
    uint64_t value = 0;
    for (; *digit >= '0' && *digit <= '9'; digit++) {
        value = 10 * value + (uint64_t)(*digit - '0');
        if (value > (with_unit ? UINT64_C(1) << 60 : UINT32_MAX))
            return false;
    }
    struct kiln_span unit = kiln_span_trim(kiln_span_of(digit));
    for (size_t i = 0; i < (with_unit ? KILN_COUNT(units) : 1); i++)
        if (kiln_span_is(unit, units[i].name)) {
            *out_value = value << units[i].shift;
            return value > 0 && *out_value >> units[i].shift == value;
        }
    return false;
}

/* Not strtod, which would want a comma in some of the host's locales. */
static bool parse_fraction(const char *text, uint64_t *out_value)
{
    const char *start = kiln_span_trim(kiln_span_of(text)).data, *at = start;
    double value = 0, place = (double)KILN_WHOLE;
    for (; *at >= '0' && *at <= '9'; at++)
        value = 10 * value + place * (*at - '0');
    bool has_point = *at == '.';
    for (at += has_point; *at >= '0' && *at <= '9'; at++)
        value += (place /= 10) * (*at - '0');
    uint64_t exponent = 0;
    bool is_read =
        at > start + has_point && ((*at == 'e' || *at == 'E') && at[1] == '-' ? parse_number(at + 2, false, &exponent)
                                                                              : !kiln_span_trim(kiln_span_of(at)).size);
    for (exponent = KILN_MIN(exponent, 400); exponent; exponent--)
        value /= 10;
    if (!is_read || !(value <= (double)KILN_WHOLE))
        return false;
    *out_value = (uint64_t)value;
    return true;
}

static bool parse(const struct kiln_setting_info *info, const char *text, uint64_t *out_value,
                  struct kiln_reason *reason)
{
    switch (info->kind) {
    case KILN_KIND_SWITCH:
        if (!parse_choice("0 1 off on no yes false true", text, out_value))
            return kiln_refuse(reason, "%s is \"%s\"; it takes 0 or 1", info->name, text);
        *out_value &= 1;
        return true;
    case KILN_KIND_NUMBER:
        return parse_number(text, false, out_value) ||
               kiln_refuse(reason, "%s is \"%s\"; it takes a whole number above 0", info->name, text);
    case KILN_KIND_FRACTION:
        return parse_fraction(text, out_value) ||
               kiln_refuse(reason, "%s is \"%s\"; it takes a fraction such as 0.001 or 1e-6", info->name, text);
    case KILN_KIND_SIZE:
        return parse_number(text, true, out_value) ||
               kiln_refuse(reason, "%s is \"%s\"; it takes a size such as 500M or 2G", info->name, text);
    case KILN_KIND_CHOICE:
        return parse_choice(info->choices, text, out_value) ||
               kiln_refuse(reason, "%s is \"%s\"; it takes one of: %s", info->name, text, info->choices);
    default:
        return true;
    }
}

const char *kiln_setting_text(enum kiln_setting setting)
{
    const char *text = kiln_environment_get(kiln_settings[setting].name);
    return text && kiln_span_trim(kiln_span_of(text)).size ? text : NULL;
}

uint64_t kiln_setting_value(enum kiln_setting setting)
{
    const struct kiln_setting_info *info = &kiln_settings[setting];
    const char *text = kiln_setting_text(setting);
    uint64_t value = 0;
    struct kiln_reason reason;
    if (text && parse(info, text, &value, &reason))
        return value;
    if (text)
        kiln_log(KILN_LOG_API, "%s. The default is used.", reason.text);
    return info->fallback && parse(info, info->fallback, &value, NULL) ? value : 0;
}

bool kiln_setting_check(enum kiln_setting setting, struct kiln_reason *reason)
{
    const char *text = kiln_setting_text(setting);
    uint64_t value;
    return !text || parse(&kiln_settings[setting], text, &value, reason);
}
