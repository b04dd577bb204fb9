#include <stdlib.h>
#include <string.h>

#include "compiler/jobs/job.h"
#include "compiler/toolchain/clang_release.h"
#include "compiler/toolchain/search.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/path.h"

/* Trying each clang-NN costs less than listing /usr/bin. A newer one is still found under its plain name. */
#define NEWEST_NUMBERED_CLANG 30

static void add_root_programs(struct kiln_strings *places, const char *root)
{
    for (size_t i = 0; i < KILN_COUNT(kiln_program_folders); i++)
        kiln_search_add_once(places, kiln_path_join(root, kiln_program_folders[i]));
}

/* A relative entry of PATH would run whatever lies in the host's working folder. */
static void add_path_folders(struct kiln_strings *places)
{
    const char *cursor = kiln_environment_get("PATH");
    struct kiln_span item;
    while (cursor && kiln_next_item(&cursor, KILN_PATH_LIST_SEPARATOR, &item)) {
        if (kiln_path_is_absolute(item.data))
            kiln_search_add_once(places, kiln_span_copy(item));
    }
}

/* `major` is 0 for the name without a number. */
static char *program_in(const char *folder, const char *name, unsigned major)
{
    const char *suffix = KILN_PROGRAM_SUFFIX;
    if (kiln_ends_with(name, suffix))
        suffix = "";
    char *path =
        major ? kiln_format("%s/%s-%u%s", folder, name, major, suffix) : kiln_format("%s/%s%s", folder, name, suffix);
    if (kiln_is_program(path))
        return path;
    free(path);
    return NULL;
}

static char *program_among(const struct kiln_strings *folders, const char *name, unsigned major)
{
    char *path = NULL;
    for (size_t i = 0; !path && i < folders->count; i++)
        path = program_in(folders->items[i], name, major);
    return path;
}

static char *program_beside(const char *other, const char *name, unsigned major)
{
    char *folder = other ? kiln_path_parent(other) : NULL;
    char *path = folder ? program_in(folder, name, major) : NULL;
    free(folder);
    return path;
}

char *kiln_find_llvm_program(const struct kiln_survey *survey, const struct kiln_clang *clang, const char *name)
{
    char *resolved = kiln_path_resolve(clang->path);
    char *path = program_beside(clang->path, name, clang->major);
    if (!path)
        path = program_beside(resolved, name, 0);
    free(resolved);
    if (!path)
        path = program_among(&survey->clang_places, name, clang->major);
    for (unsigned major = NEWEST_NUMBERED_CLANG; !path && major >= KILN_OLDEST_CLANG; major--)
        path = program_among(&survey->clang_places, name, major);
    return path ? path : program_among(&survey->clang_places, name, 0);
}

void kiln_clang_finish(struct kiln_clang *clang)
{
    free(clang->path);
    free(clang->resource_folder);
    free(clang->linker);
}

static void keep_clang(struct kiln_search *search, struct kiln_clang *clang)
{
    struct kiln_survey *survey = search->survey;
    struct kiln_clang *clangs = realloc(survey->clangs, (survey->clang_count + 1) * sizeof(*clangs));
    if (clangs)
        survey->clangs = clangs;
    if (!clangs || !clang->path || !clang->resource_folder) {
        search->failed = true;
        kiln_clang_finish(clang);
        return;
    }
    clangs[survey->clang_count++] = *clang;
}

/* Whether the program itself is there, and not merely a link to it. */
static bool lies_in(const char *program, const char *folder)
{
    char *real_program = kiln_path_resolve(program), *real_folder = kiln_path_resolve(folder);
    char *parent = real_program ? kiln_path_parent(real_program) : NULL;
    bool same = parent && real_folder && strcmp(parent, real_folder) == 0;
    free(parent);
    free(real_folder);
    free(real_program);
    return same;
}

