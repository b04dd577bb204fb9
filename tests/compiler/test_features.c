/* What is advertised compiles, and what is not has no macro. With WHOLE_MATRIX set, on every installed toolchain. */
#include <stdlib.h>

#include "compiler/features.h"
#include "os/environment.h"
#include "os/file.h"
#include "tests/compiler/building.h"
#include "tests/support/scratch.h"

extern const char test_probes[];

enum { MOST_GPUS = 32 };
static const unsigned releases[] = {15, 19, 22};

struct probe {
    const struct kiln_target *target;
    const struct kiln_language *language;
    const char *clang, *libs; /* NULL for those that Kiln chooses */
};

static struct probe probes[MOST_GPUS * KILN_COUNT(releases) * 2 * 8];
static int probe_count;

static bool is_probed(const struct kiln_feature *feature, const struct probe *probe)
{
    return kiln_feature_on(feature, probe->target) && feature->kind != KILN_FEATURE_API_EXTENSION &&
           (feature->kind == KILN_FEATURE_EXTENSION || probe->language->number >= 200);
}

START_TEST(every_feature_compiles)
{
    const struct probe *probe = &probes[_i];
    set_variable("KILN_CLANG", probe->clang);
    set_variable("KILN_DEVICE_LIBS", probe->libs);

    struct kiln_text source = {0};
    for (const struct kiln_feature *feature = kiln_features; feature < kiln_features + kiln_feature_count; feature++) {
        if (!is_probed(feature, probe))
            continue;
        kiln_text_printf(&source, "#define PROBE_%s\n", feature->name);
        if (feature->kind == KILN_FEATURE_EXTENSION || probe->language->number >= 300)
            kiln_text_printf(&source, "#if %s != 1\n#error %s\n#endif\n", feature->name, feature->name);
    }
    kiln_text_printf(&source, "#line 1\n%s", test_probes);

    const char *options = test_format("-Werror -cl-std=%s", probe->language->name);
    const struct kiln_build_result *result = build_for(probe->target->name, options, test_keep(source.data));
    ck_assert_msg(result->status == KILN_BUILD_OK && !result->log.size, "%s %s %s %s:\n%.2500s", probe->target->name,
                  options, probe->clang, probe->libs, log_of(result));
    const struct kiln_code_object *code = code_of(result);
    for (size_t i = 0; i < kiln_feature_count; i++) {
        if (is_probed(&kiln_features[i], probe))
            kernel_named(code, test_format("probe_%s", kiln_features[i].name));
    }
}
END_TEST

START_TEST(each_extension_has_a_macro_and_a_pragma)
{
    const char *options = test_format("-Wall -Werror -cl-std=%s", kiln_languages[_i].name);
    for (const struct kiln_feature *feature = kiln_features; feature < kiln_features + kiln_feature_count; feature++) {
        if (feature->kind != KILN_FEATURE_OPENCL_C)
            succeeded(build(options, test_format("#pragma OPENCL EXTENSION %s : enable\n"
                                                 "constant int on = %s;\n",
                                                 feature->name, feature->name)));
    }
    const struct kiln_build_result *lacking =
        build(options, "#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable\n");
    ck_assert_contains(log_of(lacking), "cl_khr_gl_msaa_sharing");
    ck_assert_int_eq(lacking->status, KILN_BUILD_FAILED);
}
END_TEST

START_TEST(wave_functions_compile_unoptimised)
{
    succeeded(build_for("gfx1030", "-cl-std=CL2.0 -cl-opt-disable",
                        "kernel void k(global int *n) { *n = work_group_all(sub_group_scan_exclusive_add(*n)); }"));
}
END_TEST

START_TEST(a_program_may_define_kilns_macros_itself)
{
    succeeded(build("-Werror -D__OPENCL_VERSION__=120 -D cl_amd_media_ops2=0",
                    "#if __OPENCL_VERSION__ != 120 || cl_amd_media_ops2 || !cl_amd_media_ops\n#error\n#endif\n"));
}
END_TEST

static void find_listing(void *out_name, const char *name)
{
    if (kiln_ends_with(name, ".i"))
        *(const char **)out_name = test_path(name);
}

static bool is_advertised(const char *macro, const struct kiln_target *target)
{
    for (size_t i = 0; i < kiln_feature_count; i++) {
        if (strcmp(macro, kiln_features[i].name) == 0)
            return kiln_feature_on(&kiln_features[i], target);
    }
    /* Clang's header keeps this one for its own use. */
    return strcmp(macro, "__opencl_c_named_address_space_builtins") == 0;
}

