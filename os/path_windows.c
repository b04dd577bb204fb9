#include "os/path.h"

#include <stdlib.h>
#include <string.h>

#include "os/common_windows.h"
#include "os/environment.h"

/* "\name" counts, as it is the same file from every folder of a drive. "C:name" does not. */
bool kiln_path_is_absolute(const char *path)
{
    return strspn(path[0] && path[1] == ':' ? path + 2 : path, KILN_PATH_SEPARATORS) > 0;
}

bool kiln_path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && _stricmp(dot, extension) == 0;
}

/* Programs such as compilers take only the everyday form: C:\folder or \\server\share. */
static char *without_extended_prefix(wchar_t *path)
{
    if (wcsncmp(path, L"\\\\?\\UNC\\", 8) == 0) {
        path[6] = L'\\';
        return kiln_narrow(path + 6);
    }
    return kiln_narrow(wcsncmp(path, L"\\\\?\\", 4) == 0 ? path + 4 : path);
}

static wchar_t *final_path(HANDLE file)
{
    DWORD capacity = GetFinalPathNameByHandleW(file, NULL, 0, 0) + 1;
    wchar_t *path = calloc(capacity, sizeof *path);
    if (path && GetFinalPathNameByHandleW(file, path, capacity, 0) - 1 < capacity - 1)
        return path;
    free(path);
    return NULL;
}

char *kiln_path_resolve(const char *path)
{
    HANDLE file;
    if (kiln_handle_open(path, 0, OPEN_EXISTING, &file) != 0)
        return NULL;
    wchar_t *wide = final_path(file);
    CloseHandle(file);
    /* Some RAM disks and virtual machines' shared folders cannot name a file's final path. */
    if (!wide)
        wide = kiln_wide_path(path);
    char *resolved = wide ? without_extended_prefix(wide) : NULL;
    free(wide);
    return resolved;
}

void kiln_path_each_folder(bool (*visit)(void *context, const char *folder), void *context)
{
    const char *cursor = kiln_environment_get("PATH");
    char *folder = cursor ? malloc(strlen(cursor) + 1) : NULL;
    for (bool more = folder; more; more = more && *cursor++) {
        /* An entry may stand in quotes, which lets it hold a semicolon. */
        char *end = folder;
        for (bool quoted = false; *cursor && (quoted || *cursor != ';'); cursor++) {
            if (*cursor == '"')
                quoted = !quoted;
            else
                *end++ = *cursor;
        }
        *end = '\0';
        more = !kiln_path_is_absolute(folder) || visit(context, folder);
    }
    free(folder);
}

struct file_search {
    const char *name;
    char *found;
};

/* Without opening it, which fails for the aliases of Store apps, such as python.exe. */
static bool is_file(const char *path)
{
    wchar_t *wide = kiln_wide_path(path);
    DWORD attributes = wide ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    free(wide);
    return attributes != INVALID_FILE_ATTRIBUTES && !(attributes & FILE_ATTRIBUTE_DIRECTORY);
}

static bool look_in(void *context, const char *folder)
{
    struct file_search *search = context;
    char *path = kiln_path_join(folder, search->name);
    if (path && is_file(path))
        search->found = path;
    else
        free(path);
    return !search->found;
}

char *kiln_path_search(const char *name)
{
    struct file_search search = {name, NULL};
    kiln_path_each_folder(look_in, &search);
    return search.found;
}
