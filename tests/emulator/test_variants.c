/* The steps that are built for each kind of processor, against the portable ones. */
#include "emulator/operations/steps.h"
#include "tests/emulator/awkward.h"

static void fill_registers(struct kiln_wave *wave, uint64_t seed, int kind)
{
    for (unsigned row = 0; row < 8; row += 2) {
        for (unsigned lane = 0; lane < KILN_LANES; lane++) {
            uint64_t bits = kind == 0   ? test_random(&seed)
                            : kind == 1 ? awkward_bits(&seed, 52, 11)
                            : kind == 2 ? awkward_bits(&seed, 23, 8)
                                        : awkward_bits(&seed, 10, 5);
            wave->rows[row][lane] = (uint32_t)bits;
            wave->rows[row + 1][lane] = (uint32_t)(bits >> 32);
        }
    }
    kiln_set_sgpr_pair(wave, KILN_VCC, test_random(&seed));
    kiln_set_sgpr_pair(wave, KILN_EXEC, UINT64_MAX);
    wave->width = test_random(&seed) % 4 ? 64 : 32;
    kiln_lead(wave, 1);
    wave->mode = (uint32_t)test_random(&seed);
}

START_TEST(wider_vectors_give_the_portable_bits)
{
    static kiln_team_row rows[2][12];
    struct kiln_wave waves[] = {{.rows = rows[0]}, {.rows = rows[1]}};
    unsigned compared = 0;
    for (int number = 0; number < KILN_OP_ACCESS_GLOBAL; number++) {
        enum kiln_operation operation = (enum kiln_operation)number;
        kiln_step_function *const variants[] = {kiln_vector_step_portable(operation),
                                                kiln_vector_steps_within(256U << _i)(operation)};
        for (uint8_t round = 0; round < 128 && variants[0]; round++, compared++) {
            const struct kiln_step step = {.result = round % 8 / 2 * 2,
                                           .sources = {0, 2, 4},
                                           .mask_source = KILN_VCC,
                                           .mask_result = KILN_VCC,
                                           .condition = round % 16,
                                           .offset = round % 31 + 1};
            for (int i = 0; i < 2; i++) {
                fill_registers(&waves[i], round, round / 32);
                variants[i](&waves[i], &step);
            }
            if (memcmp(rows[0], rows[1], sizeof *rows) != 0 ||
                kiln_sgpr_pair(&waves[0], KILN_VCC) != kiln_sgpr_pair(&waves[1], KILN_VCC))
                ck_abort_msg("operation %d differs in round %d", operation, round);
        }
    }
    ck_assert_uint_gt(compared, 128 * 150);
}
END_TEST

Suite *test_suite(void)
{
    int wider = (kiln_vector_steps_within(256) != kiln_vector_step_portable) +
                (kiln_vector_steps_within(512) != kiln_vector_steps_within(256));
    if (!wider)
        test_skip("a processor with AVX2");
    Suite *suite = suite_create("variants");
    TCase *tests = tcase_create("variants");
    tcase_add_loop_test(tests, wider_vectors_give_the_portable_bits, 0, wider);
    suite_add_tcase(suite, tests);
    return suite;
}
