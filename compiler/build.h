/* A request on its way through the compiler, with all that decides what it gives. */
#pragma once

#include "compiler/linkable.h"
#include "compiler/options/options.h"
#include "compiler/toolchain/toolchain.h"
#include "os/file.h"

/*
 * A folder that only clang sees. It holds the embedded headers, and a source that came from no file. It is deep so that
 * #include "../name.h" does not climb from it into the working folder.
 */
#define KILN_PROGRAM_FOLDER "<program>/<program>/<program>/<program>"
#define KILN_PRELUDE_NAME KILN_PROGRAM_FOLDER "/<prelude>"

struct kiln_build {
    const struct kiln_build_request *request;
    struct kiln_build_result *result;
    struct kiln_batch *batch;
    struct kiln_first_twin *first_twin; /* while other builds may be waiting for this one's code */
    uint64_t spent;                     /* nanoseconds of the time limit */

    struct kiln_options options; /* settled for the GPU; in a link, `code` is that of the inputs */
    struct kiln_target_id target;
    struct kiln_toolchain toolchain;
    struct kiln_linkable inputs;
    bool wants_assembly;
    bool is_part; /* of a divided program, so that its binary is not linked */

    char *folder; /* the working folder when the build began; NULL if it cannot be named */
    char *source_name;
    struct kiln_text source;

    /* What the prelude does. A source is first read with marks and without media operations. */
    bool has_marks, has_media_ops;
    struct kiln_strings own_media_ops;
    bool enables_later_extension; /* only looked for once -Werror has refused the source */
    bool is_second_try;           /* the back end has failed once */

    struct kiln_strings read; /* what the source included, embedded headers and clang's own too */
    const char *unaccounted;  /* NULL, or how the build may depend on a file that is not in `read` */
};

/* Fills in the folder, the source and its name. */
enum kiln_build_status kiln_source_take(struct kiln_build *build);
/* Fills in `read` and the result's includes from clang's dependency file. */
void kiln_source_note_includes(struct kiln_build *build, const char *rule);
/* Where a header that clang named lies: a relative name starts from the build's working folder. The caller frees it. */
char *kiln_source_header_path(const struct kiln_build *build, const char *name);
/* As kiln_file_read, for such a header. */
int kiln_source_read_header(const struct kiln_build *build, const char *name, struct kiln_text *out_text,
                            struct kiln_file_info *out_info);
