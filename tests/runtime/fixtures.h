/* The platform reads its settings when devices are first asked for, so a test sets them before it calls these. */
#pragma once

#include <CL/cl_ext_kiln.h>
#include <CL/cl_icd.h>
#include <stdlib.h>

#include "base/text.h"
#include "tests/support/support.h"

#define OFFLINE_DEVICES_AMD 0x403F

#define expect(code, call) ck_assert_int_eq(call, code)
#define expect_ok(call) expect(CL_SUCCESS, call)

struct devices {
    cl_device_id items[64];
    cl_uint count;
};

/* A fixture that leaves no setting of the developer's own to choose the devices. */
void forget_settings(void);
void set(const char *variable, const char *value);

cl_platform_id the_platform(void);
struct devices listed_devices(void);
struct devices devices_of(cl_context context);
/* With CL_CONTEXT_OFFLINE_DEVICES_AMD. What it is told lands in `notices`. */
cl_context offline_context(void);
/* The same, for a comma-separated list of targets. */
cl_context context_for(const char *targets);
extern char notices[8192];

/* These last as long as the test. */
const char *device_string(cl_device_id device, cl_device_info name);
const char *names_of(struct devices devices);
const char *log_of(cl_program program, cl_device_id device);
struct kiln_span binary_of(cl_program program, cl_uint device_index);
/* Standard error from capture_log() on, with every topic of KILN_LOG. */
void capture_log(void);
const char *captured_log(void);

/* For a query of any width up to 64 bits. */
cl_ulong device_number(cl_device_id device, cl_device_info name);
cl_backend_info_kiln backend_info(const char *name);

cl_program from_source(cl_context context, const char *source);
cl_program built(cl_context context, const char *source, const char *options);
