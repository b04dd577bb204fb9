/* What the files that `kiln compile` writes are called. */
#include <stdlib.h>
#include <string.h>

#include "os/path.h"
#include "tools/kiln/compile/unit.h"

/* The size of `path` without the suffix of its last component. */
static int without_suffix(const char *path)
{
    const char *name = kiln_path_name(path), *dot = strrchr(name, '.');
    return (int)(dot && dot != name ? (size_t)(dot - path) : strlen(path));
}

struct kiln_span compile_stem_of(const char *path)
{
    const char *name = kiln_path_name(path);
    return (struct kiln_span){name, (size_t)without_suffix(name)};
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

void compile_name_outputs(const struct compile_request *request, struct compile_unit *unit)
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

const char *compile_output_of(const struct compile_request *request, const struct compile_unit *unit, size_t target)
{
    if (compile_has_file_per_target(request))
        return unit->statuses[target] ? NULL : unit->outputs.items[target];
    for (size_t i = 0; i < request->targets.count; i++)
        if (unit->statuses[i])
            return NULL;
    return unit->outputs.items[0];
}

char *compile_depfile_beside(const char *output)
{
    return cli_need(kiln_format("%.*s.d", without_suffix(output), output));
}
