#include "tools/kiln/compile/depfile.h"

#include <string.h>

#include "os/path.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/files.h"

void depfile_add_headers(struct depfile *depfile, const struct kiln_strings *headers)
{
    for (size_t i = 0; i < headers->count; i++)
        if (!kiln_strings_contain(&depfile->headers, headers->items[i]))
            kiln_strings_add(&depfile->headers, headers->items[i]);
}

/* Returns false for a line break, which the format has no way to write. */
static bool add_escaped(struct kiln_text *text, const char *path)
{
    size_t backslashes = 0;
    for (const char *c = path; *c; c++) {
        bool is_drive = c == path + 1 && kiln_path_is_absolute(path);
        if (*c == ' ' || *c == '\t')
            kiln_text_append(text, c - backslashes, backslashes);
        if (*c == ' ' || *c == '\t' || *c == '#' || (*c == ':' && !is_drive))
            kiln_text_add(text, "\\");
        if (*c == '$')
            kiln_text_add(text, "$");
        kiln_text_append(text, c, 1);
        backslashes = *c == '\\' ? backslashes + 1 : 0;
    }
    return !strpbrk(path, "\r\n");
}

static bool add_each(struct kiln_text *text, const struct kiln_strings *paths, const char *before, const char *after)
{
    bool writable = true;
    for (size_t i = 0; i < paths->count; i++) {
        kiln_text_add(text, text->size ? before : "");
        writable &= add_escaped(text, paths->items[i]);
        kiln_text_add(text, after);
    }
    return writable;
}

bool depfile_write(const struct depfile *depfile, const char *path, const char *rule_target, bool phony_headers)
{
    struct kiln_text text = {0};
    kiln_text_add(&text, rule_target ? rule_target : "");
    bool writable = rule_target || add_each(&text, &depfile->outputs, " ", "");
    kiln_text_add(&text, ":");
    writable &= add_each(&text, &depfile->sources, " ", "");
    writable &= add_each(&text, &depfile->headers, " \\\n  ", "");
    kiln_text_add(&text, "\n");
    if (phony_headers)
        add_each(&text, &depfile->headers, "\n", ":\n");

    if (text.failed || depfile->outputs.failed || depfile->sources.failed || depfile->headers.failed)
        cli_out_of_memory();
    if (!writable)
        cli_error(CLI_EXIT_FILE_ERROR, "cannot write %s: a depfile cannot name a file with a line break in it", path);
    bool written = writable && cli_write(path, kiln_text_span(&text));
    kiln_text_finish(&text);
    return written;
}

void depfile_finish(struct depfile *depfile)
{
    kiln_strings_finish(&depfile->outputs);
    kiln_strings_finish(&depfile->sources);
    kiln_strings_finish(&depfile->headers);
}
