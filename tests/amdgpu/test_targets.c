#include "amdgpu/selection.h"
#include "tests/amdgpu/cases.h"
#include "tests/support/scratch.h"

static const char *selected_by(const char *list)
{
    struct kiln_selection selection = {0};
    struct kiln_reason reason;
    struct kiln_text names = {0};
    if (!kiln_selection_add(&selection, list, &reason))
        kiln_text_add(&names, reason.text);
    else
        for (size_t i = 0; i < selection.count; i++)
            kiln_text_printf(&names, "%s%s", i ? " " : "", kiln_target_id_name(selection.items[i].id).text);
    return test_keep(kiln_text_take(&names));
}

static const char *const spellings[][2] = {
    {"GFX906", "gfx906"},
    {" gfx900 , gfx90A,,gfx900", "gfx900 gfx90a"},
    {"gfx906:XNACK-:sramecc+", "gfx906:sramecc+:xnack-"},
    {"amdgcn-amd-amdhsa--gfx90a:xnack+", "gfx90a:xnack+"},
    {"Radeon VII", "gfx906"},
    {"AMD Radeon(TM) RX 7900 XTX", "gfx1100"},
    {"rx7900xtx", "gfx1100"},
    {"navi-21", "gfx1030"},
    {"ellesmere", "gfx803"},
    {"MI300X", "gfx942"},
    {"AMD Radeon 780M Graphics", "gfx1103"},
    {"Radeon RX 580 Series", "gfx803"},
    {"W7900", "gfx1100"},
    {"gfx900  GFX906:xnack- gfx1030", "gfx900 gfx906:xnack- gfx1030"},
    {"gfx 906", "gfx906"},
    {"vega", "gfx900 gfx904 gfx906"},
    {"Navi3x", "gfx1100 gfx1101 gfx1102"},
    {"gfx94X", "gfx940 gfx941 gfx942"},
    {"gfx8", "gfx803 gfx810"},
    {"RDNA4", "gfx1200 gfx1201"},
    {"rdna3.5", "gfx1150 gfx1151 gfx1152 gfx1153"},
    {"cdna", "gfx908 gfx90a gfx940 gfx941 gfx942 gfx950"},
};

START_TEST(a_gpu_is_found_by_any_of_its_names)
{
    ck_assert_str_eq(selected_by(spellings[_i][0]), spellings[_i][1]);
}
END_TEST

START_TEST(a_wrong_name_is_explained)
{
    ck_assert_contains(selected_by("gxf906"), "did you mean \"gfx906\"");
    ck_assert_contains(selected_by("Radeon VIII"), "did you mean \"Radeon VII\"");
    ck_assert_contains(selected_by("gfx960"), "did you mean \"gfx906\"");
    ck_assert_contains(selected_by("906"), "did you mean \"gfx906\"");
    ck_assert_contains(selected_by("rdan3"), "did you mean \"rdna3\"");
    ck_assert_contains(selected_by("RX 7900"), "did you mean \"Radeon RX 7900 XTX\"");
    ck_assert_lacks(selected_by("sm_80"), "did you mean");
    ck_assert_lacks(selected_by("GeForce 4090"), "did you mean");
    ck_assert_contains(selected_by("gfx1030:xnack+"), "gfx1030 has no xnack mode");
    ck_assert_contains(selected_by("gfx906:xnack"), "not a mode");
    ck_assert_contains(selected_by("gfx906:xnack+:xnack-"), "twice");
    ck_assert_contains(selected_by("Radeon"), "unknown target");
}
END_TEST

START_TEST(every_name_in_the_table_means_its_own_row)
{
    for (const struct kiln_target *target = kiln_targets; target < kiln_targets + kiln_target_count; target++) {
        const char *all = test_format("%s,%s,%s", target->code_name, target->board.name, target->other_names);
        ck_assert_str_eq(selected_by(all), target->name);
    }
}
END_TEST

START_TEST(no_row_has_anothers_numbers)
{
    for (const struct kiln_target *gpu = kiln_targets; gpu < kiln_targets + kiln_target_count; gpu++) {
        ck_assert_msg(gpu->generation && !(gpu->flags & KILN_TARGET_GENERIC), "the GPUs do not come first");
        ck_assert_str_eq(kiln_target_of_machine(gpu->elf_machine)->name, gpu->name);
        if (!(gpu->flags & KILN_TARGET_PROTOTYPE))
            ck_assert_str_eq(kiln_target_of_pci_id(gpu->board.pci_id)->name, gpu->name);
        for (size_t i = 0; i < KILN_COUNT(gpu->pci_ids) && gpu->pci_ids[i].first; i++)
            for (uint16_t id = gpu->pci_ids[i].first; id <= gpu->pci_ids[i].last; id++)
                ck_assert_str_eq(kiln_target_of_pci_id(id)->name, gpu->name);
        ck_assert(!gpu->generation->generic || kiln_target_find(gpu->generation->generic));
    }
}
END_TEST

START_TEST(random_lists_are_taken_or_explained)
{
    static const char *const pieces[] = {"gfx9", "06", ":",        "xnack", "+",    "-",
                                         ",",    " ",  "amdhsa--", "rx",    "\xff", "all"};
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        struct kiln_text list = {0};
        for (uint64_t count = test_random(&seed) % 24; count--;)
            kiln_text_add(&list, pieces[test_random(&seed) % KILN_COUNT(pieces)]);
        struct kiln_selection selection = {0};
        struct kiln_reason reason = {""};
        ck_assert(kiln_selection_add(&selection, list.data, &reason) == !*reason.text);
        kiln_text_finish(&list);
    }
}
END_TEST

START_TEST(a_pci_id_gives_its_chips_target)
{
    static const struct {
        uint16_t id;
        const char *target;
    } chips[] = {{0x75a3, "gfx950"},  {0x75b0, "gfx950"},  {0x75b3, "gfx950"},  {0x66a1, "gfx906"},
                 {0x73a5, "gfx1030"}, {0x73a8, "gfx1100"}, {0x73c3, "gfx1031"}, {0x73c5, "gfx1101"},
                 {0x73f0, "gfx1102"}, {0x73ff, "gfx1032"}, {0x7448, "gfx1100"}, {0x7470, "gfx1101"},
                 {0x74a1, "gfx942"},  {0x7551, "gfx1201"}, {0x75a1, "gfx950"}};
    for (size_t i = 0; i < KILN_COUNT(chips); i++)
        ck_assert_str_eq(kiln_target_of_pci_id(chips[i].id)->name, chips[i].target);
    ck_assert_ptr_null(kiln_target_of_pci_id(0x6798));
}
END_TEST

void add_target_cases(Suite *suite)
{
    TCase *names = test_add_case(suite, "targets", a_wrong_name_is_explained, every_name_in_the_table_means_its_own_row,
                                 no_row_has_anothers_numbers, random_lists_are_taken_or_explained,
                                 a_pci_id_gives_its_chips_target);
    tcase_add_loop_test(names, a_gpu_is_found_by_any_of_its_names, 0, KILN_COUNT(spellings));
}
