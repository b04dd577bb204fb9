#include <stdlib.h>
#include <string.h>

#include "amdgpu/identity.h"
#include "os/path.h"
#include "tools/kiln/compile/depfile.h"
#include "tools/kiln/compile/embed.h"
#include "tools/kiln/compile/unit.h"
#include "tools/kiln/files.h"

/* The size of `path` without the suffix of its last component. */
static int without_suffix(const char *path)
{
    const char *name = kiln_path_name(path), *dot = strrchr(name, '.');
    return (int)(dot && dot != name ? (size_t)(dot - path) : strlen(path));
}

static void add_output(const struct compile_request *request, struct compile_unit *unit, const char *infix,
                       const char *suffix)
{
    const char *source = strcmp(unit->path, "-") == 0 ? "stdin" : kiln_path_name(unit->path);
    char *name = cli_need(kiln_format("%.*s%s%s%s", without_suffix(source), source, *infix ? "." : "", infix, suffix));
    for (char *colon = strchr(name, ':'); colon; colon = strchr(colon + 1, ':'))
        *colon = KILN_COLON_IN_NAMES;
    kiln_strings_adopt(&unit->outputs, cli_need(kiln_path_join(request->folder ? request->folder : "", name)));
    free(name);
}

static void name_unit_outputs(const struct compile_request *request, struct compile_unit *unit)
{
    const char *output = request->output;
    if (output && request->form == FORM_EMBEDDED) {
        if (kiln_ends_with(output, ".h") || !output[without_suffix(output)])
            kiln_strings_printf(&unit->outputs, "%.*s.c", without_suffix(output), output);
        else
            kiln_strings_add(&unit->outputs, output);
        kiln_strings_printf(&unit->outputs, "%.*s.h", without_suffix(output), output);
    } else if (output) {
        kiln_strings_add(&unit->outputs, output);
    } else if (request->form == FORM_EMBEDDED) {
        add_output(request, unit, "", "_cl.c");
        add_output(request, unit, "", "_cl.h");
    } else if (request->form == FORM_BUNDLE) {
        add_output(request, unit, "", ".bundle");
    } else {
        for (size_t i = 0; i < request->targets.count; i++)
            add_output(request, unit, kiln_target_id_name(request->targets.items[i].id).text,
                       request->form == FORM_ASSEMBLY ? ".s" : ".co");
    }
    if (unit->outputs.failed)
        cli_out_of_memory();
}

static bool is_same_file(const char *a, const char *b)
{
    char *real_a = kiln_path_resolve(a), *real_b = real_a ? kiln_path_resolve(b) : NULL;
    bool same = real_b && strcmp(real_a, real_b) == 0;
    free(real_a);
    free(real_b);
    return same;
}

static const char *find_among(const struct kiln_strings *outputs, const char *path)
{
    for (size_t i = 0; i < outputs->count; i++)
        if (is_same_file(outputs->items[i], path))
            return outputs->items[i];
    return NULL;
}

static int by_first_output(const void *a, const void *b)
{
    return strcmp((*(const struct compile_unit *const *)a)->outputs.items[0],
                  (*(const struct compile_unit *const *)b)->outputs.items[0]);
}

static bool outputs_are_distinct(const struct compile_unit *units, size_t count)
{
    const struct compile_unit **sorted = cli_need(calloc(count, sizeof *sorted));
    for (size_t i = 0; i < count; i++)
        sorted[i] = &units[i];
    qsort(sorted, count, sizeof *sorted, by_first_output);
    size_t i = 1;
    while (i < count && by_first_output(&sorted[i - 1], &sorted[i]) != 0)
        i++;
    if (i < count)
        cli_error(CLI_EXIT_USAGE, "%s and %s would both be written to %s; compile them to different folders",
                  sorted[i - 1]->path, sorted[i]->path, sorted[i]->outputs.items[0]);
    free(sorted);
    return i >= count;
}

enum cli_exit compile_name_outputs(const struct compile_request *request, struct compile_unit *units)
{
    for (struct compile_unit *unit = units; unit < units + request->sources.count; unit++) {
        name_unit_outputs(request, unit);
        if (find_among(&unit->outputs, unit->path) ||
            (request->depfile.path && is_same_file(request->depfile.path, unit->path))) {
            cli_error(CLI_EXIT_USAGE, "%s is both the source and an output", unit->path);
            return CLI_EXIT_USAGE;
        }
    }
    return outputs_are_distinct(units, request->sources.count) ? CLI_EXIT_OK : CLI_EXIT_USAGE;
}

const char *compile_output_of(const struct compile_request *request, const struct compile_unit *unit, size_t target)
{
    if (compile_has_file_per_target(request))
        return unit->statuses[target] ? NULL : unit->outputs.items[target];
    for (size_t i = 0; i < request->targets.count; i++)
        if (unit->statuses[i])
            return NULL;
    return unit->outputs.items[0];
}

