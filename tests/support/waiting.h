/* Waiting for a condition, where a sleep would only make it likely. Check's time limit ends a wait that never does. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"
#include "os/thread.h"

#define WAIT_UNTIL(condition)                                                                                          \
    while (!(condition))                                                                                               \
    kiln_thread_sleep(KILN_NS_PER_MS)

/* Whether a thread of this process is blocked, by its gettid(). */
static inline bool test_thread_is_blocked(pid_t thread)
{
    char text[128];
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", thread);
    FILE *file = fopen(text, "re");
    const char *name_end = file && fgets(text, sizeof text, file) ? strrchr(text, ')') : NULL;
    if (file)
        fclose(file);
    return name_end && name_end[2] == 'S';
}

static inline void test_count_if_blocked(void *count, const char *thread)
{
    *(size_t *)count += test_thread_is_blocked((pid_t)strtol(thread, NULL, 10));
}

static inline size_t test_count_blocked_threads(void)
{
    size_t count = 0;
    kiln_folder_list("/proc/self/task", test_count_if_blocked, &count);
    return count;
}
