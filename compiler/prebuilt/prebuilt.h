/* A folder of binaries that stand for an application's builds, and the index that says which is for what. */
#pragma once

#include "compiler/prebuilt/capture.h"

#define KILN_PREBUILT_INDEX "index.txt"
#define KILN_PREBUILT_HEAD                                                                                             \
    "Kiln prebuilt 1\n"                                                                                                \
    "# file, its digest, target, key, options; then for each header its search folder's number, name and digest\n"

/* Gives the build its result from the folder, or says why not. */
bool kiln_prebuilt_take(struct kiln_build *build, const char *folder, struct kiln_reason *reason);

struct kiln_prebuilt_row {
    struct kiln_span line, file, digest, target, key, options, headers;
};

/* `out_rows` is what follows the head. Whatever the result, finish `out_index`. Returns 0 or an errno value. */
int kiln_prebuilt_open(const char *folder, struct kiln_text *out_index, const char **out_rows,
                       struct kiln_reason *reason);
/* The fields that a damaged row lacks are empty. */
bool kiln_prebuilt_next_row(const char **rows, struct kiln_prebuilt_row *out_row);
/* Whether only their headers say which of two binaries a build should get. */
bool kiln_prebuilt_rows_are_rivals(const struct kiln_prebuilt_row *a, const struct kiln_prebuilt_row *b);
/* `request` repeated `captured`, and `result` is what it gave. */
void kiln_prebuilt_add_row(struct kiln_text *index, const char *file, const struct kiln_build_result *result,
                           const struct kiln_captured *captured, const struct kiln_build_request *request);
