#include "os/common_windows.h"

#include <errno.h>
#include <stdlib.h>
#include <wchar.h>

wchar_t *kiln_wide(const char *text)
{
    int count = MultiByteToWideChar(CP_UTF8, 0, text, -1, NULL, 0);
    wchar_t *wide = count ? calloc((size_t)count, sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

char *kiln_narrow(const wchar_t *text)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = size ? malloc((size_t)size) : NULL;
    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

wchar_t *kiln_wide_path(const char *path)
{
    /* A folder's path must leave room for an 8.3 name. */
    enum { LONGEST_PLAIN = MAX_PATH - 13 };
    wchar_t *given = kiln_wide(path), *full = given && *given ? _wfullpath(NULL, given, 0) : NULL;
    if (!full)
        return given;
    free(given);
    if (wcslen(full) <= LONGEST_PLAIN || wcsncmp(full, L"\\\\?\\", 4) == 0)
        return full;

    bool is_share = full[0] == L'\\';
    wchar_t *extended = calloc(wcslen(full) + 8, sizeof *extended);
    if (extended)
        wcscat(wcscpy(extended, is_share ? L"\\\\?\\UNC" : L"\\\\?\\"), full + is_share);
    free(full);
    return extended;
}

int kiln_last_errno(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_PATHNAME:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return EACCES;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
        return ENOMEM;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_BAD_EXE_FORMAT:
    case ERROR_EXE_MACHINE_TYPE_MISMATCH:
        return ENOEXEC;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_DIR_NOT_EMPTY:
        return ENOTEMPTY;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_WRITE_PROTECT:
        return EROFS;
    default:
        return EIO;
    }
}

char *kiln_registry_text(HKEY key, const wchar_t *name)
{
    /* RegGetValue expands a REG_EXPAND_SZ into a REG_SZ, and supplies the NULs that the value may lack. */
    const DWORD types = RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ;
    DWORD size = 0;
    wchar_t *value = RegGetValueW(key, NULL, name, types, NULL, NULL, &size) == ERROR_SUCCESS ? malloc(size) : NULL;
    bool read = value && RegGetValueW(key, NULL, name, types, NULL, value, &size) == ERROR_SUCCESS;
    char *text = read && size && *value ? kiln_narrow(value) : NULL;
    free(value);
    return text;
}
