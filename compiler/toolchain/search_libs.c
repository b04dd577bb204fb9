#include <stdlib.h>
#include <string.h>

#include "base/layout.h"
#include "base/roots.h"
#include "compiler/bitcode.h"
#include "compiler/toolchain/clang_release.h"
#include "compiler/toolchain/search.h"
#include "os/file.h"
#include "os/path.h"

#define MAX_LIBRARY_SIZE ((size_t)64 << 20)

const char *const kiln_main_libraries[3] = {"opencl.bc", "ocml.bc", "ockl.bc"};

/* The major version of the LLVM that wrote the libraries, or 0. `reason` stays empty if there are none at all. */
static unsigned examine_libs(const char *folder, struct kiln_reason *reason)
{
    const char *missing = NULL;
    size_t present = 0;
    for (size_t i = 0; i < KILN_COUNT(kiln_main_libraries); i++) {
        char *path = kiln_path_join(folder, kiln_main_libraries[i]);
        if (kiln_file_exists(path))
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
static void consider_libs(struct kiln_search *search, char *folder)
{
    struct kiln_survey *survey = search->survey;
    struct kiln_reason reason = {""};
    bool exists = kiln_file_exists(folder);
    unsigned major = exists && kiln_search_is_new(search, folder) ? examine_libs(folder, &reason) : 0;
    if (*reason.text)
        kiln_strings_printf(&survey->problems, "the device libraries in %s cannot be used: %s", folder, reason.text);
    if (major) {
        char *absolute = kiln_search_absolute(folder);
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
    kiln_search_add_once(&survey->libs_places, folder);
}

static void consider_root_libs(struct kiln_search *search, const char *root)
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
static void consider_named_libs(struct kiln_search *search, const char *root)
{
    consider_libs(search, kiln_format("%s", root));
    consider_libs(search, kiln_path_join(root, "bitcode"));
    consider_root_libs(search, root);
}

/* The libraries that were installed with a compiler: in its resource folder, or in a root that it lies under. */
static void consider_libs_of(struct kiln_search *search, const struct kiln_clang *clang)
{
    consider_libs(search, kiln_path_join(clang->resource_folder, "lib/amdgcn/bitcode"));
    consider_libs(search, kiln_path_join(clang->resource_folder, "amdgcn/bitcode"));
    char *folder = kiln_path_parent(clang->path);
    for (size_t i = KILN_COUNT(kiln_program_folders); folder && i-- > 0;) {
        size_t size = strlen(folder), tail = strlen(kiln_program_folders[i]) + 1;
        if (size <= tail || !kiln_path_after(folder + size - tail + 1, kiln_program_folders[i]))
            continue;
        char *root = kiln_format("%.*s", (int)(size - tail), folder);
        if (root && kiln_search_is_new(search, root))
            consider_root_libs(search, root);
        free(root);
    }
    free(folder);
}

/* Those that came with Kiln. They are not in amdgcn/bitcode, so that they clash with no other package's. */
static void consider_own_libs(struct kiln_search *search)
{
    char *prefix = kiln_layout_prefix();
    if (prefix)
        consider_libs(search, kiln_path_join(prefix, "share/kiln/device-libs"));
    free(prefix);
}

void kiln_search_libs(struct kiln_search *search, const struct kiln_strings *roots, size_t named_roots)
{
    struct kiln_survey *survey = search->survey;
    char *named = kiln_search_setting(search, KILN_SETTING_DEVICE_LIBS);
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
    consider_own_libs(search);
    for (size_t i = named_roots; i < roots->count; i++)
        consider_root_libs(search, roots->items[i]);
    for (size_t i = 0; i < survey->clang_count; i++)
        consider_libs_of(search, &survey->clangs[i]);
    for (size_t i = 0; i < search->system_roots.count; i++) {
        if (kiln_search_is_new(search, search->system_roots.items[i]))
            consider_root_libs(search, search->system_roots.items[i]);
    }
}
