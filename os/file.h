/* Files and folders. An `int` result is 0 or an errno value, on Windows too. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum kiln_file_kind { KILN_FILE_REGULAR, KILN_FILE_FOLDER, KILN_FILE_SPECIAL };

struct kiln_file_info {
    enum kiln_file_kind kind;
    uint64_t size;
    /* Nanoseconds since 1970. Programs can set `modified`; `changed` follows every change, and they cannot. */
    uint64_t modified, changed;
    bool executable;
    bool is_private; /* this user owns it and nobody else can write it */
};

/* Follows links. */
int kiln_file_inspect(const char *path, struct kiln_file_info *out_info);
/* The first takes a file of any kind, folders too. Both are false for NULL, so a path may come unchecked. */
bool kiln_file_exists(const char *path);
bool kiln_folder_exists(const char *path);

/*
 * Reads a regular file whole and puts a NUL after it; the caller frees `*out_data`. Never waits on a pipe or a device
 * (EINVAL). A folder gives EISDIR, and more than `limit` bytes give EFBIG.
 */
int kiln_file_read(const char *path, size_t limit, char **out_data, size_t *out_size);

/* How the name of a file that is still being written begins. */
#define KILN_DRAFT_PREFIX ".kiln-draft-"

/* Writes a new file beside `path` and renames it, so a reader sees the old content or the new and never a part. */
int kiln_file_write(const char *path, const void *data, size_t size);
int kiln_file_remove(const char *path);
/* Sets the modification time to now. */
int kiln_file_touch(const char *path);

/* Makes the folder and any missing above it. One that exists is no error. */
int kiln_folder_create(const char *path);
/* The same, but the last folder is made for this user alone. */
int kiln_folder_create_private(const char *path);
/* Makes a private folder among the system's temporary files; the caller frees `*out_path`. */
int kiln_folder_create_temporary(const char *prefix, char **out_path);
/* Removes a folder with all it holds, following no link. */
int kiln_folder_remove(const char *path);
/* Calls `visit` with each name but "." and "..", in byte order. */
int kiln_folder_list(const char *path, void (*visit)(void *context, const char *name), void *context);
/* Where this user's caches belong, for the caller to free; NULL if there is no such place. */
char *kiln_folder_of_caches(void);
