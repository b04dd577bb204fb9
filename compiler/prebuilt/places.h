/* Where a header lies, in terms that still hold when the folders of -I have moved. */
#pragma once

#include "base/strings.h"

struct kiln_header_place {
    size_t number;         /* of the folder, from 1; or 0 if `name` is the whole path */
    struct kiln_span name; /* borrowed */
};

/* In the innermost of `folders` that holds the path. */
struct kiln_header_place kiln_place_of(const char *path, const struct kiln_strings *folders);
/* The caller frees it. NULL if memory ran out. */
char *kiln_place_path(struct kiln_header_place place, const struct kiln_strings *folders);
/* How many of the folders are searched before that place, so that a file of the same name in one would hide it. */
size_t kiln_place_folders_before(struct kiln_header_place place, const struct kiln_strings *folders);
