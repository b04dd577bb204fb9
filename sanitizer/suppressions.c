#include "sanitizer/suppressions.h"

#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/path.h"

enum { LARGEST_FILE = 1 << 20, MOST_LINE_DIGITS = 9 };

struct kiln_suppression {
    uint32_t kinds;
    struct kiln_span name; /* a kernel's, or with a line a file's too. A last * stands for any ending. */
    uint32_t line;         /* 0 for all of a kernel */
};

static size_t size_before(struct kiln_span text, const char *stops)
{
    size_t size = 0;
    while (size < text.size && !strchr(stops, ((const char *)text.data)[size]))
        size++;
    return size;
}

/* Of any system's kind. */
static bool take_line(struct kiln_span *rest, struct kiln_span *out_line)
{
    if (!rest->size)
        return false;
    *out_line = (struct kiln_span){rest->data, size_before(*rest, "\r\n")};
    *rest = kiln_span_after(*rest, out_line->size);
    *rest = kiln_span_after(*rest, kiln_span_begins(*rest, "\r\n") ? 2 : 1);
    return true;
}

/* Takes ":NUMBER" from the end of the name. */
static uint32_t take_number(struct kiln_span *name)
{
    const char *start = name->data, *end = start + name->size, *digits = end;
    while (digits > start && end - digits < MOST_LINE_DIGITS && digits[-1] >= '0' && digits[-1] <= '9')
        digits--;
    if (digits == start || digits[-1] != ':')
        return 0;
    uint32_t number = 0;
    for (const char *digit = digits; digit < end; digit++)
        number = 10 * number + (uint32_t)(*digit - '0');
    if (number)
        name->size = (size_t)(digits - 1 - start);
    return number;
}

static bool is_kernel_name(struct kiln_span name)
{
    const char *start = name.data;
    return name.size && (*start < '0' || *start > '9') && size_before(name, " \t:./\\<") == name.size;
}

static bool parse_line(struct kiln_span line, struct kiln_suppression *out_item, struct kiln_reason *reason)
{
    struct kiln_span kind = {line.data, size_before(line, " \t:")};
    *out_item = (struct kiln_suppression){.name = kiln_span_trim(kiln_span_after(line, kind.size + 1))};
    if (!kiln_kinds_add(&out_item->kinds, kind, reason))
        return false;
    while (kiln_span_begins(out_item->name, "./"))
        out_item->name = kiln_span_after(out_item->name, strlen("./"));
    if (size_before(out_item->name, "\"") < out_item->name.size)
        return kiln_refuse(reason, "a name takes no quotes, even if it has spaces");
    /* A place that was copied from a report has its column too. */
    uint32_t last = take_number(&out_item->name), before = last ? take_number(&out_item->name) : 0;
    out_item->line = before ? before : last;
    if (size_before(out_item->name, "*") + 1 < out_item->name.size)
        return kiln_refuse(reason, "a * can only end a kernel's name");
    return (out_item->line ? out_item->name.size : is_kernel_name(out_item->name)) ||
           kiln_refuse(reason, "after \"%.*s\" must come a kernel's name or FILE:LINE", KILN_SPAN(kind));
}

bool kiln_suppressions_parse(struct kiln_span text, struct kiln_suppressions *out_list, struct kiln_reason *reason)
{
    size_t line_count = 1;
    for (struct kiln_span rest = text, line; take_line(&rest, &line);)
        line_count++;
    *out_list = (struct kiln_suppressions){0};
    if (text.size && memchr(text.data, 0, text.size))
        return kiln_refuse(reason, "it is not UTF-8 text");
    if (!(out_list->items = calloc(line_count, sizeof *out_list->items)))
        return kiln_refuse(reason, "out of memory");

    struct kiln_span rest = kiln_span_skip_bom(text), line;
    for (size_t number = 1; take_line(&rest, &line); number++) {
        line = kiln_span_trim((struct kiln_span){line.data, size_before(line, "#")});
        if (line.size && !parse_line(line, &out_list->items[out_list->count++], reason)) {
            kiln_suppressions_finish(out_list);
            return kiln_refuse(reason, "line %zu: %s", number, reason->text);
        }
    }
    return true;
}

bool kiln_suppressions_read(const char *path, struct kiln_suppressions *out_list, struct kiln_reason *reason)
{
    *out_list = (struct kiln_suppressions){0};
    char *text;
    size_t size;
    int error = kiln_file_read(path, LARGEST_FILE, &text, &size);
    if (error)
        return kiln_refuse(reason, "cannot read %s: %s", path, strerror(error));
    if (!kiln_suppressions_parse((struct kiln_span){text, size}, out_list, reason)) {
        free(text);
        return kiln_refuse(reason, "%s: %s", path, reason->text);
    }
    out_list->text = text;
    return true;
}

void kiln_suppressions_finish(struct kiln_suppressions *list)
{
    free(list->text);
    free(list->items);
    *list = (struct kiln_suppressions){0};
}

static bool names_kernel(struct kiln_span name, const char *kernel)
{
    struct kiln_span whole = kiln_span_of(kernel);
    if (((const char *)name.data)[name.size - 1] == '*') {
        name.size--;
        whole.size = KILN_MIN(whole.size, name.size);
    }
    return kiln_spans_equal(name, whole);
}

/* The last components of its path are enough. */
static bool names_file(struct kiln_span name, const char *file)
{
    size_t size = strlen(file);
    return size >= name.size && kiln_spans_equal(name, kiln_span_of(file + size - name.size)) &&
           (size == name.size || strchr(KILN_PATH_SEPARATORS, file[size - name.size - 1]));
}

static bool covers(const struct kiln_suppression *item, const struct kiln_entry *entry)
{
    bool is_kernel = names_kernel(item->name, entry->kernel);
    for (const struct kiln_note *note = entry->notes; item->line && note < entry->notes + entry->note_count; note++)
        if (note->place.line == item->line && (is_kernel || names_file(item->name, note->place.file)))
            return true;
    return is_kernel && !item->line;
}

bool kiln_suppressions_cover(const struct kiln_suppressions *list, const struct kiln_entry *entry)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].kinds & KILN_FINDING_BIT(entry->kind) && covers(&list->items[i], entry))
            return true;
    return false;
}
