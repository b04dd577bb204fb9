#include "os/file.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/access_windows.h"
#include "os/clock.h"
#include "os/path.h"

enum { LARGEST_TRANSFER = 1 << 24 };

int kiln_handle_open(const char *path, DWORD access, DWORD disposition, HANDLE *out_file)
{
    wchar_t *wide = kiln_wide_path(path);
    if (!wide)
        return ENOMEM;
    *out_file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL, disposition,
                            FILE_FLAG_BACKUP_SEMANTICS, NULL);
    int error = *out_file == INVALID_HANDLE_VALUE ? kiln_last_errno() : 0;
    free(wide);
    return error;
}

uint64_t kiln_handle_size(HANDLE file)
{
    LARGE_INTEGER size;
    return GetFileSizeEx(file, &size) ? (uint64_t)size.QuadPart : 0;
}

static struct kiln_file_info describe(HANDLE file)
{
    FILE_BASIC_INFO basic;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandleEx(file, FileBasicInfo, &basic, sizeof basic))
        return (struct kiln_file_info){.kind = KILN_FILE_SPECIAL};
    /* FAT keeps no time of change. */
    LARGE_INTEGER changed = basic.ChangeTime.QuadPart ? basic.ChangeTime : basic.LastWriteTime;
    return (struct kiln_file_info){
        .kind = basic.FileAttributes & FILE_ATTRIBUTE_DIRECTORY ? KILN_FILE_FOLDER : KILN_FILE_REGULAR,
        .size = kiln_handle_size(file),
        .modified = kiln_clock_from_file_time(basic.LastWriteTime.QuadPart),
        .changed = kiln_clock_from_file_time(changed.QuadPart),
    };
}

int kiln_file_inspect(const char *path, struct kiln_file_info *out_info)
{
    HANDLE file;
    int error = kiln_handle_open(path, FILE_READ_ATTRIBUTES | READ_CONTROL, OPEN_EXISTING, &file);
    if (error)
        return error;
    *out_info = describe(file);
    /* A batch file does not count: cmd.exe would read its arguments by rules of its own. */
    out_info->executable = out_info->kind == KILN_FILE_REGULAR && kiln_path_has_extension(path, KILN_PROGRAM_SUFFIX);
    out_info->is_private = out_info->kind != KILN_FILE_SPECIAL && kiln_handle_is_private(file);
    CloseHandle(file);
    return 0;
}

int kiln_handle_read(HANDLE file, size_t limit, char **out_data, size_t *out_size)
{
    uint64_t whole = kiln_handle_size(file);
    size_t expected = whole < limit ? whole : limit, size = 0;
    char *data = malloc(expected + 1);
    if (!data)
        return ENOMEM;
    SetFilePointer(file, 0, NULL, FILE_BEGIN);
    for (DWORD got = 1; got && size < expected; size += got) {
        if (!ReadFile(file, data + size, (DWORD)min(expected - size, LARGEST_TRANSFER), &got, NULL)) {
            int error = kiln_last_errno();
            free(data);
            return error;
        }
    }
    data[size] = '\0';
    *out_data = data;
    *out_size = size;
    return 0;
}

int kiln_file_read(const char *path, size_t limit, char **out_data, size_t *out_size)
{
    HANDLE file;
    int error = kiln_handle_open(path, GENERIC_READ, OPEN_EXISTING, &file);
    if (error)
        return error;
    struct kiln_file_info info = describe(file);
    if (info.kind != KILN_FILE_REGULAR)
        error = info.kind == KILN_FILE_FOLDER ? EISDIR : EINVAL;
    else
        error = info.size > limit ? EFBIG : kiln_handle_read(file, limit, out_data, out_size);
    CloseHandle(file);
    return error;
}

static int write_new(const char *path, const char *data, size_t size)
{
    HANDLE file;
    int error = kiln_handle_open(path, GENERIC_WRITE, CREATE_NEW, &file);
    if (error)
        return error;
    for (DWORD written = 0; size && !error; data += written, size -= written)
        if (!WriteFile(file, data, (DWORD)min(size, LARGEST_TRANSFER), &written, NULL))
            error = kiln_last_errno();
    CloseHandle(file);
    return error;
}

/* A file cannot be replaced while a reader or a virus scanner has it open, which is usually not for long. */
static int replace(const char *from, const char *to)
{
    enum { LONGEST_PAUSE_MS = 256 };
    wchar_t *wide_from = kiln_wide_path(from), *wide_to = kiln_wide_path(to);
    int error = ENOMEM;
    for (DWORD pause = 1; wide_from && wide_to; pause *= 2) {
        error = MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING) ? 0 : kiln_last_errno();
        if (error != EACCES || pause > LONGEST_PAUSE_MS)
            break;
        Sleep(pause);
    }
    free(wide_to);
    free(wide_from);
    return error;
}

int kiln_file_write(const char *path, const void *data, size_t size)
{
    static atomic_uint serial;
    char *draft;
    if (asprintf(&draft, "%.*s" KILN_DRAFT_PREFIX "%lx-%x-%llx", (int)(kiln_path_name(path) - path), path,
                 GetCurrentProcessId(), serial++, kiln_clock_now()) < 0)
        return ENOMEM;
    int error = write_new(draft, data, size);
    if (error || (error = replace(draft, path)))
        kiln_file_remove(draft);
    free(draft);
    return error;
}

int kiln_file_remove(const char *path)
{
    wchar_t *wide = kiln_wide_path(path);
    int error = !wide ? ENOMEM : DeleteFileW(wide) ? 0 : kiln_last_errno();
    free(wide);
    return error;
}

int kiln_file_touch(const char *path)
{
    HANDLE file;
    int error = kiln_handle_open(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, &file);
    if (error)
        return error;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    error = SetFileTime(file, NULL, &now, &now) ? 0 : kiln_last_errno();
    CloseHandle(file);
    return error;
}
