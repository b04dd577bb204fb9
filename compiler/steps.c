#include "compiler/steps.h"

#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "compiler/features.h"
#include "compiler/options/driver.h"
#include "compiler/workarounds/workarounds.h"
#include "os/path.h"
#include "os/thread.h"

#define TRIPLE "amdgcn-amd-amdhsa"
#define MAX_LOG_SIZE ((uint64_t)4 << 20)

#define ADD(arguments, ...) add_all((arguments), (const char *const[]){__VA_ARGS__, NULL})

static const char *const outputs[KILN_OUTPUT_COUNT] = {
    [KILN_OUTPUT_PREVIEW] = "<preview>",    [KILN_OUTPUT_RESULT] = "<result>", [KILN_OUTPUT_ASSEMBLY] = "<assembly>",
    [KILN_OUTPUT_INCLUDES] = "<includes>",  [KILN_OUTPUT_OBJECT] = "<object>", [KILN_OUTPUT_PROGRAM] = "<bitcode>",
    [KILN_OUTPUT_BUILTINS] = "<built-ins>",
};

static const struct {
    enum kiln_code_flag flag;
    const char *argument;
} flag_arguments[] = {
    {KILN_CODE_DENORMS_ARE_ZERO, "-fdenormal-fp-math-f32=preserve-sign,preserve-sign"},
    {KILN_CODE_MAD, "-cl-mad-enable"},
    {KILN_CODE_NO_SIGNED_ZEROS, "-cl-no-signed-zeros"},
    {KILN_CODE_UNSAFE_MATH, "-cl-unsafe-math-optimizations"},
    {KILN_CODE_FINITE_MATH, "-cl-finite-math-only"},
    {KILN_CODE_FAST_RELAXED_MATH, "-cl-fast-relaxed-math"},
    {KILN_CODE_EXACT_DIVIDE_SQRT, "-cl-fp32-correctly-rounded-divide-sqrt"},
    {KILN_CODE_UNIFORM_GROUPS, "-cl-uniform-work-group-size"},
};

static void add_all(struct kiln_strings *arguments, const char *const *words)
{
    while (*words)
        kiln_strings_add(arguments, *words++);
}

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

static void add_mode(struct kiln_strings *arguments, const char *name, enum kiln_mode mode)
{
    if (mode == KILN_MODE_ANY)
        return;
    ADD(arguments, "-target-feature");
    kiln_strings_printf(arguments, "%c%s", mode == KILN_MODE_ON ? '+' : '-', name);
}

static void add_target(struct kiln_strings *arguments, const struct kiln_build *build)
{
    ADD(arguments, "-target-cpu", build->target.target->name);
    add_mode(arguments, "sramecc", build->target.sramecc);
    if (kiln_target_overlooks_sramecc(build->target.target))
        add_mode(arguments, "sramecc-support", KILN_MODE_ON);
    add_mode(arguments, "xnack", build->target.xnack);
    add_mode(arguments, "wavefrontsize64", build->options.code.flags & KILN_CODE_WAVE64 ? KILN_MODE_ON : KILN_MODE_ANY);
    add_mode(arguments, "cumode", build->options.code.flags & KILN_CODE_CU_MODE ? KILN_MODE_ON : KILN_MODE_ANY);
    kiln_strings_printf(arguments, "-mcode-object-version=%u", build->options.code.object_version);
    ADD(arguments, "-mllvm");
    kiln_strings_printf(arguments, "--amdhsa-code-object-version=%u", build->options.code.object_version);
}

