/* The application's side of a job: hands it to a supervisor, then listens until it ends. */
#include "compiler/jobs/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "compiler/jobs/connection.h"
#include "compiler/jobs/request.h"
#include "os/clock.h"
#include "os/thread.h"

/* A supervisor may be killed just as a job reaches it. No step has run by then, so trying again is safe. */
enum { ATTEMPTS = 3, CHUNK_SIZE = 16384 };

/* One attempt at a job. */
struct call {
    struct call *next;
    /* This side's descriptors, slot for slot. Those that only the runner needs are -1. */
    struct kiln_parcel ends;
    bool began;
    struct kiln_report last_step;
};

/* Descriptors are opened and closed under the lock, so a forked child knows which ones it must let go of. */
static struct kiln_mutex lock;
static struct call *calls;
static struct kiln_connection worker = {.helper = "kiln-worker"}, spawner = {.helper = "kiln-supervisor"};

static void before_fork(void)
{
    kiln_mutex_lock(&lock);
}

static void after_fork_in_parent(void)
{
    kiln_mutex_unlock(&lock);
}

static void disconnect_and_unlock(void)
{
    kiln_connection_close(&worker);
    kiln_connection_close(&spawner);
    kiln_mutex_unlock(&lock);
}

static void after_fork_in_child(void)
{
    for (; calls; calls = calls->next)
        kiln_parcel_close(&calls->ends);
    disconnect_and_unlock();
}

static void watch_for_forks(void)
{
    kiln_at_fork(before_fork, after_fork_in_parent, after_fork_in_child);
}

/* The lock may be held by the very thread that is exiting, from a signal handler. Exit closes the sockets anyway. */
__attribute__((destructor)) static void end_supervisors(void)
{
    if (pthread_mutex_trylock(&lock.native) == 0)
        disconnect_and_unlock();
}

static int open_folder(const char *folder)
{
    int fd = open(folder ? folder : ".", O_PATH | O_DIRECTORY | O_CLOEXEC);
    /* A host may sit in a folder that it has no right to search. */
    return fd < 0 && !folder ? open("/", O_PATH | O_CLOEXEC) : fd;
}

static bool open_ends(const struct kiln_job *job, struct kiln_parcel *ours, struct kiln_parcel *theirs)
{
    ours->count = theirs->count = KILN_PARCEL_OUTPUTS + job->output_count;
    for (size_t i = 0; i < ours->count; i++)
        ours->fds[i] = theirs->fds[i] = -1;

    bool opened =
        kiln_socket_pair(SOCK_SEQPACKET, &ours->fds[KILN_PARCEL_REPORTS], &theirs->fds[KILN_PARCEL_REPORTS]) &&
        kiln_socket_pair(SOCK_STREAM, &ours->fds[KILN_PARCEL_LOG], &theirs->fds[KILN_PARCEL_LOG]) &&
        (theirs->fds[KILN_PARCEL_REQUEST] = kiln_fd_lift(kiln_request_write(job))) >= 0 &&
        (theirs->fds[KILN_PARCEL_FOLDER] = kiln_fd_lift(open_folder(job->folder))) >= 0;
    for (size_t i = KILN_PARCEL_OUTPUTS; opened && i < ours->count; i++)
        opened = (ours->fds[i] = theirs->fds[i] = kiln_fd_lift(kiln_memory_file((struct kiln_span){0}))) >= 0;
    return opened;
}

static bool begin_call(struct call *call, const struct kiln_job *job, struct kiln_connection *connection,
                       struct kiln_reason *reason)
{
    kiln_mutex_lock(&lock);
    call->next = calls;
    calls = call;
    struct kiln_parcel theirs;
    bool sent = open_ends(job, &call->ends, &theirs)
                    ? kiln_connection_send(connection, &theirs, reason)
                    : kiln_refuse(reason, "cannot open its files: %s",
                                  errno == EFBIG ? "they are larger than `ulimit -f` allows" : strerror(errno));
    theirs.count = KILN_PARCEL_OUTPUTS; /* the outputs are ours too */
    kiln_parcel_close(&theirs);
    kiln_mutex_unlock(&lock);
    return sent;
}

static void end_call(struct call *call)
{
    kiln_mutex_lock(&lock);
    struct call **link = &calls;
    while (*link != call)
        link = &(*link)->next;
    *link = call->next;
    kiln_parcel_close(&call->ends);
    kiln_mutex_unlock(&lock);
}

