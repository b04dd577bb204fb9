#include "base/roots.h"

#include <stdlib.h>
#include <string.h>

#include "base/layout.h"
#include "base/settings.h"
#include "os/file.h"
#include "os/path.h"

#define ROCR_LIBRARY "libhsa-runtime64.so.1"

static void add_setting(enum kiln_setting setting, struct kiln_strings *roots)
{
    const char *text = kiln_setting_text(setting);
    if (text)
        kiln_strings_add_span(roots, kiln_span_trim(kiln_span_of(text)));
}

void kiln_roots_named(struct kiln_strings *roots)
{
    add_setting(KILN_SETTING_ROCM_PATH, roots);
    add_setting(KILN_SETTING_HIP_PATH, roots);
}

struct release_listing {
    const char *folder, *stem;
    struct kiln_strings *roots;
};

static void add_release(void *context, const char *name)
{
    const struct release_listing *listing = context;
    if (kiln_starts_with(name, listing->stem) && strcmp(name, listing->stem) != 0)
        kiln_strings_adopt(listing->roots, kiln_path_join(listing->folder, name));
}

/* By the numbers in the names, so that rocm-6.10 goes before rocm-6.9. */
static int newest_first(const void *left, const void *right)
{
    char *a = *(char *const *)left, *b = *(char *const *)right;
    while (*a || *b) {
        unsigned long in_a = strtoul(a + strcspn(a, "0123456789"), &a, 10);
        unsigned long in_b = strtoul(b + strcspn(b, "0123456789"), &b, 10);
        if (in_a != in_b)
            return in_a > in_b ? -1 : 1;
    }
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void kiln_roots_usual(struct kiln_strings *roots)
{
    char *prefix = kiln_layout_prefix();
    if (prefix)
        kiln_strings_adopt(roots, prefix);
    add_setting(KILN_SETTING_CONDA_PREFIX, roots);
    kiln_roots_installed(roots);
}

void kiln_roots_releases(const char *folder, const char *stem, struct kiln_strings *roots)
{
    size_t first = roots->count;
    kiln_folder_list(folder, add_release, &(struct release_listing){folder, stem, roots});
    if (roots->count > first)
        qsort(roots->items + first, roots->count - first, sizeof(*roots->items), newest_first);
}

static void add_if_present(char *path, struct kiln_strings *paths)
{
    if (!path || kiln_file_exists(path))
        kiln_strings_adopt(paths, path);
    else
        free(path);
}

void kiln_root_library_folders(const char *root, struct kiln_strings *folders)
{
    static const char *const names[] = {
        "lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu", "lib/powerpc64le-linux-gnu",
    };
    for (size_t i = 0; i < KILN_COUNT(names); i++)
        add_if_present(kiln_path_join(root, names[i]), folders);
}

void kiln_rocr_candidates(struct kiln_strings *paths)
{
    struct kiln_strings roots = {0}, folders = {0};
    kiln_roots_named(&roots);
    kiln_roots_usual(&roots);
    for (size_t i = 0; i < roots.count; i++)
        kiln_root_library_folders(roots.items[i], &folders);
    for (size_t i = 0; i < folders.count; i++)
        add_if_present(kiln_path_join(folders.items[i], ROCR_LIBRARY), paths);
    kiln_strings_add(paths, ROCR_LIBRARY);
    kiln_strings_finish(&roots);
    kiln_strings_finish(&folders);
}
