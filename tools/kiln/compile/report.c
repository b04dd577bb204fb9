#include <stdio.h>
#include <string.h>

#include "os/console.h"
#include "tools/kiln/compile/unit.h"
#include "tools/kiln/files.h"
#include "tools/kiln/kernel_report.h"
#include "tools/kiln/style.h"

static void erase_progress(void)
{
    if (kiln_console_is_terminal(stderr))
        fputs("\033[K", stderr);
}

void compile_print_progress(size_t done, size_t total)
{
    erase_progress();
    /* The cursor goes back to the margin, so whatever comes next, even after Ctrl-C, writes over the line. */
    if (done < total && total > 1 && kiln_console_is_terminal(stderr))
        fprintf(stderr, "compiling %zu/%zu\r", done, total);
}

static void print_line(const char *line, size_t size)
{
    static const struct {
        const char *word;
        enum cli_style style;
    } severities[] = {
        {"fatal error: ", CLI_RED}, {"error: ", CLI_RED}, {"warning: ", CLI_YELLOW}, {"note: ", CLI_CYAN}};

    /* Quoted source lines are indented. */
    for (size_t at = 0; at < size && *line != ' '; at++)
        for (size_t i = 0; i < KILN_COUNT(severities) && (at == 0 || line[at - 1] == ' '); i++) {
            if (!kiln_starts_with(line + at, severities[i].word))
                continue;
            size_t rest = at + strlen(severities[i].word);
            fprintf(stderr, "%s%.*s%s%s%s%.*s\n", cli_style(stderr, CLI_BOLD), (int)at, line,
                    cli_style(stderr, severities[i].style), severities[i].word, cli_style(stderr, CLI_PLAIN),
                    (int)(size - rest), line + rest);
            return;
        }
    fprintf(stderr, "%.*s\n", (int)size, line);
}

static void print_log(const char *log)
{
    while (*log) {
        size_t size = strcspn(log, "\n");
        print_line(log, size);
        log += size + (log[size] != '\0');
    }
}

static bool logs_agree(const struct compile_unit *unit, size_t a, size_t b)
{
    return strcmp(kiln_text_string(&unit->results[a].log), kiln_text_string(&unit->results[b].log)) == 0;
}

void compile_print_logs(const struct compile_request *request, const struct compile_unit *unit)
{
    bool printed[KILN_SELECTION_CAPACITY] = {false};
    for (size_t first = 0; first < request->targets.count; first++) {
        if (printed[first] || !unit->results[first].log.size)
            continue;
        struct kiln_text names = {0};
        size_t agreeing = 0;
        for (size_t i = first; i < request->targets.count; i++)
            if (logs_agree(unit, first, i)) {
                printed[i] = true;
                kiln_text_printf(&names, "%s%s", agreeing++ ? ", " : "",
                                 kiln_target_id_name(request->targets.items[i].id).text);
            }
        erase_progress();
        /* A captured build's log names its source as the application saw it. */
        if (agreeing < request->targets.count || request->captured)
            fprintf(stderr, "%s%s, for %s:%s\n", cli_style(stderr, CLI_BOLD), cli_input_name(unit->path),
                    kiln_text_string(&names), cli_style(stderr, CLI_PLAIN));
        print_log(unit->results[first].log.data);
        kiln_text_finish(&names);
    }
}

static void add_build(cJSON *builds, const struct compile_request *request, const struct compile_unit *unit,
                      size_t target)
{
    const struct kiln_build_result *result = &unit->results[target];
    enum cli_exit status = unit->statuses[target];
    const char *output = compile_output_of(request, unit, target);

    cJSON *item = cli_json_append(builds);
    cli_json_add_text(item, "source", unit->path);
    cJSON_AddStringToObject(item, "target", kiln_target_id_name(request->targets.items[target].id).text);
    cJSON_AddStringToObject(item, "status", !status ? "ok" : status == CLI_EXIT_OVER_BUDGET ? "over-budget" : "failed");
    if (output)
        cli_json_add_text(item, "output", output);
    else
        cJSON_AddNullToObject(item, "output");
    cli_json_add_text(item, "log", kiln_text_string(&result->log));

    struct kiln_code_object *object = kiln_code_object_read(kiln_text_span(&result->binary), NULL);
    if (object)
        cli_json_add_kernels(item, object);
    kiln_code_object_free(object);
}

void compile_print_json(const struct compile_request *request, const struct compile_unit *units)
{
    cJSON *document = cli_need(cJSON_CreateObject());
    cJSON *builds = cJSON_AddArrayToObject(document, "builds");
    for (size_t i = 0; i < request->sources.count; i++)
        for (size_t target = 0; target < request->targets.count; target++)
            add_build(builds, request, &units[i], target);
    cli_json_print(document);
}
