#include "icd/variables.h"

#include "base/log.h"
#include "base/text.h"
#include "icd/system.h"
#include "os/environment.h"

const char *const kiln_icd_variable_names[] = {
#define NAME(name) #name,
    KILN_ICD_VARIABLES(NAME)
#undef NAME
};

const char *kiln_icd_variable(enum kiln_icd_variable variable)
{
    const char *value = kiln_environment_get(kiln_icd_variable_names[variable]);
    if (!value || !kiln_span_trim(kiln_span_of(value)).size)
        return NULL;
    bool only_logs = variable == KILN_OCL_ICD_ENABLE_TRACE || variable == KILN_OCL_ICD_DEBUG;
    return only_logs || kiln_icd_system_trusts_variables() ? value : NULL;
}

bool kiln_icd_variable_is(enum kiln_icd_variable variable, const char *word)
{
    const char *value = kiln_icd_variable(variable);
    return value && kiln_span_is(kiln_span_trim(kiln_span_of(value)), word);
}

bool kiln_icd_flag(enum kiln_icd_variable variable)
{
    static const char *const words[] = {"1", "t", "true", "on", "yes"};
    if (!kiln_icd_variable(variable))
        return false;
    for (size_t i = 0; i < KILN_COUNT(words); i++)
        if (kiln_icd_variable_is(variable, words[i]))
            return true;
    return false;
}

static bool log_is_wanted(void)
{
    /* Read directly, because ocl-icd takes an empty mask as a request for warnings. */
    const char *mask = kiln_environment_get(kiln_icd_variable_names[KILN_OCL_ICD_DEBUG]);
    return (mask && !kiln_icd_variable_is(KILN_OCL_ICD_DEBUG, "0")) || kiln_icd_flag(KILN_OCL_ICD_ENABLE_TRACE) ||
           kiln_log_enabled(KILN_LOG_LOADER);
}

void kiln_icd_log(const char *format, ...)
{
    if (!log_is_wanted())
        return;
    va_list arguments;
    va_start(arguments, format);
    kiln_log_write(KILN_LOG_LOADER, format, arguments);
    va_end(arguments);
}
