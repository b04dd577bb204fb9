#include "base/log.h"

#include <stdio.h>

#include "base/text.h"
#include "os/environment.h"

static const char *const topic_names[] = {
#define NAME(id, name) name,
    KILN_LOG_TOPICS(NAME)
#undef NAME
};

bool kiln_log_enabled(enum kiln_log_topic topic)
{
    /* Not read through the settings table, which would then be linked into the loader. */
    const char *cursor = kiln_environment_get("KILN_LOG");
    for (struct kiln_span item; kiln_next_item(&cursor, ", ", &item);) {
        const char *const accepted[] = {topic_names[topic], "1", "all", "on", "yes", "true"};
        for (size_t i = 0; i < KILN_COUNT(accepted); i++)
            if (kiln_span_is(item, accepted[i]))
                return true;
    }
    return false;
}

void kiln_log_write(enum kiln_log_topic topic, const char *format, va_list arguments)
{
    /* One write for the whole line, so that threads do not interleave. */
    struct kiln_text line = {0};
    kiln_text_printf(&line, "kiln %s: ", topic_names[topic]);
    kiln_text_vprintf(&line, format, arguments);
    kiln_text_add(&line, "\n");
    fputs(kiln_text_string(&line), stderr);
    /* Windows buffers a redirected stderr, and a crash would lose the lines that explain it. */
    fflush(stderr);
    kiln_text_finish(&line);
}

void kiln_log(enum kiln_log_topic topic, const char *format, ...)
{
    if (!kiln_log_enabled(topic))
        return;
    va_list arguments;
    va_start(arguments, format);
    kiln_log_write(topic, format, arguments);
    va_end(arguments);
}
