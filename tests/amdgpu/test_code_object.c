#include <stdlib.h>
#include <unistd.h>

#include "amdgpu/object/code_object.h"
#include "amdgpu/object/elf.h"
#include "tests/amdgpu/cases.h"
#include "tests/support/scratch.h"

static const char source[] = "global int counter = 0x5eed; global int *global where = &counter;\n"
                             "__attribute__((reqd_work_group_size(8, 4, 1), vec_type_hint(float4)))\n"
                             "kernel void k(global const float *restrict in, local long *shared,\n"
                             "              write_only image2d_t image, sampler_t sampler, float4 value)\n"
                             "{ *where++ += (int)shared[0]; }\n";

static struct kiln_code_object *read_or_fail(struct kiln_span binary)
{
    struct kiln_reason reason;
    struct kiln_code_object *object = kiln_code_object_read(binary, &reason);
    ck_assert_msg(object, "%s", reason.text);
    return object;
}

static const char *refusal_of(struct kiln_span binary)
{
    static struct kiln_reason reason;
    ck_assert_ptr_null(kiln_code_object_read(binary, &reason));
    return reason.text;
}

START_TEST(each_version_gives_its_kernel)
{
    const char *flags = test_format("-mcpu=gfx906:xnack- -mcode-object-version=%d", _i);
    struct kiln_code_object *object = read_or_fail(plain_clang(source, flags).binary);
    ck_assert_uint_eq(object->version, (unsigned)_i);
    ck_assert_str_eq(kiln_target_id_name(object->target).text, "gfx906:xnack-");
    ck_assert_uint_eq(object->kernel_count, 1);
    ck_assert_uint_eq(object->variable_bytes, 16);

    const struct kiln_kernel_info *kernel = object->kernels;
    ck_assert_str_eq(kernel->name, "k");
    ck_assert_str_eq(kernel->hinted_vector_type, "float4");
    ck_assert_mem_eq(kernel->required_group, ((uint32_t[]){8, 4, 1}), sizeof kernel->required_group);
    ck_assert_uint_eq(kernel->max_group_size, 32);
    ck_assert_uint_eq(kernel->visible_count, 5);

    const struct kiln_argument_info *a = kernel->arguments;
    ck_assert(a[0].kind == KILN_ARGUMENT_GLOBAL_BUFFER && a[0].is_const && a[0].is_restrict);
    ck_assert(a[1].kind == KILN_ARGUMENT_LOCAL_POINTER && a[1].space == KILN_SPACE_LOCAL && a[1].pointee_align == 8);
    ck_assert(a[2].kind == KILN_ARGUMENT_IMAGE && a[2].access == KILN_ACCESS_WRITE);
    ck_assert(a[3].kind == KILN_ARGUMENT_SAMPLER);
    ck_assert(a[4].kind == KILN_ARGUMENT_BY_VALUE && a[4].offset == 32 && a[4].size == 16);
    ck_assert_str_eq(a[4].name, "value");
    kiln_code_object_free(object);
}
END_TEST

START_TEST(placing_relocates_pointers)
{
    const uint64_t base = UINT64_C(0x7f1200000000);
    struct kiln_code_object *object = read_or_fail(plain_clang(source, "-mcpu=gfx900").binary);
    char *image = test_keep(malloc(kiln_code_object_image_size(object)));
    ck_assert(kiln_code_object_place(object, base, image, NULL));

    struct kiln_elf elf;
    ck_assert(kiln_elf_open(object->elf, &elf, NULL));
    struct kiln_elf_symbols symbols = kiln_elf_symbols_of(&elf, KILN_SHT_SYMTAB);
    uint64_t pointer = 0;
    for (size_t i = 0; i < symbols.count; i++)
        if (strcmp(kiln_elf_symbol_name(&symbols, kiln_elf_symbol_at(&symbols, i)), "where") == 0)
            memcpy(&pointer, image + kiln_elf_symbol_at(&symbols, i).value, sizeof pointer);
    ck_assert_uint_gt(pointer, base);
    ck_assert_mem_eq(image + (pointer - base), &(int){0x5eed}, sizeof(int));
    ck_assert_mem_eq(image + object->kernels->descriptor_address, &object->kernels->descriptor, 64);
    kiln_code_object_free(object);
}
END_TEST

