#pragma once

#include <stdbool.h>
#include <stddef.h>

struct kiln_library;

/*
 * Loads a library without adding its symbols to the process's. A bare name is searched for as the system does, but
 * never in the current directory. On failure returns NULL and leaves the system's explanation in `error`.
 */
struct kiln_library *kiln_library_open(const char *name, char *error, size_t error_size);
void kiln_library_close(struct kiln_library *library);
void *kiln_library_symbol(struct kiln_library *library, const char *name);

/* One function pointer in a struct of them. */
struct kiln_symbol {
    const char *name;
    size_t offset;
    bool required;
};

/* Fills the pointers of `table`. Returns the name of a required symbol that is missing, or NULL. */
const char *kiln_library_bind(struct kiln_library *library, const struct kiln_symbol *symbols, size_t count,
                              void *table);

/* The absolute path of the library or program that holds `address`, for the caller to free; NULL if unknown. */
char *kiln_library_path_of(const void *address);
/* The folder of that file, in the same way. */
char *kiln_library_folder_of(const void *address);
