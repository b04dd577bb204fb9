/* Runs each step of a job as a child of the application, with the job's files in a temporary folder. */
#include "compiler/jobs/launch.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/jobs/overlay.h"
#include "os/child_windows.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/path.h"

#define INPUT_FILE "input-%zu"

struct run {
    const struct kiln_job *job;
    char *folder;
    struct kiln_strings outputs; /* their real paths */
    char *overlay;
    HANDLE log;
    uint64_t deadline;
};

/* `out_path` may be NULL. */
static int store(const struct run *run, const char *name, struct kiln_span content, char **out_path)
{
    char *path = kiln_format("%s\\%s", run->folder, name);
    int error = path ? kiln_file_write(path, content.data, content.size) : ENOMEM;
    if (out_path)
        *out_path = path;
    else
        free(path);
    return error;
}

/* Clang joins a relative name to its working folder, but does not then resolve the ".." at the seam. */
static char *overlay_name(const struct kiln_job *job, const char *name)
{
    if (kiln_path_is_absolute(name) || !strstr(name, ".."))
        return kiln_format("%s", name);
    char *folder = kiln_path_resolve(job->folder ? job->folder : ".");
    char *path = folder ? kiln_path_join(folder, name) : NULL;
    free(folder);
    return path;
}

static int store_inputs(struct run *run)
{
    struct kiln_text overlay = {0};
    kiln_overlay_begin_beside(&overlay);
    int error = 0;
    for (size_t i = 0; !error && i < run->job->input_count; i++) {
        char *file = kiln_format(INPUT_FILE, i), *name = overlay_name(run->job, run->job->inputs[i].name);
        error = file && name ? store(run, file, run->job->inputs[i].content, NULL) : ENOMEM;
        if (!error)
            kiln_overlay_add(&overlay, name, file);
        free(name);
        free(file);
    }
    kiln_overlay_end(&overlay);
    if (!error)
        error = overlay.failed ? ENOMEM : store(run, "overlay", kiln_text_span(&overlay), &run->overlay);
    kiln_text_finish(&overlay);
    return error;
}

static int prepare(struct run *run)
{
    int error = kiln_folder_create_temporary("kiln-job-", &run->folder);
    if (error || (error = kiln_capture_open(&run->log)))
        return error;
    for (size_t i = 0; i < run->job->output_count; i++)
        kiln_strings_printf(&run->outputs, "%s\\output-%zu", run->folder, i);
    return run->outputs.failed ? ENOMEM : store_inputs(run);
}

/* For the caller to free. lld has no overlay. */
static char *real_argument(const struct run *run, const char *argument, bool is_linker)
{
    for (size_t i = 0; i < run->job->output_count; i++)
        if (strcmp(argument, run->job->outputs[i]) == 0)
            return kiln_format("%s", run->outputs.items[i]);
    for (size_t i = 0; is_linker && i < run->job->input_count; i++)
        if (strcmp(argument, run->job->inputs[i].name) == 0)
            return kiln_format("%s\\" INPUT_FILE, run->folder, i);
    return kiln_format("%s", argument);
}

static void translate(const struct run *run, const struct kiln_job_step *step, struct kiln_strings *argv)
{
    bool is_linker = step->tool == KILN_TOOL_LLD;
    kiln_strings_add(argv, run->job->programs[step->tool]);
    /* lld takes its flavour from its name, which is lost once links are resolved. */
    if (is_linker) {
        kiln_strings_add(argv, "-flavor");
        kiln_strings_add(argv, "gnu");
    }
    for (size_t i = 0; i < step->arguments.count; i++)
        kiln_strings_adopt(argv, real_argument(run, step->arguments.items[i], is_linker));
    kiln_strings_add(argv, is_linker ? "--threads=1" : "-ivfsoverlay");
    if (!is_linker)
        kiln_strings_add(argv, run->overlay);
}

/* Moves the arguments into a response file, in the GNU quoting that clang reads on every system. */
static int shorten(const struct run *run, struct kiln_strings *argv)
{
    struct kiln_text text = {0};
    for (size_t i = 1; i < argv->count; i++) {
        kiln_text_add(&text, "\"");
        for (const char *c = argv->items[i]; *c; c++) {
            if (*c == '"' || *c == '\\')
                kiln_text_add(&text, "\\");
            kiln_text_append(&text, c, 1);
        }
        kiln_text_add(&text, "\"\n");
    }
    char *path = NULL;
    int error = text.failed ? ENOMEM : store(run, "arguments", kiln_text_span(&text), &path);
    kiln_strings_finish(argv);
    kiln_strings_add(argv, run->job->programs[KILN_TOOL_CLANG]);
    kiln_strings_printf(argv, "@%s", path ? path : "");
    kiln_text_finish(&text);
    free(path);
    return error;
}

static int spawn(const struct run *run, const struct kiln_strings *argv, struct kiln_child_end *out_end)
{
    struct kiln_child child = {
        .argv = (const char *const *)argv->items,
        .folder = run->job->folder,
        .output = run->log,
        .errors = run->log,
        .deadline = run->deadline,
        .memory_limit = run->job->limits.memory,
        .output_limit = run->job->limits.log_size,
    };
    return argv->failed ? ENOMEM : kiln_child_run(&child, out_end);
}

