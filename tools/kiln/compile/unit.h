/* One source file with its builds, and the steps that it goes through. */
#pragma once

#include "amdgpu/object/code_object.h"
#include "compiler/compiler.h"
#include "tools/kiln/compile/request.h"

struct compile_unit {
    const char *path;
    struct kiln_text source;
    /* One for each target; or the bundle; or the C source and its header. */
    struct kiln_strings outputs;
    struct kiln_build_result *results; /* one for each target, borrowed; NULL before the builds */
    enum cli_exit statuses[KILN_SELECTION_CAPACITY];
    size_t pending;
};

/* run.c. The first reports its own failure, and the second adds the cause of its own to the log. */
enum cli_exit compile_create_folder(const struct compile_request *request);
enum cli_exit compile_status_of(const struct compile_request *request, const char *path, struct kiln_target_id target,
                                struct kiln_build_result *result);

/* jobs.c */
void compile_build_all(const struct compile_request *request, struct kiln_build_batch batch);

/* captured.c */
int compile_captured(const struct compile_request *request);

/* names.c */
void compile_name_outputs(const struct compile_request *request, struct compile_unit *unit);
/* The output that holds that target's build; NULL if a failure keeps it from being written. */
const char *compile_output_of(const struct compile_request *request, const struct compile_unit *unit, size_t target);
/* The depfile that -MD gives an output, for the caller to free. */
char *compile_depfile_beside(const char *output);
/* The file's name without its folder and its last suffix. */
struct kiln_span compile_stem_of(const char *path);

/* clashes.c: reports the first. It is asked again after the builds, because only then are the headers known. */
enum cli_exit compile_check_clashes(const struct compile_request *request, const struct compile_unit *units);

/* outputs.c: reports its own failure. */
bool compile_write_outputs(const struct compile_request *request, const struct compile_unit *units);

/* budget.c: adds a line to the log for each breach. */
enum cli_exit compile_check_budget(struct compile_budget budget, const char *source,
                                   const struct kiln_code_object *object, struct kiln_text *log);

/* report.c */
void compile_print_progress(size_t done, size_t total);
void compile_print_logs(const struct compile_request *request, const struct compile_unit *unit);
void compile_print_json(const struct compile_request *request, const struct compile_unit *units);
