/*
 * Real programs must build both ways to the same bytes, which llvm-readelf must agree with, and to the instructions
 * that the clang driver gives with the same switches. The case "slice" is quick; one such as "piglit-gfx906" or
 * "hashcat-gfx906" takes every program.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "amdgpu/object/code_object.h"
#include "amdgpu/object/elf.h"
#include "compiler/compiler.h"
#include "os/environment.h"
#include "tests/jobs/corpus.h"
#include "tests/support/support.h"

static const char *const targets[] = {"gfx900", "gfx906", "gfx1030", "gfx1100"};
enum { SLICE_STRIDE = 41 };

static struct corpus corpus;
static size_t piglit_count;

/* Shared with the tests, each of which runs in a process of its own. */
static struct tally {
    unsigned compared, skipped;
} *tally;

struct subject {
    const struct corpus_program *program;
    const struct kiln_target *target;
};

#define assert_on(subject, condition, format, ...)                                                                     \
    ck_assert_msg(condition, "%s for %s: " format, (subject).program->path, (subject).target->name, __VA_ARGS__)

static struct kiln_build_result build(struct subject subject, const char *use_worker)
{
    kiln_environment_set("KILN_WORKER", use_worker);
    char *options = corpus_option_string(subject.program);
    struct kiln_build_request request = {
        .target = {.target = subject.target},
        .options = options,
        .source = {subject.program->source.data, subject.program->source.size},
        .source_path = subject.program->path,
    };
    struct kiln_build_result result;
    kiln_build(&request, 0, &result);
    free(options);
    assert_on(subject, result.status == KILN_BUILD_OK, "%.2000s", kiln_text_string(&result.log));
    return result;
}

