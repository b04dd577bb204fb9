#include "sanitizer/ledger.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/record.h"

enum { FORMAT_VERSION = 1 };

struct kiln_ledger_item {
    char *key;
    struct kiln_text entry;
    uint64_t count;
};

void kiln_note_name_place(const struct kiln_note *note, struct kiln_text *text)
{
    if (note->has_offset)
        kiln_text_printf(text, "entry%c0x%" PRIx64, note->offset < 0 ? '-' : '+',
                         note->offset < 0 ? -(uint64_t)note->offset : (uint64_t)note->offset);
    else if (note->place.line)
        kiln_place_name(note->place, text);
}

static void put_entry(struct kiln_text *record, const struct kiln_entry *entry)
{
    kiln_record_put_number(record, entry->kind);
    kiln_record_put_string(record, entry->kernel);
    kiln_record_put_number(record, entry->note_count);
    for (const struct kiln_note *note = entry->notes; note < entry->notes + entry->note_count; note++) {
        kiln_record_put_string(record, note->place.file);
        kiln_record_put_number(record, note->place.line);
        kiln_record_put_number(record, note->place.column);
        kiln_record_put_number(record, note->has_offset);
        kiln_record_put_number(record, note->is_call);
        kiln_record_put_number(record, (uint64_t)note->offset);
        kiln_record_put_string(record, note->message);
    }
}

static bool get_entry(struct kiln_record_reader *reader, struct kiln_entry *entry)
{
    uint64_t kind = kiln_record_get_number(reader);
    entry->kernel = kiln_record_get_string(reader);
    uint64_t note_count = kiln_record_get_number(reader);
    if (kind >= KILN_FINDING_KIND_COUNT || note_count == 0 || note_count > KILN_COUNT(entry->notes))
        return false;
    entry->kind = (enum kiln_finding_kind)kind;
    entry->note_count = (size_t)note_count;
    for (struct kiln_note *note = entry->notes; note < entry->notes + entry->note_count; note++) {
        note->place.file = kiln_record_get_string(reader);
        note->place.line = (uint32_t)kiln_record_get_number(reader);
        note->place.column = (uint32_t)kiln_record_get_number(reader);
        note->has_offset = kiln_record_get_number(reader);
        note->is_call = kiln_record_get_number(reader);
        note->offset = (int64_t)kiln_record_get_number(reader);
        note->message = kiln_record_get_string(reader);
    }
    return !reader->failed;
}

/* Which side of a race came first is chance, so the two sides stand in the key in an order of their own. */
static char *key_of(const struct kiln_entry *entry)
{
    struct kiln_text sides[2] = {0}, *side = sides;
    for (const struct kiln_note *note = entry->notes; note < entry->notes + entry->note_count; note++) {
        if (note > entry->notes && !note->is_call)
            side = &sides[1];
        if (note->place.line || note->has_offset)
            kiln_text_printf(side, "%s:%10u:%10u:%16" PRIx64 "\n", note->place.file, note->place.line,
                             note->place.column, (uint64_t)note->offset);
        else if (note == entry->notes)
            kiln_text_add(side, note->message);
    }
    const char *first = kiln_text_string(&sides[0]), *second = kiln_text_string(&sides[1]);
    bool swaps = entry->kind == KILN_FINDING_RACE && strcmp(first, second) > 0;
    char *key =
        kiln_format("%s\n%s\n%s\n%d", entry->kernel, swaps ? second : first, swaps ? first : second, (int)entry->kind);
    kiln_text_finish(&sides[0]);
    kiln_text_finish(&sides[1]);
    return key;
}

/* Of the first item that does not come before `key`. */
static size_t position_of(const struct kiln_ledger *ledger, const char *key)
{
    size_t low = 0;
    for (size_t high = ledger->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (strcmp(ledger->items[middle].key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool make_room(struct kiln_ledger *ledger)
{
    if (ledger->count < ledger->capacity)
        return true;
    size_t capacity = 2 * ledger->capacity + 8;
    struct kiln_ledger_item *items = realloc(ledger->items, capacity * sizeof *items);
    if (!items)
        return false;
    ledger->items = items;
    ledger->capacity = capacity;
    return true;
}

bool kiln_ledger_add(struct kiln_ledger *ledger, const struct kiln_entry *entry)
{
    struct kiln_ledger_item item = {.key = key_of(entry), .count = entry->count};
    size_t at = item.key ? position_of(ledger, item.key) : 0;
    if (item.key && at < ledger->count && strcmp(ledger->items[at].key, item.key) == 0) {
        ledger->items[at].count += entry->count;
        free(item.key);
        return false;
    }
    put_entry(&item.entry, entry);
    if (item.key && !item.entry.failed && make_room(ledger)) {
        memmove(&ledger->items[at + 1], &ledger->items[at], (ledger->count++ - at) * sizeof item);
        ledger->items[at] = item;
    } else {
        ledger->failed = true;
        free(item.key);
        kiln_text_finish(&item.entry);
    }
    return true;
}

struct kiln_entry kiln_ledger_entry(const struct kiln_ledger *ledger, size_t index)
{
    struct kiln_entry entry = {.count = ledger->items[index].count};
    get_entry(&(struct kiln_record_reader){.rest = kiln_text_span(&ledger->items[index].entry)}, &entry);
    return entry;
}

void kiln_ledger_finish(struct kiln_ledger *ledger)
{
    for (size_t i = 0; i < ledger->count; i++) {
        free(ledger->items[i].key);
        kiln_text_finish(&ledger->items[i].entry);
    }
    free(ledger->items);
    *ledger = (struct kiln_ledger){0};
}

void kiln_ledger_write(const struct kiln_ledger *ledger, struct kiln_text *record)
{
    kiln_record_put_number(record, FORMAT_VERSION);
    for (const struct kiln_ledger_item *item = ledger->items; item < ledger->items + ledger->count; item++) {
        kiln_record_put_number(record, item->count);
        kiln_text_append(record, item->entry.data, item->entry.size);
    }
}

bool kiln_ledger_merge(struct kiln_ledger *ledger, struct kiln_span record)
{
    struct kiln_record_reader reader = {.rest = record};
    if (kiln_record_get_number(&reader) != FORMAT_VERSION)
        return false;
    while (reader.rest.size) {
        struct kiln_entry entry = {.count = kiln_record_get_number(&reader)};
        if (!get_entry(&reader, &entry))
            return false;
        kiln_ledger_add(ledger, &entry);
    }
    return true;
}
