#include "compiler/steps.h"

#include <stdlib.h>

#include "compiler/options/driver.h"
#include "compiler/workarounds/workarounds.h"
#include "os/path.h"

const char *const kiln_output_names[KILN_OUTPUT_COUNT] = {
    [KILN_OUTPUT_PREVIEW] = "<preview>",    [KILN_OUTPUT_RESULT] = "<result>", [KILN_OUTPUT_ASSEMBLY] = "<assembly>",
    [KILN_OUTPUT_INCLUDES] = "<includes>",  [KILN_OUTPUT_OBJECT] = "<object>", [KILN_OUTPUT_PROGRAM] = "<bitcode>",
    [KILN_OUTPUT_BUILTINS] = "<built-ins>",
};

/* Takes ownership of `name`, and returns it. */
static const char *add_input(struct kiln_steps *steps, char *name, struct kiln_span content)
{
    size_t index = steps->input_names.count;
    struct kiln_job_input *inputs = realloc(steps->inputs, (index + 1) * sizeof(*inputs));
    if (inputs)
        steps->inputs = inputs;
    kiln_strings_adopt(&steps->input_names, name);
    steps->failed |= !inputs || steps->input_names.failed;
    if (steps->failed)
        return "";
    inputs[index] = (struct kiln_job_input){name, content};
    return name;
}

static struct kiln_strings *add_step(struct kiln_steps *steps, enum kiln_job_tool tool)
{
    struct kiln_job_step *step = &steps->steps[steps->step_count++];
    step->tool = tool;
    return &step->arguments;
}

static struct kiln_strings *add_opencl_step(struct kiln_steps *steps, const struct kiln_build *build,
                                            const struct kiln_code_settings *code)
{
    struct kiln_strings *arguments = add_step(steps, KILN_TOOL_CLANG);
    kiln_add_opencl_arguments(arguments, build, code);
    return arguments;
}

static struct kiln_strings *add_program_step(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *arguments = add_opencl_step(steps, build, &build->options.code);
    kiln_driver_apply(&build->options, arguments);
    return arguments;
}

static void add_source_inputs(struct kiln_steps *steps, const struct kiln_build *build)
{
    kiln_write_prelude(build->target.target, build->has_media_ops ? &build->own_media_ops : NULL, &steps->prelude);
    add_input(steps, kiln_format("%s", build->source_name), kiln_text_span(&build->source));
    add_input(steps, kiln_format(KILN_PRELUDE_NAME), kiln_text_span(&steps->prelude));
    for (size_t i = 0; i < build->request->header_count; i++) {
        const struct kiln_header *header = &build->request->headers[i];
        char *name =
            kiln_format("%s%s", header->is_file || kiln_path_is_absolute(header->name) ? "" : KILN_PROGRAM_FOLDER "/",
                        header->name);
        /* Of several headers with one name, the specification takes the first. */
        if (name && kiln_strings_contain(&steps->input_names, name))
            free(name);
        else
            add_input(steps, name, header->text);
    }
}

static struct kiln_strings *add_source_step(struct kiln_steps *steps, const struct kiln_build *build,
                                            enum kiln_reading reading)
{
    add_source_inputs(steps, build);
    struct kiln_strings *arguments = add_program_step(steps, build);
    ADD(arguments, "-dependency-file", kiln_output_names[KILN_OUTPUT_INCLUDES], "-MT", "program", "-sys-header-deps");
    kiln_add_source_arguments(arguments, build, reading);
    return arguments;
}

/* Clang links bitcode only into a module that it has made itself, so this step compiles an empty program. */
static struct kiln_strings *add_empty_step(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *arguments = add_program_step(steps, build);
    ADD(arguments, "-x", "cl", add_input(steps, kiln_format(KILN_PROGRAM_FOLDER "/<link>"), kiln_span_of("")));
    return arguments;
}

static void add_libraries(struct kiln_steps *steps, const struct kiln_build *build, struct kiln_strings *arguments)
{
    kiln_find_libraries(build, &steps->libraries);
    for (size_t i = 0; i < steps->libraries.count; i++)
        ADD(arguments, "-mlink-builtin-bitcode", steps->libraries.items[i]);
}

static struct kiln_strings *add_linker_step(struct kiln_steps *steps)
{
    struct kiln_strings *arguments = add_step(steps, KILN_TOOL_LLD);
    /* The prelude's marks take the form of libraries. */
    ADD(arguments, "--no-undefined", "--no-dependent-libraries", "-shared", "-o",
        kiln_output_names[KILN_OUTPUT_RESULT]);
    return arguments;
}

