/*
 * What the two devices do alike with an ioctl. Both know a request by its number alone, as the kernel does, because
 * newer clients pass longer structs.
 */
#pragma once

#include <errno.h>
#include <string.h>

#include "fake-gpu/machine.h"

static inline int fake_ioctl_traced(const char *name, int error)
{
    fake_trace("%s: %s", name, error ? strerrorname_np(error) : "done");
    return error;
}

static inline int fake_ioctl_unknown(unsigned long request)
{
    fake_trace("ioctl %#lx is not known", request);
    return EINVAL;
}