static bool write_text(const char *path, struct kiln_text *text)
{
    if (text->failed)
        cli_out_of_memory();
    bool written = cli_write(path, kiln_text_span(text));
    kiln_text_finish(text);
    return written;
}

/* An option such as -mxnack narrows a binary beyond the target that it was built for. */
static struct kiln_target_name label_of(struct kiln_span code, struct kiln_target_id target)
{
    struct kiln_elf elf;
    struct kiln_identity identity;
    return kiln_elf_open(code, &elf, NULL) && kiln_identity_read(&elf, &identity, NULL) ? identity.name
                                                                                        : kiln_target_id_name(target);
}

static bool write_all_targets(const struct compile_request *request, const struct compile_unit *unit)
{
    _Static_assert((int)KILN_SELECTION_CAPACITY < (int)KILN_BUNDLE_CAPACITY, "a bundle holds any selection");
    struct kiln_bundle bundle = {.count = request->targets.count};
    for (size_t i = 0; i < bundle.count; i++) {
        bundle.entries[i].code = kiln_text_span(&unit->results[i].binary);
        bundle.entries[i].target = label_of(bundle.entries[i].code, request->targets.items[i].id);
    }
    struct kiln_text content = {0}, header = {0};
    if (request->form == FORM_BUNDLE) {
        kiln_bundle_write(&bundle, &content);
        return write_text(unit->outputs.items[0], &content);
    }
    const char *name = kiln_path_name(unit->outputs.items[0]);
    embed_generate((struct kiln_span){name, (size_t)without_suffix(name)}, &bundle, &content, &header);
    bool written = write_text(unit->outputs.items[1], &header) && write_text(unit->outputs.items[0], &content);
    kiln_text_finish(&content);
    return written;
}

static bool flush_depfile(const struct compile_request *request, struct depfile *depfile, const char *path)
{
    bool written = !depfile->outputs.count ||
                   depfile_write(depfile, path, request->depfile.rule_target, request->depfile.phony_headers);
    depfile_finish(depfile);
    return written;
}

/* Notes that `output` came from `count` of the unit's builds; without -MF, that is a whole depfile. */
static bool record_dependencies(const struct compile_request *request, const struct compile_unit *unit,
                                const char *output, size_t first, size_t count, struct depfile *depfile)
{
    if (!request->depfile.wanted)
        return true;
    kiln_strings_add(&depfile->outputs, output);
    const struct kiln_strings *sources = &depfile->sources;
    if (strcmp(unit->path, "-") != 0 &&
        !(sources->count && strcmp(sources->items[sources->count - 1], unit->path) == 0))
        kiln_strings_add(&depfile->sources, unit->path);
    for (size_t i = first; i < first + count; i++)
        depfile_add_headers(depfile, &unit->results[i].includes);
    if (request->depfile.path)
        return true;

    char *path = cli_need(kiln_format("%.*s.d", without_suffix(output), output));
    bool written = flush_depfile(request, depfile, path);
    free(path);
    return written;
}

static bool write_unit(const struct compile_request *request, const struct compile_unit *unit, struct depfile *depfile)
{
    bool apart = compile_has_file_per_target(request);
    size_t builds_per_output = apart ? 1 : request->targets.count;
    for (size_t i = 0; i < request->targets.count; i += builds_per_output) {
        const char *output = compile_output_of(request, unit, i);
        if (!output)
            continue;
        if (!(apart ? cli_write(output, kiln_text_span(&unit->results[i].binary)) : write_all_targets(request, unit)) ||
            !record_dependencies(request, unit, output, i, builds_per_output, depfile))
            return false;
    }
    return true;
}

/* `--embed -o shapes.c` makes shapes.h, which may well be the name of the kernel's own header. */
static bool spares_headers(const struct compile_request *request, const struct compile_unit *unit)
{
    const char *clash = NULL;
    for (size_t target = 0; target < request->targets.count; target++)
        for (size_t i = 0; i < unit->results[target].includes.count && !clash; i++)
            clash = find_among(&unit->outputs, unit->results[target].includes.items[i]);
    if (clash)
        cli_error(CLI_EXIT_FILE_ERROR, "cannot write %s: %s includes it", clash, cli_input_name(unit->path));
    return !clash;
}

bool compile_write_outputs(const struct compile_request *request, const struct compile_unit *units)
{
    struct depfile depfile = {0};
    bool written = true;
    for (size_t i = 0; i < request->sources.count && written; i++)
        written = (!request->output || spares_headers(request, &units[i])) && write_unit(request, &units[i], &depfile);
    written = written && flush_depfile(request, &depfile, request->depfile.path);
    depfile_finish(&depfile);
    return written;
}
