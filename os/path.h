/* Paths are UTF-8 everywhere. A `char *` result is the caller's to free, and NULL when memory runs out. */
#pragma once

#include <stdbool.h>

#ifdef _WIN32
#define KILN_PATH_SEPARATORS "/\\"
#define KILN_PATH_LIST_SEPARATOR ";"
#define KILN_PROGRAM_SUFFIX ".exe"
#define KILN_COLON_IN_NAMES '_'
#else
#define KILN_PATH_SEPARATORS "/"
#define KILN_PATH_LIST_SEPARATOR ":"
#define KILN_PROGRAM_SUFFIX ""
#define KILN_COLON_IN_NAMES ':'
#endif

char *kiln_path_join(const char *folder, const char *name);
/* The last component, borrowed from `path`. */
const char *kiln_path_name(const char *path);
/* Everything before the last component; "." for a bare name. */
char *kiln_path_parent(const char *path);

/* What follows `prefix` in `path`, where any separator matches any other; NULL if `path` does not begin so. */
const char *kiln_path_after(const char *path, const char *prefix);

bool kiln_path_is_absolute(const char *path);
/* Absolute, with links resolved. NULL also when nothing is there. */
char *kiln_path_resolve(const char *path);
