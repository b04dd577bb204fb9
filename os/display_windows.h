/* The display adapters that Plug and Play knows. */
#pragma once

#include "os/common_windows.h"

/* Borrowed for the visit. */
struct kiln_display {
    const char *id;   /* such as PCI\VEN_1002&DEV_66AF&SUBSYS_081E1002&REV_C1\6&1&0&0 */
    const char *name; /* as Device Manager shows it */
    uint32_t bus, device, function;
    /* The software keys of the adapter and of its software components, less any that wait for a restart. */
    HKEY keys[16];
    size_t key_count;
};

/* Visits each adapter that is present. */
void kiln_displays_visit(void (*visit)(void *context, const struct kiln_display *display), void *context);
