#include "sanitizer/profile/totals.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "amdgpu/object/occupancy.h"
#include "base/record.h"
#include "os/self.h"
#include "sanitizer/records.h"

struct source {
    char *name;
    uint64_t hash;
};

struct totals {
    struct totals *next;
    uint64_t process, entry; /* a child of fork counts for itself, and no two loaded kernels share an address */
    uint64_t program_hash, launch_count, wave_count;
    uint32_t most_lds_bytes;
    struct source *sources;
    size_t source_count;
    struct kiln_sheet lines; /* by the source's number, from 1, and then the line */
};

static struct kiln_mutex lock;
static struct totals *all_totals;

static void take_lock(void)
{
    kiln_mutex_lock(&lock);
}

static void give_lock(void)
{
    kiln_mutex_unlock(&lock);
}

static void prepare_for_fork(void)
{
    kiln_at_fork(take_lock, give_lock, give_lock);
}

static void leave(const char *kind, uint64_t number, struct kiln_text *record)
{
    char subject[64];
    snprintf(subject, sizeof subject, KILN_RECORD_OF_PROFILE "-%s-%" PRIx64, kind, number);
    kiln_records_leave(subject, record);
    kiln_text_finish(record);
}

static struct totals *totals_of(const struct kiln_launch *launch)
{
    uint64_t process = kiln_self_id(), entry = launch->module->base + launch->kernel->code_address;
    struct totals *totals = all_totals;
    while (totals && (totals->entry != entry || totals->process != process))
        totals = totals->next;
    if (totals || !(totals = malloc(sizeof *totals)))
        return totals;
    struct kiln_span elf = launch->module->object->elf;
    *totals = (struct totals){
        .next = all_totals, .process = process, .entry = entry, .program_hash = XXH3_64bits(elf.data, elf.size)};
    return all_totals = totals;
}

/* From 1; or 0 if memory ran out. */
static uint64_t number_source(struct totals *totals, struct kiln_lines *lines, const char *name)
{
    for (size_t i = 0; i < totals->source_count; i++) {
        if (strcmp(totals->sources[i].name, name) == 0)
            return i + 1;
    }
    struct source *sources = realloc(totals->sources, (totals->source_count + 1) * sizeof *sources);
    if (!sources)
        return 0;
    totals->sources = sources;
    struct kiln_span text = *name ? kiln_lines_text(lines, name) : kiln_span_of("");
    struct source source = {strdup(name), XXH3_64bits(text.data, text.size)};
    if (!source.name)
        return 0;
    sources[totals->source_count++] = source;

    struct kiln_text record = {0};
    kiln_record_put_number(&record, KILN_PROFILE_SOURCE);
    kiln_record_put_number(&record, source.hash);
    kiln_record_put_bytes(&record, text);
    leave("source", source.hash, &record);
    return totals->source_count;
}

static void add_instruction(struct totals *totals, const struct kiln_module *module, const struct kiln_sheet_row *row)
{
    struct kiln_places places = kiln_lines_find(module->lines, row->key - module->base);
    struct kiln_place place = places.count ? places.items[0] : (struct kiln_place){.file = ""};
    uint64_t source = number_source(totals, module->lines, place.file);
    totals->lines.failed |= !source;
    if (source)
        kiln_counts_add(kiln_sheet_at(&totals->lines, source << 32 | place.line), &row->counts);
}

static void put_kernel(struct kiln_text *record, const struct totals *totals, const struct kiln_launch *launch,
                       const struct kiln_target *target)
{
    struct kiln_kernel_info kernel = *launch->kernel;
    kernel.lds_bytes = totals->most_lds_bytes;
    struct kiln_occupancy occupancy = kiln_occupancy_of(target, &kernel);
    const uint64_t figures[KILN_FIGURES] = {
        [KILN_FIGURE_VGPRS] = kernel.vgprs,
        [KILN_FIGURE_AGPRS] = kernel.agprs,
        [KILN_FIGURE_SGPRS] = kernel.sgprs,
        [KILN_FIGURE_LDS_BYTES] = kernel.lds_bytes,
        [KILN_FIGURE_SCRATCH_BYTES] = kernel.scratch_bytes,
        [KILN_FIGURE_WAVE_SIZE] = kernel.wave_size,
        [KILN_FIGURE_OCCUPANCY] = occupancy.waves,
        [KILN_FIGURE_MAX_OCCUPANCY] = occupancy.most_waves,
        [KILN_FIGURE_CACHE_LINE_BYTES] = kiln_vector_line_bytes(target->generation),
    };
    kiln_record_put_number(record, KILN_PROFILE_KERNEL);
    kiln_record_put_number(record, totals->program_hash);
    kiln_record_put_string(record, kernel.name);
    kiln_record_put_string(record, target->name);
    kiln_record_put_string(record, occupancy.limit);
    for (size_t i = 0; i < KILN_FIGURES; i++)
        kiln_record_put_number(record, figures[i]);
    kiln_record_put_number(record, totals->launch_count);
    kiln_record_put_number(record, totals->wave_count);
}

static void put_lines(struct kiln_text *record, const struct totals *totals)
{
    for (size_t i = 0; i < totals->lines.capacity; i++) {
        const struct kiln_sheet_row *row = &totals->lines.rows[i];
        if (!row->key)
            continue;
        const struct source *source = &totals->sources[(row->key >> 32) - 1];
        kiln_record_put_string(record, source->name);
        kiln_record_put_number(record, source->hash);
        kiln_record_put_number(record, (uint32_t)row->key);
        for (size_t count = 0; count < KILN_COUNTS; count++)
            kiln_record_put_number(record, row->counts.of[count]);
    }
}

void kiln_totals_add(const struct kiln_launch *launch, const struct kiln_target *target, const struct kiln_sheet *sheet,
                     uint64_t wave_count)
{
    static struct kiln_once once;
    kiln_once(&once, prepare_for_fork);
    kiln_lines_find(launch->module->lines, launch->kernel->code_address); /* it may compile, so not under the lock */

    take_lock();
    struct totals *totals = totals_of(launch);
    struct kiln_text record = {.failed = !totals};
    if (totals) {
        totals->launch_count++;
        totals->wave_count += wave_count;
        totals->most_lds_bytes = KILN_MAX(totals->most_lds_bytes, launch->lds_bytes);
        totals->lines.failed |= sheet->failed;
        for (size_t i = 0; i < sheet->capacity; i++) {
            if (sheet->rows[i].key)
                add_instruction(totals, launch->module, &sheet->rows[i]);
        }
        put_kernel(&record, totals, launch, target);
        put_lines(&record, totals);
        record.failed |= totals->lines.failed;
    }
    leave("kernel", launch->module->base + launch->kernel->code_address, &record);
    give_lock();
}

void kiln_totals_free(void)
{
    take_lock();
    for (struct totals *totals; (totals = all_totals); free(totals)) {
        all_totals = totals->next;
        while (totals->source_count)
            free(totals->sources[--totals->source_count].name);
        free(totals->sources);
        kiln_sheet_finish(&totals->lines);
    }
    give_lock();
}
