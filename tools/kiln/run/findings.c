/* The sanitizer's report as a file: Kiln's own JSON, or SARIF 2.1.0 for the services that annotate source. */
#include <string.h>

#include "os/path.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/files.h"
#include "tools/kiln/json.h"
#include "tools/kiln/run/outcome.h"

static cJSON *add_object(cJSON *parent, const char *key)
{
    return cli_need(cJSON_AddObjectToObject(parent, key));
}

static cJSON *add_array(cJSON *parent, const char *key)
{
    return cli_need(cJSON_AddArrayToObject(parent, key));
}

static void add_number(cJSON *object, const char *key, double number)
{
    cli_need(cJSON_AddNumberToObject(object, key, number));
}

static void add_note(cJSON *object, const struct kiln_note *note)
{
    cli_json_add_text(object, "file", note->place.file);
    add_number(object, "line", note->place.line);
    add_number(object, "column", note->place.column);
    if (note->has_offset)
        add_number(object, "offset", (double)note->offset);
    cli_json_add_text(object, "message", note->message);
}

static void fill_json(cJSON *document, const struct kiln_ledger *ledger)
{
    cJSON *findings = add_array(document, "findings");
    for (size_t i = 0; i < ledger->count; i++) {
        struct kiln_entry entry = kiln_ledger_entry(ledger, i);
        cJSON *finding = cli_json_append(findings);
        cli_json_add_text(finding, "kind", kiln_finding_kinds[entry.kind].name);
        cli_json_add_text(finding, "kernel", entry.kernel);
        add_note(finding, entry.notes);
        add_number(finding, "count", (double)entry.count);
        cJSON *related = add_array(finding, "related");
        for (size_t j = 1; j < entry.note_count; j++)
            add_note(cli_json_append(related), &entry.notes[j]);
    }
}

/* RFC 3986, section 2.3. */
static void add_uri(cJSON *object, const char *path)
{
    static const char unreserved[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~";
    struct kiln_text uri = {0};
    if (kiln_path_is_absolute(path))
        kiln_text_add(&uri, *path == '/' ? "file://" : "file:///");
    for (; *path; path++) {
        if (strchr(KILN_PATH_SEPARATORS, *path))
            kiln_text_add(&uri, "/");
        else
            kiln_text_printf(&uri, strchr(unreserved, *path) ? "%c" : "%%%02X", (unsigned char)*path);
    }
    cli_json_add_text(object, "uri", kiln_text_string(&uri));
    kiln_text_finish(&uri);
}

static void fill_location(cJSON *location, const struct kiln_note *note)
{
    if (note->has_offset)
        add_number(add_object(location, "properties"), "offset", (double)note->offset);
    if (!note->place.line)
        return;
    cJSON *physical = add_object(location, "physicalLocation");
    add_uri(add_object(physical, "artifactLocation"), note->place.file);
    cJSON *region = add_object(physical, "region");
    add_number(region, "startLine", note->place.line);
    if (note->place.column)
        add_number(region, "startColumn", note->place.column);
}

static void fill_result(cJSON *result, const struct kiln_entry *entry)
{
    cli_json_add_text(result, "ruleId", kiln_finding_kinds[entry->kind].name);
    add_number(result, "ruleIndex", entry->kind);
    cli_json_add_text(result, "level", "error");
    cli_json_add_text(add_object(result, "message"), "text", entry->notes->message);
    add_number(result, "occurrenceCount", (double)entry->count);

    cJSON *location = cli_json_append(add_array(result, "locations"));
    fill_location(location, entry->notes);
    if (*entry->kernel) {
        cJSON *kernel = cli_json_append(add_array(location, "logicalLocations"));
        cli_json_add_text(kernel, "name", entry->kernel);
        cli_json_add_text(kernel, "kind", "function");
    }
    cJSON *related = add_array(result, "relatedLocations");
    for (size_t i = 1; i < entry->note_count; i++) {
        location = cli_json_append(related);
        add_number(location, "id", (double)i);
        fill_location(location, &entry->notes[i]);
        cli_json_add_text(add_object(location, "message"), "text", entry->notes[i].message);
    }
}

static void fill_sarif(cJSON *document, const struct kiln_ledger *ledger)
{
    cli_json_add_text(document, "$schema", "https://json.schemastore.org/sarif-2.1.0.json");
    cli_json_add_text(document, "version", "2.1.0");
    cJSON *run = cli_json_append(add_array(document, "runs")), *driver = add_object(add_object(run, "tool"), "driver");
    cli_json_add_text(driver, "name", "Kiln");
    cli_json_add_text(driver, "version", KILN_VERSION);
    cJSON *rules = add_array(driver, "rules"), *results = add_array(run, "results");
    for (size_t i = 0; i < KILN_FINDING_KIND_COUNT; i++) {
        cJSON *rule = cli_json_append(rules);
        cli_json_add_text(rule, "id", kiln_finding_kinds[i].name);
        cli_json_add_text(add_object(rule, "shortDescription"), "text", kiln_finding_kinds[i].meaning);
    }
    for (size_t i = 0; i < ledger->count; i++) {
        struct kiln_entry entry = kiln_ledger_entry(ledger, i);
        fill_result(cli_json_append(results), &entry);
    }
}

bool cli_findings_write(const struct kiln_ledger *findings, const char *path)
{
    cJSON *document = cli_need(cJSON_CreateObject());
    const char *suffix = strrchr(path, '.');
    (suffix && kiln_span_is(kiln_span_of(suffix), ".sarif") ? fill_sarif : fill_json)(document, findings);
    char *json = cli_need(cJSON_Print(document));
    struct kiln_text text = {0};
    kiln_text_printf(&text, "%s\n", json);
    if (text.failed)
        cli_out_of_memory();
    bool is_written = cli_write(path, kiln_text_span(&text));
    kiln_text_finish(&text);
    cJSON_free(json);
    cJSON_Delete(document);
    return is_written;
}
