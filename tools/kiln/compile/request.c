#include "tools/kiln/compile/request.h"

#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "compiler/compiler.h"
#include "compiler/options/obsolete_options.h"
#include "compiler/options/words.h"
#include "os/console.h"
#include "tools/kiln/files.h"

enum { DEEPEST_RESPONSE_FILE = 16, MOST_RESPONSE_FILES = 1000, LARGEST_RESPONSE_FILE = 16 << 20 };

enum {
    TARGETS,
    FOLDER,
    OUTPUT,
    JOBS,
    ASSEMBLY,
    BUNDLE,
    EMBED,
    CAPTURED,
    MD,
    MF,
    MT,
    MP,
    VGPRS,
    OCCUPANCY,
    NO_SPILLS,
    JSON
};
static const struct cli_option options[] = {
    [TARGETS] = {"-t --targets --target", "LIST",
                 "The GPUs, separated by commas: gfx906, gfx906:xnack-, a family (gfx9, rdna3), a code name, a "
                 "product (\"Radeon VII\") or all; or gfx11-generic and the like, for one binary that serves several. "
                 "May be repeated. The default is KILN_TARGETS."},
    [FOLDER] = {"--out-dir", "DIR", "Where the outputs go; it is created. The default is the current folder."},
    [OUTPUT] = {"-o --output", "FILE", "The name of the output, when there is only one. - is standard output."},
    [JOBS] = {"-j --jobs", "N",
              "The most compilers to run at once. The default is KILN_JOBS, or one for each processor."},
    [ASSEMBLY] = {"-S", NULL, "Write assembly, as STEM.TARGET.s."},
    [BUNDLE] = {"--bundle", NULL, "Write all targets into one offload bundle, STEM.bundle."},
    [EMBED] = {"--embed", NULL,
               "Write STEM_cl.c and STEM_cl.h, which hold the binaries and the function STEM_cl_build. -o NAME.c "
               "gives NAME.h and NAME_build."},
    [CAPTURED] = {"--captured", "DIR",
                  "In place of files, build what `kiln run --capture DIR` recorded, and add it to --out-dir for "
                  "KILN_PREBUILT."},
    [MD] = {"-MD -MMD", NULL, "Write a depfile beside each output, ending in .d."},
    [MF] = {"-MF", "FILE", "Write one depfile for all outputs."},
    [MT] = {"-MT", "NAME", "Name the depfile's rule this, instead of after the outputs."},
    [MP] = {"-MP", NULL, "Add an empty rule for each header, so that make survives its removal."},
    [VGPRS] = {"--max-vgprs", "N", "Fail if a kernel uses more vector registers."},
    [OCCUPANCY] = {"--min-occupancy", "N", "Fail if a SIMD holds fewer waves of a kernel."},
    [NO_SPILLS] = {"--no-spills", NULL, "Fail if a kernel spills registers."},
    [JSON] = {"--json", NULL, "Print each build's status, log, output and kernels as JSON."},
};

const struct cli_command cli_compile = {
    .name = "compile",
    .operands = "[BUILD-OPTION]... FILE...",
    .summary = "Compile OpenCL C for AMD GPUs",
    .description = "Compiles each FILE for each target, to STEM.TARGET.co: a code object that AMD's driver takes in "
                   "clCreateProgramWithBinary. No GPU is needed. A FILE that ends in .clcpp is C++ for OpenCL.\n"
                   "OpenCL build options such as -D, -I and -cl-std= may stand anywhere. - is standard input, and "
                   "@FILE reads more arguments from a file.",
    .options = options,
    .option_count = KILN_COUNT(options),
    .run = compile_run,
};

static void expand_response_files(char *const *words, unsigned depth, struct compile_request *request)
{
    struct kiln_strings *expanded = &request->words;
    for (; words && *words; words++) {
        const char *path = *words + 1;
        if (**words != '@' || !*path) {
            kiln_strings_add(expanded, *words);
            continue;
        }
        kiln_strings_add(&request->response_files, path);
        if (request->response_files.failed)
            cli_out_of_memory();
        if (depth == DEEPEST_RESPONSE_FILE || request->response_files.count > MOST_RESPONSE_FILES)
            exit(cli_error(CLI_EXIT_USAGE, "%s: response files nest more than %d deep or number more than %d", path,
                           DEEPEST_RESPONSE_FILE, MOST_RESPONSE_FILES));
        struct kiln_text content;
        if (!cli_read_text(path, LARGEST_RESPONSE_FILE, &content))
            exit(CLI_EXIT_FILE_ERROR);
        struct kiln_strings inner = {0};
        if (!kiln_split_words(kiln_text_string(&content), &inner))
            exit(cli_error(CLI_EXIT_USAGE, "%s: a double quote is never closed", path));
        expanded->failed |= inner.failed;
        expand_response_files(inner.items, depth + 1, request);
        kiln_strings_finish(&inner);
        kiln_text_finish(&content);
    }
}

static void add_targets(struct compile_request *request, const char *list)
{
    struct kiln_reason reason;
    if (!kiln_selection_add(&request->targets, list, &reason))
        exit(cli_error(CLI_EXIT_USAGE, "%s", reason.text));
}

static void set_form(struct cli_arguments *arguments, struct compile_request *request, enum compile_form form)
{
    if (request->form != FORM_CODE_OBJECTS && request->form != form)
        cli_usage_error(arguments, "-S, --bundle and --embed exclude each other");
    request->form = form;
}