/* Clang's own extensions stay on, because programs reach them only by asking with a pragma. */
static void add_extensions(struct kiln_strings *arguments, const struct kiln_target *target)
{
    struct kiln_text list = {0};
    kiln_text_add(&list, "-cl-ext=-all,+cl_clang_storage_class_specifiers,+__cl_clang_bitfields,"
                         "+__cl_clang_function_pointers,+__cl_clang_non_portable_kernel_param_types,"
                         "+__cl_clang_variadic_functions");
    for (size_t i = 0; i < kiln_feature_count; i++) {
        if (kiln_features[i].kind != KILN_FEATURE_API_EXTENSION && kiln_feature_on(&kiln_features[i], target))
            kiln_text_printf(&list, ",+%s", kiln_features[i].name);
    }
    kiln_strings_adopt(arguments, kiln_text_take(&list));
}

/* What the driver and its front end spell alike. */
static void add_code_settings(struct kiln_strings *arguments, const struct kiln_code_settings *code)
{
    if (code->flags & KILN_CODE_CXX)
        ADD(arguments, code->language < 300 ? "-cl-std=CLC++1.0" : "-cl-std=CLC++2021");
    else
        kiln_strings_printf(arguments, "-cl-std=CL%u.%u", code->language / 100, code->language / 10 % 10);
    kiln_strings_printf(arguments, "-O%c", (char)code->level);
    for (size_t i = 0; i < KILN_COUNT(flag_arguments); i++) {
        if (code->flags & flag_arguments[i].flag)
            ADD(arguments, flag_arguments[i].argument);
    }
}

/* A step that reads OpenCL C, with all that is the same whatever it reads and wherever its output goes. */
static struct kiln_strings *add_opencl_step(struct kiln_steps *steps, const struct kiln_build *build,
                                            const struct kiln_code_settings *code)
{
    struct kiln_strings *arguments = add_step(steps, KILN_TOOL_CLANG);
    ADD(arguments, "-cc1", "-triple", TRIPLE, "-disable-free", "-disable-llvm-verifier", "-discard-value-names");
    add_target(arguments, build);
    add_extensions(arguments, build->target.target);
    add_code_settings(arguments, code);
    ADD(arguments, "-mrelocation-model", "pic", "-pic-level", "2", "-fhalf-no-semantic-interposition",
        code->level == '0' ? "-mframe-pointer=all" : "-mframe-pointer=none", "-ffp-contract=on", "-fno-rounding-math",
        "-fapply-global-visibility-to-externs", "-faddrsig", "-fdebug-compilation-dir=.", "-cl-kernel-arg-info");
    if (build->toolchain.clang->major < 16)
        ADD(arguments, "-fvisibility", "hidden");
    else
        ADD(arguments, "-fvisibility=hidden");
    if (strchr("23s", (int)code->level))
        ADD(arguments, "-vectorize-loops");
    if (strchr("23sz", (int)code->level))
        ADD(arguments, "-vectorize-slp");
    return arguments;
}

static struct kiln_strings *add_program_step(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *arguments = add_opencl_step(steps, build, &build->options.code);
    kiln_driver_apply(&build->options, arguments);
    return arguments;
}

static void add_default_header(struct kiln_strings *arguments, const struct kiln_build *build)
{
    ADD(arguments, "-resource-dir", build->toolchain.clang->resource_folder, "-nostdsysteminc",
        "-finclude-default-header", "-fdeclare-opencl-builtins");
}

static bool program_defines(const struct kiln_build *build, const char *name)
{
    const struct kiln_strings *given = &build->options.front_end;
    for (size_t i = 0; i < given->count; i++) {
        const char *word = given->items[i];
        if (kiln_starts_with(word, "-D") && kiln_starts_with(word + 2, name) && strchr("=", word[2 + strlen(name)]))
            return true;
    }
    return false;
}

/* A program's own -D for the name stands alone, or clang would warn of a redefinition. */
static void add_macro(struct kiln_strings *arguments, const struct kiln_build *build, const char *name, size_t value)
{
    if (program_defines(build, name))
        kiln_strings_printf(arguments, "-U%s", name);
    else
        kiln_strings_printf(arguments, "-D%s=%zu", name, value);
}

