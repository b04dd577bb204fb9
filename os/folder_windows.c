#include "os/file.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/access_windows.h"
#include "os/clock.h"
#include "os/environment.h"
#include "os/path.h"

static int create_new(const char *path, bool is_private)
{
    wchar_t *wide = kiln_wide_path(path);
    if (!wide)
        return ENOMEM;
    int error =
        (is_private ? kiln_create_private_directory(wide) : CreateDirectoryW(wide, NULL)) ? 0 : kiln_last_errno();
    free(wide);
    return error;
}

static int create_with_parents(const char *path, bool is_private)
{
    int error = create_new(path, is_private);
    if (error == ENOENT) {
        char *parent = kiln_path_parent(path);
        if (parent && strlen(parent) < strlen(path) && !(error = create_with_parents(parent, false)))
            error = create_new(path, is_private);
        free(parent);
    }
    struct kiln_file_info info;
    if (error && kiln_file_inspect(path, &info) == 0)
        return info.kind == KILN_FILE_FOLDER ? 0 : ENOTDIR;
    return error;
}

int kiln_folder_create(const char *path)
{
    return create_with_parents(path, false);
}

int kiln_folder_create_private(const char *path)
{
    return create_with_parents(path, true);
}

int kiln_temporary_path(const char *prefix, char **out_path)
{
    static atomic_uint serial;
    wchar_t wide_root[MAX_PATH + 1];
    if (GetTempPathW(ARRAYSIZE(wide_root), wide_root) - 1 >= MAX_PATH)
        return ENAMETOOLONG;
    char *root = kiln_narrow(wide_root);
    bool named = root && asprintf(out_path, "%s%s%lx-%x-%llx", root, prefix, GetCurrentProcessId(), serial++,
                                  kiln_clock_now()) >= 0;
    free(root);
    return named ? 0 : ENOMEM;
}

int kiln_folder_create_temporary(const char *prefix, char **out_path)
{
    char *path;
    int error = kiln_temporary_path(prefix, &path);
    if (error)
        return error;
    if ((error = create_new(path, true)))
        free(path);
    else
        *out_path = path;
    return error;
}

static void remove_entry(void *folder, const char *name)
{
    char *path = kiln_path_join(folder, name);
    if (path)
        kiln_folder_remove(path);
    free(path);
}

int kiln_folder_remove(const char *path)
{
    wchar_t *wide = kiln_wide_path(path);
    if (!wide)
        return ENOMEM;
    DWORD attributes = GetFileAttributesW(wide);
    if (attributes & FILE_ATTRIBUTE_DIRECTORY && !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        kiln_folder_list(path, remove_entry, (void *)path);
    int error = (attributes & FILE_ATTRIBUTE_DIRECTORY ? RemoveDirectoryW : DeleteFileW)(wide) ? 0 : kiln_last_errno();
    free(wide);
    return error;
}

struct names {
    char **items;
    size_t count, capacity;
};

static bool add_name(struct names *names, const wchar_t *name)
{
    if (wcscmp(name, L".") == 0 || wcscmp(name, L"..") == 0)
        return true;
    if (names->count == names->capacity) {
        names->capacity = 2 * names->capacity + 16;
        char **items = realloc(names->items, names->capacity * sizeof *items);
        if (!items)
            return false;
        names->items = items;
    }
    return (names->items[names->count++] = kiln_narrow(name));
}

static int read_names(const wchar_t *pattern, struct names *names)
{
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileExW(pattern, FindExInfoBasic, &entry, FindExSearchNameMatch, NULL, 0);
    if (search == INVALID_HANDLE_VALUE)
        return kiln_last_errno();
    bool added;
    while ((added = add_name(names, entry.cFileName)) && FindNextFileW(search, &entry))
        continue;
    FindClose(search);
    return added ? 0 : ENOMEM;
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int kiln_folder_list(const char *path, void (*visit)(void *context, const char *name), void *context)
{
    char *pattern = kiln_path_join(path, "*");
    wchar_t *wide = pattern ? kiln_wide_path(pattern) : NULL;
    struct names names = {0};
    int error = wide ? read_names(wide, &names) : ENOMEM;
    if (!error && names.count)
        qsort(names.items, names.count, sizeof *names.items, by_bytes);
    for (size_t i = 0; i < names.count; i++) {
        if (!error)
            visit(context, names.items[i]);
        free(names.items[i]);
    }
    free(names.items);
    free(wide);
    free(pattern);
    return error;
}

char *kiln_folder_of_caches(void)
{
    const char *caches = kiln_environment_get("LOCALAPPDATA");
    return caches && kiln_path_is_absolute(caches) ? _strdup(caches) : NULL;
}
