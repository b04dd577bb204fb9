/* GNU make's job server, which lends a process a token for each job beyond its first. Not for the libraries. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct kiln_job_server {
    intptr_t handle;
};

/* `address` is the value of --jobserver-auth. False if make has not let this process reach it. */
bool kiln_job_server_open(const char *address, struct kiln_job_server *out_server);
void kiln_job_server_close(struct kiln_job_server *server);
/* Waits that long at most. Returns the token, or -1. */
int kiln_job_server_take(const struct kiln_job_server *server, int milliseconds);
void kiln_job_server_give(const struct kiln_job_server *server, int token);