static size_t largest_variable(const struct kiln_build *build)
{
    uint64_t given = build->request->largest_alloc;
    return (size_t)(given ? given : kiln_largest_alloc((uint64_t)build->target.target->board.memory_mib << 20));
}

/* Clang defines only those that it knows, and some of them only for other targets or language versions. */
static void add_macros(struct kiln_strings *arguments, const struct kiln_build *build)
{
    add_macro(arguments, build, "__OPENCL_VERSION__", KILN_OPENCL_VERSION);
    if (build->target.target->flags & KILN_TARGET_IMAGES)
        add_macro(arguments, build, "__IMAGE_SUPPORT__", 1);
    if (build->options.code.language >= 200)
        add_macro(arguments, build, "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", largest_variable(build));
    for (size_t i = 0; i < kiln_feature_count; i++) {
        const struct kiln_feature *feature = &kiln_features[i];
        bool has_macro = feature->kind != KILN_FEATURE_OPENCL_C || build->options.code.language >= 300;
        if (has_macro && kiln_feature_on(feature, build->target.target))
            add_macro(arguments, build, feature->name, 1);
    }
}

static int shortest_first(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    return strlen(a) != strlen(b) ? (strlen(a) < strlen(b) ? -1 : 1) : strcmp(a, b);
}

/* Files are named from the folder that they were found in, so that no path of this machine is in the binary. */
static void add_prefix_maps(struct kiln_strings *arguments, const struct kiln_build *build, const char *option)
{
    struct kiln_strings folders = {0};
    kiln_strings_adopt(&folders, kiln_path_parent(build->source_name));
    kiln_strings_extend(&folders, &build->options.include_folders);
    ADD(&folders, ".", KILN_PROGRAM_FOLDER, build->toolchain.clang->resource_folder);
    arguments->failed |= folders.failed;
    if (!folders.failed)
        qsort(folders.items, folders.count, sizeof(*folders.items), shortest_first);
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        if (!strchr(folder, '='))
            kiln_strings_printf(arguments, "%s=%s%s=", option, folder, kiln_ends_with(folder, "/") ? "" : "/");
    }
    kiln_strings_finish(&folders);
}

static void add_debug_info(struct kiln_strings *arguments, const struct kiln_build *build)
{
    const char *name = kiln_path_name(build->source_name);
    ADD(arguments, "-debug-info-kind=constructor", "-dwarf-version=5", "-debugger-tuning=gdb");
    ADD(arguments, "-main-file-name", *name == '@' ? "<source>" : name);
    add_prefix_maps(arguments, build, "-fdebug-prefix-map");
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
    add_default_header(arguments, build);
    ADD(arguments, "-include", (KILN_PRELUDE_NAME), "-ferror-limit", "19", "-dependency-file",
        outputs[KILN_OUTPUT_INCLUDES], "-MT", "program", "-sys-header-deps");
    add_macros(arguments, build);
    add_prefix_maps(arguments, build, "-fmacro-prefix-map");
    if (build->options.code.flags & KILN_CODE_DEBUG)
        add_debug_info(arguments, build);
    /* No library has the guards of static variables, and the language does not ask that destructors of globals run. */
    if (build->options.code.flags & KILN_CODE_CXX)
        ADD(arguments, "-fno-threadsafe-statics",
            build->toolchain.clang->major < 20 ? "-fno-c++-static-destructors" : "-fc++-static-destructors=none");
    else if (reading != KILN_READ_STRICT_INLINE)
        ADD(arguments, "-fgnu89-inline");
    if (build->has_marks && reading != KILN_READ_NAMES && reading != KILN_READ_PREPROCESSED)
        ADD(arguments, "-DKILN_MARKS");

    if (build->request->header_count)
        ADD(arguments, "-iquote", (KILN_PROGRAM_FOLDER), ("-I" KILN_PROGRAM_FOLDER));
    kiln_strings_extend(arguments, &build->options.front_end);
    kiln_strings_extend(arguments, &build->options.for_clang);
    /* Many programs count on the working folder being searched last, as other platforms search it. */
    if (!build->request->source_path)
        ADD(arguments, build->options.has_system_folders ? "-idirafter" : "-I", ".");

    if (build->enables_later_extension)
        ADD(arguments, "-Wno-ignored-pragmas");
    /* A source that this reading refuses is read again, with the media operations. */
    if (reading == KILN_READ_MODULE && !build->has_media_ops && kiln_lacks_media_ops(build->toolchain.clang))
        ADD(arguments, "-Wfatal-errors");
    /* Programs often count the NUL in the length of each string that they pass. */
    ADD(arguments, "-Wno-null-character", "-x", "cl", build->source_name);
    return arguments;
}

