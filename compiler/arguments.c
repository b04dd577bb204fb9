#include "compiler/arguments.h"

#include <stdlib.h>
#include <string.h>

#include "compiler/features.h"
#include "compiler/workarounds/workarounds.h"
#include "os/path.h"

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

void kiln_add_all(struct kiln_strings *arguments, const char *const *words)
{
    while (*words)
        kiln_strings_add(arguments, *words++);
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

void kiln_add_code_settings(struct kiln_strings *arguments, const struct kiln_code_settings *code)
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

void kiln_add_opencl_arguments(struct kiln_strings *arguments, const struct kiln_build *build,
                               const struct kiln_code_settings *code)
{
    ADD(arguments, "-cc1", "-triple", TRIPLE, "-disable-free", "-disable-llvm-verifier", "-discard-value-names");
    add_target(arguments, build);
    add_extensions(arguments, build->target.target);
    kiln_add_code_settings(arguments, code);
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
}

void kiln_add_default_header(struct kiln_strings *arguments, const struct kiln_build *build)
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
    bool is_full = build->options.code.flags & KILN_CODE_DEBUG;
    ADD(arguments, is_full ? "-debug-info-kind=constructor" : "-debug-info-kind=line-tables-only", "-dwarf-version=5",
        "-debugger-tuning=gdb");
    ADD(arguments, "-main-file-name", *name == '@' ? "<source>" : name);
    if (build->request->wants_lines)
        ADD(arguments, ("-fdebug-prefix-map=" KILN_PROGRAM_FOLDER "/="));
    else
        add_prefix_maps(arguments, build, "-fdebug-prefix-map");
}

void kiln_add_source_arguments(struct kiln_strings *arguments, const struct kiln_build *build,
                               enum kiln_reading reading)
{
    kiln_add_default_header(arguments, build);
    ADD(arguments, "-include", (KILN_PRELUDE_NAME), "-ferror-limit", "19");
    add_macros(arguments, build);
    add_prefix_maps(arguments, build, "-fmacro-prefix-map");
    if (build->options.code.flags & KILN_CODE_DEBUG || build->request->wants_lines)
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
    /* Clang 22 made this warning an error, and programs that other platforms take draw it. */
    if (build->toolchain.clang->major >= 22 && !kiln_strings_contain(&build->options.front_end, "-Werror"))
        ADD(arguments, "-Wno-error=incompatible-pointer-types");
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
}

/* Takes ownership of `path`. False if there is no such library, which newer releases do without. */
static bool add_library(struct kiln_strings *paths, char *path)
{
    if (path && !kiln_file_exists(path)) {
        free(path);
        return false;
    }
    kiln_strings_adopt(paths, path);
    return true;
}

void kiln_find_libraries(const struct kiln_build *build, struct kiln_strings *paths)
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
        kiln_strings_adopt(paths, kiln_path_join(libs->folder, kiln_main_libraries[i]));
    for (size_t i = 0; i < KILN_COUNT(controls); i++)
        add_library(paths,
                    kiln_format("%s/oclc_%s_%s.bc", libs->folder, controls[i].name, controls[i].on ? "on" : "off"));
    kiln_strings_adopt(paths, kiln_isa_library(libs, target));

    /* Version 6 passes the hidden arguments as version 5 does, so older libraries serve it too. */
    uint32_t version = build->options.code.object_version;
    if (!add_library(paths, kiln_format("%s/oclc_abi_version_%u00.bc", libs->folder, version)) && version == 6)
        add_library(paths, kiln_format("%s/oclc_abi_version_500.bc", libs->folder));
}

void kiln_add_llvm_options(struct kiln_strings *arguments, const struct kiln_build *build)
{
    kiln_add_switches(build->toolchain.clang, arguments);
    if (build->is_second_try)
        ADD(arguments, "-mllvm", KILN_SWITCH_OF_LAST_RESORT);
    kiln_strings_extend(arguments, &build->options.back_end);
}
