#include "compiler/search.h"

#include <stdlib.h>
#include <string.h>

#include "amdgpu/roots.h"
#include "base/settings.h"
#include "compiler/bitcode.h"
#include "compiler/clang_release.h"
#include "compiler/jobs/job.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/path.h"

/* Trying each clang-NN costs less than listing /usr/bin. A newer one is still found under its plain name. */
#define NEWEST_NUMBERED_CLANG 30
#define MAX_LIBRARY_SIZE ((size_t)64 << 20)

const char *const kiln_main_libraries[3] = {"opencl.bc", "ocml.bc", "ockl.bc"};

static const char *const program_folders[] = {"llvm/bin", "lib/llvm/bin", "bin"};
static const char *const system_roots[] = {"/usr/local", "/usr"};

struct search {
    struct kiln_survey *survey;
    struct kiln_strings seen; /* resolved paths, so that what has several names is found once */
    bool is_named, failed;
};

static bool is_program(const char *path)
{
    struct kiln_file_info info;
    return path && kiln_file_inspect(path, &info) == 0 && info.kind == KILN_FILE_REGULAR && info.executable;
}

static bool is_new(struct search *search, const char *path)
{
    char *resolved = kiln_path_resolve(path);
    bool fresh = resolved && !kiln_strings_contain(&search->seen, resolved);
    if (fresh)
        kiln_strings_add(&search->seen, resolved);
    free(resolved);
    return fresh;
}

/* Stays right after the host changes directory, and keeps the last name, by which a program may decide what it is. */
static char *make_absolute(const char *path)
{
    if (kiln_path_is_absolute(path))
        return kiln_format("%s", path);
    char *here = kiln_path_resolve(".");
    char *absolute = here ? kiln_path_join(here, path) : NULL;
    free(here);
    return absolute;
}

/* Takes ownership of `folder`. */
static void add_place(struct kiln_strings *places, char *folder)
{
    if (folder && kiln_strings_contain(places, folder))
        free(folder);
    else
        kiln_strings_adopt(places, folder);
}

static void add_root_programs(struct kiln_strings *places, const char *root)
{
    for (size_t i = 0; i < KILN_COUNT(program_folders); i++)
        add_place(places, kiln_path_join(root, program_folders[i]));
}

/* A relative entry of PATH would run whatever lies in the host's working folder. */
static void add_path_folders(struct kiln_strings *places)
{
    const char *cursor = kiln_environment_get("PATH");
    struct kiln_span item;
    while (cursor && kiln_next_item(&cursor, KILN_PATH_LIST_SEPARATOR, &item)) {
        if (kiln_path_is_absolute(item.data))
            add_place(places, kiln_format("%.*s", (int)item.size, (const char *)item.data));
    }
}

