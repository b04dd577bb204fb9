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

const struct kiln_process_result *test_expect_exit(int code, const struct kiln_process_result *result)
{
    ck_assert_msg(result->exit_code == code, "exit code %d (signal %d) instead of %d, after:\n%.1500s\n%.1500s",
                  result->exit_code, result->signal, code, result->output, result->errors);
    return result;
}
