#include "runtime/error.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/log.h"
#include "runtime/context.h"

static const char *code_name(cl_int code)
{
    switch (code) {
#define ERROR_CODE(name)                                                                                               \
    case name:                                                                                                         \
        return #name;
#include "base/error_codes.def"
#undef ERROR_CODE
    default:
        return "error";
    }
}

void kiln_report(const struct kiln_context *context, cl_int code, const char *format, ...)
{
    kiln_context_notify notify = context ? context->settings.notify : NULL;
    if (!notify && !kiln_log_enabled(KILN_LOG_API))
        return;

    char line[1024];
    size_t used = (size_t)snprintf(line, sizeof line, "%s: ", code_name(code));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + used, sizeof line - used, format, arguments);
    va_end(arguments);

    kiln_log(KILN_LOG_API, "%s", line);
    if (notify)
        notify(line, NULL, 0, context->settings.user_data);
}
