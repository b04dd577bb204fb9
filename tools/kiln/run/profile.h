/* The profile of a whole run, merged from what its processes have left. */
#pragma once

#include "base/text.h"
#include "sanitizer/profile/record.h"

/* `records` are as sanitizer/profile/record.h has them. Gives an exit code, and has said why if that is not 0. */
int cli_profile_write(const struct kiln_span *records, size_t count, const char *path);

struct cli_profile_line {
    const char *file; /* empty for the instructions that have no line */
    uint64_t source_hash;
    struct kiln_span source; /* all of the file, or empty */
    uint64_t number;
    struct kiln_counts counts;
};

struct cli_profile_kernel {
    uint64_t program_hash;
    const char *name, *target, *occupancy_limit;
    uint64_t figures[KILN_FIGURES], launch_count, wave_count;
    struct kiln_counts counts;
    struct cli_profile_line *lines; /* in the order of files and numbers */
    size_t line_count;
};

/* Kernels come in falling order of their instructions. */
void cli_profile_page(const struct cli_profile_kernel *kernels, size_t count, struct kiln_text *page);
