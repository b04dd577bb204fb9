/* The build cache, which a user's processes share. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/reason.h"
#include "compiler/record.h"

/* For the caller to free, whether or not it exists yet. NULL if this user has no place for one. */
char *kiln_cache_folder(void);

struct kiln_cache_usage {
    uint64_t entries, bytes;
};

/* A cache that does not exist yet is empty. False if the folder is one that builds cannot use. */
bool kiln_cache_measure(struct kiln_cache_usage *out_usage, struct kiln_reason *reason);
/* Removes Kiln's own files and nothing else that the folder may hold. */
bool kiln_cache_clear(struct kiln_cache_usage *out_removed, struct kiln_reason *reason);

/* Gives the bytes stored under `key`, which may be damaged, and marks them as used. */
bool kiln_cache_load(struct kiln_digest key, struct kiln_text *out_entry);
/* Makes room if it must. A failure only loses the entry. */
void kiln_cache_store(struct kiln_digest key, struct kiln_span entry);
