#include "sanitizer/uninitialized/origin.h"

#include <stdlib.h>
#include <string.h>

#include "sanitizer/names.h"
#include "sanitizer/report.h"

enum { BUCKET_COUNT = 1024 };

struct record {
    struct kiln_origin origin, computed;
    struct record *next;
    char *strings[2];
};

/* Records are only ever added, so no lock is needed. Two threads may add the same one, which does no harm. */
static struct record *_Atomic buckets[BUCKET_COUNT];

#define UNSET_REGISTER .kind = KILN_FROM_REGISTER, .text = "a private variable that was never set"
static const struct kiln_origin computed_from_register = {UNSET_REGISTER, .is_computed = true,
                                                          .computed = &computed_from_register};
const struct kiln_origin kiln_unset_register = {UNSET_REGISTER, .computed = &computed_from_register};

static struct record *_Atomic *bucket_of(const struct kiln_origin *key)
{
    return &buckets[key->pc / 4 % BUCKET_COUNT];
}

static const struct kiln_origin *find(const struct kiln_origin *key)
{
    for (const struct record *record = *bucket_of(key); record; record = record->next) {
        const struct kiln_origin *origin = &record->origin;
        if (origin->pc == key->pc && origin->kind == key->kind && origin->argument == key->argument &&
            origin->earlier == key->earlier)
            return key->is_computed ? origin->computed : origin;
    }
    return NULL;
}

static void free_record(struct record *record)
{
    for (size_t i = 0; i < KILN_COUNT(record->strings); i++)
        free(record->strings[i]);
    free(record);
}

/* It copies the strings. */
static const struct kiln_origin *add(struct kiln_origin origin)
{
    struct record *record = calloc(1, sizeof *record);
    if (!record)
        return NULL;
    const char **strings[KILN_COUNT(record->strings)] = {&origin.text, &origin.buffer};
    for (size_t i = 0; i < KILN_COUNT(strings); i++) {
        if (*strings[i] && !(*strings[i] = record->strings[i] = kiln_span_copy(kiln_span_of(*strings[i])))) {
            free_record(record);
            return NULL;
        }
    }
    origin.computed = &record->computed;
    record->origin = record->computed = origin;
    record->origin.is_computed = record->computed.may_be_padding = false;
    record->computed.is_computed = true;

    struct record *_Atomic *bucket = bucket_of(&origin);
    record->next = *bucket;
    while (!atomic_compare_exchange_weak(bucket, &record->next, record))
        continue;
    return origin.is_computed ? &record->computed : &record->origin;
}

void kiln_origins_free(void)
{
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        for (struct record *record = atomic_exchange(&buckets[i], NULL), *next; record; record = next) {
            next = record->next;
            free_record(record);
        }
    }
}

const struct kiln_origin *kiln_origin_of_variable(const struct kiln_step *clue)
{
    struct kiln_origin key = {
        .kind = KILN_FROM_VARIABLE, .pc = clue->instruction->pc, .text = kiln_unset_register.text};
    const struct kiln_origin *origin = find(&key);
    return origin || (origin = add(key)) ? origin : &kiln_unset_register;
}

static void name_buffer(struct kiln_text *text, const struct kiln_argument_info *argument)
{
    if (*argument->name)
        kiln_text_printf(text, "the buffer `%s`", argument->name);
    else
        kiln_text_add(text, "a buffer");
}

static void describe_load(struct kiln_text *text, const struct kiln_origin *load)
{
    const struct kiln_origin *store = load->earlier;
    if (load->kind != KILN_FROM_BUFFER) {
        kiln_text_printf(text, "%s memory that nothing had written",
                         load->kind == KILN_FROM_LOCAL ? "local" : "private");
    } else if (!store) {
        kiln_text_add(text, "a part of ");
        name_buffer(text, load->argument);
        kiln_text_add(text, " that nothing had written");
    } else {
        kiln_text_printf(text, "%s, which %s then stored at ", store->text, store->stored_at->kernel);
        kiln_note_name_place(store->stored_at->notes, text);
    }
}

