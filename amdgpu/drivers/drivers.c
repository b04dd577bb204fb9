#include "amdgpu/drivers/drivers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const struct kiln_driver kiln_drivers[] = {
    {.rocm = 506}, {.rocm = 507}, {.rocm = 600}, {.rocm = 601},
    {.rocm = 602}, {.rocm = 603}, {.rocm = 604}, {.is_windows = true},
};
const size_t kiln_driver_count = KILN_COUNT(kiln_drivers);

static bool parse_release(const char *text, unsigned *out_release)
{
    if (text[strspn(text, "0123456789.")])
        return false;
    char *end;
    unsigned long major = strtoul(text, &end, 10), minor = *end ? strtoul(end + 1, NULL, 10) : 0;
    *out_release = (unsigned)(major * 100 + minor);
    return major > 0 && major < 100 && minor < 100;
}

bool kiln_driver_parse(const char *text, struct kiln_driver *out_driver, struct kiln_reason *reason)
{
    struct kiln_span name = {text, strcspn(text, ":- 0123456789")};
    const char *release = text + name.size + strspn(text + name.size, ":- ");
    *out_driver = (struct kiln_driver){.is_windows = kiln_span_is(name, "windows")};
    if (out_driver->is_windows && !*release)
        return true;
    out_driver->rocm = kiln_drivers[kiln_driver_count - 2].rocm;
    if (kiln_span_is(name, "rocm") && (!*release || parse_release(release, &out_driver->rocm)))
        return true;
    return kiln_refuse(reason, "unknown driver \"%s\"; write rocm:VERSION, as in rocm:5.7, or windows", text);
}

struct kiln_driver_name kiln_driver_name(struct kiln_driver driver)
{
    struct kiln_driver_name name = {"windows"};
    if (!driver.is_windows)
        snprintf(name.text, sizeof name.text, "rocm:%u.%u", driver.rocm / 100, driver.rocm % 100);
    return name;
}