static void add_build_option(struct cli_arguments *arguments, struct compile_request *request, const char *word)
{
    kiln_options_add_word(&request->build_options, word);
    if (!kiln_option_takes_value(word))
        return;
    /* The value of -mllvm may well begin with two dashes. */
    if (!*arguments->rest || strcmp(*arguments->rest, "--") == 0)
        cli_usage_error(arguments, "%s needs its value", word);
    kiln_options_add_word(&request->build_options, *arguments->rest++);
}

static void take(struct cli_arguments *arguments, struct compile_request *request, int option, const char *value)
{
    switch (option) {
    case CLI_OPERAND:
        kiln_strings_add(&request->sources, value);
        break;
    case TARGETS:
        add_targets(request, value);
        break;
    case FOLDER:
        request->folder = value;
        break;
    case OUTPUT:
        request->output = value;
        break;
    case JOBS:
        request->jobs = cli_number(arguments, "-j", value);
        break;
    case ASSEMBLY:
        set_form(arguments, request, FORM_ASSEMBLY);
        break;
    case BUNDLE:
        set_form(arguments, request, FORM_BUNDLE);
        break;
    case EMBED:
        set_form(arguments, request, FORM_EMBEDDED);
        break;
    case CAPTURED:
        request->captured = value;
        break;
    case MF:
        request->depfile.path = value;
        /* fall through */
    case MD:
        request->depfile.wanted = true;
        break;
    case MT:
        request->depfile.rule_target = value;
        break;
    case MP:
        request->depfile.phony_headers = true;
        break;
    case VGPRS:
        request->budget.most_vgprs = cli_number(arguments, options[option].names, value);
        break;
    case OCCUPANCY:
        request->budget.least_occupancy = cli_number(arguments, options[option].names, value);
        break;
    case NO_SPILLS:
        request->budget.no_spills = true;
        break;
    case JSON:
        request->json = true;
        break;
    default:
        add_build_option(arguments, request, value);
    }
}

static void check_output(const struct cli_arguments *arguments, const struct compile_request *request)
{
    if (request->folder)
        cli_usage_error(arguments, "-o and --out-dir exclude each other");
    if (request->sources.count > 1)
        cli_usage_error(arguments, "-o names one output, and there are %zu sources; use --out-dir",
                        request->sources.count);
    if (compile_has_file_per_target(request) && request->targets.count > 1)
        cli_usage_error(arguments, "-o names one output, and there are %zu targets; use --out-dir or --bundle",
                        request->targets.count);
    if (request->depfile.path && strcmp(request->depfile.path, request->output) == 0)
        cli_usage_error(arguments, "-o and -MF name the same file");
    if (strcmp(request->output, "-") != 0)
        return;
    if (request->json || request->form == FORM_EMBEDDED || (request->depfile.wanted && !request->depfile.path))
        cli_usage_error(arguments, "`-o -` does not go with --json, --embed or -MD");
    if (request->form != FORM_ASSEMBLY && kiln_console_is_terminal(stdout))
        cli_usage_error(arguments, "a binary is not written to a terminal; name a file, or use -S");
}

static void check_build_options(const struct cli_arguments *arguments, const struct compile_request *request)
{
    struct kiln_build_result checked;
    kiln_build_check_options(kiln_text_string(&request->build_options), &checked);
    if (checked.status != KILN_BUILD_OK) {
        const char *line = kiln_text_string(&checked.log), *error = strstr(line, "error: ");
        line = error ? error + strlen("error: ") : line;
        cli_usage_error(arguments, "%.*s", (int)strcspn(line, "\n"), line);
    }
    kiln_build_result_finish(&checked);
}

static void check(const struct cli_arguments *arguments, const struct compile_request *request)
{
    /* First, since a mistyped option's value passes for a source, and would draw one of the other complaints. */
    check_build_options(arguments, request);
    if (request->captured && (request->sources.count || request->output || request->form != FORM_CODE_OBJECTS ||
                              request->depfile.wanted || request->json))
        cli_usage_error(arguments,
                        "--captured does not go with a source file, -o, -S, --bundle, --embed, -MD or --json");
    if (request->captured && !request->folder)
        cli_usage_error(arguments, "--captured needs --out-dir");
    if (!request->sources.count && !request->captured)
        cli_usage_error(arguments, "no source file");
    if (!request->targets.count)
        cli_usage_error(arguments, "no target; name one, as in -t gfx906");
    if (request->form == FORM_ASSEMBLY && compile_budget_is_set(request->budget))
        cli_usage_error(arguments, "budgets are checked on code objects, so they do not go with -S");
    if (request->output)
        check_output(arguments, request);
}

void compile_request_read(struct cli_arguments *arguments, struct compile_request *out_request)
{
    *out_request = (struct compile_request){0};
    expand_response_files(arguments->rest, 0, out_request);
    arguments->rest = out_request->words.count ? out_request->words.items : &(char *){NULL};
    arguments->takes_unlisted = true;
    arguments->is_foreign = kiln_option_is_obsolete;

    const char *value;
    for (int option; (option = cli_next(arguments, &value)) != CLI_END;)
        take(arguments, out_request, option, value);
    arguments->rest = NULL;
    if (!out_request->targets.count)
        add_targets(out_request, kiln_setting_text(KILN_SETTING_TARGETS));
    if (out_request->words.failed || out_request->sources.failed || out_request->build_options.failed)
        cli_out_of_memory();
    check(arguments, out_request);
}

void compile_request_finish(struct compile_request *request)
{
    kiln_strings_finish(&request->words);
    kiln_strings_finish(&request->sources);
    kiln_strings_finish(&request->response_files);
    kiln_text_finish(&request->build_options);
}
