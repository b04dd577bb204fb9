/* Image instructions, on descriptors written out from the manual. */
#include "tests/emulator/machine.h"

enum { TEXEL_OFFSET = 1024, WIDTH = 4, HEIGHT = 2, PITCH = 128 };
enum { DATA_32 = 4, DATA_16_16 = 5, DATA_2_10_10_10 = 9, DATA_8_8_8_8 = 10, DATA_5_6_5 = 16 };
enum { UNORM = 0, SNORM = 1, UINT = 4, SINT = 5, FLOAT = 7, SRGB = 9 };
enum { XYZW = 0xfac, ZYXW = 0xf2e, X001 = 0x204, XY01 = 0x22c, XYZ1 = 0x3ac };
enum { TYPE_2D = 9, TYPE_3D = 10, TYPE_2D_ARRAY = 13 };
enum { WRAP = 0, MIRROR = 1, EDGE = 2, BORDER = 6 };

/* The image is in s[4:11] and the sampler in s[12:15]. Words 0-3 of the data are the coordinates, and 4-7 the texel. */
#define ON_TEXEL(instruction)                                                                                          \
    "v_mov_b32 v8, 0\n global_load_dwordx4 v[0:3], v8, s[0:1]\n global_load_dwordx4 v[4:7], v8, s[0:1] "               \
    "offset:16\n" instruction "\n global_store_dwordx4 v8, v[4:7], s[0:1] offset:16\n s_endpgm\n .balign 256\n"

static void describe_image(struct machine *machine, unsigned type, unsigned data, unsigned number, unsigned selects)
{
    uint64_t address = DATA_ADDRESS + TEXEL_OFFSET * sizeof(uint32_t);
    const uint32_t words[] = {(uint32_t)(address >> 8), data << 20 | number << 26, (WIDTH - 1) | (HEIGHT - 1) << 14,
                              selects | type << 28, (type != TYPE_2D) | (PITCH - 1) << 13};
    memcpy(&machine->dispatch.user_sgprs[4], words, sizeof words);
}

START_TEST(formats_load_and_store)
{
    static const struct {
        unsigned data, number, selects;
        uint32_t texel;
        float channels[4];
    } formats[] = {
        {DATA_8_8_8_8, UNORM, XYZW, 0xff003366, {0.4F, 0.2F, 0, 1}},
        {DATA_8_8_8_8, UNORM, ZYXW, 0xff003366, {0, 0.2F, 0.4F, 1}},
        {DATA_8_8_8_8, SNORM, XYZW, 0x00817f00, {0, 1, -1, 0}},
        {DATA_8_8_8_8, SINT, XYZW, 0x807f02ff, {-1, 2, 127, -128}},
        {DATA_8_8_8_8, SRGB, XYZW, 0x33ff00bc, {0.50288646F, 0, 1, 0.2F}},
        {DATA_16_16, UINT, XY01, 0xffff0007, {7, 65535, 0, 1}},
        {DATA_16_16, FLOAT, XY01, 0xc0003800, {0.5F, -2, 0, 1}},
        {DATA_32, FLOAT, X001, 0x40490000, {3.140625F, 0, 0, 1}},
        {DATA_2_10_10_10, UNORM, XYZW, 0xc00ffc00, {0, 1, 0, 1}},
        {DATA_5_6_5, UNORM, XYZ1, 0x07e0, {0, 1, 0, 1}},
    };
    struct machine machine = machine_open(ON_TEXEL("image_load v[4:7], v0, s[4:11] dmask:0xf unorm")
                                              ON_TEXEL("image_store v[4:7], v0, s[4:11] dmask:0xf unorm"));
    uint32_t *texel = &machine.data[TEXEL_OFFSET];
    for (size_t i = 0; i < KILN_COUNT(formats); i++) {
        describe_image(&machine, TYPE_2D, formats[i].data, formats[i].number, formats[i].selects);
        *texel = formats[i].texel;
        machine.dispatch.entry = CODE_ADDRESS;
        machine_run(&machine);
        for (size_t channel = 0; channel < 4; channel++) {
            uint32_t bits = machine.data[4 + channel];
            float value =
                formats[i].number == UINT || formats[i].number == SINT ? (float)(int32_t)bits : kiln_f32(bits);
            ck_assert_float_eq_tol(value, formats[i].channels[channel], 1e-7F);
        }
        *texel = 0;
        machine.dispatch.entry = CODE_ADDRESS + 256;
        machine_run(&machine);
        ck_assert_uint_eq(*texel, formats[i].texel);
    }
    machine_close(&machine);
}
END_TEST

