#include "tests/compiler/building.h"

#include <stdlib.h>
#include <unistd.h>

#include "os/environment.h"
#include "os/file.h"
#include "tests/support/scratch.h"

static void set_up(void)
{
    set_variable("KILN_CACHE", "0");
    ck_assert_int_eq(kiln_folder_create(test_path("")), 0);
    ck_assert_int_eq(chdir(test_path("")), 0);
}

TCase *add_case(Suite *suite, const char *name)
{
    TCase *tests = tcase_create(name);
    tcase_add_checked_fixture(tests, set_up, NULL);
    suite_add_tcase(suite, tests);
    return tests;
}

void set_variable(const char *name, const char *value)
{
    ck_assert(kiln_environment_set(name, value));
}

void use_cache(void)
{
    set_variable("KILN_CACHE", "1");
    set_variable("KILN_CACHE_DIR", test_path("cache"));
}

struct kiln_target_id target_id(const char *name)
{
    struct kiln_target_id id;
    ck_assert(kiln_target_id_parse(name, &id, NULL));
    return id;
}

struct kiln_toolchain toolchain_for(const char *target)
{
    struct kiln_toolchain toolchain;
    struct kiln_text why_not = {0};
    bool found = kiln_toolchain_choose(target_id(target).target, &toolchain, &why_not);
    ck_assert_msg(found, "%.3000s", kiln_text_string(&why_not));
    return toolchain;
}

const char *installed_libs(bool newer)
{
    const struct kiln_survey *survey = kiln_toolchain_survey();
    for (size_t i = 0; i < survey->libs_count; i++) {
        if ((survey->libs[i].llvm_major > KILN_OLDEST_CLANG) == newer)
            return survey->libs[i].folder;
    }
    return NULL;
}

const struct kiln_clang *installed_clang(unsigned major)
{
    const struct kiln_survey *survey = kiln_toolchain_survey();
    for (size_t i = 0; i < survey->clang_count; i++) {
        if (survey->clangs[i].major == major && !survey->clangs[i].is_only_worker)
            return &survey->clangs[i];
    }
    return NULL;
}

const struct kiln_build_result *submit(struct kiln_build_request request)
{
    struct kiln_build_result *result = test_keep(malloc(sizeof(*result)));
    if (!request.target.target)
        request.target = target_id("gfx906");
    kiln_build(&request, 0, result);
    return result;
}

const struct kiln_build_result *build_for(const char *target, const char *options, const char *source)
{
    return submit(
        (struct kiln_build_request){.target = target_id(target), .options = options, .source = kiln_span_of(source)});
}

const struct kiln_build_result *build(const char *options, const char *source)
{
    return build_for("gfx906", options, source);
}

const struct kiln_build_result *compile(const char *options, const char *source)
{
    return submit(
        (struct kiln_build_request){.action = KILN_ACTION_COMPILE, .options = options, .source = kiln_span_of(source)});
}

const struct kiln_build_result *link_all(const char *options, const struct kiln_build_result *const *inputs)
{
    struct kiln_span binaries[8];
    size_t count = 0;
    for (; inputs[count]; count++)
        binaries[count] = kiln_text_span(&succeeded(inputs[count])->binary);
    return submit((struct kiln_build_request){
        .action = KILN_ACTION_LINK, .options = options, .inputs = binaries, .input_count = count});
}

const char *log_of(const struct kiln_build_result *result)
{
    return kiln_text_string(&result->log);
}

const struct kiln_build_result *succeeded(const struct kiln_build_result *result)
{
    ck_assert_msg(result->status == KILN_BUILD_OK, "status %d:\n%.3000s", result->status, log_of(result));
    return result;
}

const struct kiln_code_object *code_of(const struct kiln_build_result *result)
{
    struct kiln_reason reason = {""};
    struct kiln_code_object *code = kiln_code_object_read(kiln_text_span(&succeeded(result)->binary), &reason);
    ck_assert_msg(code, "%s", reason.text);
    return test_keep(code);
}

bool same_binary(const struct kiln_build_result *a, const struct kiln_build_result *b)
{
    return succeeded(a)->binary.size == succeeded(b)->binary.size &&
           memcmp(a->binary.data, b->binary.data, a->binary.size) == 0;
}

const struct kiln_kernel_info *kernel_named(const struct kiln_code_object *code, const char *name)
{
    for (size_t i = 0; i < code->kernel_count; i++) {
        if (strcmp(code->kernels[i].name, name) == 0)
            return &code->kernels[i];
    }
    ck_abort_msg("there is no kernel %s", name);
    return NULL;
}

void assert_refused(const struct kiln_build_result *result, enum kiln_build_status status, const char *part_of_log)
{
    ck_assert_msg(result->status == status, "status %d, not %d:\n%.3000s", result->status, status, log_of(result));
    ck_assert_contains(log_of(result), part_of_log);
    ck_assert_uint_eq(result->binary.size, 0);
}
