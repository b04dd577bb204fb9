/* What the *_windows.c files share. Text is UTF-8 up to the system call, and UTF-16 only there. */
#pragma once

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <stdbool.h>
#include <stdint.h>

#include "os/library.h"

/* All three are the caller's to free, and NULL when memory runs out. */
wchar_t *kiln_wide(const char *text);
char *kiln_narrow(const wchar_t *text);
/* Absolute, and in the form that may pass MAX_PATH if it comes near that. */
wchar_t *kiln_wide_path(const char *path);

/* GetLastError() as an errno value, which is never 0. */
int kiln_last_errno(void);

/* A library of System32, for calls that Windows 7 lacks or that few programs need. NULL if it is not there. */
struct kiln_library *kiln_system_library_open(const char *name);
/* Keeps the library that holds this code loaded until the process ends. */
void kiln_library_pin_self(void);

/* In any letter case. `extension` begins with its dot. */
bool kiln_path_has_extension(const char *path, const char *extension);
/* Calls `visit` with each absolute folder on PATH, until it returns false. A relative one is the current folder's. */
void kiln_path_each_folder(bool (*visit)(void *context, const char *folder), void *context);
/* The first of them that has a file `name`, joined with it; for the caller to free. */
char *kiln_path_search(const char *name);

/* A new name in the TEMP folder, for the caller to free. Returns 0 or an errno value. */
int kiln_temporary_path(const char *prefix, char **out_path);

/* Gives the console back the code page that kiln_console_start() found. */
void kiln_console_restore(void);

/* A string value, or the first string of a list, with its variables expanded; for the caller to free, or NULL. */
char *kiln_registry_text(HKEY key, const wchar_t *name);

/* From the system's ticks since 1601 to the scale of kiln_clock_calendar(). */
uint64_t kiln_clock_from_file_time(int64_t ticks);
/* Rounded up, and never INFINITE. `deadline` is a time of kiln_clock_now(). */
DWORD kiln_milliseconds_until(uint64_t deadline);

/* Reads an open file from its start, up to `limit` bytes. Otherwise as kiln_file_read(). */
int kiln_handle_read(HANDLE file, size_t limit, char **out_data, size_t *out_size);
uint64_t kiln_handle_size(HANDLE file);
/* Opens a file or a folder, and shares it in every way. Returns 0 or an errno value. */
int kiln_handle_open(const char *path, DWORD access, DWORD disposition, HANDLE *out_file);
