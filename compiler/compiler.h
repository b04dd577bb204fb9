/* Source and options in, binary and log out. Everything here is thread-safe, and starts nothing until it must. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "amdgpu/target.h"
#include "base/strings.h"
#include "base/text.h"

/* For the source and the embedded headers together. */
#define KILN_LARGEST_SOURCE ((size_t)64 << 20)

enum kiln_build_action {
    KILN_ACTION_BUILD,    /* source to code object */
    KILN_ACTION_COMPILE,  /* source to compiled object */
    KILN_ACTION_LINK,     /* compiled objects and libraries to code object, or with -create-library to library */
    KILN_ACTION_ASSEMBLY, /* source to assembly text */
};

enum kiln_binary_type { KILN_BINARY_EXECUTABLE, KILN_BINARY_OBJECT, KILN_BINARY_LIBRARY };

struct kiln_header {
    const char *name; /* as #include writes it */
    struct kiln_span text;
    bool is_file; /* the name is a path instead, and the text hides whatever is there */
};

/* Everything in it is borrowed until the build returns. */
struct kiln_build_request {
    enum kiln_build_action action;
    struct kiln_target_id target;
    uint64_t largest_alloc; /* the device's, for a macro; 0 for that of the target's board */
    const char *options;    /* as OpenCL takes them; may be NULL */
    struct kiln_span source;
    /* Optional: the file that `source` came from. Logs use the name, and #include "..." looks beside it. */
    const char *source_path;
    const struct kiln_header *headers;
    size_t header_count;
    const struct kiln_span *inputs; /* what KILN_ACTION_LINK links */
    size_t input_count;
    bool is_from_application; /* so that KILN_CAPTURE and KILN_PREBUILT apply */
    /* For building a program again: the working folder that it had, if not the present one, and what is to differ. */
    const char *folder;
    unsigned clues;      /* for the sanitizer: see amdgpu/clues.h */
    bool wants_lines;    /* the same code, with line tables that give each file's path as it was found */
    bool is_unoptimised; /* and with -g, whatever the options say */
};

enum kiln_build_status {
    KILN_BUILD_OK,
    KILN_BUILD_BAD_OPTIONS,
    KILN_BUILD_NO_COMPILER,
    KILN_BUILD_FAILED, /* an error in the source, a crashed compiler, or a limit */
    KILN_BUILD_OUT_OF_MEMORY,
};

struct kiln_build_result {
    enum kiln_build_status status;
    struct kiln_text log; /* names the cause whenever the status is not OK */
    struct kiln_text binary;
    enum kiln_binary_type type;
    struct kiln_strings includes; /* the user's files that the source included */
    bool uniform_groups;          /* from kiln_build_check_options: whether they forbid partial work-groups */
    bool from_cache;
    bool is_repaired; /* whether this run took the longer route, so that the code may differ from the driver's */
    const struct kiln_target *twin; /* NULL, or the GPU of the same batch whose code this run took */
    struct {
        size_t count, from_cache;
        uint64_t took, longest; /* nanoseconds: of them all, and of one */
    } parts;                    /* zero unless this run divided the program */
};

/* The process runs at most `jobs` compilers at once; 0 leaves that to KILN_JOBS. */
void kiln_build(const struct kiln_build_request *request, unsigned jobs, struct kiln_build_result *out_result);
void kiln_build_result_finish(struct kiln_build_result *result);

struct kiln_build_batch {
    const struct kiln_build_request *requests;
    struct kiln_build_result *results;
    size_t count;
    unsigned jobs; /* 0 leaves it to KILN_JOBS */
    /* Optional: called on any thread, one call at a time, as each result is ready. */
    void (*on_result)(void *context, size_t index);
    void *context;
    const struct kiln_job_server *server; /* optional: each compiler beyond the first needs a token from it */
};

/* Builds in parallel, and returns when every result is ready. */
void kiln_build_all(const struct kiln_build_batch *batch);

/* Appends one word of a command line to an option string, quoted so that it is read back as that one word. */
void kiln_options_add_word(struct kiln_text *options, const char *word);
/* Whether the word after this one is its value, as with -D and -I. */
bool kiln_option_takes_value(const char *word);

/* Reads the options without building, as for a program made from a binary. The result has no binary. */
void kiln_build_check_options(const char *options, struct kiln_build_result *out_result);

/* Whether a toolchain here builds for `target`; if not, `why_not` gains what is missing. Builds nothing. */
bool kiln_compiler_available(const struct kiln_target *target, struct kiln_text *why_not);

/* Whether `binary` begins as Kiln's compiled objects and libraries do, damaged or not. */
bool kiln_linkable_is(struct kiln_span binary);
/* Recognises a compiled object or a library that Kiln made. */
bool kiln_linkable_identify(struct kiln_span binary, enum kiln_binary_type *out_type, struct kiln_target_id *out_target,
                            struct kiln_reason *reason);

/* Appends a code object's instructions as the toolchain's llvm-objdump prints them. Starts that program. */
bool kiln_disassemble(struct kiln_span code_object, const struct kiln_target *target, struct kiln_text *listing,
                      struct kiln_reason *reason);
