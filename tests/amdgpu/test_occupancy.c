#include <stdlib.h>

#include "amdgpu/object/occupancy.h"
#include "tests/amdgpu/cases.h"
#include "tests/support/scratch.h"

static const char *const builds[] = {
    "-mcpu=gfx803",  "-mcpu=gfx906",  "-mcpu=gfx908",  "-mcpu=gfx90a",
    "-mcpu=gfx942",  "-mcpu=gfx1010", "-mcpu=gfx1030", "-mcpu=gfx1030 -mwavefrontsize64 -mcumode",
    "-mcpu=gfx1100", "-mcpu=gfx1102", "-mcpu=gfx1150", "-mcpu=gfx1100 -mwavefrontsize64",
    "-mcpu=gfx1101", "-mcpu=gfx1151", "-mcpu=gfx1201", "-mcpu=gfx1200 -mcumode",
};

/* Kernels that claim seeded amounts of each resource. */
static const char *generate_kernels(uint64_t seed)
{
    static const unsigned group_sizes[] = {32, 64, 96, 128, 192, 256, 320, 512, 768, 1024};
    struct kiln_text source = {0};
    for (int i = 0; i < 48; i++) {
        unsigned group = group_sizes[test_random(&seed) % KILN_COUNT(group_sizes)];
        unsigned vgpr = i % 4 < 2 ? (unsigned)(test_random(&seed) % (group <= 256 ? 250 : 60)) : 1;
        unsigned sgpr = i % 4 == 2 ? 60 + (unsigned)(test_random(&seed) % 36) : 1;
        unsigned lds = i % 2 ? 1 + (unsigned)(test_random(&seed) % 16000 >> test_random(&seed) % 4) : 1;
        kiln_text_printf(
            &source,
            "__attribute__((amdgpu_flat_work_group_size(1, %u))) kernel void k%d(int at) {"
            " volatile local int shared[%u]; shared[at] = 0; __asm__ volatile(\"\" ::: \"v%u\", \"s%u\"); }\n",
            group, i, lds, vgpr, sgpr);
    }
    return test_keep(kiln_text_take(&source));
}

START_TEST(occupancy_agrees_with_llvms_remark)
{
    const char *flags = test_format("%s -Rpass-analysis=kernel-resource-usage", builds[_i]);
    struct clang_output output = plain_clang(generate_kernels((uint64_t)_i), flags);
    struct kiln_code_object *object = kiln_code_object_read(output.binary, NULL);
    ck_assert(object && object->kernel_count);

    for (const struct kiln_kernel_info *k = object->kernels; k < object->kernels + object->kernel_count; k++) {
        static const char label[] = "Occupancy [waves/SIMD]: ";
        const char *remarks = strstr(output.log, test_format("Function Name: %s ", k->name));
        ck_assert_ptr_nonnull(remarks);
        unsigned long expected = strtoul(strstr(remarks, label) + strlen(label), NULL, 10);
        uint32_t waves = kiln_occupancy_of(object->target.target, k).waves;
        ck_assert_msg(waves == expected, "%s: %u against LLVM's %lu, with %u VGPRs, %u SGPRs, %u LDS, group %u",
                      builds[_i], waves, expected, k->vgprs, k->sgprs, k->lds_bytes, k->max_group_size);
    }
    kiln_code_object_free(object);
}
END_TEST

START_TEST(the_limit_is_named)
{
    struct kiln_code_object *object =
        kiln_code_object_read(plain_clang("kernel void none() {}\n"
                                          "kernel void vgprs() { __asm__ volatile(\"\" ::: \"v100\"); }\n"
                                          "kernel void sgprs() { __asm__ volatile(\"\" ::: \"s90\"); }\n"
                                          "kernel void lds(int at) { volatile local int a[8000]; a[at] = 0; }\n",
                                          "-mcpu=gfx906")
                                  .binary,
                              NULL);
    ck_assert(object && object->kernel_count == 4);
    for (const struct kiln_kernel_info *k = object->kernels; k < object->kernels + object->kernel_count; k++)
        ck_assert_str_eq(kiln_occupancy_of(object->target.target, k).limit, k->name);
    kiln_code_object_free(object);
}
END_TEST

void add_occupancy_cases(Suite *suite)
{
    TCase *occupancy = test_add_case(suite, "occupancy", the_limit_is_named);
    tcase_add_loop_test(occupancy, occupancy_agrees_with_llvms_remark, 0, KILN_COUNT(builds));
}
