#include <stdlib.h>

#include "tests/support/scratch.h"
#include "tests/support/support.h"

const struct kiln_process_result *test_run_argv(const char *const *argv)
{
    struct kiln_process_result *result = test_keep(calloc(1, sizeof *result));
    int error = kiln_process_run(&(struct kiln_process){.argv = argv}, result);
    ck_assert_msg(!error, "cannot run %s: %s", argv[0], strerror(error));
    return result;
}
