/* The one platform. It needs no GPU, driver or compiler, and starts nothing until its devices are wanted. */
#pragma once

#include "backends/choice.h"
#include "runtime/device.h"

#define KILN_AMD_VENDOR "Advanced Micro Devices, Inc."
#define KILN_VERSION_STRING "OpenCL 3.0 Kiln " KILN_VERSION

enum { KILN_MAX_DEVICES = 256 };

struct kiln_device_list {
    struct kiln_device *items[KILN_MAX_DEVICES];
    cl_uint count;
};

cl_platform_id kiln_platform_handle(void);

/* GPUs come first. Offline devices follow if they are asked for, or if KILN_TARGETS names them. */
void kiln_platform_list_devices(cl_device_type type, bool with_offline, struct kiln_device_list *out_list);

/* KILN_ROUTE_COUNT of them. */
const struct kiln_backend_report *kiln_platform_backends(void);

/* Each context holds the platform, so that no driver is shut down under it when the process exits. */
void kiln_platform_hold(void);
void kiln_platform_let_go(void);
