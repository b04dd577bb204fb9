#include "sanitizer/records.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/self.h"
#include "os/thread.h"

/* With it, a process's number is unique although the system uses numbers again. */
static uint64_t first_use;

static void note_first_use(void)
{
    first_use = kiln_clock_calendar();
}

void kiln_records_leave(const char *subject, const struct kiln_text *record)
{
    static struct kiln_once once;
    static atomic_bool has_complained;
    const char *folder = kiln_setting_text(KILN_SETTING_EMU_RECORDS);
    if (!folder)
        return;
    kiln_once(&once, note_first_use);
    char *path = kiln_format("%s/%s-%016" PRIx64 "-%" PRIu64, folder, subject, first_use, kiln_self_id());
    int error = path && !record->failed ? kiln_file_write(path, record->data, record->size) : ENOMEM;
    if (error && !atomic_exchange(&has_complained, true))
        fprintf(stderr, "kiln: cannot record the %s in %s: %s\n", subject, folder, strerror(error));
    free(path);
}