/* Completes the last step so that it makes instructions, and adds the steps after it. */
static void add_code_generation(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *arguments = &steps->steps[steps->step_count - 1].arguments;
    kiln_add_llvm_options(arguments, build);
    if (build->wants_assembly) {
        struct kiln_strings *twin = add_step(steps, KILN_TOOL_CLANG);
        kiln_strings_extend(twin, arguments);
        ADD(twin, "-w", "-S", "-o", kiln_output_names[KILN_OUTPUT_ASSEMBLY]);
    }
    ADD(arguments, "-emit-obj", "-o", kiln_output_names[build->is_part ? KILN_OUTPUT_RESULT : KILN_OUTPUT_OBJECT]);
    if (!build->is_part)
        ADD(add_linker_step(steps), kiln_output_names[KILN_OUTPUT_OBJECT]);
}

static void add_module_output(struct kiln_strings *arguments, enum kiln_output output)
{
    bool is_text = output == KILN_OUTPUT_PREVIEW || output == KILN_OUTPUT_RESULT;
    ADD(arguments, "-disable-llvm-passes", is_text ? "-emit-llvm" : "-emit-llvm-bc", "-o", kiln_output_names[output]);
}

void kiln_steps_direct(struct kiln_steps *steps, const struct kiln_build *build)
{
    bool is_link = build->request->action == KILN_ACTION_LINK;
    struct kiln_strings *preview =
        is_link ? add_empty_step(steps, build) : add_source_step(steps, build, KILN_READ_MODULE);
    for (size_t i = 0; i < build->inputs.unit_count; i++)
        ADD(preview, "-mlink-bitcode-file",
            add_input(steps, kiln_format(KILN_PROGRAM_FOLDER "/<unit %zu>", i + 1), build->inputs.units[i].bitcode));

    struct kiln_strings *optimised = add_step(steps, KILN_TOOL_CLANG), *whole = add_step(steps, KILN_TOOL_CLANG);
    kiln_strings_extend(whole, preview);
    ADD(whole, "-clear-ast-before-backend");
    add_module_output(preview, KILN_OUTPUT_PREVIEW);
    add_libraries(steps, build, whole);
    kiln_strings_extend(optimised, whole);
    kiln_add_llvm_options(optimised, build);
    ADD(optimised, "-emit-llvm", "-o", kiln_output_names[KILN_OUTPUT_PREVIEW]);
    add_code_generation(steps, build);
}

void kiln_steps_diagnose(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *arguments = add_source_step(steps, build, KILN_READ_ALL_ERRORS);
    add_libraries(steps, build, arguments);
    kiln_add_llvm_options(arguments, build);
    ADD(arguments, "-emit-obj", "-o", kiln_output_names[KILN_OUTPUT_OBJECT]);
}

void kiln_steps_read(struct kiln_steps *steps, const struct kiln_build *build, enum kiln_reading reading)
{
    struct kiln_strings *arguments = add_source_step(steps, build, reading);
    if (reading == KILN_READ_WITH_LINES && !(build->options.code.flags & KILN_CODE_DEBUG))
        ADD(arguments, "-debug-info-kind=line-tables-only", "-dwarf-version=5");
    if (reading == KILN_READ_WITHOUT_INLINE)
        ADD(arguments, "-Dinline=", "-D__inline=", "-D__inline__=");
    if (reading != KILN_READ_MODULE)
        ADD(arguments, "-w");

    if (reading == KILN_READ_NAMES)
        ADD(arguments, "-ast-list", "-fno-caret-diagnostics");
    else if (reading == KILN_READ_PREPROCESSED)
        ADD(arguments, "-E", "-o", kiln_output_names[KILN_OUTPUT_RESULT]);
    else
        add_module_output(arguments, KILN_OUTPUT_RESULT);
}

void kiln_steps_builtins(struct kiln_steps *steps, const struct kiln_build *build, const struct kiln_strings *defines,
                         enum kiln_output output)
{
    const uint32_t kept = KILN_CODE_DENORMS_ARE_ZERO | KILN_CODE_EXACT_DIVIDE_SQRT;
    struct kiln_code_settings code = {.language = 200, .level = '3', .flags = build->options.code.flags & kept};
    struct kiln_strings *arguments = add_opencl_step(steps, build, &code);
    kiln_add_default_header(arguments, build);
    kiln_strings_extend(arguments, defines);
    kiln_strings_printf(arguments, "-DOBJECT_VERSION=%u", build->options.code.object_version);
    kiln_strings_printf(arguments, "-DLDS_BYTES=%u", build->target.target->generation->lds_bytes);
    kiln_strings_printf(arguments, "-DHAS_DEBUG_INFO=%d", (build->options.code.flags & KILN_CODE_DEBUG) != 0);
    ADD(arguments, "-w", "-x", "cl",
        add_input(steps, kiln_format(KILN_PROGRAM_FOLDER "/<built-ins>"), kiln_span_of(kiln_builtins)));
    add_module_output(arguments, output);
}

