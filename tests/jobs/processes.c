#include "tests/jobs/processes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/thread.h"

#define MARK_NAME "KILN_TEST_MARK"

static char mark[64];

void processes_mark(void)
{
    snprintf(mark, sizeof mark, MARK_NAME "=%d-%llu", getpid(), (unsigned long long)kiln_clock_now());
    kiln_environment_set(MARK_NAME, mark + strlen(MARK_NAME "="));
}

static void add_if_marked(void *context, const char *name)
{
    struct processes *found = context;
    pid_t pid = (pid_t)strtol(name, NULL, 10);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/environ", pid);
    FILE *environment = pid > 0 ? fopen(path, "re") : NULL;
    if (!environment)
        return;
    char *variable = NULL;
    for (size_t size = 0; getdelim(&variable, &size, '\0', environment) > 0;)
        if (strcmp(variable, mark) == 0 && found->count < MAX_PROCESSES)
            found->pids[found->count++] = pid;
    free(variable);
    fclose(environment);
}

struct processes processes_find(void)
{
    struct processes found = {0};
    kiln_folder_list("/proc", add_if_marked, &found);
    return found;
}

bool processes_await(size_t least, size_t most)
{
    for (uint64_t deadline = kiln_clock_now() + 20 * KILN_NS_PER_SECOND; kiln_clock_now() < deadline;) {
        size_t count = processes_find().count;
        if (count >= least && count <= most)
            return true;
        kiln_thread_sleep(5 * KILN_NS_PER_MS);
    }
    return false;
}

static void count_entry(void *count, const char *name)
{
    (void)name;
    ++*(size_t *)count;
}

size_t count_descriptors(pid_t pid)
{
    char folder[64];
    snprintf(folder, sizeof folder, "/proc/%d/fd", pid);
    size_t count = 0;
    kiln_folder_list(folder, count_entry, &count);
    return count;
}