START_TEST(nothing_else_has_a_macro)
{
    const struct probe *probe = &probes[_i];
    set_variable("KILN_CLANG", probe->clang);
    set_variable("KILN_DEVICE_LIBS", probe->libs);
    /* Only the preprocessed text is wanted, and the error spares the rest of the build. */
    build_for(probe->target->name, test_format("-cl-std=%s -save-temps -Xclang -dM", probe->language->name),
              "not OpenCL C");
    const char *listing = NULL;
    kiln_folder_list(".", find_listing, &listing);
    ck_assert_ptr_nonnull(listing);
    const char *macros = test_read(listing, NULL);

    ck_assert_contains(macros, "#define __OPENCL_VERSION__ 300\n");
    ck_assert_contains(macros, "#define __ENDIAN_LITTLE__ 1\n");
    ck_assert_contains(macros, probe->language->is_cxx
                                   ? "#define __OPENCL_CPP_VERSION__ "
                                   : test_format("#define __OPENCL_C_VERSION__ %u\n", probe->language->number));
    ck_assert_lacks(macros, "#define __GNUC");
    ck_assert_lacks(macros, "#define KILN_");
    ck_assert(!strstr(macros, "#define __IMAGE_SUPPORT__ 1\n") == !(probe->target->flags & KILN_TARGET_IMAGES));
    for (const char *at = macros; (at = strstr(at, "#define ")); at++) {
        const char *start = at + strlen("#define ");
        const char *name = test_format("%.*s", (int)strcspn(start, " (\n"), start);
        if (kiln_starts_with(name, "cl_") || kiln_starts_with(name, "cles_") || kiln_starts_with(name, "__opencl_c_"))
            ck_assert_msg(is_advertised(name, probe->target), "%s is defined for %s in %s by %s", name,
                          probe->target->name, probe->language->name, probe->clang);
    }
}
END_TEST

/* A GPU that this machine's toolchains do not reach has no compiler, and so advertises nothing to one. */
static void add_probe(const char *gpu, size_t language, const char *clang, const char *libs)
{
    kiln_environment_set("KILN_CLANG", clang);
    kiln_environment_set("KILN_DEVICE_LIBS", libs);
    struct kiln_text why_not = {0};
    if (kiln_compiler_available(kiln_target_find(gpu), &why_not))
        probes[probe_count++] = (struct probe){kiln_target_find(gpu), &kiln_languages[language], clang, libs};
    kiln_text_finish(&why_not);
    kiln_environment_set("KILN_CLANG", NULL);
    kiln_environment_set("KILN_DEVICE_LIBS", NULL);
}

Suite *test_suite(void)
{
    bool whole_matrix = kiln_environment_get("WHOLE_MATRIX");
    size_t newest = kiln_language_count - 1;
    /* The first product of each generation. */
    const char *gpus[MOST_GPUS];
    size_t gpu_count = 0;
    for (const struct kiln_target *gpu = kiln_targets; gpu < kiln_targets + kiln_target_count; gpu++) {
        const struct kiln_target *first = kiln_targets;
        while (first->generation != gpu->generation || first->flags & KILN_TARGET_PROTOTYPE)
            first++;
        if (gpu == first)
            gpus[gpu_count++] = gpu->name;
    }
    for (size_t i = 0; !whole_matrix && i < gpu_count; i++)
        add_probe(gpus[i], newest - i % kiln_language_count, NULL, NULL);

    for (size_t i = 0; i < 2 * KILN_COUNT(releases); i++) {
        const struct kiln_clang *clang = installed_clang(releases[i / 2]);
        const char *libs = installed_libs(i % 2);
        if (!clang || !libs)
            continue; /* test_pair.c counts it as a skip */
        if (!whole_matrix)
            add_probe("gfx1030", newest, clang->path, libs);
        for (size_t j = 0; whole_matrix && j < gpu_count * kiln_language_count; j++)
            add_probe(gpus[j / kiln_language_count], j % kiln_language_count, clang->path, libs);
    }

    Suite *suite = suite_create("features");
    TCase *tests = add_case(suite, "probes");
    tcase_add_loop_test(tests, every_feature_compiles, 0, probe_count);
    tcase_add_loop_test(tests, nothing_else_has_a_macro, 0, probe_count);
    tcase_add_loop_test(tests, each_extension_has_a_macro_and_a_pragma, 0, (int)kiln_language_count);
    tcase_add_test(tests, wave_functions_compile_unoptimised);
    tcase_add_test(tests, a_program_may_define_kilns_macros_itself);
    return suite;
}
