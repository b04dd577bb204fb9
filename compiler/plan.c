#include "compiler/plan.h"

#include <stdlib.h>
#include <string.h>

#include "base/settings.h"
#include "compiler/features.h"
#include "os/file.h"
#include "os/path.h"
#include "os/thread.h"

#define TRIPLE "amdgcn-amd-amdhsa"
#define MAX_LOG_SIZE ((uint64_t)4 << 20)

#define ADD(arguments, ...) add_all((arguments), (const char *const[]){__VA_ARGS__, NULL})

extern const char kiln_prelude[]; /* prelude.cl */

static const char *const outputs[KILN_OUTPUT_COUNT] = {
    [KILN_OUTPUT_RESULT] = "<result>", [KILN_OUTPUT_ASSEMBLY] = "<assembly>", [KILN_OUTPUT_INCLUDES] = "<includes>",
    [KILN_OUTPUT_OBJECT] = "<object>", [KILN_OUTPUT_LOWERED] = "<lowered>",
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
static const char *add_input(struct kiln_plan *plan, char *name, struct kiln_span content)
{
    size_t index = plan->input_names.count;
    struct kiln_job_input *inputs = realloc(plan->inputs, (index + 1) * sizeof(*inputs));
    if (inputs)
        plan->inputs = inputs;
    kiln_strings_adopt(&plan->input_names, name);
    plan->failed |= !inputs || plan->input_names.failed;
    if (plan->failed)
        return "";
    inputs[index] = (struct kiln_job_input){name, content};
    return name;
}

static struct kiln_strings *add_step(struct kiln_plan *plan, enum kiln_job_tool tool)
{
    struct kiln_job_step *step = &plan->steps[plan->step_count++];
    step->tool = tool;
    if (tool == KILN_TOOL_CLANG)
        ADD(&step->arguments, "-cc1", "-triple", TRIPLE, "-disable-free", "-disable-llvm-verifier",
            "-discard-value-names");
    return &step->arguments;
}

static void add_mode(struct kiln_strings *arguments, const char *name, enum kiln_mode mode)
{
    if (mode == KILN_MODE_ANY)
        return;
    ADD(arguments, "-target-feature");
    kiln_strings_printf(arguments, "%c%s", mode == KILN_MODE_ON ? '+' : '-', name);
}

static void add_target(struct kiln_strings *arguments, const struct kiln_recipe *recipe)
{
    ADD(arguments, "-target-cpu", recipe->target.target->name);
    add_mode(arguments, "sramecc", recipe->target.sramecc);
    if (kiln_target_overlooks_sramecc(recipe->target.target))
        add_mode(arguments, "sramecc-support", KILN_MODE_ON);
    add_mode(arguments, "xnack", recipe->target.xnack);
    add_mode(arguments, "wavefrontsize64", recipe->code.flags & KILN_CODE_WAVE64 ? KILN_MODE_ON : KILN_MODE_ANY);
    add_mode(arguments, "cumode", recipe->code.flags & KILN_CODE_CU_MODE ? KILN_MODE_ON : KILN_MODE_ANY);
    kiln_strings_printf(arguments, "-mcode-object-version=%u", recipe->code.object_version);
    ADD(arguments, "-mllvm");
    kiln_strings_printf(arguments, "--amdhsa-code-object-version=%u", recipe->code.object_version);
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

/* A step that reads OpenCL C, with all that is the same wherever its output goes. */
static struct kiln_strings *add_opencl_step(struct kiln_plan *plan, const struct kiln_recipe *recipe, uint32_t level)
{
    const struct kiln_code_settings *code = &recipe->code;
    struct kiln_strings *arguments = add_step(plan, KILN_TOOL_CLANG);
    add_target(arguments, recipe);
    add_extensions(arguments, recipe->target.target);
    kiln_strings_printf(arguments, "-cl-std=CL%u.%u", code->language / 100, code->language / 10 % 10);
    kiln_strings_printf(arguments, "-O%c", (char)level);
    ADD(arguments, "-mrelocation-model", "pic", "-pic-level", "2", "-fhalf-no-semantic-interposition",
        code->level == '0' ? "-mframe-pointer=all" : "-mframe-pointer=none", "-ffp-contract=on", "-fno-rounding-math",
        "-fapply-global-visibility-to-externs", "-fgnuc-version=4.2.1", "-faddrsig", "-fdebug-compilation-dir=.",
        "-cl-kernel-arg-info");
    if (recipe->toolchain.clang->major < 16)
        ADD(arguments, "-fvisibility", "hidden");
    else
        ADD(arguments, "-fvisibility=hidden");
    if (strchr("23s", (int)level))
        ADD(arguments, "-vectorize-loops");
    if (strchr("23sz", (int)level))
        ADD(arguments, "-vectorize-slp");
    for (size_t i = 0; i < KILN_COUNT(flag_arguments); i++) {
        if (code->flags & flag_arguments[i].flag)
            ADD(arguments, flag_arguments[i].argument);
    }
    return arguments;
}

static bool program_defines(const struct kiln_recipe *recipe, const char *name)
{
    const struct kiln_strings *given = &recipe->options->front_end;
    for (size_t i = 0; i < given->count; i++) {
        const char *word = given->items[i];
        if (kiln_starts_with(word, "-D") && kiln_starts_with(word + 2, name) && strchr("=", word[2 + strlen(name)]))
            return true;
    }
    return false;
}

/* A program's own -D for the name stands alone, or clang would warn of a redefinition. */
static void add_macro(struct kiln_strings *arguments, const struct kiln_recipe *recipe, const char *name, size_t value)
{
    if (program_defines(recipe, name))
        kiln_strings_printf(arguments, "-U%s", name);
    else
        kiln_strings_printf(arguments, "-D%s=%zu", name, value);
}

/* Clang defines only those that it knows, and some of them only for other targets or language versions. */
static void add_macros(struct kiln_strings *arguments, const struct kiln_recipe *recipe)
{
    add_macro(arguments, recipe, "__OPENCL_VERSION__", KILN_OPENCL_VERSION);
    if (recipe->target.target->flags & KILN_TARGET_IMAGES)
        add_macro(arguments, recipe, "__IMAGE_SUPPORT__", 1);
    if (recipe->code.language >= 200)
        add_macro(arguments, recipe, "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", KILN_MAX_GLOBAL_VARIABLE_SIZE);
    for (size_t i = 0; i < kiln_feature_count; i++) {
        const struct kiln_feature *feature = &kiln_features[i];
        bool has_macro = feature->kind != KILN_FEATURE_OPENCL_C || recipe->code.language >= 300;
        if (has_macro && kiln_feature_on(feature, recipe->target.target))
            add_macro(arguments, recipe, feature->name, 1);
    }
}

/* Whether the program may enable an extension that the device has, but whose pragma clang would warn of. */
static bool may_use_foreign_pragma(const struct kiln_recipe *recipe)
{
    for (size_t i = 0; i < kiln_feature_count; i++) {
        const struct kiln_feature *feature = &kiln_features[i];
        if (recipe->code.language < feature->pragma_from && kiln_feature_on(feature, recipe->target.target) &&
            kiln_recipe_mentions(recipe, feature->name))
            return true;
    }
    return false;
}

/* The prelude's functions would take a tenth of a small build, and most programs plainly have no use for them. */
static bool may_call(const struct kiln_recipe *recipe, const char *prefix)
{
    return kiln_recipe_mentions(recipe, prefix) || kiln_recipe_mentions(recipe, "include") ||
           kiln_recipe_mentions(recipe, "##");
}

static int shortest_first(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    return strlen(a) != strlen(b) ? (strlen(a) < strlen(b) ? -1 : 1) : strcmp(a, b);
}

/* Files are named from the folder that they were found in, so that no path of this machine is in the binary. */
static void add_debug_info(struct kiln_strings *arguments, const struct kiln_recipe *recipe)
{
    const char *name = kiln_path_name(recipe->source_name);
    struct kiln_strings folders = {0};
    kiln_strings_adopt(&folders, kiln_path_parent(recipe->source_name));
    kiln_strings_extend(&folders, &recipe->include_folders);
    ADD(&folders, KILN_PROGRAM_FOLDER, recipe->toolchain.clang->resource_folder);
    arguments->failed |= folders.failed;
    if (!folders.failed)
        qsort(folders.items, folders.count, sizeof(*folders.items), shortest_first);

    ADD(arguments, "-debug-info-kind=constructor", "-dwarf-version=5", "-debugger-tuning=gdb");
    ADD(arguments, "-main-file-name", *name == '@' ? "<source>" : name);
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        if (!strchr(folder, '='))
            kiln_strings_printf(arguments, "-fdebug-prefix-map=%s%s=", folder, kiln_ends_with(folder, "/") ? "" : "/");
    }
    kiln_strings_finish(&folders);
}

static void add_source_inputs(struct kiln_plan *plan, const struct kiln_recipe *recipe)
{
    add_input(plan, kiln_format("%s", recipe->source_name), recipe->source);
    add_input(plan, kiln_format(KILN_PRELUDE_NAME), kiln_span_of(kiln_prelude));
    for (size_t i = 0; i < recipe->header_count; i++) {
        const char *given = recipe->headers[i].name;
        char *name = kiln_format("%s%s", kiln_path_is_absolute(given) ? "" : KILN_PROGRAM_FOLDER "/", given);
        /* Of several headers with one name, the specification takes the first. */
        if (name && kiln_strings_contain(&plan->input_names, name))
            free(name);
        else
            add_input(plan, name, recipe->headers[i].text);
    }
}

static struct kiln_strings *add_source_step(struct kiln_plan *plan, const struct kiln_recipe *recipe, uint32_t level)
{
    struct kiln_strings *arguments = add_opencl_step(plan, recipe, level);
    ADD(arguments, "-resource-dir", recipe->toolchain.clang->resource_folder, "-nostdsysteminc",
        "-finclude-default-header", "-fdeclare-opencl-builtins", "-include", (KILN_PRELUDE_NAME), "-ferror-limit", "19",
        "-dependency-file", outputs[KILN_OUTPUT_INCLUDES], "-MT", "program", "-sys-header-deps");
    add_macros(arguments, recipe);
    if (may_call(recipe, "amd_"))
        ADD(arguments, "-DKILN_MEDIA_OPS");
    if (may_call(recipe, "vstorea_half3"))
        ADD(arguments, "-DKILN_ALIGNED_HALF_STORES");
    if (kiln_recipe_mentions(recipe, "#line"))
        ADD(arguments, "-DKILN_OWN_FILE_NAMES");
    for (size_t i = 0; i < recipe->include_folders.count; i++)
        kiln_strings_printf(arguments, "-I%s", recipe->include_folders.items[i]);
    if (recipe->code.flags & KILN_CODE_DEBUG)
        add_debug_info(arguments, recipe);
    kiln_strings_extend(arguments, &recipe->options->front_end);
    if (may_use_foreign_pragma(recipe))
        ADD(arguments, "-Wno-ignored-pragmas");
    /* Programs often count the NUL in the length of each string that they pass. */
    ADD(arguments, "-Wno-null-character", "-x", "cl", recipe->source_name);
    return arguments;
}

/* Takes ownership of `path`. False if there is no such library, which newer releases do without. */
static bool add_library(struct kiln_plan *plan, char *path)
{
    if (path && !kiln_file_exists(path)) {
        free(path);
        return false;
    }
    kiln_strings_adopt(&plan->libraries, path);
    return true;
}

static void find_libraries(struct kiln_plan *plan, const struct kiln_recipe *recipe)
{
    const struct kiln_device_libs *libs = recipe->toolchain.libs;
    const struct kiln_target *target = recipe->target.target;
    uint32_t flags = recipe->code.flags;
    const struct {
        const char *name;
        bool on;
    } controls[] = {
        {"daz_opt", flags & KILN_CODE_DENORMS_ARE_ZERO},
        {"unsafe_math", flags & (KILN_CODE_UNSAFE_MATH | KILN_CODE_FAST_RELAXED_MATH)},
        {"finite_only", flags & (KILN_CODE_FINITE_MATH | KILN_CODE_FAST_RELAXED_MATH)},
        {"correctly_rounded_sqrt", flags & KILN_CODE_EXACT_DIVIDE_SQRT},
        {"wavefrontsize64", flags & KILN_CODE_WAVE64 || target->wave_size == 64},
    };

    for (size_t i = 0; i < KILN_COUNT(kiln_main_libraries); i++)
        kiln_strings_adopt(&plan->libraries, kiln_path_join(libs->folder, kiln_main_libraries[i]));
    for (size_t i = 0; i < KILN_COUNT(controls); i++)
        add_library(plan,
                    kiln_format("%s/oclc_%s_%s.bc", libs->folder, controls[i].name, controls[i].on ? "on" : "off"));
    kiln_strings_adopt(&plan->libraries, kiln_isa_library(libs, target));

    /* Version 6 passes the hidden arguments as version 5 does, so older libraries serve it too. */
    uint32_t version = recipe->code.object_version;
    if (!add_library(plan, kiln_format("%s/oclc_abi_version_%u00.bc", libs->folder, version)) && version == 6)
        add_library(plan, kiln_format("%s/oclc_abi_version_500.bc", libs->folder));
}

/* Nothing outside a code object can call into it, so what no kernel reaches need not be compiled. */
static void keep_only_kernels(struct kiln_strings *arguments)
{
    ADD(arguments, "-mllvm", "-amdgpu-internalize-symbols");
}

/* Completes the last step so that it makes instructions, and adds the steps after it. */
static void add_code_generation(struct kiln_plan *plan, const struct kiln_recipe *recipe, bool with_assembly)
{
    struct kiln_strings *arguments = &plan->steps[plan->step_count - 1].arguments;
    find_libraries(plan, recipe);
    for (size_t i = 0; i < plan->libraries.count; i++)
        ADD(arguments, "-mlink-builtin-bitcode", plan->libraries.items[i]);
    enum { NEWEST = 1000 };
    unsigned release = recipe->toolchain.clang->major;
#define SWITCH(first, last, option)                                                                                    \
    if (release >= (first) && release <= (last))                                                                       \
        ADD(arguments, "-mllvm", option);
#include "compiler/workarounds/switches.def"
#undef SWITCH
    kiln_strings_extend(arguments, &recipe->options->back_end);

    if (with_assembly) {
        struct kiln_job_step *twin = &plan->steps[plan->step_count++];
        twin->tool = KILN_TOOL_CLANG;
        kiln_strings_extend(&twin->arguments, arguments);
        ADD(&twin->arguments, "-w", "-S", "-o", outputs[KILN_OUTPUT_ASSEMBLY]);
    }
    ADD(arguments, "-emit-obj", "-o", outputs[KILN_OUTPUT_OBJECT]);
    ADD(add_step(plan, KILN_TOOL_LLD), "--no-undefined", "-shared", outputs[KILN_OUTPUT_OBJECT], "-o",
        outputs[KILN_OUTPUT_RESULT]);
}

void kiln_plan_build(struct kiln_plan *plan, const struct kiln_recipe *recipe, bool with_assembly)
{
    add_source_inputs(plan, recipe);
    struct kiln_strings *arguments = add_source_step(plan, recipe, recipe->code.level);
    ADD(arguments, "-DKILN_ONE_STEP", "-clear-ast-before-backend");
    /*
     * The driver keeps every function, and one step is to give the driver's code. But these releases make a callable
     * copy of each kernel, and then warn if it uses local memory.
     */
    if (recipe->toolchain.clang->major >= 21)
        keep_only_kernels(arguments);
    add_code_generation(plan, recipe, with_assembly);
}

void kiln_plan_preprocess(struct kiln_plan *plan, const struct kiln_recipe *recipe)
{
    add_source_inputs(plan, recipe);
    ADD(add_source_step(plan, recipe, recipe->code.level), "-E", "-o", outputs[KILN_OUTPUT_RESULT]);
}

/* With its default, opaque pointers, LLVM 15 cannot find printf's format and drops the call. */
static void keep_printf_readable(struct kiln_strings *arguments, const struct kiln_recipe *recipe)
{
    if (recipe->toolchain.clang->major == 15)
        ADD(arguments, "-no-opaque-pointers");
}

void kiln_plan_translate(struct kiln_plan *plan, const struct kiln_recipe *recipe, bool gnu_inline)
{
    /* At -O0 clang would leave out the bodies of plain `inline` functions. No pass runs here at either level. */
    bool unoptimised = recipe->code.level == '0';
    add_source_inputs(plan, recipe);
    struct kiln_strings *arguments = add_source_step(plan, recipe, unoptimised ? '1' : recipe->code.level);
    if (unoptimised)
        ADD(arguments, "-U__OPTIMIZE__", "-disable-lifetime-markers");
    keep_printf_readable(arguments, recipe);
    if (gnu_inline)
        ADD(arguments, "-fgnu89-inline");
    ADD(arguments, "-disable-llvm-passes", "-emit-llvm", "-o", outputs[KILN_OUTPUT_RESULT]);
}

void kiln_plan_encode(struct kiln_plan *plan, const struct kiln_recipe *recipe, struct kiln_span module)
{
    struct kiln_strings *arguments = add_step(plan, KILN_TOOL_CLANG);
    keep_printf_readable(arguments, recipe);
    ADD(arguments, "-disable-llvm-passes", "-emit-llvm-bc", "-o", outputs[KILN_OUTPUT_RESULT], "-x", "ir",
        add_input(plan, kiln_format(KILN_PROGRAM_FOLDER "/<module>"), module));
}

void kiln_plan_link(struct kiln_plan *plan, const struct kiln_recipe *recipe, const struct kiln_linkable *linkable,
                    bool with_assembly)
{
    bool calls_printf = false;
    for (size_t i = 0; i < linkable->unit_count; i++)
        calls_printf |= linkable->units[i].facts.calls_printf;

    /* Clang links bitcode only into a module that it has made itself, so each step compiles an empty program. */
    const char *empty = add_input(plan, kiln_format(KILN_PROGRAM_FOLDER "/<link>"), kiln_span_of(""));
    /* The pass that lowers printf runs at -O0 only from LLVM 17 on. */
    uint32_t lowering_level = recipe->code.level == '0' && recipe->toolchain.clang->major >= 17 ? '0' : '1';
    struct kiln_strings *arguments = add_opencl_step(plan, recipe, calls_printf ? lowering_level : recipe->code.level);
    for (size_t i = 0; i < linkable->unit_count; i++)
        ADD(arguments, "-mlink-bitcode-file",
            add_input(plan, kiln_format(KILN_PROGRAM_FOLDER "/<unit %zu>", i + 1), linkable->units[i].bitcode));

    /* printf is lowered once all units are together, as that numbers the formats, and before the libraries come. */
    if (calls_printf) {
        keep_printf_readable(arguments, recipe);
        ADD(arguments, "-emit-llvm-bc", "-o", outputs[KILN_OUTPUT_LOWERED], "-x", "cl", empty);
        arguments = add_opencl_step(plan, recipe, recipe->code.level);
        ADD(arguments, "-mlink-bitcode-file", outputs[KILN_OUTPUT_LOWERED]);
    }
    keep_only_kernels(arguments);
    ADD(arguments, "-x", "cl", empty);
    add_code_generation(plan, recipe, with_assembly);
}

bool kiln_plan_is_whole(const struct kiln_plan *plan)
{
    bool failed = plan->failed || plan->libraries.failed;
    for (size_t i = 0; i < plan->step_count; i++)
        failed |= plan->steps[i].arguments.failed;
    return !failed;
}

unsigned kiln_job_allowance(unsigned asked)
{
    uint64_t jobs = asked ? asked : kiln_setting_value(KILN_SETTING_JOBS);
    return jobs ? (unsigned)KILN_MIN(jobs, UINT16_MAX) : kiln_processor_count();
}

void kiln_plan_run(const struct kiln_plan *plan, const struct kiln_recipe *recipe, unsigned jobs, uint64_t spent,
                   struct kiln_job_result *out_result)
{
    if (!kiln_plan_is_whole(plan)) {
        *out_result = (struct kiln_job_result){.end = KILN_JOB_OUT_OF_MEMORY};
        return;
    }
    const struct kiln_clang *clang = recipe->toolchain.clang;
    struct kiln_job job = {
        .inputs = plan->inputs,
        .input_count = plan->input_names.count,
        .steps = plan->steps,
        .step_count = plan->step_count,
        .outputs = outputs,
        .output_count = KILN_COUNT(outputs),
        .folder = recipe->folder,
        .programs = {[KILN_TOOL_CLANG] = clang->is_only_worker ? NULL : clang->path, [KILN_TOOL_LLD] = clang->linker},
        .use_worker = recipe->toolchain.uses_worker,
        .limits = {.seconds = kiln_setting_value(KILN_SETTING_BUILD_TIMEOUT),
                   .spent = spent,
                   .memory = kiln_setting_value(KILN_SETTING_BUILD_MEMORY),
                   .log_size = MAX_LOG_SIZE,
                   .running_jobs = kiln_job_allowance(jobs)},
    };
    kiln_job_run(&job, out_result);
}

void kiln_plan_finish(struct kiln_plan *plan)
{
    for (size_t i = 0; i < plan->step_count; i++)
        kiln_strings_finish(&plan->steps[i].arguments);
    free(plan->inputs);
    kiln_strings_finish(&plan->input_names);
    kiln_strings_finish(&plan->libraries);
    *plan = (struct kiln_plan){0};
}
