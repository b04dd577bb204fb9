#include "tools/kiln/run/profile.h"

#include <stdlib.h>
#include <string.h>

#include "base/record.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/files.h"
#include "tools/kiln/json.h"

enum { FORMAT_VERSION = 1 };

struct source {
    uint64_t hash;
    struct kiln_span text;
};

/* It borrows its strings from the records, and has room for each of those. */
struct profile {
    struct source *sources;
    struct cli_profile_kernel *kernels;
    size_t source_count, kernel_count;
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_sources(const void *a, const void *b)
{
    return ORDER(((const struct source *)a)->hash, ((const struct source *)b)->hash);
}

static int compare_lines(const void *left, const void *right)
{
    const struct cli_profile_line *a = left, *b = right;
    int order = strcmp(a->file, b->file);
    order = order ? order : ORDER(a->source_hash, b->source_hash);
    return order ? order : ORDER(a->number, b->number);
}

static int compare_identities(const void *left, const void *right)
{
    const struct cli_profile_kernel *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->target, b->target);
    return order ? order : ORDER(a->program_hash, b->program_hash);
}

static int compare_costs(const void *left, const void *right)
{
    const struct cli_profile_kernel *a = left, *b = right;
    int order = ORDER(b->counts.of[KILN_COUNT_INSTRUCTIONS], a->counts.of[KILN_COUNT_INSTRUCTIONS]);
    return order ? order : compare_identities(a, b);
}

static void get_numbers(struct kiln_record_reader *reader, uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        numbers[i] = kiln_record_get_number(reader);
}

static void read_kernel(struct kiln_record_reader *reader, struct cli_profile_kernel *kernel)
{
    kernel->program_hash = kiln_record_get_number(reader);
    kernel->name = kiln_record_get_string(reader);
    kernel->target = kiln_record_get_string(reader);
    kernel->occupancy_limit = kiln_record_get_string(reader);
    get_numbers(reader, kernel->figures, KILN_FIGURES);
    kernel->launch_count = kiln_record_get_number(reader);
    kernel->wave_count = kiln_record_get_number(reader);
    kernel->lines = cli_need(calloc(reader->rest.size / sizeof(struct kiln_counts) + 1, sizeof *kernel->lines));
    while (reader->rest.size && !reader->failed) {
        struct cli_profile_line *line = &kernel->lines[kernel->line_count++];
        line->file = kiln_record_get_string(reader);
        line->source_hash = kiln_record_get_number(reader);
        line->number = kiln_record_get_number(reader);
        get_numbers(reader, line->counts.of, KILN_COUNTS);
        kiln_counts_add(&kernel->counts, &line->counts);
    }
}

static bool read_record(struct profile *profile, struct kiln_span record)
{
    struct kiln_record_reader reader = {.rest = record};
    uint64_t kind = kiln_record_get_number(&reader);
    if (kind == KILN_PROFILE_KERNEL) {
        read_kernel(&reader, &profile->kernels[profile->kernel_count++]);
    } else if (kind == KILN_PROFILE_SOURCE) {
        struct source *source = &profile->sources[profile->source_count++];
        source->hash = kiln_record_get_number(&reader);
        source->text = kiln_record_get_bytes(&reader);
    }
    return !reader.failed && (kind == KILN_PROFILE_KERNEL || kind == KILN_PROFILE_SOURCE);
}

static void merge_lines(struct cli_profile_kernel *kernel)
{
    qsort(kernel->lines, kernel->line_count, sizeof *kernel->lines, compare_lines);
    size_t kept = 0;
    for (const struct cli_profile_line *line = kernel->lines; line < kernel->lines + kernel->line_count; line++) {
        if (kept && !compare_lines(&kernel->lines[kept - 1], line))
            kiln_counts_add(&kernel->lines[kept - 1].counts, &line->counts);
        else
            kernel->lines[kept++] = *line;
    }
    kernel->line_count = kept;
}

/* The figures are those of the launch that had the most local memory. */
static void absorb(struct cli_profile_kernel *kernel, const struct cli_profile_kernel *same)
{
    if (same->figures[KILN_FIGURE_LDS_BYTES] > kernel->figures[KILN_FIGURE_LDS_BYTES]) {
        memcpy(kernel->figures, same->figures, sizeof kernel->figures);
        kernel->occupancy_limit = same->occupancy_limit;
    }
    kernel->launch_count += same->launch_count;
    kernel->wave_count += same->wave_count;
    kiln_counts_add(&kernel->counts, &same->counts);
    kernel->lines = cli_need(realloc(kernel->lines, (kernel->line_count + same->line_count + 1) * sizeof *same->lines));
    memcpy(kernel->lines + kernel->line_count, same->lines, same->line_count * sizeof *same->lines);
    kernel->line_count += same->line_count;
    free(same->lines);
}

