#include "sanitizer/publish.h"

#include <stdio.h>

#include "base/settings.h"
#include "base/strings.h"
#include "os/self.h"
#include "os/thread.h"
#include "sanitizer/records.h"
#include "sanitizer/suppressions.h"

static struct kiln_once started;
static struct kiln_suppressions suppressions;

static struct kiln_mutex lock; /* guards these */
static struct kiln_ledger ledger;
static struct kiln_strings notices;
static bool is_unsaved, has_explained_offsets;

static void take_lock(void)
{
    kiln_mutex_lock(&lock);
}

static void drop_lock(void)
{
    kiln_mutex_unlock(&lock);
}

static void forget_parents_findings(void)
{
    kiln_ledger_finish(&ledger);
    is_unsaved = false;
    drop_lock();
}

static bool has_passed(void)
{
    take_lock();
    size_t count = ledger.count;
    drop_lock();
    if (count)
        fprintf(stderr, "kiln: the sanitizer had %zu finding%s\n", count, count == 1 ? "" : "s");
    return count == 0;
}

static void start(void)
{
    const char *path = kiln_setting_text(KILN_SETTING_SUPPRESSIONS);
    struct kiln_reason reason;
    if (path && !kiln_suppressions_read(path, &suppressions, &reason))
        fprintf(stderr, "kiln: nothing is suppressed: %s\n", reason.text);
    kiln_at_fork(take_lock, drop_lock, forget_parents_findings);
    /* Otherwise `kiln run` gives the verdict, and each process keeps its own status. */
    if (!kiln_setting_text(KILN_SETTING_EMU_RECORDS))
        kiln_self_judge_exit(has_passed);
}

static void add_note(struct kiln_text *text, const struct kiln_note *note, const char *kernel)
{
    size_t start_size = text->size;
    kiln_note_name_place(note, text);
    kiln_text_printf(text, "%s%s%s%s%s\n", text->size > start_size ? ": " : "", *kernel ? "kernel " : "", kernel,
                     *kernel ? ": " : "", note->message);
    kiln_text_add(text, note->quote ? note->quote : "");
}

/* In one write, so that processes do not interleave. */
static void print(const struct kiln_entry *entry, const char *why_no_lines)
{
    struct kiln_text text = {0};
    kiln_text_printf(&text, "kiln %s: ", kiln_finding_kinds[entry->kind].name);
    for (size_t i = 0; i < entry->note_count; i++) {
        kiln_text_add(&text, i ? "  " : "");
        add_note(&text, &entry->notes[i], i ? "" : entry->kernel);
    }
    if (why_no_lines && !has_explained_offsets) {
        kiln_text_printf(&text, "  Offsets stand in for lines: %s\n", why_no_lines);
        has_explained_offsets = true;
    }
    fputs(kiln_text_string(&text), stderr);
    fflush(stderr);
    kiln_text_finish(&text);
}

void kiln_publish(const struct kiln_entry *entry, const char *why_no_lines)
{
    kiln_once(&started, start);
    if (kiln_suppressions_cover(&suppressions, entry))
        return;
    take_lock();
    if (kiln_ledger_add(&ledger, entry))
        print(entry, why_no_lines);
    is_unsaved = true;
    drop_lock();
}

void kiln_publish_flush(void)
{
    take_lock();
    if (is_unsaved) {
        struct kiln_text record = {0};
        kiln_ledger_write(&ledger, &record);
        kiln_records_leave(KILN_RECORD_OF_FINDINGS, &record);
        kiln_text_finish(&record);
    }
    is_unsaved = false;
    drop_lock();
}

void kiln_publish_notice(const char *text)
{
    kiln_once(&started, start);
    take_lock();
    if (!kiln_strings_contain(&notices, text)) {
        kiln_strings_add(&notices, text);
        fprintf(stderr, "kiln: %s\n", text);
    }
    drop_lock();
}
