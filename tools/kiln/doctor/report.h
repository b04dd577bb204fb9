/* What `kiln doctor` gathers is the JSON document of docs/json.md. The text is printed from that same document. */
#pragma once

#include "base/macros.h"
#include "tools/kiln/json.h"

enum doctor_severity { DOCTOR_FINE, DOCTOR_WARNING, DOCTOR_ERROR };

/* X(id, status, severity): what can become of a vendor, a layer or a device node. */
#define DOCTOR_STATUSES(X)                                                                                             \
    X(OK, "ok", FINE)                                                                                                  \
    X(DUPLICATE, "duplicate", FINE)                                                                                    \
    X(ABSENT, "absent", FINE)                                                                                          \
    X(NO_PLATFORM, "no platform", WARNING)                                                                             \
    X(UNREGISTERED, "unregistered", WARNING)                                                                           \
    X(NO_ACCESS, "no access", WARNING)                                                                                 \
    X(BAD_FILE, "bad file", ERROR)                                                                                     \
    X(MISSING_FILE, "missing file", ERROR)                                                                             \
    X(MISSING_DEPENDENCY, "missing dependency", ERROR)                                                                 \
    X(WRONG_ARCHITECTURE, "wrong architecture", ERROR)                                                                 \
    X(NOT_LOADABLE, "not loadable", ERROR)                                                                             \
    X(LOADER, "loader", ERROR)                                                                                         \
    X(LAYER, "layer", ERROR)                                                                                           \
    X(NO_ENTRY_POINT, "no entry point", ERROR)                                                                         \
    X(UNUSABLE, "unusable", ERROR)                                                                                     \
    X(CRASH, "crash", ERROR)                                                                                           \
    X(HANG, "hang", ERROR)

enum doctor_status {
#define ENUMERATOR(id, status, severity) DOCTOR_##id,
    DOCTOR_STATUSES(ENUMERATOR)
#undef ENUMERATOR
};

/* Sets a string member, in place of any that is there. */
void doctor_set(cJSON *object, const char *key, const char *format, ...) KILN_PRINTF(3);
void doctor_set_status(cJSON *finding, enum doctor_status status);

/* A string member; "" if there is none. */
const char *doctor_text(const cJSON *object, const char *key);
/* A finding with no known status is unusable. */
enum doctor_status doctor_status(const cJSON *finding);
enum doctor_severity doctor_severity(const cJSON *finding);

#define DOCTOR_EACH(item, object, key)                                                                                 \
    for (cJSON *item = cJSON_GetArrayItem(cJSON_GetObjectItem((object), (key)), 0); item; item = item->next)