/* `major` is 0 for the name without a number. */
static char *program_in(const char *folder, const char *name, unsigned major)
{
    char *path = major ? kiln_format("%s/%s-%u" KILN_PROGRAM_SUFFIX, folder, name, major)
                       : kiln_format("%s/%s" KILN_PROGRAM_SUFFIX, folder, name);
    if (is_program(path))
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

static void finish_clang(struct kiln_clang *clang)
{
    free(clang->path);
    free(clang->resource_folder);
    free(clang->linker);
}

static void keep_clang(struct search *search, struct kiln_clang *clang)
{
    struct kiln_survey *survey = search->survey;
    struct kiln_clang *clangs = realloc(survey->clangs, (survey->clang_count + 1) * sizeof(*clangs));
    if (clangs)
        survey->clangs = clangs;
    if (!clangs || !clang->path || !clang->resource_folder) {
        search->failed = true;
        finish_clang(clang);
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

static void consider_clang(struct search *search, const char *path)
{
    if (!path || !is_new(search, path))
        return;
    struct kiln_clang clang = {.path = make_absolute(path), .is_named = search->is_named};
    struct kiln_reason reason = {"its headers (lib/clang/*/include) are not beside it"};
    bool from_files = clang.path && kiln_clang_release_from_files(&clang);
    bool usable = from_files || (clang.path && clang.is_named && kiln_clang_release_by_asking(&clang, &reason));
    if (usable && clang.major < KILN_OLDEST_CLANG)
        usable =
            kiln_refuse(&reason, "it is version %u, and the oldest that works is %d", clang.major, KILN_OLDEST_CLANG);
    if (!usable) {
        kiln_strings_printf(&search->survey->problems, "%s cannot be used: %s", path, reason.text);
        finish_clang(&clang);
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

static void consider_clangs_in(struct search *search, const char *folder)
{
    struct kiln_file_info info;
    if (kiln_file_inspect(folder, &info) != 0 || !is_new(search, folder))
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

static void take_named_clang(struct search *search, const char *name)
{
    struct kiln_survey *survey = search->survey;
    struct kiln_strings folders = {0};
    add_path_folders(&folders);
    char *path = kiln_path_name(name) == name ? program_among(&folders, name, 0) : NULL;
    if (path || is_program(name))
        consider_clang(search, path ? path : name);
    else
        kiln_strings_printf(&survey->problems, "KILN_CLANG is '%s', and there is no such program", name);
    kiln_strings_finish(&folders);
    free(path);
}

/* The worker needs only LLVM's libraries and headers, so it can be the one compiler of a machine. */
static void add_lone_worker(struct search *search, const struct kiln_worker_info *worker)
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

/* Without the spaces that a settings file may leave around it; NULL if unset. */
static char *path_setting(struct search *search, enum kiln_setting setting)
{
    const char *text = kiln_setting_text(setting);
    struct kiln_span trimmed = kiln_span_trim(kiln_span_of(text ? text : ""));
    char *path = trimmed.size ? kiln_format("%.*s", (int)trimmed.size, (const char *)trimmed.data) : NULL;
    search->failed |= trimmed.size && !path;
    return path;
}

static void search_clangs(struct search *search, const struct kiln_strings *roots, size_t named_roots)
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
    for (size_t i = 0; i < KILN_COUNT(system_roots); i++)
        add_place(places, kiln_path_join(system_roots[i], "bin"));
    if (worker)
        add_place(places, kiln_format("%s", worker->program_folder));

    char *named = path_setting(search, KILN_SETTING_CLANG);
    search->is_named = true;
    if (named)
        take_named_clang(search, named);
    for (size_t i = 0; !named && i < places->count; i++) {
        search->is_named = i < named_places;
        consider_clangs_in(search, places->items[i]);
    }
    if (!named && worker)
        add_lone_worker(search, worker);
    free(named);

    for (size_t i = 0; i < survey->clang_count; i++)
        survey->clangs[i].linker = kiln_find_llvm_program(survey, &survey->clangs[i], "ld.lld");
}

/* The major version of the LLVM that wrote the libraries, or 0. `reason` stays empty if there are none at all. */
static unsigned examine_libs(const char *folder, struct kiln_reason *reason)
{
    const char *missing = NULL;
    size_t present = 0;
    for (size_t i = 0; i < KILN_COUNT(kiln_main_libraries); i++) {
        char *path = kiln_path_join(folder, kiln_main_libraries[i]);
        struct kiln_file_info info;
        if (path && kiln_file_inspect(path, &info) == 0)
            present++;
        else
            missing = kiln_main_libraries[i];
        free(path);
    }
    if (missing)
        return present && kiln_refuse(reason, "%s is missing", missing);

    char *path = kiln_path_join(folder, "ocml.bc"), *bitcode = NULL;
    size_t size = 0;
    int error = path ? kiln_file_read(path, MAX_LIBRARY_SIZE, &bitcode, &size) : 0;
    unsigned major = error ? 0 : kiln_bitcode_producer((struct kiln_span){bitcode, size});
    if (!major)
        kiln_refuse(reason, "ocml.bc: %s", error ? strerror(error) : "this is not LLVM bitcode");
    free(bitcode);
    free(path);
    return major;
}

/* Takes ownership of `folder`. */
static void consider_libs(struct search *search, char *folder)
{
    struct kiln_survey *survey = search->survey;
    struct kiln_reason reason = {""};
    struct kiln_file_info info;
    bool exists = folder && kiln_file_inspect(folder, &info) == 0;
    unsigned major = exists && is_new(search, folder) ? examine_libs(folder, &reason) : 0;
    if (*reason.text)
        kiln_strings_printf(&survey->problems, "the device libraries in %s cannot be used: %s", folder, reason.text);
    if (major) {
        char *absolute = make_absolute(folder);
        struct kiln_device_libs *libs =
            absolute ? realloc(survey->libs, (survey->libs_count + 1) * sizeof(*libs)) : NULL;
        if (libs) {
            survey->libs = libs;
            libs[survey->libs_count++] = (struct kiln_device_libs){absolute, major, search->is_named};
        } else {
            search->failed = true;
            free(absolute);
        }
    }
    add_place(&survey->libs_places, folder);
}

static void consider_root_libs(struct search *search, const char *root)
{
    struct kiln_strings folders = {0};
    kiln_strings_add(&folders, root);
    kiln_root_library_folders(root, &folders);
    kiln_strings_adopt(&folders, kiln_path_join(root, "lib/llvm"));
    kiln_strings_adopt(&folders, kiln_path_join(root, "llvm"));
    for (size_t i = 0; i < folders.count; i++)
        consider_libs(search, kiln_path_join(folders.items[i], "amdgcn/bitcode"));

    struct kiln_strings resources = {0};
    for (size_t i = 0; i < folders.count; i++)
        kiln_clang_resource_folders(folders.items[i], &resources);
    for (size_t i = 0; i < resources.count; i++) {
        consider_libs(search, kiln_path_join(resources.items[i], "lib/amdgcn/bitcode"));
        consider_libs(search, kiln_path_join(resources.items[i], "amdgcn/bitcode"));
    }
    search->failed |= folders.failed || resources.failed;
    kiln_strings_finish(&resources);
    kiln_strings_finish(&folders);
}

/* A root that the user named may also be the folder of bitcode itself, or the one above it. */
static void consider_named_libs(struct search *search, const char *root)
{
    consider_libs(search, kiln_format("%s", root));
    consider_libs(search, kiln_path_join(root, "bitcode"));
    consider_root_libs(search, root);
}

/* The libraries that were installed with a compiler: in its resource folder, or in a root that it lies under. */
static void consider_libs_of(struct search *search, const struct kiln_clang *clang)
{
    consider_libs(search, kiln_path_join(clang->resource_folder, "lib/amdgcn/bitcode"));
    consider_libs(search, kiln_path_join(clang->resource_folder, "amdgcn/bitcode"));
    char *folder = kiln_path_parent(clang->path);
    for (size_t i = KILN_COUNT(program_folders); folder && i-- > 0;) {
        size_t size = strlen(folder), tail = strlen(program_folders[i]) + 1;
        if (size <= tail || !kiln_ends_with(folder, program_folders[i]))
            continue;
        char *root = kiln_format("%.*s", (int)(size - tail), folder);
        if (root && is_new(search, root))
            consider_root_libs(search, root);
        free(root);
    }
    free(folder);
}

static void search_libs(struct search *search, const struct kiln_strings *roots, size_t named_roots)
{
    struct kiln_survey *survey = search->survey;
    char *named = path_setting(search, KILN_SETTING_DEVICE_LIBS);
    search->is_named = true;
    if (named) {
        consider_named_libs(search, named);
        if (!survey->libs_count)
            kiln_strings_printf(&survey->problems, "KILN_DEVICE_LIBS is '%s', which holds no device libraries", named);
        free(named);
        return;
    }
    for (size_t i = 0; i < named_roots; i++)
        consider_named_libs(search, roots->items[i]);

    search->is_named = false;
    for (size_t i = named_roots; i < roots->count; i++)
        consider_root_libs(search, roots->items[i]);
    for (size_t i = 0; i < survey->clang_count; i++)
        consider_libs_of(search, &survey->clangs[i]);
    for (size_t i = 0; i < KILN_COUNT(system_roots); i++) {
        if (is_new(search, system_roots[i]))
            consider_root_libs(search, system_roots[i]);
    }
}

bool kiln_survey_make(struct kiln_survey *out_survey)
{
    *out_survey = (struct kiln_survey){0};
    struct search search = {.survey = out_survey};
    struct kiln_strings roots = {0};
    kiln_roots_named(&roots);
    size_t named_roots = roots.count;
    kiln_roots_usual(&roots);

    search_clangs(&search, &roots, named_roots);
    search.failed |= search.seen.failed;
    kiln_strings_finish(&search.seen);
    search_libs(&search, &roots, named_roots);

    bool failed = search.failed || search.seen.failed || roots.failed || out_survey->clang_places.failed ||
                  out_survey->libs_places.failed || out_survey->problems.failed;
    kiln_strings_finish(&search.seen);
    kiln_strings_finish(&roots);
    return !failed;
}

void kiln_survey_finish(struct kiln_survey *survey)
{
    for (size_t i = 0; i < survey->clang_count; i++)
        finish_clang(&survey->clangs[i]);
    for (size_t i = 0; i < survey->libs_count; i++)
        free(survey->libs[i].folder);
    free(survey->clangs);
    free(survey->libs);
    kiln_strings_finish(&survey->clang_places);
    kiln_strings_finish(&survey->libs_places);
    kiln_strings_finish(&survey->problems);
}
