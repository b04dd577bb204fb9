#include <stdlib.h>
#include <string.h>

#include "amdgpu/object/identity.h"
#include "tools/kiln/compile/depfile.h"
#include "tools/kiln/compile/embed.h"
#include "tools/kiln/compile/unit.h"
#include "tools/kiln/files.h"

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
    return kiln_identity_read(code, &elf, &identity, NULL) ? identity.name : kiln_target_id_name(target);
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
    embed_generate(compile_stem_of(unit->outputs.items[0]), &bundle, &content, &header);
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

    char *path = compile_depfile_beside(output);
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

bool compile_write_outputs(const struct compile_request *request, const struct compile_unit *units)
{
    struct depfile depfile = {0};
    bool written = true;
    for (size_t i = 0; i < request->sources.count && written; i++)
        written = write_unit(request, &units[i], &depfile);
    written = written && flush_depfile(request, &depfile, request->depfile.path);
    depfile_finish(&depfile);
    return written;
}
