#include "base/reason.h"

#include <stdarg.h>
#include <stdio.h>

bool kiln_refuse(struct kiln_reason *reason, const char *format, ...)
{
    if (reason) {
        struct kiln_reason fresh = {""};
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(fresh.text, sizeof fresh.text, format, arguments);
        va_end(arguments);
        *reason = fresh;
    }
    return false;
}