static void consider_clang(struct kiln_search *search, const char *path)
{
    if (!path || !kiln_search_is_new(search, path))
        return;
    struct kiln_clang clang = {.path = kiln_search_absolute(path), .is_named = search->is_named};
    struct kiln_reason reason = {"its headers (lib/clang/*/include) are not beside it"};
    bool from_files = clang.path && kiln_clang_release_from_files(&clang);
    bool usable = from_files;
    if (!usable && clang.path && (clang.is_named || search->is_last_resort)) {
        enum kiln_clang_answer answer = kiln_clang_release_by_asking(&clang, &reason);
        usable = answer == KILN_CLANG_ANSWERED;
        search->survey->was_interrupted |= answer == KILN_CLANG_WAS_INTERRUPTED;
    }
    if (usable && clang.major < KILN_OLDEST_CLANG)
        usable =
            kiln_refuse(&reason, "it is version %u, and the oldest that works is %d", clang.major, KILN_OLDEST_CLANG);
    if (!usable) {
        kiln_search_add_once(&search->survey->problems, kiln_format("%s cannot be used: %s", path, reason.text));
        kiln_clang_finish(&clang);
        return;
    }

    const struct kiln_worker_info *worker = kiln_worker_find();
    clang.matches_worker =
        from_files && worker && clang.major == worker->llvm_major && lies_in(clang.path, worker->program_folder);
    char *amdclang = program_beside(clang.path, "amdclang", 0);
    clang.is_amds = amdclang && !clang.matches_worker;
    free(amdclang);
    keep_clang(search, &clang);
}

static void consider_clangs_in(struct kiln_search *search, const char *folder)
{
    struct kiln_file_info info;
    if (kiln_file_inspect(folder, &info) != 0 || !kiln_search_is_new(search, folder))
        return;
    char *path = program_in(folder, "clang", 0);
    consider_clang(search, path);
    free(path);
    for (unsigned major = NEWEST_NUMBERED_CLANG; major >= KILN_OLDEST_CLANG; major--) {
        path = program_in(folder, "clang", major);
        consider_clang(search, path);
        free(path);
    }
}

static void take_named_clang(struct kiln_search *search, const char *name)
{
    struct kiln_survey *survey = search->survey;
    struct kiln_strings folders = {0};
    add_path_folders(&folders);
    char *path = kiln_path_name(name) == name ? program_among(&folders, name, 0) : NULL;
    if (path || kiln_is_program(name))
        consider_clang(search, path ? path : name);
    else
        kiln_strings_printf(&survey->problems, "KILN_CLANG is '%s', and there is no such program", name);
    kiln_strings_finish(&folders);
    free(path);
}

/* The worker needs only LLVM's libraries and headers, so it can be the one compiler of a machine. */
static void add_lone_worker(struct kiln_search *search, const struct kiln_worker_info *worker)
{
    for (size_t i = 0; i < search->survey->clang_count; i++) {
        if (search->survey->clangs[i].matches_worker)
            return;
    }
    keep_clang(search, &(struct kiln_clang){.path = kiln_format("%s", worker->path),
                                            .major = worker->llvm_major,
                                            .resource_folder = kiln_format("%s", worker->resource_folder),
                                            .matches_worker = true,
                                            .is_only_worker = true});
}

/* What is installed may all be scripts or links to ccache, which must be run to learn what they stand for. */
static void ask_the_unnamed(struct kiln_search *search, size_t named_places)
{
    const struct kiln_survey *survey = search->survey;
    kiln_strings_finish(&search->seen);
    search->is_named = false;
    search->is_last_resort = true;
    for (size_t i = named_places; i < survey->clang_places.count && !survey->clang_count; i++)
        consider_clangs_in(search, survey->clang_places.items[i]);
}

void kiln_search_clangs(struct kiln_search *search, const struct kiln_strings *roots, size_t named_roots)
{
    struct kiln_survey *survey = search->survey;
    struct kiln_strings *places = &survey->clang_places;
    const struct kiln_worker_info *worker = kiln_worker_find();
    size_t named_places = 0;
    for (size_t i = 0; i < roots->count; i++) {
        add_root_programs(places, roots->items[i]);
        if (i < named_roots)
            named_places = places->count;
    }
    add_path_folders(places);
    for (size_t i = 0; i < search->system_roots.count; i++)
        kiln_search_add_once(places, kiln_path_join(search->system_roots.items[i], "bin"));
    if (worker)
        kiln_search_add_once(places, kiln_format("%s", worker->program_folder));

    char *named = kiln_search_setting(search, KILN_SETTING_CLANG);
    search->is_named = true;
    if (named)
        take_named_clang(search, named);
    for (size_t i = 0; !named && i < places->count; i++) {
        search->is_named = i < named_places;
        consider_clangs_in(search, places->items[i]);
    }
    if (!named && worker)
        add_lone_worker(search, worker);
    if (!named && !survey->clang_count)
        ask_the_unnamed(search, named_places);
    free(named);

    for (size_t i = 0; i < survey->clang_count; i++)
        survey->clangs[i].linker = kiln_find_llvm_program(survey, &survey->clangs[i], "ld.lld");
}