START_TEST(samplers_address_and_filter)
{
    /* The texel at (x, y, z) is 1 + x + 10y + 100z. */
    static const struct {
        unsigned type, mode;
        bool is_normalised, is_linear;
        float coordinates[3], expected;
    } samples[] = {
        {TYPE_2D, EDGE, false, false, {2.9F, 1.1F}, 13},
        {TYPE_2D, EDGE, false, false, {-5, 1e30F}, 11},
        {TYPE_2D, EDGE, false, false, {NAN, 0}, 1},
        {TYPE_2D, BORDER, false, false, {4, 0}, 0},
        {TYPE_2D, WRAP, true, false, {-0.125F, 2.75F}, 14},
        {TYPE_2D, MIRROR, true, false, {1.375F, -0.25F}, 3},
        {TYPE_2D, EDGE, false, true, {1.75F, 1}, 7.25F},
        {TYPE_2D, BORDER, false, true, {4, 0.5F}, 2},
        {TYPE_2D, WRAP, true, true, {0, 0.25F}, 2.5F},
        {TYPE_3D, EDGE, true, true, {0.5F, 0.5F, 0.5F}, 57.5F},
        {TYPE_2D_ARRAY, BORDER, true, true, {0.5F, 0.5F, 7}, 107.5F},
    };
    struct machine machine = machine_open(ON_TEXEL("image_sample_lz v4, v0, s[4:11], s[12:15] dmask:0x1 da"));
    for (int z = 0; z < 2; z++) {
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++)
                machine.data[TEXEL_OFFSET + (z * HEIGHT + y) * PITCH + x] =
                    kiln_f32_bits((float)(1 + x + 10 * y + 100 * z));
        }
    }
    for (size_t i = 0; i < KILN_COUNT(samples); i++) {
        describe_image(&machine, samples[i].type, DATA_32, FLOAT, X001);
        machine.dispatch.user_sgprs[12] = samples[i].mode * 0111 | (samples[i].is_normalised ? 0 : 1U << 15);
        machine.dispatch.user_sgprs[14] = samples[i].is_linear ? 0x500000 : 0;
        memcpy(machine.data, samples[i].coordinates, sizeof samples[i].coordinates);
        machine_run(&machine);
        ck_assert_msg(kiln_f32(machine.data[4]) == samples[i].expected, "sample %zu is %g", i,
                      kiln_f32(machine.data[4]));
    }
    machine_close(&machine);
}
END_TEST

START_TEST(coordinates_and_channels_may_be_halves)
{
    struct machine machine = machine_open(ON_TEXEL("image_load v4, v0, s[4:11] dmask:0x9 unorm a16 d16\n"
                                                   "image_sample_lz v5, v2, s[4:11], s[12:15] dmask:0x1 a16"));
    describe_image(&machine, TYPE_3D, DATA_32, FLOAT, X001);
    machine.data[TEXEL_OFFSET + (HEIGHT + 1) * PITCH + 2] = kiln_f32_bits(-2);
    memcpy(machine.data, (uint16_t[]){2, 1, 1, 0, 0x3900, 0x3a00, 0x3800, 0}, sizeof(uint16_t[8])); /* 5/8, 3/4, 1/2 */
    machine_run(&machine);
    ck_assert_uint_eq(machine.data[4], 0x3c00c000);
    ck_assert_float_eq(kiln_f32(machine.data[5]), -2);
    machine_close(&machine);
}
END_TEST

START_TEST(a_store_outside_the_image_is_dropped_and_an_image_outside_memory_faults)
{
    struct machine machine = machine_open(ON_TEXEL("image_store v4, v0, s[4:11] dmask:0x1 unorm"));
    describe_image(&machine, TYPE_2D, DATA_32, UINT, X001);
    machine.data[0] = WIDTH;
    machine.data[4] = 7;
    machine_run(&machine);
    for (size_t i = TEXEL_OFFSET; i < TEXEL_OFFSET + HEIGHT * PITCH; i++)
        ck_assert_uint_eq(machine.data[i], 0);

    machine.dispatch.user_sgprs[6] |= 1000 << 14;
    machine_run_to_fault(&machine, KILN_EMU_BAD_ADDRESS);
    machine_close(&machine);
}
END_TEST

