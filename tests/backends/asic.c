#include "amdgpu/target.h"
#include "base/macros.h"
#include "tests/support/support.h"

/* Revisions as the kernel reports them for real products, and the chips on either side of a boundary. */
static const struct {
    struct kiln_chip asic;
    const char *target;
} known[] = {
    {{130, 0x51, 0}, "gfx803"},        {{141, 0x02, 0}, "gfx900"},        {{141, 0x14, 0}, "gfx904"},
    {{141, 0x29, 0}, "gfx906"},        {{141, 0x32, 0}, "gfx908"},        {{141, 0x3d, 0}, "gfx90a"},
    {{141, 0x47, 0x090403}, "gfx942"}, {{141, 0x46, 0x090500}, "gfx950"}, {{142, 0x41, 0}, "gfx902"},
    {{142, 0x91, 0}, "gfx90c"},        {{143, 0x02, 0}, "gfx1010"},       {{143, 0x29, 0}, "gfx1030"},
    {{143, 0x32, 0}, "gfx1031"},       {{144, 0x01, 0}, "gfx1033"},       {{145, 0x01, 0}, "gfx1100"},
    {{145, 0x10, 0}, "gfx1102"},       {{145, 0x20, 0}, "gfx1101"},       {{150, 0xc1, 0}, "gfx1151"},
    {{152, 0x51, 0}, "gfx1201"},       {{135, 0x61, 0}, "gfx810"},        {{143, 0x0a, 0}, "gfx1011"},
    {{143, 0x14, 0}, "gfx1012"},       {{143, 0x3c, 0}, "gfx1032"},       {{143, 0x46, 0}, "gfx1034"},
    {{146, 0x01, 0}, "gfx1035"},       {{149, 0x01, 0}, "gfx1036"},       {{148, 0x01, 0}, "gfx1103"},
    {{150, 0x01, 0}, "gfx1150"},       {{152, 0x40, 0}, "gfx1200"},
};

START_TEST(names_a_known_chip)
{
    const struct kiln_target *target = kiln_target_of_chip(known[_i].asic);
    ck_assert_ptr_nonnull(target);
    ck_assert_str_eq(target->name, known[_i].target);
}
END_TEST

START_TEST(guesses_nothing)
{
    ck_assert_ptr_null(kiln_target_of_chip((struct kiln_chip){.family = 120, .revision = 0x28})); /* Hawaii */
    ck_assert_ptr_null(kiln_target_of_chip((struct kiln_chip){.family = 143, .revision = 0x50}));
    ck_assert_ptr_null(kiln_target_of_chip((struct kiln_chip){.family = 141, .revision = 0}));
    ck_assert_ptr_null(kiln_target_of_chip((struct kiln_chip){.family = 141 + 256, .revision = 0x28}));
}
END_TEST

START_TEST(every_target_of_pal_has_a_chip)
{
    for (size_t i = 0; i < kiln_target_count; i++) {
        bool found = !(kiln_targets[i].flags & KILN_TARGET_PAL);
        for (uint32_t id = 0; id < 1 << 16 && !found; id++)
            found =
                kiln_target_of_chip((struct kiln_chip){.family = id >> 8, .revision = id & 0xff}) == &kiln_targets[i];
        ck_assert_msg(found, "no family and revision give %s", kiln_targets[i].name);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("asic");
    TCase *tests = test_add_case(suite, "asic", guesses_nothing, every_target_of_pal_has_a_chip);
    tcase_add_loop_test(tests, names_a_known_chip, 0, KILN_COUNT(known));
    return suite;
}
