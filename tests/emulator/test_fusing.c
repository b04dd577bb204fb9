/* Fused code against the portable steps that it stands for, on random runs. */
#include "emulator/fuse/fuse.h"
#include "emulator/operations/steps.h"
#include "os/memory.h"
#include "tests/support/support.h"

/* More rows than the host has registers, and few enough SGPRs for their uses to clash. */
enum { ROWS = 48, SGPRS = 24, MOST_STEPS = 200, RUNS = 400, LEAST_FUSED_OPERATIONS = 45 };

static const enum kiln_operation operations[] = {
#define OPERATION(name, ...) KILN_OP_##name,
#include "emulator/operations/integer.def"
#undef OPERATION
    KILN_OP_BROADCAST,
    KILN_OP_S_MOVE_32,
};

struct team {
    struct kiln_wave waves[KILN_TEAM_LANES / 32];
    kiln_team_row rows[KILN_ROW_COUNT];
};

static uint32_t below(uint64_t *seed, size_t limit)
{
    return (uint32_t)(test_random(seed) % limit);
}

static uint32_t awkward_word(uint64_t *seed)
{
    static const uint32_t edges[] = {0, 1, 7, 31, 32, 0x7fffffff, 0x80000000, 0xffffff, UINT32_MAX};
    return below(seed, 3) ? (uint32_t)test_random(seed) : edges[below(seed, KILN_COUNT(edges))];
}

static void fill(struct team *team, uint64_t seed, unsigned width)
{
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t lane = 0; lane < KILN_TEAM_LANES; lane++)
            team->rows[row][lane] = awkward_word(&seed);
    }
    for (size_t i = 0; i < KILN_TEAM_LANES / width; i++) {
        struct kiln_wave *wave = &team->waves[i];
        wave->width = width;
        wave->rows = (kiln_team_row *)&team->rows[0][i * width];
        for (size_t sgpr = 0; sgpr < KILN_SGPR_COUNT; sgpr++)
            wave->sgprs[sgpr] = (uint32_t)test_random(&seed);
    }
    kiln_lead(team->waves, 1 + below(&seed, KILN_TEAM_LANES / width));
}

static const uint32_t *constant_row(uint64_t *seed)
{
    static uint32_t rows[64][2 * KILN_ROW_STRIDE];
    uint64_t number = below(seed, KILN_COUNT(rows)), own_seed = number + 1;
    uint32_t value = number < 40 ? (uint32_t)number : awkward_word(&own_seed);
    for (size_t i = 0; i < KILN_COUNT(*rows) && rows[number][i] != value; i++)
        rows[number][i] = value;
    return rows[number];
}

static uint8_t random_mask(uint64_t *seed)
{
    return (uint8_t)(below(seed, 8) ? SGPRS / 2 - 2 + below(seed, SGPRS / 2) : below(seed, 2) ? KILN_EXEC : KILN_NULL);
}

static struct kiln_step random_step(uint64_t *seed, enum kiln_operation operation)
{
    bool is_scalar = operation == KILN_OP_S_MOVE_32;
    struct kiln_step step = {.run = (is_scalar ? kiln_scalar_step : kiln_vector_step_portable)(operation),
                             .operation = operation,
                             .result = (uint16_t)below(seed, is_scalar ? SGPRS / 2 : ROWS - 1),
                             .mask_source = (uint8_t)(random_mask(seed) & (below(seed, 16) ? ~1 : ~0)),
                             .mask_result = (uint8_t)(random_mask(seed) & ~1),
                             .condition = (uint8_t)below(seed, 8),
                             .offset =
                                 (int32_t)(operation == KILN_OP_TRUTH_TABLE ? below(seed, 256) : 1 + below(seed, 31)),
                             .starts_instruction = true,
                             .span = 1};
    step.mask_source = step.mask_source >= KILN_NULL ? KILN_VCC : step.mask_source;
    for (size_t i = 0; i < 3; i++) {
        step.sources[i] = (uint16_t)below(seed, is_scalar || operation == KILN_OP_BROADCAST ? SGPRS / 2 : ROWS - 1);
        step.constants[i] = below(seed, i == 1 ? 2 : 4) ? NULL : constant_row(seed);
    }
    return step;
}

static void run_steps(struct team *team, const struct kiln_step *steps, size_t count)
{
    for (const struct kiln_step *step = steps; step < steps + count; step += step->span)
        step->run(team->waves, step);
    for (size_t i = 0; i < KILN_COUNT(team->waves); i++)
        kiln_set_sgpr_pair(&team->waves[i], KILN_NULL, 0);
}

