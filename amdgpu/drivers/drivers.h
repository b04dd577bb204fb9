/* Whether AMD's own OpenCL drivers will load a binary. */
#pragma once

#include "amdgpu/target.h"
#include "base/text.h"

struct kiln_driver {
    bool is_windows;
    unsigned rocm; /* major * 100 + minor */
};

struct kiln_driver_name {
    char text[32];
};

/* One driver for each release where a rule starts or ends, then Windows. */
extern const struct kiln_driver kiln_drivers[];
extern const size_t kiln_driver_count;

/* Reads "rocm:5.7", "rocm:6.2.4", "rocm" (the newest) or "windows". */
bool kiln_driver_parse(const char *text, struct kiln_driver *out_driver, struct kiln_reason *reason);
struct kiln_driver_name kiln_driver_name(struct kiln_driver driver);

struct kiln_finding {
    const char *rule, *fix;
    struct kiln_reason cause;
    bool refuses;   /* otherwise it is a caution */
    bool was_tried; /* on AMD's runtime, with no GPU; otherwise it was only read in AMD's source */
};

enum { KILN_MOST_FINDINGS = 32 };

struct kiln_verdict {
    bool loads;                        /* false without a finding that refuses if the rules cannot tell */
    struct kiln_target_name built_for; /* empty if the file does not say */
    struct kiln_finding findings[KILN_MOST_FINDINGS];
    size_t count;
};

/*
 * `binary` may be any bytes, and `is_bundled` if they came out of a bundle. With no target in `device`, the device is
 * the GPU that the binary is for.
 */
void kiln_driver_judge(struct kiln_driver driver, struct kiln_target_id device, struct kiln_span binary,
                       bool is_bundled, struct kiln_verdict *out_verdict);