/* Clang links bitcode only into a module that it has made itself, so this step compiles an empty program. */
static struct kiln_strings *add_empty_step(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *arguments = add_program_step(steps, build);
    ADD(arguments, "-x", "cl", add_input(steps, kiln_format(KILN_PROGRAM_FOLDER "/<link>"), kiln_span_of("")));
    return arguments;
}

/* Takes ownership of `path`. False if there is no such library, which newer releases do without. */
static bool add_library(struct kiln_steps *steps, char *path)
{
    if (path && !kiln_file_exists(path)) {
        free(path);
        return false;
    }
    kiln_strings_adopt(&steps->libraries, path);
    return true;
}

static void find_libraries(struct kiln_steps *steps, const struct kiln_build *build)
{
    const struct kiln_device_libs *libs = build->toolchain.libs;
    const struct kiln_target *target = build->target.target;
    uint32_t flags = build->options.code.flags;
    const struct {
        const char *name;
        bool on;
    } controls[] = {
        {"daz_opt", flags & KILN_CODE_DENORMS_ARE_ZERO},
        {"unsafe_math", flags & (KILN_CODE_UNSAFE_MATH | KILN_CODE_FAST_RELAXED_MATH)},
        {"finite_only", flags & (KILN_CODE_FINITE_MATH | KILN_CODE_FAST_RELAXED_MATH)},
        {"correctly_rounded_sqrt", flags & KILN_CODE_EXACT_DIVIDE_SQRT},
        {"wavefrontsize64", flags & KILN_CODE_WAVE64 || target->generation->wave_size == 64},
    };

    for (size_t i = 0; i < KILN_COUNT(kiln_main_libraries); i++)
        kiln_strings_adopt(&steps->libraries, kiln_path_join(libs->folder, kiln_main_libraries[i]));
    for (size_t i = 0; i < KILN_COUNT(controls); i++)
        add_library(steps,
                    kiln_format("%s/oclc_%s_%s.bc", libs->folder, controls[i].name, controls[i].on ? "on" : "off"));
    kiln_strings_adopt(&steps->libraries, kiln_isa_library(libs, target));

    /* Version 6 passes the hidden arguments as version 5 does, so older libraries serve it too. */
    uint32_t version = build->options.code.object_version;
    if (!add_library(steps, kiln_format("%s/oclc_abi_version_%u00.bc", libs->folder, version)) && version == 6)
        add_library(steps, kiln_format("%s/oclc_abi_version_500.bc", libs->folder));
}

static void add_libraries(struct kiln_steps *steps, const struct kiln_build *build, struct kiln_strings *arguments)
{
    find_libraries(steps, build);
    for (size_t i = 0; i < steps->libraries.count; i++)
        ADD(arguments, "-mlink-builtin-bitcode", steps->libraries.items[i]);
}

static void add_llvm_options(struct kiln_strings *arguments, const struct kiln_build *build)
{
    kiln_add_switches(build->toolchain.clang, arguments);
    if (build->is_second_try)
        ADD(arguments, "-mllvm", KILN_SWITCH_OF_LAST_RESORT);
    kiln_strings_extend(arguments, &build->options.back_end);
}