/* Gives how many of the steps were fused. */
static size_t check_steps(const struct kiln_step *steps, size_t count, uint64_t seed, unsigned width)
{
    static struct team teams[2];
    struct kiln_step fused[MOST_STEPS];
    struct kiln_fused_code code;
    if (!kiln_fuse(memcpy(fused, steps, count * sizeof *steps), count, width, &code))
        return 0;
    for (size_t i = 0; i < 2; i++) {
        fill(&teams[i], seed, width);
        run_steps(&teams[i], i ? fused : steps, count);
    }
    kiln_pages_free(code.pages, code.size);
    bool agree = memcmp(teams[0].rows, teams[1].rows, ROWS * sizeof(kiln_team_row)) == 0;
    for (size_t i = 0; i < KILN_TEAM_LANES / width; i++)
        agree &= memcmp(teams[0].waves[i].sgprs, teams[1].waves[i].sgprs, sizeof teams->waves->sgprs) == 0;
    if (!agree)
        ck_abort_msg("%zu steps that end in operation %d differ", count, steps[count - 1].operation);
    size_t fused_count = 0;
    for (const struct kiln_step *step = fused; step < fused + count; step += step->span)
        fused_count += step->span > 1 ? step->span : 0;
    return fused_count;
}

/* Lists those that were fused. */
static size_t check_each_operation(unsigned width, enum kiln_operation *out_fused)
{
    size_t count = 0;
    uint64_t seed = width;
    for (size_t i = 0; i < KILN_COUNT(operations); i++) {
        size_t fused = 0;
        for (int round = 0; round < 32; round++) {
            const struct kiln_step steps[] = {random_step(&seed, KILN_OP_MOVE), random_step(&seed, operations[i])};
            fused += check_steps(steps, KILN_COUNT(steps), seed, width);
        }
        out_fused[count] = operations[i];
        count += fused != 0;
    }
    return count;
}

START_TEST(operations_alone_and_in_runs_give_the_portable_bits)
{
    const unsigned width = 32U << _i;
    enum kiln_operation fusing[KILN_COUNT(operations)];
    size_t kinds = check_each_operation(width, fusing), total = 0, fused = 0;
    ck_assert_uint_ge(kinds, LEAST_FUSED_OPERATIONS);

    /* The first few are simple enough never to end a run, and only long runs fill the host's registers. */
    uint64_t seed = width;
    for (int run = 0; run < RUNS; run++) {
        struct kiln_step steps[MOST_STEPS];
        size_t count = 2 + below(&seed, MOST_STEPS - 1);
        for (size_t i = 0; i < count; i++)
            steps[i] = random_step(&seed, fusing[below(&seed, run % 2 ? kinds : 15)]);
        fused += check_steps(steps, count, seed, width);
        total += count;
    }
    ck_assert_uint_gt(fused, total * 3 / 4);
}
END_TEST

START_TEST(a_temporary_outlives_a_run_that_ends_within_its_instruction)
{
    uint64_t seed = 1;
    struct kiln_step steps[] = {random_step(&seed, KILN_OP_ADD), random_step(&seed, KILN_OP_MAD_U64),
                                random_step(&seed, KILN_OP_MOVE_64)};
    steps[1].result = steps[2].sources[0] = KILN_VGPR_COUNT;
    steps[2].constants[0] = NULL;
    steps[2].starts_instruction = false;
    ck_assert_uint_eq(check_steps(steps, KILN_COUNT(steps), seed, 64), 2);
}
END_TEST

START_TEST(the_bytes_before_fused_code_can_be_read_as_ubsan_does)
{
    struct kiln_step steps[] = {{.operation = KILN_OP_MOVE, .result = 1, .span = 1},
                                {.operation = KILN_OP_MOVE, .result = 2, .span = 1}};
    struct kiln_fused_code code;
    ck_assert(kiln_fuse(steps, KILN_COUNT(steps), 64, &code));
    ck_assert_uint_ge((uintptr_t)steps->run, (uintptr_t)code.pages + sizeof(uint64_t));
    kiln_pages_free(code.pages, code.size);
}
END_TEST

Suite *test_suite(void)
{
    if (!kiln_host_can_fuse())
        test_skip("a processor with AVX-512");
    Suite *suite = suite_create("fusing");
    TCase *tests = tcase_create("fusing");
    tcase_add_loop_test(tests, operations_alone_and_in_runs_give_the_portable_bits, 0, 2);
    tcase_add_test(tests, a_temporary_outlives_a_run_that_ends_within_its_instruction);
    tcase_add_test(tests, the_bytes_before_fused_code_can_be_read_as_ubsan_does);
    suite_add_tcase(suite, tests);
    return suite;
}
