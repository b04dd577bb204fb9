/* No file that `kiln compile` writes may be one that it reads, or one that it writes for another reason. */
#include <stdlib.h>
#include <string.h>

#include "os/file.h"
#include "os/path.h"
#include "tools/kiln/compile/unit.h"
#include "tools/kiln/files.h"

struct destination {
    char *real_path;
    const char *path, *source; /* as the user knows them; `source` is NULL for a depfile */
};

struct destinations {
    struct destination *items; /* sorted by real path, once they are all there */
    size_t count;
    struct kiln_strings depfiles; /* owns the paths of those that -MD names */
};

/* One spelling for all paths to a file, which need not exist yet. */
static char *real_path_of(const char *path)
{
    char *real_path = kiln_path_resolve(path);
    if (real_path)
        return real_path;
    char *folder = cli_need(kiln_path_parent(path)), *real_folder = kiln_path_resolve(folder);
    real_path = cli_need(kiln_path_join(real_folder ? real_folder : folder, kiln_path_name(path)));
    free(real_folder);
    free(folder);
    return real_path;
}

/* A stream or a device is not replaced by being written, so it clashes with nothing. */
static void add(struct destinations *all, const char *path, const char *source)
{
    struct kiln_file_info info;
    if (strcmp(path, "-") != 0 && !(kiln_file_inspect(path, &info) == 0 && info.kind == KILN_FILE_SPECIAL))
        all->items[all->count++] = (struct destination){real_path_of(path), path, source};
}

static int by_real_path(const void *a, const void *b)
{
    return strcmp(((const struct destination *)a)->real_path, ((const struct destination *)b)->real_path);
}

static struct destinations list_destinations(const struct compile_request *request, const struct compile_unit *units)
{
    /* Each output may have a depfile, and -MF names one more. */
    size_t most = 2 * request->sources.count * units->outputs.count + 1;
    struct destinations all = {.items = cli_need(calloc(most, sizeof *all.items))};
    for (const struct compile_unit *unit = units; unit < units + request->sources.count; unit++) {
        for (size_t i = 0; i < unit->outputs.count; i++)
            add(&all, unit->outputs.items[i], unit->path);
        size_t with_depfile = compile_has_file_per_target(request) ? unit->outputs.count : 1;
        for (size_t i = 0; request->depfile.wanted && !request->depfile.path && i < with_depfile; i++)
            kiln_strings_adopt(&all.depfiles, compile_depfile_beside(unit->outputs.items[i]));
    }
    if (all.depfiles.failed)
        cli_out_of_memory();
    for (size_t i = 0; i < all.depfiles.count; i++)
        add(&all, all.depfiles.items[i], NULL);
    if (request->depfile.path)
        add(&all, request->depfile.path, NULL);
    qsort(all.items, all.count, sizeof *all.items, by_real_path);
    return all;
}

static bool are_distinct(const struct destinations *all)
{
    for (size_t i = 1; i < all->count; i++) {
        const struct destination *a = &all->items[i - 1], *b = &all->items[i];
        /* Two depfiles clash only where their outputs do, which is the better thing to report. */
        if (by_real_path(a, b) != 0 || (!a->source && !b->source))
            continue;
        if (a->source && b->source)
            cli_error(CLI_EXIT_USAGE, "%s and %s would both be written to %s; compile them to different folders",
                      a->source, b->source, b->path);
        else
            cli_error(CLI_EXIT_USAGE, "%s is both an output and a depfile", b->path);
        return false;
    }
    return true;
}

static const struct destination *find(const struct destinations *all, const char *input)
{
    struct destination key = {.real_path = real_path_of(input)};
    const struct destination *found = bsearch(&key, all->items, all->count, sizeof key, by_real_path);
    free(key.real_path);
    return found;
}

static bool spare_input(const struct destinations *all, const char *path, const char *role)
{
    bool clashes = strcmp(path, "-") != 0 && find(all, path);
    if (clashes)
        cli_error(CLI_EXIT_USAGE, "%s is both %s and an output", path, role);
    return !clashes;
}

/* `--embed -o shapes.c` makes shapes.h, which may well be the name of the kernel's own header. */
static bool spare_headers(const struct destinations *all, const struct compile_unit *unit, size_t target_count)
{
    const struct destination *clash = NULL;
    for (size_t target = 0; unit->results && target < target_count; target++)
        for (size_t i = 0; i < unit->results[target].includes.count && !clash; i++)
            clash = find(all, unit->results[target].includes.items[i]);
    if (clash)
        cli_error(CLI_EXIT_FILE_ERROR, "cannot write %s: %s includes it", clash->path, cli_input_name(unit->path));
    return !clash;
}

enum cli_exit compile_check_clashes(const struct compile_request *request, const struct compile_unit *units)
{
    struct destinations all = list_destinations(request, units);
    enum cli_exit status = are_distinct(&all) ? CLI_EXIT_OK : CLI_EXIT_USAGE;
    for (size_t i = 0; i < request->response_files.count && !status; i++)
        if (!spare_input(&all, request->response_files.items[i], "a response file"))
            status = CLI_EXIT_USAGE;
    for (size_t i = 0; i < request->sources.count && !status; i++) {
        if (!spare_input(&all, units[i].path, "the source"))
            status = CLI_EXIT_USAGE;
        else if (!spare_headers(&all, &units[i], request->targets.count))
            status = CLI_EXIT_FILE_ERROR;
    }
    for (size_t i = 0; i < all.count; i++)
        free(all.items[i].real_path);
    free(all.items);
    kiln_strings_finish(&all.depfiles);
    return status;
}
