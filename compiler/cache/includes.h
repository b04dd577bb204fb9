/* The files that a build read, and those that it would have read had they been there. */
#pragma once

#include <stdbool.h>

#include "base/strings.h"

/* Adds the prerequisites of the make rule that clang wrote. */
void kiln_includes_parse(const char *rule, struct kiln_strings *files);

/*
 * Gives, sorted and once each, every path at which a search for one of `files` may have looked: those of the
 * `folders` that are searched, and those beside each file. False if there are too many to be worth checking.
 */
bool kiln_includes_candidates(const struct kiln_strings *files, const struct kiln_strings *folders,
                              struct kiln_strings *out_candidates);

/* As clang's rule spells it: without any "./" before it. Borrowed from `path`. */
const char *kiln_path_skip_dots(const char *path);