/* Returns whether the job goes on. */
static bool run_step(const struct run *run, const struct kiln_job_step *step, struct kiln_launch_outcome *outcome)
{
    static const enum kiln_launch_end ends[] = {
        [KILN_CHILD_EXITED] = KILN_LAUNCH_EXITED,
        [KILN_CHILD_CRASHED] = KILN_LAUNCH_KILLED,
        [KILN_CHILD_TIMED_OUT] = KILN_LAUNCH_TIMED_OUT,
        [KILN_CHILD_SAID_TOO_MUCH] = KILN_LAUNCH_LOG_FULL,
    };
    struct kiln_strings argv = {0};
    struct kiln_child_end end;
    translate(run, step, &argv);
    int error = spawn(run, &argv, &end);
    if (error == E2BIG && step->tool == KILN_TOOL_CLANG && !(error = shorten(run, &argv)))
        error = spawn(run, &argv, &end);
    kiln_strings_finish(&argv);

    if (error) {
        outcome->end = KILN_LAUNCH_NOT_STARTED;
        return kiln_refuse(&outcome->reason, "%s: %s", run->job->programs[step->tool], strerror(error));
    }
    outcome->end = ends[end.how];
    outcome->code = end.how == KILN_CHILD_EXITED ? (int)end.code : 0;
    return end.how == KILN_CHILD_EXITED && end.code == 0;
}

static void read_log(const struct run *run, struct kiln_text *log)
{
    char *data;
    size_t size, limit = run->job->limits.log_size;
    if (kiln_handle_read(run->log, limit ? limit : SIZE_MAX, &data, &size) != 0) {
        log->failed = true;
        return;
    }
    kiln_text_append(log, data, size);
    free(data);
    kiln_text_replace(log, "\r\n", "\n");
    for (size_t i = 0; i < run->outputs.count; i++)
        kiln_text_replace(log, run->outputs.items[i], run->job->outputs[i]);
}

/* Clang ends the lines of these with CRLF. */
static bool is_text(const struct kiln_job *job, const char *output)
{
    for (size_t i = 0; i < job->step_count; i++) {
        const struct kiln_strings *arguments = &job->steps[i].arguments;
        if (kiln_strings_contain(arguments, output) &&
            (kiln_strings_contain(arguments, "-S") || kiln_strings_contain(arguments, "-E") ||
             kiln_strings_contain(arguments, "-emit-llvm")))
            return true;
    }
    return false;
}

static void read_output(const struct run *run, size_t index, struct kiln_text *output)
{
    size_t size = 0;
    int error = kiln_file_read(run->outputs.items[index], SIZE_MAX, &output->data, &size);
    output->size = output->capacity = size;
    output->failed = error && error != ENOENT;
    if (size && is_text(run->job, run->job->outputs[index]))
        kiln_text_replace(output, "\r\n", "\n");
}

static enum kiln_job_verdict review(struct run *run, enum kiln_job_stage stage, struct kiln_text *log)
{
    struct kiln_text module = {0};
    read_output(run, 0, &module);
    log->failed |= module.failed;
    enum kiln_job_verdict verdict =
        module.failed ? KILN_VERDICT_STOP : run->job->review(run->job->context, stage, kiln_text_span(&module));
    kiln_text_finish(&module);

    /* The next step repeats what the preview printed. */
    HANDLE fresh;
    if (verdict != KILN_VERDICT_STOP && kiln_capture_open(&fresh) == 0) {
        CloseHandle(run->log);
        run->log = fresh;
    }
    return verdict;
}

unsigned kiln_launch_capacity(void)
{
    return UINT_MAX;
}

void kiln_job_launch(const struct kiln_job *job, struct kiln_job_result *result,
                     struct kiln_launch_outcome *out_outcome)
{
    *out_outcome = (struct kiln_launch_outcome){.end = KILN_LAUNCH_NOT_STARTED};
    uint64_t seconds = KILN_MIN(job->limits.seconds, INT_MAX);
    struct run run = {.job = job, .deadline = seconds ? kiln_clock_now() + seconds * KILN_NS_PER_SECOND : 0};
    int error = prepare(&run);
    if (error) {
        kiln_refuse(&out_outcome->reason, "cannot keep its files in the TEMP folder: %s", strerror(error));
    } else {
        bool going = true;
        for (size_t i = 0; going && i < job->step_count;) {
            going = run_step(&run, &job->steps[out_outcome->step = i], out_outcome);
            bool shows = going && job->preview && i < KILN_STAGE_COUNT;
            i = shows ? kiln_step_after(job, i, review(&run, (enum kiln_job_stage)i, &result->log)) : i + 1;
        }
        read_log(&run, &result->log);
        for (size_t i = job->preview ? 1 : 0; going && i < job->output_count; i++)
            read_output(&run, i, &result->outputs[i]);
    }

    if (run.log)
        CloseHandle(run.log);
    if (run.folder)
        kiln_folder_remove(run.folder);
    kiln_strings_finish(&run.outputs);
    free(run.overlay);
    free(run.folder);
}
