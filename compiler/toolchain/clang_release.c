#include "compiler/toolchain/clang_release.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/record.h"
#include "os/file.h"
#include "os/path.h"

#define BASE_HEADER "/include/opencl-c-base.h"

struct listing {
    const char *parent;
    struct kiln_strings *folders;
};

static unsigned leading_number(const char *text)
{
    return (unsigned)strtoul(text, NULL, 10);
}

static void add_release(void *context, const char *name)
{
    const struct listing *listing = context;
    if (leading_number(name))
        kiln_strings_adopt(listing->folders, kiln_path_join(listing->parent, name));
}

void kiln_clang_resource_folders(const char *root, struct kiln_strings *folders)
{
    static const char *const parents[] = {"lib/clang", "lib64/clang"};
    for (size_t i = 0; i < KILN_COUNT(parents); i++) {
        char *parent = kiln_path_join(root, parents[i]);
        if (parent)
            kiln_folder_list(parent, add_release, &(struct listing){parent, folders});
        free(parent);
    }
}

bool kiln_is_program(const char *path)
{
    struct kiln_file_info info;
    return path && kiln_file_inspect(path, &info) == 0 && info.kind == KILN_FILE_REGULAR && info.executable;
}

void kiln_clang_put_headers_stamp(struct kiln_text *record, const char *resource_folder)
{
    char *header = kiln_format("%s" BASE_HEADER, resource_folder);
    kiln_record_put_stamp(record, header);
    record->failed |= !header;
    free(header);
}

bool kiln_clang_has_headers(const char *resource_folder)
{
    char *header = kiln_format("%s" BASE_HEADER, resource_folder);
    bool present = kiln_file_exists(header);
    free(header);
    return present;
}

/* The one folder that can be meant, given the version in the program's name if it has one. */
static const char *pick_release(const struct kiln_strings *folders, unsigned named_major)
{
    const char *picked = NULL;
    for (size_t i = 0; i < folders->count; i++) {
        const char *folder = folders->items[i];
        unsigned major = leading_number(kiln_path_name(folder));
        if ((named_major && major != named_major) || !kiln_clang_has_headers(folder))
            continue;
        if (picked && major != leading_number(kiln_path_name(picked)))
            return NULL;
        picked = folder;
    }
    return picked;
}

bool kiln_clang_release_from_files(struct kiln_clang *clang)
{
    char *program = kiln_path_resolve(clang->path);
    char *bin = program && kiln_starts_with(kiln_path_name(program), "clang") ? kiln_path_parent(program) : NULL;
    char *root = bin ? kiln_path_parent(bin) : NULL;
    struct kiln_strings folders = {0};
    if (root) {
        kiln_clang_resource_folders(root, &folders);
        const char *dash = strrchr(kiln_path_name(program), '-');
        const char *picked = pick_release(&folders, dash ? leading_number(dash + 1) : 0);
        clang->major = picked ? leading_number(kiln_path_name(picked)) : 0;
        clang->resource_folder = picked ? kiln_format("%s", picked) : NULL;
    }
    kiln_strings_finish(&folders);
    free(root);
    free(bin);
    free(program);
    return clang->resource_folder;
}