/* Completes the last step so that it makes instructions, and adds the steps after it. */
static void add_code_generation(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *arguments = &steps->steps[steps->step_count - 1].arguments;
    add_llvm_options(arguments, build);
    if (build->wants_assembly) {
        struct kiln_strings *twin = add_step(steps, KILN_TOOL_CLANG);
        kiln_strings_extend(twin, arguments);
        ADD(twin, "-w", "-S", "-o", outputs[KILN_OUTPUT_ASSEMBLY]);
    }
    ADD(arguments, "-emit-obj", "-o", outputs[KILN_OUTPUT_OBJECT]);
    /* The prelude's marks take the form of libraries. */
    ADD(add_step(steps, KILN_TOOL_LLD), "--no-undefined", "--no-dependent-libraries", "-shared",
        outputs[KILN_OUTPUT_OBJECT], "-o", outputs[KILN_OUTPUT_RESULT]);
}

static void add_module_output(struct kiln_strings *arguments, enum kiln_output output)
{
    bool is_text = output == KILN_OUTPUT_PREVIEW || output == KILN_OUTPUT_RESULT;
    ADD(arguments, "-disable-llvm-passes", is_text ? "-emit-llvm" : "-emit-llvm-bc", "-o", outputs[output]);
}

void kiln_steps_direct(struct kiln_steps *steps, const struct kiln_build *build)
{
    bool is_link = build->request->action == KILN_ACTION_LINK;
    struct kiln_strings *preview =
        is_link ? add_empty_step(steps, build) : add_source_step(steps, build, KILN_READ_MODULE);
    for (size_t i = 0; i < build->inputs.unit_count; i++)
        ADD(preview, "-mlink-bitcode-file",
            add_input(steps, kiln_format(KILN_PROGRAM_FOLDER "/<unit %zu>", i + 1), build->inputs.units[i].bitcode));

    struct kiln_strings *whole = add_step(steps, KILN_TOOL_CLANG);
    kiln_strings_extend(whole, preview);
    ADD(whole, "-clear-ast-before-backend");
    add_module_output(preview, KILN_OUTPUT_PREVIEW);
    add_libraries(steps, build, whole);
    add_code_generation(steps, build);
}

void kiln_steps_diagnose(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *arguments = add_source_step(steps, build, KILN_READ_ALL_ERRORS);
    add_libraries(steps, build, arguments);
    add_llvm_options(arguments, build);
    ADD(arguments, "-emit-obj", "-o", outputs[KILN_OUTPUT_OBJECT]);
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
        ADD(arguments, "-E", "-o", outputs[KILN_OUTPUT_RESULT]);
    else
        add_module_output(arguments, KILN_OUTPUT_RESULT);
}

void kiln_steps_builtins(struct kiln_steps *steps, const struct kiln_build *build, const struct kiln_strings *defines,
                         enum kiln_output output)
{
    const uint32_t kept = KILN_CODE_DENORMS_ARE_ZERO | KILN_CODE_EXACT_DIVIDE_SQRT;
    struct kiln_code_settings code = {.language = 200, .level = '3', .flags = build->options.code.flags & kept};
    struct kiln_strings *arguments = add_opencl_step(steps, build, &code);
    add_default_header(arguments, build);
    kiln_strings_extend(arguments, defines);
    kiln_strings_printf(arguments, "-DOBJECT_VERSION=%u", build->options.code.object_version);
    kiln_strings_printf(arguments, "-DLDS_BYTES=%u", build->target.target->generation->lds_bytes);
    kiln_strings_printf(arguments, "-DHAS_DEBUG_INFO=%d", (build->options.code.flags & KILN_CODE_DEBUG) != 0);
    ADD(arguments, "-w", "-x", "cl",
        add_input(steps, kiln_format(KILN_PROGRAM_FOLDER "/<built-ins>"), kiln_span_of(kiln_builtins)));
    add_module_output(arguments, output);
}