START_TEST(a_refusal_names_the_defect)
{
    struct kiln_span whole = plain_clang(source, "-mcpu=gfx906").binary;
    ck_assert_contains(refusal_of((struct kiln_span){whole.data, whole.size - 1}), "cut short");
    ck_assert_contains(refusal_of(kiln_span_of("kernel void k() {}")), "not an ELF file");
    ck_assert_contains(refusal_of(plain_clang(source, "-mcpu=gfx906 -c").binary), "unlinked");
    ck_assert_contains(refusal_of(plain_clang(source, "-mcpu=gfx802").binary), "gfx802");
}
END_TEST

static struct kiln_span linked(const char *first, const char *second)
{
    const char *flags = "-mcpu=gfx906 -mcode-object-version=4";
    struct kiln_span object = plain_clang(first, test_format("%s -c", flags)).binary;
    test_write_bytes("first.o", object.data, object.size);
    ck_assert_int_eq(chdir(test_path("")), 0);
    return plain_clang(second, test_format("%s first.o", flags)).binary;
}

START_TEST(the_notes_of_linked_objects_are_merged)
{
#define WEAK "__attribute__((weak)) kernel void both() {}"
    struct kiln_code_object *object = read_or_fail(linked("kernel void a() {}" WEAK, WEAK "kernel void b(int n) {}"));
    ck_assert_uint_eq(object->kernel_count, 3);
    ck_assert_str_eq(object->kernels[0].name, "a");
    ck_assert_str_eq(object->kernels[1].name, "both");
    ck_assert_str_eq(object->kernels[2].name, "b");
    ck_assert_uint_eq(object->kernels[2].visible_count, 1);
    kiln_code_object_free(object);
}
END_TEST

START_TEST(a_section_makes_all_groups_uniform)
{
    struct kiln_span plain =
        plain_clang("kernel void a() {} kernel void b() {}", "-mcpu=gfx906 -mcode-object-version=4").binary;
    struct kiln_span marked = objcopy(plain, "--add-section=" KILN_UNIFORM_GROUPS_SECTION "=/dev/null");
    struct kiln_code_object *object = read_or_fail(_i ? marked : plain);
    ck_assert(object->kernels[0].uniform_groups == _i && object->kernels[1].uniform_groups == _i);
    kiln_code_object_free(object);
}
END_TEST

START_TEST(constant_pointers_are_no_variables)
{
    static const char table[] = "constant int a = 1, b = 2; constant int *constant table[] = {&a, &b};"
                                "kernel void k(global int *out) { *out = *table[*out]; }";
    struct kiln_code_object *object = read_or_fail(plain_clang(table, "-mcpu=gfx906").binary);
    ck_assert_uint_eq(object->variable_bytes, 0);
    ck_assert_uint_eq(object->first_variable, UINT64_MAX);
    kiln_code_object_free(object);
}
END_TEST

START_TEST(damage_is_read_or_refused)
{
    exercise_damage(plain_clang(source, "-mcpu=gfx906:xnack-").binary);
}
END_TEST

void add_code_object_cases(Suite *suite)
{
    TCase *reading = test_add_case(suite, "code objects", placing_relocates_pointers, a_refusal_names_the_defect,
                                   the_notes_of_linked_objects_are_merged, constant_pointers_are_no_variables,
                                   damage_is_read_or_refused);
    tcase_add_loop_test(reading, each_version_gives_its_kernel, 4, 7);
    tcase_add_loop_test(reading, a_section_makes_all_groups_uniform, 0, 2);
}