enum log_state { LOG_OPEN, LOG_CLOSED, LOG_FULL };

static enum log_state drain_log(int fd, uint64_t limit, struct kiln_text *log)
{
    char chunk[CHUNK_SIZE];
    ssize_t got;
    while ((got = recv(fd, chunk, sizeof chunk, MSG_DONTWAIT)) > 0) {
        size_t room = limit ? limit - log->size : SIZE_MAX;
        kiln_text_append(log, chunk, KILN_MIN((size_t)got, room));
        if ((size_t)got > room || log->failed)
            return LOG_FULL;
    }
    return got < 0 && errno == EAGAIN ? LOG_OPEN : LOG_CLOSED;
}

static enum kiln_launch_end end_by_signal(int signal)
{
    if (signal == SIGALRM)
        return KILN_LAUNCH_TIMED_OUT;
    return signal == SIGXFSZ ? KILN_LAUNCH_OUTPUT_FULL : KILN_LAUNCH_KILLED;
}

static void read_output(int fd, struct kiln_text *output)
{
    char chunk[CHUNK_SIZE];
    ssize_t got;
    while (!output->failed && (got = TEMP_FAILURE_RETRY(pread(fd, chunk, sizeof chunk, (off_t)output->size))) != 0) {
        if (got < 0)
            output->failed = true;
        else
            kiln_text_append(output, chunk, (size_t)got);
    }
}

static void answer_preview(const struct call *call, const struct kiln_job *job, const struct kiln_report *report,
                           struct kiln_text *log)
{
    struct kiln_text module = {0};
    read_output(call->ends.fds[KILN_PARCEL_OUTPUTS], &module);
    enum kiln_job_verdict verdict =
        module.failed ? KILN_VERDICT_STOP
                      : job->review(job->context, (enum kiln_job_stage)report->value, kiln_text_span(&module));
    if (verdict != KILN_VERDICT_STOP && report->kind == KILN_REPORT_PREVIEW) {
        drain_log(call->ends.fds[KILN_PARCEL_LOG], job->limits.log_size, log);
        kiln_text_finish(log);
    }
    log->failed |= module.failed;
    send(call->ends.fds[KILN_PARCEL_REPORTS], &verdict, sizeof verdict, MSG_NOSIGNAL);
    kiln_text_finish(&module);
}

/* Returns whether the job goes on. */
static bool take_report(struct call *call, const struct kiln_job *job, struct kiln_text *log,
                        struct kiln_launch_outcome *outcome)
{
    struct kiln_report report;
    if (recv(call->ends.fds[KILN_PARCEL_REPORTS], &report, sizeof report, MSG_DONTWAIT) != sizeof report) {
        outcome->end = KILN_LAUNCH_KILLED;
    } else if (report.kind == KILN_REPORT_STEP) {
        call->began = true;
        call->last_step = report;
        outcome->step = (size_t)report.value;
        return true;
    } else if (report.kind == KILN_REPORT_PREVIEW || report.kind == KILN_REPORT_PAUSE) {
        answer_preview(call, job, &report, log);
        return true;
    } else if (report.kind == KILN_REPORT_REFUSED) {
        outcome->end = KILN_LAUNCH_NOT_STARTED;
        kiln_refuse(&outcome->reason, "%s", report.text);
    } else if (WIFEXITED(report.value)) {
        outcome->end = KILN_LAUNCH_EXITED;
        outcome->code = WEXITSTATUS(report.value);
    } else {
        outcome->code = WTERMSIG(report.value);
        outcome->end = end_by_signal(outcome->code);
    }
    return false;
}

static int milliseconds_left(uint64_t start, uint64_t seconds)
{
    if (!seconds)
        return -1;
    uint64_t spent = (kiln_clock_now() - start) / KILN_NS_PER_MS, allowed = KILN_MIN(seconds, INT_MAX / 1000) * 1000;
    return spent < allowed ? (int)(allowed - spent) : 0;
}

