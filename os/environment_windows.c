#include "os/environment.h"

#include <stdlib.h>
#include <string.h>

#include "os/common_windows.h"
#include "os/thread.h"

/* Callers borrow values, and the system has none in UTF-8 to lend. So each distinct one is kept, once. */
static const char *keep(char *text)
{
    static struct kiln_mutex lock;
    static struct value {
        struct value *next;
        char *text;
    } *values;

    kiln_mutex_lock(&lock);
    struct value *value = values;
    while (value && strcmp(value->text, text) != 0)
        value = value->next;
    if (!value && (value = malloc(sizeof *value))) {
        *value = (struct value){values, text};
        values = value;
    } else {
        free(text);
    }
    kiln_mutex_unlock(&lock);
    return value ? value->text : NULL;
}

const char *kiln_environment_get(const char *name)
{
    wchar_t *wide_name = kiln_wide(name);
    DWORD capacity = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *wide = capacity ? calloc(capacity, sizeof *wide) : NULL;
    char *text = wide && GetEnvironmentVariableW(wide_name, wide, capacity) < capacity ? kiln_narrow(wide) : NULL;
    free(wide);
    free(wide_name);
    return text ? keep(text) : NULL;
}

bool kiln_environment_set(const char *name, const char *value)
{
    wchar_t *wide_name = kiln_wide(name), *wide = value ? kiln_wide(value) : NULL;
    bool done = wide_name && (wide || !value) && (SetEnvironmentVariableW(wide_name, wide) || !value);
    free(wide);
    free(wide_name);
    return done;
}
