/*
 * Stands in for memory of the application's that the GPUs cannot use in place. Before a launch it takes the bytes that
 * the host has changed, and afterwards it gives back those that the kernel has. No other byte is written, so the host
 * and several kernels may work on different parts at once, and pages that are only read may be read-only.
 */
#pragma once

#include <stddef.h>

struct kiln_mirror {
    char *original; /* the application's */
    char *copy;     /* the GPUs' */
    char *agreed;   /* each byte as it was when the two last agreed */
};

void kiln_mirror_take(const struct kiln_mirror *mirror, size_t offset, size_t size);
void kiln_mirror_give_back(const struct kiln_mirror *mirror, size_t offset, size_t size);
