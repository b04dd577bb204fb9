#include "os/file.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "os/environment.h"
#include "os/path.h"

static int create_one(const char *path, mode_t mode)
{
    if (mkdir(path, mode) == 0)
        return 0;
    int error = errno;
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    return error;
}

static int create_with_parents(const char *path, mode_t mode)
{
    int error = create_one(path, mode);
    if (error != ENOENT || !*path)
        return error;
    char *partial = strdup(path);
    if (!partial)
        return ENOMEM;
    error = 0;
    for (char *slash = partial; !error && (slash = strchr(slash + 1, '/')) && slash[strspn(slash, "/")];) {
        *slash = '\0';
        error = create_one(partial, 0777);
        *slash = '/';
    }
    free(partial);
    return error ? error : create_one(path, mode);
}

int kiln_folder_create(const char *path)
{
    return create_with_parents(path, 0777);
}

int kiln_folder_create_private(const char *path)
{
    return create_with_parents(path, 0700);
}

int kiln_folder_create_temporary(const char *prefix, char **out_path)
{
    const char *root = kiln_environment_get("TMPDIR");
    char *path;
    if (asprintf(&path, "%s/%sXXXXXX", root && *root ? root : P_tmpdir, prefix) < 0)
        return ENOMEM;
    if (!mkdtemp(path)) {
        int error = errno;
        free(path);
        return error;
    }
    *out_path = path;
    return 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    return remove(path) == 0 || errno == ENOENT ? 0 : -1;
}

int kiln_folder_remove(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    return nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0 ? 0 : errno;
}

static int is_named_entry(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

static int by_bytes(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

int kiln_folder_list(const char *path, void (*visit)(void *context, const char *name), void *context)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_named_entry, by_bytes);
    if (count < 0)
        return errno;
    for (int i = 0; i < count; i++) {
        visit(context, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return 0;
}

char *kiln_folder_of_caches(void)
{
    const char *caches = kiln_environment_get("XDG_CACHE_HOME"), *home = kiln_environment_get("HOME");
    if (caches && kiln_path_is_absolute(caches))
        return strdup(caches);
    return home && kiln_path_is_absolute(home) ? kiln_path_join(home, ".cache") : NULL;
}
