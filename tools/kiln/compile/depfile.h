/* A Makefile rule that tells make or Ninja what some outputs were built from. */
#pragma once

#include "base/strings.h"

struct depfile {
    struct kiln_strings outputs, sources, headers;
};

void depfile_add_headers(struct depfile *depfile, const struct kiln_strings *headers);
/* `rule_target`, if given, stands as written in place of the outputs. Reports its own failure. */
bool depfile_write(const struct depfile *depfile, const char *path, const char *rule_target, bool phony_headers);
void depfile_finish(struct depfile *depfile);
