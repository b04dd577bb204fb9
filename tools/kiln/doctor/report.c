#include "tools/kiln/doctor/report.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tools/kiln/cli.h"

static const struct {
    const char *name;
    enum doctor_severity severity;
} statuses[] = {
#define ROW(id, status, severity) {status, DOCTOR_##severity},
    DOCTOR_STATUSES(ROW)
#undef ROW
};

void doctor_set(cJSON *object, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *value = cli_need(kiln_vformat(format, arguments));
    va_end(arguments);
    cJSON_DeleteItemFromObject(object, key);
    cli_json_add_text(object, key, value);
    free(value);
}

void doctor_set_status(cJSON *finding, enum doctor_status status)
{
    doctor_set(finding, "status", "%s", statuses[status].name);
}

const char *doctor_text(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text ? text : "";
}

enum doctor_status doctor_status(const cJSON *finding)
{
    for (enum doctor_status status = 0; status < KILN_COUNT(statuses); status++)
        if (strcmp(statuses[status].name, doctor_text(finding, "status")) == 0)
            return status;
    return DOCTOR_UNUSABLE;
}

enum doctor_severity doctor_severity(const cJSON *finding)
{
    return statuses[doctor_status(finding)].severity;
}