void kiln_steps_encode(struct kiln_steps *steps, struct kiln_span module, enum kiln_output output)
{
    ADD(add_step(steps, KILN_TOOL_CLANG), "-cc1", "-triple", TRIPLE, "-disable-free", "-disable-llvm-passes",
        "-emit-llvm-bc", "-o", outputs[output], "-x", "ir",
        add_input(steps, kiln_format(KILN_PROGRAM_FOLDER "/<module %zu>", steps->step_count), module));
}

static struct kiln_strings *add_linking_step(struct kiln_steps *steps, const struct kiln_build *build)
{
    bool has_builtins = steps->step_count > 1;
    struct kiln_strings *arguments = add_empty_step(steps, build);
    ADD(arguments, "-mlink-bitcode-file", outputs[KILN_OUTPUT_PROGRAM]);
    if (has_builtins)
        ADD(arguments, "-mlink-builtin-bitcode", outputs[KILN_OUTPUT_BUILTINS]);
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
                                    .smallest = build->options.code.level == 'z'};
}

void kiln_steps_optimise(struct kiln_steps *steps, const struct kiln_build *build)
{
    struct kiln_strings *arguments = add_linking_step(steps, build);
    add_llvm_options(arguments, build);
    kiln_late_add_stop(kiln_late_build_of(build), arguments);
    ADD(arguments, "-o", outputs[KILN_OUTPUT_RESULT]);
}

void kiln_steps_resume(struct kiln_steps *steps, const struct kiln_build *build, struct kiln_span module)
{
    kiln_steps_encode(steps, module, KILN_OUTPUT_PROGRAM);
    struct kiln_strings *arguments = add_program_step(steps, build);
    kiln_late_add_resumption(kiln_late_build_of(build), arguments);
    ADD(arguments, "-x", "ir", outputs[KILN_OUTPUT_PROGRAM]);
    add_code_generation(steps, build);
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
    add_code_settings(without, &build->options.code);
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

unsigned kiln_job_allowance(unsigned asked)
{
    uint64_t jobs = asked ? asked : kiln_setting_value(KILN_SETTING_JOBS);
    return jobs ? (unsigned)KILN_MIN(jobs, UINT16_MAX) : kiln_processor_count();
}

void kiln_steps_run(struct kiln_steps *steps, struct kiln_build *build, struct kiln_job_result *out_result)
{
    /* Arguments that Kiln has not read may keep a module from reaching the optimiser as the front end made it. */
    enum kiln_job_preview preview = build->options.has_raw_arguments ? KILN_PREVIEW_APART : KILN_PREVIEW_FUSABLE;
    const struct kiln_clang *clang = build->toolchain.clang;
    struct kiln_job job = {
        .inputs = steps->inputs,
        .input_count = steps->input_names.count,
        .steps = steps->steps,
        .step_count = steps->step_count,
        .outputs = outputs,
        .output_count = KILN_COUNT(outputs),
        .folder = build->folder,
        .programs = {[KILN_TOOL_CLANG] = clang->is_only_worker ? NULL : clang->path, [KILN_TOOL_LLD] = clang->linker},
        .use_worker = build->toolchain.uses_worker && !steps->needs_driver,
        .limits = {.seconds = kiln_setting_value(KILN_SETTING_BUILD_TIMEOUT),
                   .spent = build->spent,
                   .memory = kiln_setting_value(KILN_SETTING_BUILD_MEMORY),
                   .log_size = MAX_LOG_SIZE,
                   .running_jobs = kiln_job_allowance(build->jobs)},
        .preview = steps->approve ? preview : KILN_PREVIEW_NONE,
        .approve = steps->approve,
        .context = steps->context,
    };
    *out_result = (struct kiln_job_result){.end = KILN_JOB_OUT_OF_MEMORY};
    if (kiln_steps_are_whole(steps))
        kiln_job_run(&job, out_result);
    build->spent += out_result->took;
    kiln_steps_finish(steps);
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
