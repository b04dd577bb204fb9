/* An application's builds, recorded as plain files so that `kiln compile` can repeat them for any GPU. */
#pragma once

#include "compiler/build.h"
#include "compiler/record.h"

/*
 * What tells a build from others on a machine that lacks its headers: the action, the source, the embedded headers, and
 * the options without their folders. Stored folders depend on it, so it never changes.
 */
bool kiln_build_key(const struct kiln_build *build, struct kiln_digest_text *out_key);

/* Records a build that succeeded, in a folder of `root`. If it cannot, the build's log says why. */
void kiln_capture(const struct kiln_build *build, const char *root);

struct kiln_captured {
    char *name; /* of its folder: the key, a dash, and a digest of its files and inputs */
    enum kiln_build_action action;
    struct kiln_span source;
    const char *options;
    struct kiln_header *headers;
    size_t header_count;
    struct kiln_strings inputs; /* the names of the builds that it links */
    struct kiln_strings texts;  /* owns what the rest points to */
};

#define KILN_CAPTURE_MANIFEST "build.txt"

/* Whatever the result, finish `out_build`. */
bool kiln_captured_read(const char *folder, const char *name, struct kiln_captured *out_build,
                        struct kiln_reason *reason);
/* The part of that which needs no files: the headers get their names and no text. */
bool kiln_captured_parse(const char *manifest, struct kiln_captured *build, struct kiln_reason *reason);
void kiln_captured_finish(struct kiln_captured *build);