const struct kiln_origin *kiln_origin_of_load(const struct kiln_lane_access *access,
                                              const struct kiln_argument_info *argument,
                                              const struct kiln_origin *found)
{
    static const enum kiln_origin_kind kinds[] = {[KILN_MEMORY_GLOBAL] = KILN_FROM_BUFFER,
                                                  [KILN_MEMORY_LOCAL] = KILN_FROM_LOCAL,
                                                  [KILN_MEMORY_PRIVATE] = KILN_FROM_PRIVATE};
    if (found && found->kind != KILN_LEFT_IN_BUFFER)
        return found;
    struct kiln_origin key = {.kind = kinds[access->memory],
                              .pc = access->step->instruction->pc,
                              .argument = argument,
                              .earlier = found,
                              .is_computed = found && found->is_computed};
    const struct kiln_origin *origin = find(&key);
    if (origin)
        return origin;
    struct kiln_text text = {0};
    describe_load(&text, &key);
    key.text = kiln_text_string(&text);
    origin = add(key);
    kiln_text_finish(&text);
    return origin ? origin : &kiln_unset_register;
}

/* The kernel's metadata names the type, but has no layout for a struct or a typedef. Characters may stand for any. */
static void note_padding(struct kiln_origin *store)
{
    static const struct {
        const char *name;
        size_t bytes;
    } numbers[] = {{"char", 1}, {"short", 2}, {"int", 4}, {"long", 8}, {"half", 2}, {"float", 4}, {"double", 8}};
    static const char *const unpadded[] = {"*", "2*", "4*", "8*", "16*"};
    const char *type = store->argument->type_name + (*store->argument->type_name == 'u');
    store->may_be_padding = true;
    for (size_t i = 0; i < KILN_COUNT(numbers); i++) {
        const char *ending = kiln_starts_with(type, numbers[i].name) ? type + strlen(numbers[i].name) : "";
        if (strcmp(ending, "3*") == 0)
            store->triple_bytes = 4 * numbers[i].bytes;
        for (size_t j = 0; j < KILN_COUNT(unpadded) && numbers[i].bytes > 1; j++)
            store->may_be_padding &= strcmp(ending, unpadded[j]) != 0;
    }
}

const struct kiln_origin *kiln_origin_of_store(const struct kiln_wave *wave, const struct kiln_lane_access *access,
                                               const struct kiln_argument_info *argument,
                                               const struct kiln_origin *value)
{
    /* A story keeps only its beginning and its last store, or one value could make new ones for ever. */
    const struct kiln_origin *last_store = value->earlier, *first = last_store ? last_store->earlier : value;
    struct kiln_origin key = {.kind = KILN_LEFT_IN_BUFFER,
                              .pc = access->step->instruction->pc,
                              .argument = argument,
                              .earlier = first,
                              .is_computed = value->is_computed};
    const struct kiln_origin *origin = find(&key);
    if (origin)
        return origin;
    struct kiln_text buffer = {0};
    name_buffer(&buffer, argument);
    key.text = first->text;
    key.buffer = kiln_text_string(&buffer);
    const struct kiln_scene *scene = &wave->watched->watch->reporter.scene;
    key.stored_at = kiln_spot_of(scene, key.pc, &wave->calls);
    key.read_at = last_store ? last_store->read_at : value->pc ? kiln_spot_of(scene, value->pc, NULL) : NULL;
    note_padding(&key);
    origin = add(key);
    kiln_text_finish(&buffer);
    return origin;
}

/* What happened at its place. */
static const char *event_of(const struct kiln_origin *origin)
{
    return origin->kind == KILN_FROM_REGISTER   ? NULL
           : origin->kind == KILN_FROM_VARIABLE ? "the variable is declared here"
                                                : "the value was read here";
}

void kiln_origin_report(const struct kiln_origin *origin, const struct kiln_wave *wave, const struct kiln_step *step,
                        unsigned lane, enum kiln_misuse misuse)
{
    struct kiln_reporter *reporter = &wave->watched->watch->reporter;
    struct kiln_finding finding = {.kind = KILN_FINDING_UNINITIALIZED,
                                   .pc = step->instruction->pc,
                                   .related_pc = origin->pc,
                                   .related = event_of(origin),
                                   .wave = wave};
    if (!kiln_finding_repeats(reporter, &finding))
        kiln_finding_add(reporter, &finding, "%s of work-item %s depends on a value from %s",
                         misuse == KILN_DECIDES_BRANCH ? "a branch" : "an address", kiln_name_item(wave, lane).text,
                         origin->text);
}

void kiln_origin_report_result(const struct kiln_origin *origin, size_t offset)
{
    struct kiln_text message = {0};
    kiln_text_printf(&message, "the host received byte %zu of %s, stored here, which depends on a value from %s",
                     offset, origin->buffer, origin->text);
    kiln_finding_publish_at(KILN_FINDING_UNINITIALIZED, origin->stored_at, kiln_text_string(&message), origin->read_at,
                            event_of(origin->earlier));
    kiln_text_finish(&message);
}
