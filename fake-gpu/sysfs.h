/* The driver's part of /dev, /sys and /proc. It lives in memory, and never changes once built. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "base/text.h"

struct fake_node {
    char *path;
    mode_t mode;
    struct kiln_text content;   /* of a file, or the target of a link */
    struct fake_device *device; /* of a render node */
};

void fake_sysfs_build(void);

/* Whether the fake answers for this path, so that a real GPU in the machine stays hidden. */
bool fake_sysfs_covers(const char *path);
/* NULL, with errno set, if there is no such node. */
const struct fake_node *fake_sysfs_find(const char *path);
/* The next node in a folder, or NULL. `*cursor` starts at 0. */
const struct fake_node *fake_sysfs_next(const struct fake_node *folder, size_t *cursor);
