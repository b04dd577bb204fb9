#include "os/library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/common_windows.h"
#include "os/file.h"
#include "os/path.h"

static char *in_system_folder(const char *name)
{
    wchar_t wide[MAX_PATH];
    char *folder = GetSystemDirectoryW(wide, MAX_PATH) - 1 < MAX_PATH ? kiln_narrow(wide) : NULL;
    char *path = folder ? kiln_path_join(folder, name) : NULL;
    free(folder);
    return path;
}

/* The system's own search would look in the current directory before PATH. */
static char *locate(const char *name)
{
    char *file;
    if (asprintf(&file, "%s%s", name, strchr(kiln_path_name(name), '.') ? "" : ".dll") < 0)
        return NULL;
    if (kiln_path_is_absolute(file) && kiln_file_exists(file))
        return file;

    char *path = NULL;
    if (!strpbrk(file, ":" KILN_PATH_SEPARATORS) && !kiln_file_exists(path = in_system_folder(file))) {
        free(path);
        path = kiln_path_search(file);
    }
    free(file);
    return path;
}

/* The folders that have been added to the process's search, for one load. */
struct added_folders {
    void *(WINAPI *add)(const wchar_t *folder);
    BOOL(WINAPI *remove)(void *cookie);
    void *cookies[256];
    size_t count;
};

static bool add_folder(void *context, const char *folder)
{
    struct added_folders *added = context;
    wchar_t *wide = kiln_wide_path(folder);
    if (wide && (added->cookies[added->count] = added->add(wide)))
        added->count++;
    free(wide);
    return added->count < ARRAYSIZE(added->cookies);
}

/* Windows 7 without KB2533623 can take the current directory out of the search only for the whole process. */
static HMODULE load_on_old_system(const wchar_t *path, DWORD *out_error)
{
    bool host_has_set_it = GetDllDirectoryW(0, NULL) > 1;
    if (!host_has_set_it)
        SetDllDirectoryW(L"");
    HMODULE module = LoadLibraryExW(path, NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
    *out_error = GetLastError();
    if (!host_has_set_it)
        SetDllDirectoryW(NULL);
    return module;
}

/* What the library needs is taken from beside it, from beside the program, from System32, and last from PATH. */
static HMODULE load(const wchar_t *path, DWORD *out_error)
{
    const DWORD places = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    struct kiln_library *kernel = (void *)GetModuleHandleW(L"kernel32.dll");
    struct added_folders added = {.add = kiln_library_symbol(kernel, "AddDllDirectory"),
                                  .remove = kiln_library_symbol(kernel, "RemoveDllDirectory")};
    if (!added.add || !added.remove)
        return load_on_old_system(path, out_error);

    HMODULE module = LoadLibraryExW(path, NULL, places);
    if (!module && GetLastError() == ERROR_MOD_NOT_FOUND) {
        kiln_path_each_folder(add_folder, &added);
        module = LoadLibraryExW(path, NULL, places);
    }
    *out_error = GetLastError();
    while (added.count)
        added.remove(added.cookies[--added.count]);
    return module;
}

/* The system's own words for these name no cause, or a wrong one. */
static const char *explain(const char *name, DWORD code)
{
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
        return kiln_path_is_absolute(name)    ? "there is no such file"
               : *name == '%'                 ? "variables in its name are not expanded"
               : kiln_path_name(name) == name ? "it is neither in System32 nor on PATH"
                                              : "a relative path is never followed";
    case ERROR_MOD_NOT_FOUND:
        return "a DLL that it needs is missing";
    case ERROR_PROC_NOT_FOUND:
        return "a DLL that it needs lacks a function";
    case ERROR_BAD_EXE_FORMAT:
        return "it, or a DLL that it needs, is not a DLL for this processor";
    case ERROR_DLL_INIT_FAILED:
        return "it failed to initialise";
    default:
        return "it cannot be loaded";
    }
}

struct kiln_library *kiln_library_open(const char *name, char *error, size_t error_size)
{
    char *path = locate(name);
    wchar_t *wide = path ? kiln_wide_path(path) : NULL;
    DWORD code = ERROR_FILE_NOT_FOUND, mode_before = GetThreadErrorMode();
    /* A damaged library would otherwise put up a message box. */
    SetThreadErrorMode(mode_before | SEM_FAILCRITICALERRORS, NULL);
    HMODULE module = wide ? load(wide, &code) : NULL;
    SetThreadErrorMode(mode_before, NULL);
    if (!module)
        snprintf(error, error_size, "%s (Windows error %lu)", explain(name, code), code);
    free(wide);
    free(path);
    return (void *)module;
}

struct kiln_library *kiln_system_library_open(const char *name)
{
    char *path = in_system_folder(name);
    struct kiln_library *library = path ? kiln_library_open(path, NULL, 0) : NULL;
    free(path);
    return library;
}

void kiln_library_close(struct kiln_library *library)
{
    if (library)
        FreeLibrary((void *)library);
}

void *kiln_library_symbol(struct kiln_library *library, const char *name)
{
    return library ? (void *)GetProcAddress((void *)library, name) : NULL;
}

void kiln_library_pin_self(void)
{
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const void *)kiln_library_pin_self, &(HMODULE){0});
}

char *kiln_library_path_of(const void *address)
{
    enum { LONGEST_PATH = 32768 };
    const DWORD how = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module;
    wchar_t *wide = address && GetModuleHandleExW(how, address, &module) ? malloc(LONGEST_PATH * sizeof *wide) : NULL;
    char *given = wide && GetModuleFileNameW(module, wide, LONGEST_PATH) ? kiln_narrow(wide) : NULL;
    char *path = given ? kiln_path_resolve(given) : NULL;
    free(given);
    free(wide);
    return path;
}
