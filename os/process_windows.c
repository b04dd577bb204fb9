#include "os/process.h"

#include <stdlib.h>

#include "os/child_windows.h"
#include "os/clock.h"

static int run_captured(const struct kiln_child *child, struct kiln_process_result *result)
{
    struct kiln_child_end end;
    int error = kiln_child_run(child, &end);
    if (error)
        return error;
    result->exit_code = end.how == KILN_CHILD_EXITED ? (int)end.code : -1;
    result->signal = end.how == KILN_CHILD_CRASHED ? (int)end.code : 0;
    result->timed_out = end.how == KILN_CHILD_TIMED_OUT;
    error = kiln_handle_read(child->output, KILN_PROCESS_OUTPUT_LIMIT, &result->output, &result->output_size);
    return error ? error
                 : kiln_handle_read(child->errors, KILN_PROCESS_OUTPUT_LIMIT, &result->errors, &result->errors_size);
}

int kiln_process_run(const struct kiln_process *process, struct kiln_process_result *out_result)
{
    *out_result = (struct kiln_process_result){.exit_code = -1};
    struct kiln_child child = {
        .argv = process->argv,
        .environment = process->environment,
        .folder = process->folder,
        .deadline = process->time_limit ? kiln_clock_now() + process->time_limit : 0,
    };
    int error = kiln_capture_open(&child.output);
    if (error)
        return error;
    if (!(error = kiln_capture_open(&child.errors))) {
        error = run_captured(&child, out_result);
        CloseHandle(child.errors);
    }
    CloseHandle(child.output);
    if (error)
        kiln_process_result_finish(out_result);
    return error;
}

/* The job object that it was started in sees to that. */
void kiln_process_end_with_parent(void)
{
}

static BOOL WINAPI leave_it_to_the_child(DWORD event)
{
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

/* Windows has no exec, so this process waits and then ends as the child did. */
int kiln_process_become(const char *const *argv, bool (*conclude)(void))
{
    kiln_console_restore();
    SetConsoleCtrlHandler(leave_it_to_the_child, TRUE);
    struct kiln_child_end end;
    int error = kiln_child_run(&(struct kiln_child){.argv = argv}, &end);
    if (error)
        return error;
    bool has_passed = !conclude || conclude();
    exit(end.code || has_passed ? (int)end.code : EXIT_FAILURE);
}
