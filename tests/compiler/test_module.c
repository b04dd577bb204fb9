/* The reader of LLVM's text. */
#include "compiler/module.h"
#include "tests/compiler/building.h"
#include "tests/compiler/exercise_module.h"

#define SEEDS TEST_SOURCE_DIR "/tests/compiler/seeds/module/"

START_TEST(globals_and_calls_are_found)
{
    struct kiln_module module;
    kiln_module_read(&module, kiln_span_of(test_read(SEEDS "printing.ll", NULL)));
    const struct kiln_global *kernel = kiln_module_find(&module, kiln_span_of("@k"));
    ck_assert(kernel->is_kernel && kernel->is_defined && !kiln_module_find(&module, kiln_span_of("@k.t"))->is_function);
    ck_assert(!kiln_module_find(&module, kiln_span_of("@printf"))->is_defined);
    ck_assert_ptr_null(kiln_module_find(&module, kiln_span_of("@sa")));
    ck_assert_uint_eq(module.call_count, 5);
    ck_assert(module.calls[3].caller == kernel && module.calls[3].callee == kernel && !module.calls[4].callee);
    kiln_module_finish(&module);
}
END_TEST

START_TEST(parts_and_words_end_with_their_span)
{
    const char *text = "<2 x i16> <i16 -2, i16 0>, %\"a, (\" next";
    struct kiln_span rest = {text, strlen(text) - strlen(" next")}, part, word;
    ck_assert(kiln_ir_take_part(&rest, ' ', &part) && kiln_ir_is(part, "<2 x i16>"));
    ck_assert(kiln_ir_take_part(&rest, ',', &part) && kiln_ir_is(part, "<i16 -2, i16 0>"));
    for (const char *const *expected = (const char *const[]){"i16", "-2", "i16", "0", NULL}; *expected; expected++)
        ck_assert(kiln_ir_take_word(&part, &word) && kiln_ir_is(word, *expected));
    ck_assert(!kiln_ir_take_word(&part, &word));
    ck_assert(kiln_ir_take_part(&rest, ',', &part) && kiln_ir_is(part, "%\"a, (\""));
    ck_assert(!kiln_ir_take_part(&rest, ',', &part));
}
END_TEST

START_TEST(any_text_is_read_and_written_back)
{
    static const char marks[] = "\n\"\\@%!(),<>[]{} ;0";
    uint64_t seed = 4;
    size_t size;
    const char *original = test_read(_i ? SEEDS "arithmetic.ll" : SEEDS "printing.ll", &size);
    char text[4096];
    ck_assert_uint_le(size, sizeof text);
    for (int round = 0; round < 3000; round++) {
        memcpy(text, original, size);
        for (int i = 0; i < round % 8; i++)
            text[test_random(&seed) % size] = marks[test_random(&seed) % strlen(marks)];
        ck_assert(exercise_module((struct kiln_span){text, round % 5 ? size : test_random(&seed) % size}));
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("module");
    TCase *tests = add_case(suite, "module");
    tcase_add_test(tests, globals_and_calls_are_found);
    tcase_add_test(tests, parts_and_words_end_with_their_span);
    tcase_add_loop_test(tests, any_text_is_read_and_written_back, 0, 2);
    return suite;
}