static void listen_to(struct call *call, const struct kiln_job *job, struct kiln_text *log,
                      struct kiln_launch_outcome *outcome)
{
    struct pollfd watched[] = {{call->ends.fds[KILN_PARCEL_LOG], POLLIN, 0},
                               {call->ends.fds[KILN_PARCEL_REPORTS], POLLIN, 0}};
    struct pollfd *output = &watched[0], *reports = &watched[1];
    for (uint64_t start = kiln_clock_now();;) {
        int wait = milliseconds_left(start, job->limits.seconds);
        if (poll(watched, KILN_COUNT(watched), wait) < 0)
            continue;

        /* The log is read after the report, so it is whole if that report was the last. */
        bool running = !reports->revents || take_report(call, job, log, outcome);
        enum log_state state = drain_log(call->ends.fds[KILN_PARCEL_LOG], job->limits.log_size, log);
        if (state == LOG_CLOSED)
            output->fd = -1;
        if (state == LOG_FULL)
            outcome->end = KILN_LAUNCH_LOG_FULL;
        else if (running && wait == 0 && !reports->revents)
            outcome->end = KILN_LAUNCH_TIMED_OUT;
        else if (running)
            continue;
        return;
    }
}

static void restore_names(const struct call *call, const struct kiln_job *job, struct kiln_text *log)
{
    for (size_t i = 0; i < job->output_count; i++) {
        char path[sizeof call->last_step.text + 32];
        snprintf(path, sizeof path, "%s/%zu", call->last_step.text, KILN_FIRST_OUTPUT_FD + i);
        kiln_text_replace(log, path, job->outputs[i]);
    }
}

/* Returns false if the job ended before its first step, so that another attempt may fare better. */
static bool attempt(const struct kiln_job *job, struct kiln_connection *connection, struct kiln_job_result *result,
                    struct kiln_launch_outcome *outcome)
{
    *outcome = (struct kiln_launch_outcome){.end = KILN_LAUNCH_NOT_STARTED};
    kiln_text_finish(&result->log);

    struct call call = {0};
    if (begin_call(&call, job, connection, &outcome->reason))
        listen_to(&call, job, &result->log, outcome);
    if (call.began && result->log.size)
        restore_names(&call, job, &result->log);
    if (call.began && outcome->end == KILN_LAUNCH_EXITED && outcome->code == 0)
        for (size_t i = job->preview ? 1 : 0; i < job->output_count; i++)
            read_output(call.ends.fds[KILN_PARCEL_OUTPUTS + i], &result->outputs[i]);
    end_call(&call);

    if (call.began || outcome->end == KILN_LAUNCH_TIMED_OUT)
        return true;
    if (outcome->end != KILN_LAUNCH_NOT_STARTED)
        kiln_refuse(&outcome->reason, "%s ended before it took the job", connection->helper);
    outcome->end = KILN_LAUNCH_NOT_STARTED;
    return false;
}

static bool run_on(const struct kiln_job *job, struct kiln_connection *connection, struct kiln_job_result *result,
                   struct kiln_launch_outcome *outcome)
{
    for (int i = 0; i < ATTEMPTS; i++)
        if (attempt(job, connection, result, outcome))
            return true;
    kiln_log(KILN_LOG_COMPILER, "%s", outcome->reason.text);
    return false;
}

static bool has_programs(const struct kiln_job *job)
{
    for (size_t i = 0; i < job->step_count; i++)
        if (!job->programs[job->steps[i].tool])
            return false;
    return true;
}

unsigned kiln_launch_capacity(void)
{
    /* On a machine with very many processors, jobs could otherwise take all of the application's descriptors. */
    enum { DESCRIPTORS_PER_JOB = KILN_PARCEL_OUTPUTS + KILN_JOB_MAX_OUTPUTS };
    struct rlimit files = {0};
    getrlimit(RLIMIT_NOFILE, &files);
    /* A runner that has reported keeps its place with the supervisor until it has exited. */
    return (unsigned)KILN_MIN(files.rlim_cur / 2 / DESCRIPTORS_PER_JOB + 1, KILN_MAX_RUNNERS / 2);
}

void kiln_job_launch(const struct kiln_job *job, struct kiln_job_result *result,
                     struct kiln_launch_outcome *out_outcome)
{
    static struct kiln_once once;
    kiln_once(&once, watch_for_forks);

    if (job->use_worker && (run_on(job, &worker, result, out_outcome) || !has_programs(job)))
        return;
    run_on(job, &spawner, result, out_outcome);
}
