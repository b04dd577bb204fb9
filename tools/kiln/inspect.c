#include <stdio.h>

#include "amdgpu/object/bundle.h"
#include "base/strings.h"
#include "compiler/compiler.h"
#include "tools/kiln/cli.h"
#include "tools/kiln/files.h"
#include "tools/kiln/kernel_report.h"

enum { ISA, JSON };
static const struct cli_option options[] = {
    [ISA] = {"--isa", NULL, "Disassemble too, with the toolchain's llvm-objdump."},
    [JSON] = {"--json", NULL, "Print JSON."},
};

struct inspection {
    bool wants_isa, names_files;
    cJSON *objects; /* NULL unless JSON is wanted */
    size_t printed;
};

static void report(struct inspection *inspection, const char *name, const struct kiln_code_object *object,
                   const struct kiln_text *isa)
{
    if (inspection->objects) {
        cJSON *item = cli_json_append(inspection->objects);
        cli_json_add_text(item, "file", name);
        cJSON_AddStringToObject(item, "target", kiln_target_id_name(object->target).text);
        cli_json_add_kernels(item, object);
        if (inspection->wants_isa)
            cli_json_add_text(item, "isa", kiln_text_string(isa));
        return;
    }
    if (inspection->printed++)
        putchar('\n');
    if (inspection->names_files)
        printf("%s: ", name);
    cli_print_kernels(object);
    if (inspection->wants_isa)
        printf("\n%s", kiln_text_string(isa));
}

static int inspect_object(struct inspection *inspection, const char *name, struct kiln_span code)
{
    if (kiln_linkable_is(code))
        return cli_error(CLI_EXIT_FAILED,
                         "%s is a compiled object or library, which has no GPU code until it is linked", name);
    struct kiln_reason reason;
    struct kiln_code_object *object = kiln_code_object_read(code, &reason);
    if (!object)
        return cli_error(CLI_EXIT_FAILED, "%s: %s", name, reason.text);

    int status = CLI_EXIT_OK;
    struct kiln_text isa = {0};
    if (inspection->wants_isa && !kiln_disassemble(code, object->target.target, &isa, &reason))
        status = cli_error(CLI_EXIT_NO_COMPILER, "%s: %s", name, reason.text);
    else
        report(inspection, name, object, &isa);
    kiln_text_finish(&isa);
    kiln_code_object_free(object);
    return status;
}

static int inspect_file(struct inspection *inspection, const char *path)
{
    struct kiln_text file;
    if (!cli_read(path, KILN_LARGEST_BINARY, &file))
        return CLI_EXIT_FILE_ERROR;

    struct kiln_bundle bundle;
    struct kiln_reason reason;
    int status = CLI_EXIT_OK;
    if (!kiln_bundle_read(kiln_text_span(&file), &bundle, &reason))
        status = cli_error(CLI_EXIT_FAILED, "%s: %s", cli_input_name(path), reason.text);
    for (size_t i = 0; !status && i < bundle.count; i++)
        status = inspect_object(inspection, cli_input_name(path), bundle.entries[i].code);
    kiln_bundle_finish(&bundle);
    kiln_text_finish(&file);
    return status;
}

static int run(struct cli_arguments *arguments)
{
    struct inspection inspection = {0};
    struct kiln_strings paths = {0};
    bool json = false;
    const char *value;
    for (int option; (option = cli_next(arguments, &value)) != CLI_END;) {
        inspection.wants_isa |= option == ISA;
        json |= option == JSON;
        if (option == CLI_OPERAND)
            kiln_strings_add(&paths, value);
    }
    if (paths.failed)
        cli_out_of_memory();
    if (!paths.count)
        cli_usage_error(arguments, "no file to inspect");

    cJSON *document = cli_need(cJSON_CreateObject());
    inspection.objects = json ? cli_need(cJSON_AddArrayToObject(document, "objects")) : NULL;
    inspection.names_files = paths.count > 1;
    int status = CLI_EXIT_OK;
    for (size_t i = 0; i < paths.count && !status; i++)
        status = inspect_file(&inspection, paths.items[i]);
    if (json && !status)
        cli_json_print(document);
    else
        cJSON_Delete(document);
    kiln_strings_finish(&paths);
    return status;
}

const struct cli_command cli_inspect = {
    .name = "inspect",
    .operands = "FILE...",
    .summary = "Show what a binary's kernels cost",
    .description = "Shows each kernel of a code object or bundle, from any compiler: its registers, its bytes of LDS, "
                   "scratch and code, its spills and arguments, and how many of its waves a SIMD holds.\n"
                   "Occupancy is for the kernel's largest work-group, and leaves out LDS that is passed as an "
                   "argument. A + after the scratch size marks a stack that grows at run time.",
    .options = options,
    .option_count = KILN_COUNT(options),
    .run = run,
};
