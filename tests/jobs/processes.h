/* Finds the processes that a test has caused, wherever they have been reparented, by a mark in their environment. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

enum { MAX_PROCESSES = 256 };

struct processes {
    pid_t pids[MAX_PROCESSES];
    size_t count;
};

/* Marks every program that this process or a fork of it starts from now on. */
void processes_mark(void);
/* The marked processes that are alive. */
struct processes processes_find(void);
/* Waits some seconds for their number to come within these bounds. */
bool processes_await(size_t least, size_t most);
size_t count_descriptors(pid_t pid);