void kiln_steps_encode(struct kiln_steps *steps, const struct kiln_text *module, enum kiln_output output)
{
    steps->failed |= module->failed;
    ADD(add_step(steps, KILN_TOOL_CLANG), "-cc1", "-triple", TRIPLE, "-disable-free", "-disable-llvm-passes",
        "-emit-llvm-bc", "-o", kiln_output_names[output], "-x", "ir",
        add_input(steps, kiln_format(KILN_PROGRAM_FOLDER "/<module %zu>", steps->step_count), kiln_text_span(module)));
}

static struct kiln_strings *add_linking_step(struct kiln_steps *steps, const struct kiln_build *build)
{
    bool has_builtins = steps->step_count > 1;
    struct kiln_strings *arguments = add_empty_step(steps, build);
    ADD(arguments, "-mlink-bitcode-file", kiln_output_names[KILN_OUTPUT_PROGRAM]);
    if (has_builtins)
        ADD(arguments, "-mlink-builtin-bitcode", kiln_output_names[KILN_OUTPUT_BUILTINS]);
    add_libraries(steps, build, arguments);
    return arguments;
}

void kiln_steps_generate(struct kiln_steps *steps, const struct kiln_build *build)
{
    add_linking_step(steps, build);
    add_code_generation(steps, build);
}

struct kiln_late_build kiln_late_build_of(const struct kiln_build *build)
{
    return (struct kiln_late_build){build->toolchain.clang->major, .unoptimised = build->options.code.level == '0',
                                    .smallest = build->options.code.level == 'z',
                                    .generation = build->target.target->generation};
}

void kiln_steps_optimise(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *arguments = add_linking_step(steps, build);
    kiln_add_llvm_options(arguments, build);
    kiln_late_add_stop(kiln_late_build_of(build), arguments);
    ADD(arguments, "-o", kiln_output_names[KILN_OUTPUT_RESULT]);
}

void kiln_steps_resume(struct kiln_steps *steps, const struct kiln_build *build, const struct kiln_text *module)
{
    kiln_steps_encode(steps, module, KILN_OUTPUT_PROGRAM);
    struct kiln_strings *arguments = add_program_step(steps, build);
    kiln_late_add_resumption(kiln_late_build_of(build), arguments);
    ADD(arguments, "-x", "ir", kiln_output_names[KILN_OUTPUT_PROGRAM]);
    add_code_generation(steps, build);
}

void kiln_steps_fingerprint(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *arguments = add_linking_step(steps, build);
    kiln_add_llvm_options(arguments, build);
    ADD(arguments, "-mllvm", "-kiln-fingerprint", "-emit-llvm", "-o", kiln_output_names[KILN_OUTPUT_RESULT]);
}

void kiln_steps_join(struct kiln_steps *steps, struct kiln_text *const *objects, size_t count)
{
    struct kiln_strings *arguments = add_linker_step(steps);
    for (size_t i = 0; i < count; i++)
        ADD(arguments,
            add_input(steps, kiln_format(KILN_PROGRAM_FOLDER "/<part %zu>", i + 1), kiln_text_span(objects[i])));
}

void kiln_steps_try_arguments(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *arguments = add_empty_step(steps, build);
    kiln_strings_extend(arguments, &build->options.for_clang);
    kiln_strings_extend(arguments, &build->options.back_end);
    ADD(arguments, "-fsyntax-only");
}

void kiln_steps_ask_driver(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *without = add_step(steps, KILN_TOOL_CLANG), *with = add_step(steps, KILN_TOOL_CLANG);
    ADD(without, "-###", ("--target=" TRIPLE), "-nogpulib", "-c", "-o", "object", "-x", "cl", "-");
    kiln_strings_printf(without, "-mcpu=%s", build->target.target->name);
    kiln_add_code_settings(without, &build->options.code);
    steps->needs_driver = true;
    kiln_strings_extend(with, without);
    kiln_strings_extend(with, &build->options.for_driver);
}

bool kiln_steps_are_whole(const struct kiln_steps *steps)
{
    bool failed = steps->failed || steps->libraries.failed || steps->prelude.failed;
    for (size_t i = 0; i < steps->step_count; i++)
        failed |= steps->steps[i].arguments.failed;
    return !failed;
}

void kiln_steps_finish(struct kiln_steps *steps)
{
    for (size_t i = 0; i < steps->step_count; i++)
        kiln_strings_finish(&steps->steps[i].arguments);
    free(steps->inputs);
    kiln_strings_finish(&steps->input_names);
    kiln_strings_finish(&steps->libraries);
    kiln_text_finish(&steps->prelude);
    *steps = (struct kiln_steps){0};
}
