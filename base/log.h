/* Lines on standard error, for the topics that KILN_LOG names and never otherwise. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>

#include "base/macros.h"

#define KILN_LOG_TOPICS(X)                                                                                             \
    X(LOADER, "loader") X(API, "api") X(COMPILER, "compiler") X(BACKEND, "backend") X(FAULT, "fault")

enum kiln_log_topic {
#define ENUMERATOR(id, name) KILN_LOG_##id,
    KILN_LOG_TOPICS(ENUMERATOR)
#undef ENUMERATOR
};

bool kiln_log_enabled(enum kiln_log_topic topic);
void kiln_log(enum kiln_log_topic topic, const char *format, ...) KILN_PRINTF(2);
/* Writes the line whatever KILN_LOG says, for a caller that was asked in some other way. */
void kiln_log_write(enum kiln_log_topic topic, const char *format, va_list arguments);
