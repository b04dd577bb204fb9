/* What the command line of `kiln compile` asks for. */
#pragma once

#include "amdgpu/selection.h"
#include "base/strings.h"
#include "tools/kiln/cli.h"

enum compile_form { FORM_CODE_OBJECTS, FORM_ASSEMBLY, FORM_BUNDLE, FORM_EMBEDDED };

/* Zero is no limit. */
struct compile_budget {
    unsigned most_vgprs, least_occupancy;
    bool no_spills;
};

static inline bool compile_budget_is_set(struct compile_budget budget)
{
    return budget.most_vgprs || budget.least_occupancy || budget.no_spills;
}

struct compile_request {
    struct kiln_strings words; /* with response files read in; the pointers below borrow from it */
    struct kiln_strings sources, response_files;
    struct kiln_selection targets;
    struct kiln_text build_options;
    enum compile_form form;
    const char *output, *folder, *captured; /* each may be NULL */
    struct {
        bool wanted, phony_headers;
        const char *path, *rule_target; /* each may be NULL */
    } depfile;
    struct compile_budget budget;
    unsigned jobs;
    bool json;
};

static inline bool compile_has_file_per_target(const struct compile_request *request)
{
    return request->form == FORM_CODE_OBJECTS || request->form == FORM_ASSEMBLY;
}

/* A wrong command line ends the program here. */
void compile_request_read(struct cli_arguments *arguments, struct compile_request *out_request);
void compile_request_finish(struct compile_request *request);

int compile_run(struct cli_arguments *arguments);
