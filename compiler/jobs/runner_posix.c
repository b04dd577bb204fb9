/* The child that runs one job. It exits when the job ends, so it frees nothing. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "compiler/jobs/launch.h"
#include "compiler/jobs/overlay.h"
#include "compiler/jobs/request.h"
#include "compiler/jobs/supervisor.h"

static int reports;

struct run {
    const struct kiln_job *job;
    /* "/proc/PID/fd". With "self" in it, a compiler behind a wrapper that closes descriptors would find nothing. */
    char *descriptors;
    struct kiln_strings inputs; /* their real paths */
    char *overlay;
};

static _Noreturn void give_up(const char *what)
{
    struct kiln_reason reason;
    kiln_refuse(&reason, "%s: %s", what, strerror(errno));
    kiln_report_send(reports, KILN_REPORT_REFUSED, 0, reason.text);
    _exit(EXIT_FAILURE);
}

static void lower_limit(unsigned resource, uint64_t bytes)
{
    struct rlimit limit;
    if (bytes && getrlimit(resource, &limit) == 0 && bytes < limit.rlim_cur)
        setrlimit(resource, &(struct rlimit){bytes, bytes});
}

void kiln_limit_memory(uint64_t bytes)
{
    lower_limit(RLIMIT_DATA, bytes);
    lower_limit(RLIMIT_FSIZE, KILN_OUTPUT_LIMIT(bytes));
}

/* If the machine runs short of memory before the job's own limit is reached, the compiler should be what gives way. */
static void volunteer_for_oom_killer(void)
{
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
}

static void attach(const struct kiln_parcel *parcel)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC), log = parcel->fds[KILN_PARCEL_LOG];
    bool attached = dup2(nothing, STDIN_FILENO) >= 0 && dup2(log, STDERR_FILENO) >= 0;
    for (size_t i = KILN_PARCEL_OUTPUTS; attached && i < parcel->count; i++)
        attached = dup3(parcel->fds[i], KILN_FIRST_OUTPUT_FD + (int)(i - KILN_PARCEL_OUTPUTS), O_CLOEXEC) >= 0;
    if (!attached)
        give_up("its files");
}

/* Clang's overlays need a working folder that has a name, which one that was deleted has not. */
static char *enter_folder(int folder)
{
    char *path = fchdir(folder) == 0 ? getcwd(NULL, 0) : NULL;
    if (!path && (chdir("/") != 0 || !(path = strdup("/"))))
        give_up("its working folder");
    return path;
}

static char *store(const struct run *run, struct kiln_span content)
{
    int fd = kiln_memory_file(content);
    char *path = fd < 0 ? NULL : kiln_format("%s/%d", run->descriptors, fd);
    if (!path)
        give_up("its input");
    return path;
}

static char *store_inputs(struct run *run, const char *folder)
{
    struct kiln_text overlay = {0};
    kiln_overlay_begin(&overlay);
    /* To LLVM, two leading slashes begin a network name. */
    if (strcmp(folder, "/") == 0)
        folder = "";
    for (size_t i = 0; i < run->job->input_count; i++) {
        const struct kiln_job_input *input = &run->job->inputs[i];
        const char *path = input->name[0] == '/' ? input->name : kiln_format("%s/%s", folder, input->name);
        kiln_strings_adopt(&run->inputs, store(run, input->content));
        if (!path || run->inputs.failed)
            give_up("its input");
        kiln_overlay_add(&overlay, path, run->inputs.items[i]);
    }
    kiln_overlay_end(&overlay);
    if (overlay.failed)
        give_up("its input");
    return store(run, kiln_text_span(&overlay));
}

/* The descriptor of the output that `argument` names, or -1. */
static int output_named(const struct kiln_job *job, const char *argument)
{
    for (size_t i = 0; i < job->output_count; i++)
        if (strcmp(argument, job->outputs[i]) == 0)
            return KILN_FIRST_OUTPUT_FD + (int)i;
    return -1;
}

/* lld has no overlay. */
static const char *linkers_name(const struct run *run, const char *argument)
{
    for (size_t i = 0; i < run->inputs.count; i++)
        if (strcmp(argument, run->job->inputs[i].name) == 0)
            return run->inputs.items[i];
    return argument;
}

