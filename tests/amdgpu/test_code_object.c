#include <stdlib.h>

#include "amdgpu/object/bundle.h"
#include "amdgpu/object/code_object.h"
#include "amdgpu/object/elf.h"
#include "tests/amdgpu/cases.h"
#include "tests/amdgpu/exercise.h"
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
    const char *flags = test_keep(kiln_format("-mcpu=gfx906:xnack- -mcode-object-version=%d", _i));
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
    ck_assert_mem_eq(image + object->kernels->descriptor_address, object->kernels->descriptor, 64);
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

static struct kiln_span bundle_of(struct kiln_span code)
{
    struct kiln_bundle bundle = {.count = 3};
    const char *const targets[] = {"gfx906", "gfx906:xnack-", "gfx906:xnack+"};
    for (size_t i = 0; i < bundle.count; i++) {
        strcpy(bundle.entries[i].target.text, targets[i]);
        bundle.entries[i].code = i == 1 ? code : kiln_span_of(targets[i]);
    }
    struct kiln_text file = {0};
    kiln_bundle_write(&bundle, &file);
    return (struct kiln_span){test_keep(file.data), file.size};
}

START_TEST(a_bundle_gives_the_closest_entry)
{
    struct kiln_span bundle = bundle_of(kiln_span_of("xnack off")), code;
    struct kiln_target_id device = {kiln_target_find("gfx906"), KILN_MODE_ON, KILN_MODE_OFF};
    ck_assert(kiln_bundle_pick(bundle, device, &code, NULL) && kiln_span_is(code, "xnack off"));
    device.xnack = KILN_MODE_ANY;
    ck_assert(kiln_bundle_pick(bundle, device, &code, NULL) && kiln_span_is(code, "gfx906"));

    struct kiln_reason reason;
    ck_assert(!kiln_bundle_pick(bundle, (struct kiln_target_id){.target = kiln_target_find("gfx900")}, &code, &reason));
    ck_assert_str_eq(reason.text, "the bundle has nothing for gfx900; it holds gfx906, gfx906:xnack-, gfx906:xnack+");
}
END_TEST

START_TEST(the_released_bundle_still_opens)
{
    struct kiln_span file, code;
    file.data = test_read(TEST_SOURCE_DIR "/tests/amdgpu/seeds/code_object/saxpy.bundle", &file.size);
    ck_assert(kiln_bundle_pick(file, (struct kiln_target_id){.target = kiln_target_find("gfx1030")}, &code, NULL));
    struct kiln_code_object *object = read_or_fail(code);
    ck_assert_str_eq(object->kernels->name, "saxpy");
    kiln_code_object_free(object);
}
END_TEST

START_TEST(damage_is_read_or_refused)
{
    struct kiln_span code = plain_clang(source, "-mcpu=gfx906:xnack-").binary, whole = _i ? bundle_of(code) : code;
    uint64_t seed = 2;
    int read = 0;
    enum { ROUNDS = 3000 };
    for (int round = 0; round < ROUNDS; round++) {
        size_t size = round % 8 ? whole.size : 1 + test_random(&seed) % whole.size;
        unsigned char *copy = memcpy(malloc(size), whole.data, size);
        for (uint64_t flips = 1 + test_random(&seed) % 4; flips--;)
            copy[test_random(&seed) % size] = (unsigned char)test_random(&seed);
        read += exercise_binary((struct kiln_span){copy, size});
        free(copy);
    }
    ck_assert(read > 0 && read < ROUNDS);
}
END_TEST

void add_code_object_cases(Suite *suite)
{
    TCase *reading = test_add_case(suite, "code objects", placing_relocates_pointers, a_refusal_names_the_defect,
                                   a_bundle_gives_the_closest_entry, the_released_bundle_still_opens);
    tcase_add_loop_test(reading, each_version_gives_its_kernel, 4, 7);
    tcase_add_loop_test(reading, damage_is_read_or_refused, 0, 2);
}