/* Images of 70 x 3 words, and the word that a store at (2, 1) of the last slice reaches. */
#define GCN_SHAPE DATA_32 << 20 | UINT << 26, 69 | 2 << 14
#define RDNA_SHAPE(format_at) 20 << (format_at) | 1U << 30, 69 >> 2 | 2 << 14
#define KIND(type) (X001 | (uint32_t)(type) << 28)
#define AS_2D "v[0:1], s[4:11] dmask:1 dim:SQ_RSRC_IMG_2D"
#define AS_3D "v[0:2], s[4:11] dmask:1 dim:SQ_RSRC_IMG_3D"
static const struct {
    const char *target, *operands;
    uint32_t words[4]; /* 1 to 4 */
    size_t reached;    /* 0 if the descriptor is refused */
} layouts[] = {
    {"gfx803", "v[0:2], s[4:11] dmask:1 unorm", {GCN_SHAPE, KIND(TYPE_3D) | 8 << 20, 1 | 79 << 13}, 256 + 80 + 2},
    {"gfx803", "v[0:2], s[4:11] dmask:1 unorm", {GCN_SHAPE, KIND(TYPE_3D), 1 | 79 << 13}, 0},
    {"gfx906", "v[0:2], s[4:11] dmask:1 unorm", {GCN_SHAPE, KIND(TYPE_3D), 1 | 191 << 13}, 3 * 192 + 192 + 2},
    {"gfx906", "v[0:2], s[4:11] dmask:1 unorm", {GCN_SHAPE, KIND(TYPE_3D), 1 | 79 << 13}, 0},
    {"gfx1010", AS_2D, {RDNA_SHAPE(20), KIND(TYPE_2D), 191}, 128 + 2},
    {"gfx1030", AS_2D, {RDNA_SHAPE(20), KIND(TYPE_2D), 191}, 192 + 2},
    {"gfx1030", AS_2D, {RDNA_SHAPE(20), KIND(TYPE_2D), 16384 + 191}, 192 + 2},
    {"gfx1100", AS_2D, {RDNA_SHAPE(20), KIND(TYPE_2D), 0}, 128 + 2},
    {"gfx1100", AS_3D, {RDNA_SHAPE(20), KIND(TYPE_3D), 1}, 3 * 128 + 128 + 2},
    {"gfx1100", AS_3D, {RDNA_SHAPE(20), KIND(TYPE_3D) | 27 << 20, 1}, 0},
    {"gfx1201",
     "[v0, v1, v2], s[4:11] dmask:1 dim:SQ_RSRC_IMG_3D",
     {RDNA_SHAPE(17), KIND(TYPE_3D), 1},
     3 * 128 + 96 + 2},
};

START_TEST(each_generation_derives_its_own_pitches)
{
    struct machine machine = machine_open_as(
        layouts[_i].target,
        test_format("v_mov_b32 v0, 2\n v_mov_b32 v1, 1\n v_mov_b32 v2, 1\n image_store v0, %s", layouts[_i].operands));
    machine.dispatch.user_sgprs[4] = (uint32_t)((DATA_ADDRESS + TEXEL_OFFSET * sizeof(uint32_t)) >> 8);
    memcpy(&machine.dispatch.user_sgprs[5], layouts[_i].words, sizeof layouts[_i].words);
    if (layouts[_i].reached) {
        machine_run(&machine);
        ck_assert_uint_eq(machine.data[TEXEL_OFFSET + layouts[_i].reached], 2);
    } else {
        machine_run_to_fault(&machine, KILN_EMU_BAD_INSTRUCTION);
    }
    machine_close(&machine);
}
END_TEST

/* Two records of 8 bytes. Bit N says whether a word is read with the Nth pair of index and offset. */
static const struct {
    const char *target;
    uint32_t check, inside;
} ranges[] = {
    {"gfx803", 0, 0x0},  {"gfx906", 0, 0x7},  {"gfx1030", 0, 0x3},
    {"gfx1030", 1, 0x7}, {"gfx1100", 2, 0xf}, {"gfx1100", 3, 0x0},
};

START_TEST(each_generation_checks_a_buffers_range_in_its_own_way)
{
    static const unsigned places[][2] = {{0, 0}, {1, 4}, {0, 8}, {2, 0}};
    const char *source = "";
    for (size_t i = 0; i < KILN_COUNT(places); i++)
        source =
            test_format("%sv_mov_b32 v0, %u\n v_mov_b32 v1, 1\n buffer_store_dword v1, v0, s[0:3], 0 idxen offset:%u\n",
                        source, places[i][0], places[i][1]);
    struct machine machine = machine_open_as(ranges[_i].target, source);
    machine.dispatch.user_sgprs[1] |= 8 << 16;
    machine.dispatch.user_sgprs[2] = 2;
    machine.dispatch.user_sgprs[3] = 20 << 12 | ranges[_i].check << 28;
    machine_run(&machine);
    for (size_t i = 0; i < KILN_COUNT(places); i++)
        ck_assert_uint_eq(machine.data[2 * places[i][0] + places[i][1] / 4], ranges[_i].inside >> i & 1);
    machine_close(&machine);
}
END_TEST

TCase *image_tests(void)
{
    TCase *tests = tcase_create("images");
    tcase_add_test(tests, formats_load_and_store);
    tcase_add_test(tests, samplers_address_and_filter);
    tcase_add_test(tests, coordinates_and_channels_may_be_halves);
    tcase_add_test(tests, a_store_outside_the_image_is_dropped_and_an_image_outside_memory_faults);
    tcase_add_loop_test(tests, each_generation_derives_its_own_pitches, 0, KILN_COUNT(layouts));
    tcase_add_loop_test(tests, each_generation_checks_a_buffers_range_in_its_own_way, 0, KILN_COUNT(ranges));
    return tests;
}