/* Builds the step's real command line. Returns the descriptor that its standard output must go to. */
static int translate(const struct run *run, const struct kiln_job_step *step, struct kiln_strings *argv)
{
    int standard_output = STDERR_FILENO;
    kiln_strings_add(argv, run->job->programs[step->tool]);
    /* lld takes its flavour from its name, which is lost once links are resolved. */
    if (step->tool == KILN_TOOL_LLD) {
        kiln_strings_add(argv, "-flavor");
        kiln_strings_add(argv, "gnu");
    }

    for (size_t i = 0; i < step->arguments.count; i++) {
        const char *argument = step->arguments.items[i];
        int output = output_named(run->job, argument);
        if (output < 0) {
            kiln_strings_add(argv, step->tool == KILN_TOOL_LLD ? linkers_name(run, argument) : argument);
        } else if (step->tool == KILN_TOOL_LLD && i > 0 && strcmp(step->arguments.items[i - 1], "-o") == 0) {
            /* Given a path, lld insists on making a new file beside it. */
            kiln_strings_add(argv, "-");
            standard_output = output;
        } else {
            kiln_strings_printf(argv, "%s/%d", run->descriptors, output);
        }
    }

    if (step->tool == KILN_TOOL_LLD) {
        kiln_strings_add(argv, "--threads=1");
    } else {
        kiln_strings_add(argv, "-fno-temp-file");
        kiln_strings_add(argv, "-ivfsoverlay");
        kiln_strings_add(argv, run->overlay);
    }
    return standard_output;
}

static enum kiln_job_verdict ask(enum kiln_report_kind kind, size_t stage)
{
    enum kiln_job_verdict verdict;
    kiln_report_send(reports, kind, (int)stage, "");
    return TEMP_FAILURE_RETRY(read(reports, &verdict, sizeof verdict)) == sizeof verdict ? verdict : KILN_VERDICT_STOP;
}

enum kiln_job_verdict kiln_runner_ask(enum kiln_job_stage stage)
{
    return ask(KILN_REPORT_PAUSE, stage);
}

/* Reporting here spares the application the wait for this process's memory to be torn down. */
void kiln_runner_end(int wait_status)
{
    kiln_report_send(reports, KILN_REPORT_ENDED, wait_status, "");
    _exit(EXIT_SUCCESS);
}

static int run_steps(const struct run *run, const struct kiln_step_engine *engine)
{
    bool fuses = run->job->preview == KILN_PREVIEW_FUSABLE && engine->fuse_preview;
    if (fuses)
        engine->fuse_preview(KILN_FIRST_OUTPUT_FD);
    int status = 0;
    for (size_t i = fuses ? KILN_STAGE_COUNT : 0; status == 0 && i < run->job->step_count;) {
        const struct kiln_job_step *step = &run->job->steps[i];
        kiln_report_send(reports, KILN_REPORT_STEP, (int)i, run->descriptors);
        struct kiln_strings argv = {0};
        if (dup2(translate(run, step, &argv), STDOUT_FILENO) < 0 || argv.failed)
            give_up("its arguments");
        status = engine->run(step->tool, &argv, run->job->limits.memory);
        if (status < 0)
            give_up(argv.items[0]);
        bool shows = status == 0 && run->job->preview && i < KILN_STAGE_COUNT;
        i = shows ? kiln_step_after(run->job, i, ask(KILN_REPORT_PREVIEW, i)) : i + 1;
    }
    return status;
}

static bool has_mail(int socket)
{
    return poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, 0) != 0;
}

void kiln_runner_main(int socket, const struct kiln_step_engine *engine)
{
    volunteer_for_oom_killer();
    struct run run = {.descriptors = realpath("/proc/self/fd", NULL)};
    while (engine->warm_up && !has_mail(socket) && engine->warm_up())
        continue;

    struct kiln_parcel parcel;
    if (!kiln_parcel_receive(socket, &parcel) || !parcel.count)
        _exit(EXIT_FAILURE);
    reports = parcel.fds[KILN_PARCEL_REPORTS];
    errno = ENOENT;
    if (!run.descriptors)
        give_up("/proc must be mounted");

    struct kiln_request request;
    errno = EPROTO;
    if (!kiln_request_read(parcel.fds[KILN_PARCEL_REQUEST], &request))
        give_up("the job is not from this version of Kiln");
    run.job = &request.job;

    /* The application keeps the time too, but it may be suspended. */
    alarm((unsigned)KILN_MIN(run.job->limits.seconds, INT_MAX));
    attach(&parcel);
    run.overlay = store_inputs(&run, enter_folder(parcel.fds[KILN_PARCEL_FOLDER]));
    kiln_report_send(reports, KILN_REPORT_ENDED, run_steps(&run, engine), "");
    if (engine->look_back)
        engine->look_back();
    _exit(EXIT_SUCCESS);
}
