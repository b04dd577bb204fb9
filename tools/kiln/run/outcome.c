#include "tools/kiln/run/outcome.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/path.h"
#include "os/self.h"
#include "sanitizer/records.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/run/profile.h"

#define LARGEST_RECORD ((size_t)1 << 30)

static struct cli_run_outputs wanted;
static uint64_t owner; /* the process that made the folder */
static char *folder, *fault_file, *unstarted_file;
/* Another `kiln run` may have started this one, and must learn all that it does. */
static char *outer_folder, *outer_fault_file;

static char *replace_setting(enum kiln_setting setting, const char *value)
{
    const char *old = kiln_setting_text(setting);
    char *copy = old ? cli_need(strdup(old)) : NULL;
    if (!kiln_environment_set(kiln_settings[setting].name, value))
        cli_out_of_memory();
    return copy;
}

int cli_outcome_prepare(struct cli_run_outputs outputs)
{
    char *made;
    int error = kiln_folder_create_temporary("kiln-run-", &made);
    if (error)
        return cli_error(CLI_EXIT_FILE_ERROR, "cannot make a temporary folder: %s", strerror(error));
    wanted = outputs;
    folder = cli_need(kiln_path_resolve(made)); /* the program may change its working folder */
    free(made);
    fault_file = cli_need(kiln_path_join(folder, "fault"));
    unstarted_file = cli_need(kiln_path_join(folder, "unstarted"));
    owner = kiln_self_id();
    outer_fault_file = replace_setting(KILN_SETTING_EMU_FAULT_FILE, fault_file);
    outer_folder = replace_setting(KILN_SETTING_EMU_RECORDS, folder);
    if (outputs.profile)
        free(replace_setting(KILN_SETTING_EMU_PROFILE, "1"));
    return CLI_EXIT_OK;
}

/* A child that could not become the program tells its parent, which will conclude all the same. */
void cli_outcome_abandon(void)
{
    if (kiln_self_id() == owner)
        kiln_folder_remove(folder);
    else
        kiln_file_write(unstarted_file, "", 0);
}

static bool report_fault(void)
{
    char *report;
    size_t size;
    if (kiln_file_read(fault_file, LARGEST_RECORD, &report, &size))
        return false;
    cli_error(CLI_EXIT_FAILED, "a launch faulted: %s", report);
    if (outer_fault_file && !kiln_file_exists(outer_fault_file))
        kiln_file_write(outer_fault_file, report, size);
    free(report);
    return true;
}

/* Every process's record on one subject. */
struct records {
    const char *subject;
    struct kiln_span *items;
    size_t count;
    bool has_lost_some;
};

static void take_record(void *context, const char *name)
{
    struct records *records = context;
    if (!kiln_starts_with(name, records->subject))
        return;
    char *path = cli_need(kiln_path_join(folder, name)), *data;
    size_t size;
    int error = kiln_file_read(path, LARGEST_RECORD, &data, &size);
    free(path);
    if (error) {
        records->has_lost_some = true;
        return;
    }
    records->items = cli_need(realloc(records->items, (records->count + 1) * sizeof *records->items));
    records->items[records->count++] = (struct kiln_span){data, size};
    if (outer_folder) {
        path = cli_need(kiln_path_join(outer_folder, name));
        kiln_file_write(path, data, size);
        free(path);
    }
}

static struct records take_records(const char *subject)
{
    struct records records = {.subject = subject};
    if (kiln_folder_list(folder, take_record, &records))
        records.has_lost_some = true;
    return records;
}

static void free_records(struct records *records)
{
    for (size_t i = 0; i < records->count; i++)
        free((void *)records->items[i].data);
    free(records->items);
}

static void print_summary(const struct kiln_ledger *findings)
{
    fprintf(stderr, "kiln: %zu finding%s\n", findings->count, findings->count == 1 ? "" : "s");
    for (size_t i = 0; i < findings->count; i++) {
        struct kiln_entry entry = kiln_ledger_entry(findings, i);
        struct kiln_text place = {0};
        kiln_note_name_place(entry.notes, &place);
        fprintf(stderr, "%10" PRIu64 " x %s%s%s%s%s\n", entry.count, kiln_finding_kinds[entry.kind].name,
                *entry.kernel ? " in " : "", entry.kernel, place.size ? " at " : "", kiln_text_string(&place));
        kiln_text_finish(&place);
    }
}

static bool conclude_findings(void)
{
    struct records records = take_records(KILN_RECORD_OF_FINDINGS);
    struct kiln_ledger findings = {0};
    for (size_t i = 0; i < records.count; i++)
        records.has_lost_some |= !kiln_ledger_merge(&findings, records.items[i]);
    if (findings.failed)
        cli_out_of_memory();
    if (records.has_lost_some)
        cli_error(CLI_EXIT_FAILED, "some of what the program left in %s cannot be read", folder);
    if (findings.count)
        print_summary(&findings);
    bool is_written = !wanted.report || cli_findings_write(&findings, wanted.report);
    bool has_passed = is_written && !findings.count && !records.has_lost_some;
    kiln_ledger_finish(&findings);
    free_records(&records);
    return has_passed;
}

static bool conclude_profile(void)
{
    struct records records = take_records(KILN_RECORD_OF_PROFILE);
    if (records.has_lost_some)
        cli_error(CLI_EXIT_FAILED, "some of the counts that the program left in %s cannot be read", folder);
    bool is_written = !records.has_lost_some && (!wanted.profile || cli_profile_write(records.items, records.count,
                                                                                      wanted.profile) == CLI_EXIT_OK);
    free_records(&records);
    return is_written;
}

bool cli_outcome_conclude(void)
{
    bool has_passed = !report_fault();
    if (!kiln_file_exists(unstarted_file)) {
        has_passed &= conclude_findings();
        has_passed &= conclude_profile();
    }
    kiln_folder_remove(folder);
    return fflush(stdout) == 0 && has_passed; /* this process may be about to die of the program's signal */
}
