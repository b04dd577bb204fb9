#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "amdgpu/object/bundle.h"
#include "amdgpu/object/code_object.h"
#include "tests/amdgpu/cases.h"
#include "tests/support/scratch.h"

enum { ZLIB, ZSTD, VERSIONS = 3 };

static struct kiln_span kept(struct kiln_text *text)
{
    return (struct kiln_span){test_keep(text->data), text->size};
}

/* Each entry holds its own name, but that for gfx906:xnack- holds `code`. */
static struct kiln_span bundle_of(struct kiln_span code)
{
    const char *const targets[] = {"gfx9-generic:xnack+", "gfx906", "gfx906:xnack-", "gfx11-generic", "gfx1101"};
    struct kiln_bundle bundle = {.count = KILN_COUNT(targets)};
    for (size_t i = 0; i < bundle.count; i++) {
        strcpy(bundle.entries[i].target.text, targets[i]);
        bundle.entries[i].code = i == 2 ? code : kiln_span_of(targets[i]);
    }
    struct kiln_text file = {0};
    kiln_bundle_write(&bundle, &file);
    return kept(&file);
}

/* The bundler here writes only one codec and one version, so the others follow "Clang Offload Bundler" in its manual.
 */
static struct kiln_span compressed(struct kiln_span plain, int version, int codec, uint64_t claimed_size)
{
    uLongf size = plain.size + 1024;
    Bytef *packed = test_keep(malloc(size));
    if (codec == ZSTD)
        size = ZSTD_compress(packed, size, plain.data, plain.size, 3);
    else
        ck_assert_int_eq(compress(packed, &size, plain.data, plain.size), Z_OK);

    size_t width = version >= 3 ? 8 : 4;
    struct kiln_text file = {0};
    kiln_text_add(&file, "CCOB");
    kiln_text_append(&file, (uint16_t[]){(uint16_t)version, (uint16_t)codec}, 4);
    if (version >= 2)
        kiln_text_append(&file, &(uint64_t){16 + 2 * width + size}, width);
    kiln_text_append(&file, &claimed_size, width);
    kiln_text_add(&file, "its hash");
    kiln_text_append(&file, packed, size);
    return kept(&file);
}

/* A copy of the device's entry, or the reason why there is none. */
static struct kiln_span pick(struct kiln_span file, const char *device)
{
    struct kiln_target_id id;
    ck_assert(kiln_target_id_parse(device, &id, NULL));
    struct kiln_bundle bundle;
    struct kiln_reason reason;
    struct kiln_span code;
    if (!kiln_bundle_read(file, &bundle, &reason) || !kiln_bundle_pick(&bundle, id, &code, &reason))
        code = kiln_span_of(reason.text);
    struct kiln_text copy = {0};
    kiln_text_append(&copy, code.data, code.size);
    kiln_bundle_finish(&bundle);
    return kept(&copy);
}

static const char *picked(struct kiln_span file, const char *device)
{
    return pick(file, device).data;
}

START_TEST(a_bundle_gives_the_closest_entry)
{
    struct kiln_span bundle = bundle_of(kiln_span_of("xnack off"));
    ck_assert_str_eq(picked(bundle, "gfx906:sramecc+:xnack-"), "xnack off");
    ck_assert_str_eq(picked(bundle, "gfx906:sramecc+"), "gfx906");
    ck_assert_str_eq(picked(bundle, "gfx906:xnack+"), "gfx906");
    ck_assert_str_eq(picked(bundle, "gfx900:xnack+"), "gfx9-generic:xnack+");
    ck_assert_str_eq(picked(bundle, "gfx1101"), "gfx1101");
    ck_assert_str_eq(picked(bundle, "gfx1151"), "gfx11-generic");
    ck_assert_contains(picked(bundle, "gfx900:xnack-"), "has nothing for gfx900:xnack-");
    ck_assert_str_eq(picked(bundle, "gfx908"), "the bundle has nothing for gfx908; it holds gfx9-generic:xnack+, "
                                               "gfx906, gfx906:xnack-, gfx11-generic, gfx1101");
}
END_TEST

START_TEST(the_released_bundle_still_opens)
{
    struct kiln_span file;
    file.data = test_read(TEST_SOURCE_DIR "/tests/amdgpu/seeds/code_object/saxpy.bundle", &file.size);
    struct kiln_code_object *object = kiln_code_object_read(pick(file, "gfx1030"), NULL);
    ck_assert_ptr_nonnull(object);
    ck_assert_str_eq(object->kernels->name, "saxpy");
    kiln_code_object_free(object);
}
END_TEST

START_TEST(clangs_compressed_bundle_opens)
{
    test_expect_exit(0, test_run("clang-offload-bundler-19", "--compress", "--type=o",
                                 "--targets=host-x86_64-unknown-linux-gnu,hipv4-amdgcn-amd-amdhsa--gfx906",
                                 "--input=/dev/null", "--input", test_write("code", "the code"), "--output",
                                 test_path("bundle")));
    struct kiln_span file;
    file.data = test_read(test_path("bundle"), &file.size);
    ck_assert_mem_eq(file.data, "CCOB", 4);
    ck_assert_str_eq(picked(file, "gfx906"), "the code");
}
END_TEST

START_TEST(each_version_and_codec_opens_only_when_whole)
{
    int version = 1 + _i / 2, codec = _i % 2;
    struct kiln_span plain = bundle_of(kiln_span_of("the code")), file = compressed(plain, version, codec, plain.size);
    ck_assert_str_eq(picked(file, "gfx906:xnack-"), "the code");
    while (--file.size >= 4)
        ck_assert_contains(picked(file, "gfx906"), "damaged");
    ck_assert_contains(picked(compressed(plain, version, codec, plain.size - 1), "gfx906"), "damaged");
    ck_assert_contains(picked(compressed(plain, version, codec, plain.size + 1), "gfx906"), "damaged");
    ck_assert_contains(picked(compressed(plain, version, codec, KILN_LARGEST_BINARY + 1), "gfx906"),
                       "limit of 1024 MiB");
    ck_assert_contains(picked(compressed(plain, VERSIONS + 1, codec, plain.size), "gfx906"), "formats 1 to 3");
}
END_TEST

START_TEST(damage_is_read_or_refused)
{
    struct kiln_span plain =
        bundle_of(plain_clang("kernel void k(global int *out) { *out = 1; }", "-mcpu=gfx906:xnack-").binary);
    exercise_damage(_i > ZSTD ? plain : compressed(plain, VERSIONS, _i, plain.size));
}
END_TEST

void add_bundle_cases(Suite *suite)
{
    TCase *bundles = test_add_case(suite, "bundles", a_bundle_gives_the_closest_entry, the_released_bundle_still_opens,
                                   clangs_compressed_bundle_opens);
    tcase_add_loop_test(bundles, each_version_and_codec_opens_only_when_whole, 0, 2 * VERSIONS);
    tcase_add_loop_test(bundles, damage_is_read_or_refused, 0, 3);
}
