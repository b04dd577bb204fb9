/* Everything that decides what a build gives: the request and its options, settled for one GPU. */
#pragma once

#include "compiler/options/options.h"
#include "compiler/toolchain/toolchain.h"
#include "os/file.h"

/*
 * A folder that only clang sees. It holds the embedded headers, and a source that came from no file. It is deep so that
 * #include "../name.h" does not climb from it into the working folder.
 */
#define KILN_PROGRAM_FOLDER "<program>/<program>/<program>/<program>"
#define KILN_PRELUDE_NAME KILN_PROGRAM_FOLDER "/<prelude>"

struct kiln_recipe {
    const struct kiln_options *options;
    struct kiln_code_settings code;
    struct kiln_target_id target;
    struct kiln_toolchain toolchain; /* the caller chooses it */
    char *folder;                    /* the working folder when the build began; NULL if it cannot be named */
    char *source_name;
    struct kiln_span source;
    struct kiln_text mended_source; /* what `source` points to, if the request's would not do */
    const struct kiln_header *headers;
    size_t header_count;
    struct kiln_strings include_folders; /* in the order of the search */
};

/* Borrows from `request` and `options`. Whatever the result, finish `out_recipe`. */
enum kiln_build_status kiln_recipe_init(struct kiln_recipe *out_recipe, const struct kiln_build_request *request,
                                        const struct kiln_options *options, struct kiln_text *log);
void kiln_recipe_finish(struct kiln_recipe *recipe);

bool kiln_span_mentions(struct kiln_span text, const char *word);
/* Whether the source, an embedded header or a preprocessor option does. */
bool kiln_recipe_mentions(const struct kiln_recipe *recipe, const char *word);
/* As kiln_file_read, for a header that clang named: a relative name starts from the build's working folder. */
int kiln_recipe_read_header(const struct kiln_recipe *recipe, const char *name, struct kiln_text *out_text,
                            struct kiln_file_info *out_info);

enum kiln_file_origin {
    KILN_FROM_BUILD, /* the source itself, and Kiln's prelude */
    KILN_FROM_CLANG,
    KILN_FROM_EMBEDDED_HEADER,
    KILN_FROM_USER,
};

/* Sorts a file that clang says it read. */
enum kiln_file_origin kiln_recipe_origin_of(const struct kiln_recipe *recipe, const char *file);

/* The path of the file that -save-temps writes with this suffix, for the caller to free. */
char *kiln_recipe_temp_name(const struct kiln_recipe *recipe, const char *suffix);
