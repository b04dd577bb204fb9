/* The profile as one page, which has no script and loads nothing. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "tools/kiln/run/profile.h"

/* profile_head.html, as a string. */
extern const char profile_page_head[];

/* Lines without counts are shown if they lie this near to one that has some. */
enum { CONTEXT_LINES = 4 };

enum column { INSTRUCTIONS, LANES, CACHE_LINES, PER_ACCESS, CONFLICTS, SCRATCH, COLUMN_COUNT };

static const char headings[] = "<th>Instructions<th>Active<br>lanes<th>Cache<br>lines<th>Lines per<br>access"
                               "<th>Bank<br>conflicts<th>Scratch<br>bytes";

static void put_text(struct kiln_text *page, struct kiln_span text)
{
    for (const unsigned char *c = text.data, *end = c + text.size; c < end; c++) {
        if (*c < ' ' && *c != '\t')
            kiln_text_printf(page, "&#x%x;", 0x2400 + *c); /* the picture of that control character */
        else if (strchr("&<>\"'", *c))
            kiln_text_printf(page, "&#%d;", *c);
        else
            kiln_text_append(page, c, 1);
    }
}

static void put_string(struct kiln_text *page, const char *string)
{
    put_text(page, kiln_span_of(string));
}

static void put_number(struct kiln_text *page, uint64_t number)
{
    char digits[24];
    for (int length = snprintf(digits, sizeof digits, "%" PRIu64, number), i = 0; i < length; i++)
        kiln_text_printf(page, "%s%c", i && (length - i) % 3 == 0 ? "," : "", digits[i]);
}

/* What a column's shade goes by, so that the darkest cell is the one to look at first. */
static uint64_t cost_in(enum column column, const struct kiln_counts *counts)
{
    const uint64_t *of = counts->of;
    const uint64_t costs[COLUMN_COUNT] = {
        [INSTRUCTIONS] = of[KILN_COUNT_INSTRUCTIONS],
        [LANES] = of[KILN_COUNT_LANES] - of[KILN_COUNT_ACTIVE_LANES],
        [CACHE_LINES] = of[KILN_COUNT_CACHE_LINES],
        [CONFLICTS] = of[KILN_COUNT_LDS_BANK_CONFLICTS],
        [SCRATCH] = of[KILN_COUNT_SCRATCH_BYTES_READ] + of[KILN_COUNT_SCRATCH_BYTES_WRITTEN],
    };
    return costs[column];
}

/* The greatest cost in each column of a table. */
struct scale {
    uint64_t most[COLUMN_COUNT];
};

static void widen(struct scale *scale, const struct kiln_counts *counts)
{
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        scale->most[column] = KILN_MAX(scale->most[column], cost_in(column, counts));
    /* Idle lanes are shaded against all lanes, or a few of them would look like many. */
    scale->most[LANES] = KILN_MAX(scale->most[LANES], counts->of[KILN_COUNT_LANES]);
}

/* In whole parts, rounded to the nearest. */
static uint64_t share(uint64_t part, uint64_t whole, unsigned parts)
{
    return whole ? (uint64_t)((double)part / (double)whole * parts + 0.5) : 0;
}

static void put_shade(struct kiln_text *page, enum column column, const struct kiln_counts *counts,
                      const struct scale *scale)
{
    uint64_t shade = share(cost_in(column, counts), scale->most[column], 100);
    if (shade)
        kiln_text_printf(page, " style=--cost:%" PRIu64, shade);
}

static void put_kinds(struct kiln_text *page, const struct kiln_counts *counts)
{
    static const struct {
        enum kiln_count count;
        const char *name;
    } kinds[] = {
#define ROW(id, name) {KILN_COUNT_##id, name},
        KILN_INSTRUCTION_KINDS(ROW)
#undef ROW
    };
    for (size_t i = 0, shown = 0; i < KILN_COUNT(kinds); i++) {
        if (counts->of[kinds[i].count]) {
            kiln_text_printf(page, "%s%s ", shown++ ? " · " : "", kinds[i].name);
            put_number(page, counts->of[kinds[i].count]);
        }
    }
}

static void put_cells(struct kiln_text *page, const struct kiln_counts *counts, const struct scale *scale)
{
    const uint64_t *of = counts->of;
    for (enum column column = 0; column < COLUMN_COUNT; column++) {
        kiln_text_add(page, "<td");
        put_shade(page, column, counts, scale);
        if (column == INSTRUCTIONS && of[KILN_COUNT_INSTRUCTIONS]) {
            kiln_text_add(page, " title=\"");
            put_kinds(page, counts);
            kiln_text_add(page, "\"");
        }
        kiln_text_add(page, ">");
        uint64_t tenths = share(of[KILN_COUNT_CACHE_LINES], of[KILN_COUNT_GLOBAL_ACCESSES], 10);
        if (column == LANES && of[KILN_COUNT_LANES])
            kiln_text_printf(page, "%" PRIu64 "%%", share(of[KILN_COUNT_ACTIVE_LANES], of[KILN_COUNT_LANES], 100));
        else if (column == PER_ACCESS && tenths)
            kiln_text_printf(page, "%" PRIu64 ".%" PRIu64, tenths / 10, tenths % 10);
        else if (cost_in(column, counts))
            put_number(page, cost_in(column, counts));
    }
}

