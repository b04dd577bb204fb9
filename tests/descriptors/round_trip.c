/* Whatever the codec reads from any bits, it can write so as to read the same again. */
#include "amdgpu/descriptors/codec.h"
#include "amdgpu/target.h"
#include "tests/support/support.h"

enum { ROUNDS = 2000 };

#define SAME(field) (first.field == second.field)
#define SAME_FORMAT (SAME(format.data) && SAME(format.numeric) && SAME(selects))

static bool buffer_survives(const struct kiln_descriptor_layout *layout, const uint32_t *words)
{
    uint32_t again[KILN_BUFFER_WORDS];
    struct kiln_buffer_descriptor first = kiln_buffer_decode(layout, words);
    kiln_buffer_encode(layout, &first, again);
    struct kiln_buffer_descriptor second = kiln_buffer_decode(layout, again);
    uint64_t address;
    bool is_scratch = kiln_scratch_decode(layout, words, &address);
    return SAME(address) && SAME(stride) && SAME(records) && SAME(check) && SAME_FORMAT && SAME(adds_lane) &&
           SAME(interleaved) && SAME(is_volatile_in_cache) && address == first.address &&
           is_scratch == (first.adds_lane && first.interleaved);
}

static bool image_survives(const struct kiln_descriptor_layout *layout, const uint32_t *words)
{
    uint32_t again[KILN_IMAGE_WORDS];
    struct kiln_image_descriptor first = kiln_image_decode(layout, words);
    kiln_image_encode(layout, &first, again);
    struct kiln_image_descriptor second = kiln_image_decode(layout, again);
    return SAME(address) && SAME(type) && SAME_FORMAT && SAME(border_swizzle) && SAME(width) && SAME(height) &&
           SAME(depth) && SAME(pitch) && !second.is_tiled;
}

static bool sampler_survives(const struct kiln_descriptor_layout *layout, const uint32_t *words)
{
    uint32_t again[KILN_SAMPLER_WORDS];
    struct kiln_sampler_descriptor first = kiln_sampler_decode(words);
    kiln_sampler_encode(layout, &first, again);
    struct kiln_sampler_descriptor second = kiln_sampler_decode(again);
    return SAME(clamps[0]) && SAME(clamps[1]) && SAME(clamps[2]) && SAME(border) && SAME(is_unnormalized) &&
           SAME(is_linear) && SAME(truncates_coordinates);
}

START_TEST(random_bits_survive_a_round_trip)
{
    uint64_t seed = 1;
    for (const struct kiln_target *gpu = kiln_targets; gpu < kiln_targets + kiln_target_count; gpu++)
        for (int round = 0; round < ROUNDS; round++) {
            uint32_t words[KILN_IMAGE_WORDS];
            for (size_t i = 0; i < KILN_COUNT(words); i++)
                words[i] = (uint32_t)test_random(&seed);
            const struct kiln_descriptor_layout *layout = gpu->generation->descriptors;
            if (!buffer_survives(layout, words) || !image_survives(layout, words) || !sampler_survives(layout, words))
                ck_abort_msg("%s, round %d", gpu->name, round);
        }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("descriptors");
    test_add_case(suite, "round trip", random_bits_survive_a_round_trip);
    return suite;
}