static void attach_sources(const struct profile *profile, struct cli_profile_kernel *kernel)
{
    for (struct cli_profile_line *line = kernel->lines; line < kernel->lines + kernel->line_count; line++) {
        const struct source key = {.hash = line->source_hash};
        const struct source *found =
            bsearch(&key, profile->sources, profile->source_count, sizeof key, compare_sources);
        line->source = found ? found->text : kiln_span_of("");
    }
}

static void merge(struct profile *profile)
{
    struct cli_profile_kernel *kernels = profile->kernels;
    qsort(profile->sources, profile->source_count, sizeof *profile->sources, compare_sources);
    qsort(kernels, profile->kernel_count, sizeof *kernels, compare_identities);
    size_t kept = 0;
    for (size_t i = 0; i < profile->kernel_count; i++) {
        if (kept && !compare_identities(&kernels[kept - 1], &kernels[i]))
            absorb(&kernels[kept - 1], &kernels[i]);
        else
            kernels[kept++] = kernels[i];
    }
    profile->kernel_count = kept;
    for (size_t i = 0; i < kept; i++) {
        merge_lines(&kernels[i]);
        attach_sources(profile, &kernels[i]);
    }
    qsort(kernels, kept, sizeof *kernels, compare_costs);
}

#define NAME(id, name) name,
static const char *const count_names[] = {KILN_PROFILE_COUNTS(NAME)};
static const char *const figure_names[] = {KILN_PROFILE_FIGURES(NAME)};
#undef NAME

static void add_numbers(cJSON *object, const char *const *names, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cli_need(cJSON_AddNumberToObject(object, names[i], (double)numbers[i]));
}

static void add_counts(cJSON *parent, const struct kiln_counts *counts)
{
    add_numbers(cJSON_AddObjectToObject(parent, "counts"), count_names, counts->of, KILN_COUNTS);
}

static void add_kernel(cJSON *array, const struct cli_profile_kernel *kernel)
{
    cJSON *item = cli_json_append(array);
    cli_json_add_text(item, "name", kernel->name);
    cli_json_add_text(item, "target", kernel->target);
    cJSON_AddNumberToObject(item, "launches", (double)kernel->launch_count);
    cJSON_AddNumberToObject(item, "waves", (double)kernel->wave_count);
    add_numbers(item, figure_names, kernel->figures, KILN_FIGURES);
    cli_json_add_text(item, "occupancy_limit", kernel->occupancy_limit);
    add_counts(item, &kernel->counts);
    cJSON *lines = cli_need(cJSON_AddArrayToObject(item, "lines"));
    for (size_t i = 0; i < kernel->line_count; i++) {
        cJSON *line = cli_json_append(lines);
        cli_json_add_text(line, "file", kernel->lines[i].file);
        cJSON_AddNumberToObject(line, "line", (double)kernel->lines[i].number);
        add_counts(line, &kernel->lines[i].counts);
    }
}

static void put_json(const struct profile *profile, struct kiln_text *text)
{
    cJSON *document = cli_need(cJSON_CreateObject());
    cJSON_AddNumberToObject(document, "version", FORMAT_VERSION);
    cJSON *kernels = cli_need(cJSON_AddArrayToObject(document, "kernels"));
    for (size_t i = 0; i < profile->kernel_count; i++)
        add_kernel(kernels, &profile->kernels[i]);
    char *printed = cli_need(cJSON_Print(document));
    kiln_text_printf(text, "%s\n", printed);
    cJSON_free(printed);
    cJSON_Delete(document);
}

static int write_merged(struct profile *profile, const char *path)
{
    static const char page_ending[] = ".html";
    struct kiln_span name = kiln_span_of(path);
    struct kiln_text text = {0};
    merge(profile);
    if (kiln_span_is(kiln_span_after(name, name.size - KILN_MIN(name.size, strlen(page_ending))), page_ending))
        cli_profile_page(profile->kernels, profile->kernel_count, &text);
    else
        put_json(profile, &text);
    if (text.failed)
        cli_out_of_memory();
    if (!profile->kernel_count)
        cli_warning("the program launched no kernel, so the profile is empty");
    bool is_written = cli_write(path, kiln_text_span(&text));
    kiln_text_finish(&text);
    return is_written ? CLI_EXIT_OK : CLI_EXIT_FILE_ERROR;
}

int cli_profile_write(const struct kiln_span *records, size_t count, const char *path)
{
    struct profile profile = {.sources = cli_need(calloc(count + 1, sizeof *profile.sources)),
                              .kernels = cli_need(calloc(count + 1, sizeof *profile.kernels))};
    bool is_whole = true;
    for (size_t i = 0; i < count && is_whole; i++)
        is_whole = read_record(&profile, records[i]);
    int code = is_whole ? write_merged(&profile, path)
                        : cli_error(CLI_EXIT_FAILED, "the program's counts are damaged, or of another release of Kiln");
    for (size_t i = 0; i < profile.kernel_count; i++)
        free(profile.kernels[i].lines);
    free(profile.kernels);
    free(profile.sources);
    return code;
}