static struct kiln_code_object *read_object(struct subject subject, const void *data, size_t size)
{
    struct kiln_reason reason;
    struct kiln_code_object *object = kiln_code_object_read((struct kiln_span){data, size}, &reason);
    assert_on(subject, object, "%s", reason.text);
    return object;
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void check_with_readelf(struct subject subject, const struct kiln_code_object *object)
{
    const char *path = test_write_bytes("kiln.co", object->elf.data, object->elf.size);
    const char *listing = test_run(TEST_READELF, "--file-header", "--dyn-syms", path)->output;
    char expected[256];
    snprintf(expected, sizeof expected, ", %s", subject.target->name);
    assert_on(subject, strstr(listing, expected), "another target in:\n%.2000s", listing);
    /* The null symbol is always there. */
    assert_on(subject, occurrences(listing, " UND ") == 1, "undefined symbols in:\n%.2000s", listing);
    assert_on(subject, occurrences(listing, ".kd\n") == object->kernel_count, "other kernels in:\n%.2000s", listing);
    for (size_t i = 0; i < object->kernel_count; i++) {
        snprintf(expected, sizeof expected, " %s.kd\n", object->kernels[i].name);
        assert_on(subject, strstr(listing, expected), "llvm-readelf does not list%s", expected);
    }
}

static struct kiln_span section_of(const struct kiln_code_object *object, const char *name)
{
    struct kiln_elf elf;
    ck_assert(kiln_elf_open(object->elf, &elf, NULL));
    for (size_t i = 0; i < elf.header.section_count; i++)
        if (strcmp(kiln_elf_section_name(&elf, kiln_elf_section_at(&elf, i)), name) == 0)
            return kiln_elf_section_bytes(&elf, kiln_elf_section_at(&elf, i));
    return kiln_span_of("");
}

static void compare_with_driver(struct subject subject, const struct kiln_code_object *ours)
{
    struct kiln_toolchain toolchain;
    struct kiln_text why_not = {0};
    ck_assert(kiln_toolchain_choose(subject.target, &toolchain, &why_not));
    struct kiln_strings argv = {0};
    corpus_driver_command(subject.program, subject.target->name, &toolchain, test_path("driver.co"), &argv);
    const struct kiln_process_result *run = test_run_argv((const char *const *)argv.items);
    kiln_strings_finish(&argv);
    assert_on(subject, run->exit_code == 0, "the driver failed: %.2000s", run->errors);

    size_t size;
    const char *binary = test_read(test_path("driver.co"), &size);
    struct kiln_code_object *drivers = read_object(subject, binary, size);
    assert_on(subject, ours->kernel_count == drivers->kernel_count, "%zu kernels", ours->kernel_count);
    /* The instructions, and then the kernels' descriptors and the constants. */
    static const char *const sections[] = {".text", ".rodata"};
    for (size_t i = 0; i < KILN_COUNT(sections); i++) {
        struct kiln_span a = section_of(ours, sections[i]), b = section_of(drivers, sections[i]);
        assert_on(subject, a.size > 0 || !ours->kernel_count, "there is no %s", sections[i]);
        assert_on(subject, a.size == b.size && memcmp(a.data, b.data, a.size) == 0, "%s is not the driver's",
                  sections[i]);
    }
    kiln_code_object_free(drivers);
}

static void check(size_t program, size_t target)
{
    struct subject subject = {&corpus.programs[program], kiln_target_find(targets[target])};
    struct kiln_build_result spawned = build(subject, "0"), resident = build(subject, "1");
    assert_on(subject,
              spawned.binary.size == resident.binary.size &&
                  memcmp(spawned.binary.data, resident.binary.data, spawned.binary.size) == 0,
              "%s", "the worker and the spawned compiler disagree");

    struct kiln_code_object *object = read_object(subject, resident.binary.data, resident.binary.size);
    check_with_readelf(subject, object);
    /* The driver has no parts, whose order alone would change the bytes. */
    if (resident.parts.count) {
        kiln_code_object_free(object);
        kiln_build_result_finish(&resident);
        kiln_environment_set("AMD_OCL_BUILD_OPTIONS_APPEND", "-kiln-undivided");
        resident = build(subject, "1");
        object = read_object(subject, resident.binary.data, resident.binary.size);
    }
    if (resident.is_repaired) {
        printf("skipped: the driver's code for %s, which needs a repair\n", subject.program->path);
        fflush(stdout);
        tally->skipped++;
    } else {
        compare_with_driver(subject, object);
        tally->compared++;
    }
    kiln_code_object_free(object);
    kiln_build_result_finish(&spawned);
    kiln_build_result_finish(&resident);
}

/* All toolchains reach the first three targets; gfx1100 takes newer libraries than Debian's. */
START_TEST(a_slice_of_piglit)
{
    check((size_t)_i * SLICE_STRIDE, (size_t)_i % 3);
}
END_TEST

START_TEST(one_of_hashcat)
{
    check(piglit_count, 1);
}
END_TEST

START_TEST(every_program)
{
    check((size_t)_i % corpus.count, (size_t)_i / corpus.count);
}
END_TEST

/* The last test of each case. */
START_TEST(programs_were_compared)
{
    printf("%u programs have the driver's code, and %u were skipped\n", tally->compared, tally->skipped);
    fflush(stdout);
    ck_assert_uint_gt(tally->compared, 0);
}
END_TEST

static void add_if_chosen(Suite *suite, const char *package, size_t target, size_t first, size_t end)
{
    char name[32];
    snprintf(name, sizeof name, "%s-%s", package, targets[target]);
    const char *chosen = kiln_environment_get("CK_RUN_CASE");
    if (!chosen || strcmp(chosen, name) != 0)
        return;
    struct kiln_text why_not = {0};
    if (!kiln_compiler_available(kiln_target_find(targets[target]), &why_not))
        test_skip(kiln_text_string(&why_not));
    TCase *whole = tcase_create(chosen);
    tcase_add_loop_test(whole, every_program, (int)(target * corpus.count + first), (int)(target * corpus.count + end));
    tcase_add_test(whole, programs_were_compared);
    suite_add_tcase(suite, whole);
}

Suite *test_suite(void)
{
    kiln_environment_set("KILN_CACHE", "0");
    if (!corpus_add_piglit(&corpus))
        test_skip("piglit");
    piglit_count = corpus.count;
    if (!corpus_add_hashcat(&corpus))
        test_skip("hashcat-data");

    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    Suite *suite = suite_create("real input");
    TCase *slice = tcase_create("slice");
    tcase_add_loop_test(slice, a_slice_of_piglit, 0, (int)KILN_DIVIDE_UP(piglit_count, SLICE_STRIDE));
    tcase_add_test(slice, one_of_hashcat);
    tcase_add_test(slice, programs_were_compared);
    suite_add_tcase(suite, slice);

    for (size_t target = 0; target < KILN_COUNT(targets); target++) {
        add_if_chosen(suite, "piglit", target, 0, piglit_count);
        add_if_chosen(suite, "hashcat", target, piglit_count, corpus.count);
    }
    return suite;
}