static void put_row(struct kiln_text *page, uint64_t number, struct kiln_span text, const struct kiln_counts *counts,
                    const struct scale *scale)
{
    if (text.size && ((const char *)text.data)[text.size - 1] == '\r')
        text.size--;
    kiln_text_add(page, "<tr>");
    put_cells(page, counts, scale);
    kiln_text_add(page, "<td class=line>");
    if (number)
        kiln_text_printf(page, "%" PRIu64, number);
    kiln_text_add(page, "<td class=source");
    put_shade(page, INSTRUCTIONS, counts, scale);
    kiln_text_add(page, ">");
    put_text(page, text);
    kiln_text_add(page, "</tr>\n");
}

/* The lines up to `end` are all of one file. */
static void put_file(struct kiln_text *page, const struct cli_profile_line *line, const struct cli_profile_line *end,
                     const struct scale *scale)
{
    kiln_text_printf(page, "<tbody><tr class=file><td colspan=%d><td>", COLUMN_COUNT + 1);
    put_string(page, *line->file ? line->file : "No source line");
    kiln_text_add(page, "\n");
    struct kiln_span rest = kiln_span_skip_bom(line->source), text;
    uint64_t number = 1, last_counted = 0;
    for (bool was_shown = false; kiln_take_line(&rest, &text); number++) {
        bool is_counted = line < end && line->number == number;
        bool is_shown = (line < end && line->number - number <= CONTEXT_LINES) ||
                        (last_counted && number - last_counted <= CONTEXT_LINES);
        if (is_shown && !was_shown && last_counted)
            kiln_text_printf(page, "<tr><td colspan=%d><td class=line>⋮<td>\n", COLUMN_COUNT);
        if (is_shown)
            put_row(page, number, text, is_counted ? &line++->counts : &(struct kiln_counts){0}, scale);
        last_counted = is_counted ? number : last_counted;
        was_shown = is_shown;
    }
    for (; line < end; line++) /* their text is not to be had */
        put_row(page, line->number, kiln_span_of(""), &line->counts, scale);
}

static void put_figures(struct kiln_text *page, const struct cli_profile_kernel *kernel)
{
    static const struct {
        enum kiln_figure figure;
        const char *name;
    } figures[] = {{KILN_FIGURE_WAVE_SIZE, "lanes in a wave"},
                   {KILN_FIGURE_VGPRS, "VGPRs"},
                   {KILN_FIGURE_AGPRS, "AGPRs"},
                   {KILN_FIGURE_SGPRS, "SGPRs"},
                   {KILN_FIGURE_LDS_BYTES, "bytes of LDS"},
                   {KILN_FIGURE_SCRATCH_BYTES, "bytes of scratch"},
                   {KILN_FIGURE_CACHE_LINE_BYTES, "bytes in a cache line"}};
    kiln_text_add(page, "<p>");
    for (size_t i = 0; i < KILN_COUNT(figures); i++) {
        if (kernel->figures[figures[i].figure]) {
            put_number(page, kernel->figures[figures[i].figure]);
            kiln_text_printf(page, " %s · ", figures[i].name);
        }
    }
    uint64_t waves = kernel->figures[KILN_FIGURE_OCCUPANCY], most = kernel->figures[KILN_FIGURE_MAX_OCCUPANCY];
    kiln_text_printf(page, "occupancy %" PRIu64 " of %" PRIu64 " waves", waves, most);
    if (waves < most) {
        kiln_text_add(page, ", limited by ");
        put_string(page, kernel->occupancy_limit);
    }
    kiln_text_add(page, "<br>Instructions: ");
    put_kinds(page, &kernel->counts);
}

static void put_kernel(struct kiln_text *page, const struct cli_profile_kernel *kernel, size_t index)
{
    kiln_text_printf(page, "<h2 id=kernel-%zu>", index);
    put_string(page, kernel->name);
    kiln_text_add(page, " <small>");
    put_string(page, kernel->target);
    kiln_text_add(page, "</small></h2>\n");
    put_figures(page, kernel);
    kiln_text_printf(page, "\n<table><thead><tr>%s<th><th class=name>Source\n", headings);

    const struct cli_profile_line *end = kernel->lines + kernel->line_count;
    struct scale scale = {0};
    for (const struct cli_profile_line *line = kernel->lines; line < end; line++)
        widen(&scale, &line->counts);
    for (const struct cli_profile_line *first = kernel->lines, *next = first; first < end; first = next) {
        while (next < end && next->source_hash == first->source_hash && strcmp(next->file, first->file) == 0)
            next++;
        put_file(page, first, next, &scale);
    }
    kiln_text_add(page, "</table>\n");
}

static void put_summary(struct kiln_text *page, const struct cli_profile_kernel *kernels, size_t count)
{
    struct scale scale = {0};
    for (size_t i = 0; i < count; i++)
        widen(&scale, &kernels[i].counts);
    kiln_text_printf(page, "<table><thead><tr>%s<th>Launches<th>Waves<th class=name>Kernel<tbody>\n", headings);
    for (size_t i = 0; i < count; i++) {
        kiln_text_add(page, "<tr>");
        put_cells(page, &kernels[i].counts, &scale);
        kiln_text_add(page, "<td>");
        put_number(page, kernels[i].launch_count);
        kiln_text_add(page, "<td>");
        put_number(page, kernels[i].wave_count);
        kiln_text_printf(page, "<td class=name><a href=#kernel-%zu>", i);
        put_string(page, kernels[i].name);
        kiln_text_add(page, "</a>\n");
    }
    kiln_text_add(page, "</table>\n");
}

void cli_profile_page(const struct cli_profile_kernel *kernels, size_t count, struct kiln_text *page)
{
    kiln_text_add(page, profile_page_head);
    if (count)
        put_summary(page, kernels, count);
    else
        kiln_text_add(page, "<p>The program launched no kernel.\n");
    for (size_t i = 0; i < count; i++)
        put_kernel(page, &kernels[i], i);
}
