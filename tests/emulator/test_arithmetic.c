/* Floating point in bulk, against the host's own arithmetic. */
#include <CL/cl_half.h>
#include <inttypes.h>

#include "tests/emulator/awkward.h"
#include "tests/emulator/machine.h"

/* Each work-item has two operands, in v[2:3] and v[4:5], and its answer from v[6:7] replaces the first. */
#define ON_PAIRS(instructions)                                                                                         \
    "v_lshl_add_u32 v0, s16, 6, v0\n v_lshlrev_b32 v0, 4, v0\n global_load_dwordx4 v[2:5], v0, s[0:1]\n"               \
    "v_mov_b32 v7, 0\n" instructions "\n global_store_dwordx2 v0, v[6:7], s[0:1]"

enum { PAIRS = DATA_WORDS / 4, ROUNDS = 48 };

struct pair {
    uint64_t a, b;
};

struct format {
    unsigned fraction_bits, exponent_bits;
};
static const struct format half_format = {10, 5}, float_format = {23, 8}, double_format = {52, 11};

static bool is_nan(uint64_t bits, struct format format)
{
    unsigned width = format.fraction_bits + format.exponent_bits;
    return kiln_field(bits, 0, width) > kiln_field(UINT64_MAX, 0, format.exponent_bits) << format.fraction_bits;
}

static void check_in_bulk(struct machine machine, struct format in, struct format out,
                          uint64_t (*reference)(struct pair, int), int parameter)
{
    static struct pair inputs[PAIRS];
    uint64_t seed = 7;
    machine.dispatch.group_count[0] = PAIRS / 64;
    for (int round = 0; round < ROUNDS; round++) {
        if (round == ROUNDS - 8)
            machine_use_portable_steps(&machine);
        for (size_t i = 0; i < PAIRS; i++) {
            inputs[i].a = awkward_bits(&seed, in.fraction_bits, in.exponent_bits);
            inputs[i].b = awkward_bits(&seed, in.fraction_bits, in.exponent_bits);
        }
        memcpy(machine.data, inputs, sizeof inputs);
        machine_run(&machine);
        for (size_t i = 0; i < PAIRS; i++) {
            uint64_t actual = ((struct pair *)machine.data)[i].a, expected = reference(inputs[i], parameter);
            if (actual != expected && !(is_nan(actual, out) && is_nan(expected, out)))
                ck_abort_msg("0x%" PRIx64 " and 0x%" PRIx64 " gave 0x%" PRIx64 ", not 0x%" PRIx64, inputs[i].a,
                             inputs[i].b, actual, expected);
        }
    }
    machine_close(&machine);
}

static uint64_t quotient(struct pair pair, int is_double)
{
    return is_double ? kiln_f64_bits(kiln_f64(pair.a) / kiln_f64(pair.b))
                     : kiln_f32_bits(kiln_f32((uint32_t)pair.a) / kiln_f32((uint32_t)pair.b));
}

/* These two are the sequences that LLVM emits. */
START_TEST(float_division_is_correctly_rounded)
{
    check_in_bulk(machine_open(ON_PAIRS("v_div_scale_f32 v8, s[2:3], v4, v4, v2\n v_div_scale_f32 v9, vcc, v2, v4, v2\n"
                                        "v_rcp_f32 v10, v8\n v_fma_f32 v11, -v8, v10, 1.0\n"
                                        "v_fma_f32 v10, v11, v10, v10\n v_mul_f32 v11, v9, v10\n"
                                        "v_fma_f32 v12, -v8, v11, v9\n v_fma_f32 v11, v12, v10, v11\n"
                                        "v_fma_f32 v8, -v8, v11, v9\n v_div_fmas_f32 v8, v8, v10, v11\n"
                                        "v_div_fixup_f32 v6, v8, v4, v2")),
                  float_format, float_format, quotient, false);
}
END_TEST

START_TEST(double_division_is_correctly_rounded)
{
    check_in_bulk(machine_open(ON_PAIRS("v_div_scale_f64 v[8:9], s[2:3], v[4:5], v[4:5], v[2:3]\n"
                                        "v_rcp_f64 v[10:11], v[8:9]\n"
                                        ".rept 2\n v_fma_f64 v[12:13], -v[8:9], v[10:11], 1.0\n"
                                        "v_fma_f64 v[10:11], v[10:11], v[12:13], v[10:11]\n .endr\n"
                                        "v_div_scale_f64 v[12:13], vcc, v[2:3], v[4:5], v[2:3]\n"
                                        "v_mul_f64 v[14:15], v[12:13], v[10:11]\n"
                                        "v_fma_f64 v[8:9], -v[8:9], v[14:15], v[12:13]\n"
                                        "v_div_fmas_f64 v[8:9], v[8:9], v[10:11], v[14:15]\n"
                                        "v_div_fixup_f64 v[6:7], v[8:9], v[4:5], v[2:3]")),
                  double_format, double_format, quotient, true);
}
END_TEST

/* In the order of MODE's rounding field. */
static const cl_half_rounding_mode roundings[] = {CL_HALF_RTE, CL_HALF_RTP, CL_HALF_RTN, CL_HALF_RTZ};

static struct machine rounding(struct machine machine, int mode)
{
    machine.dispatch.rsrc1 |= (uint32_t)mode * 5 << 12;
    return machine;
}

static uint64_t narrowed(struct pair pair, int mode)
{
    return cl_half_from_float(kiln_f32((uint32_t)pair.a) * 0x1p-8F, roundings[mode]);
}

START_TEST(floats_narrow_to_halves_in_every_rounding_mode)
{
    struct machine machine = machine_open(ON_PAIRS("v_mul_f32 v2, 0x3b800000, v2\n v_cvt_f16_f32 v6, v2"));
    machine.dispatch.rsrc1 |= (uint32_t)_i << 14;
    check_in_bulk(machine, float_format, half_format, narrowed, _i);
}
END_TEST

/* Khronos' function shifts a sign into an int's top bit, which UBSan objects to. */
static double widened(uint64_t half)
{
    return (half & 0x8000 ? -1.0 : 1.0) * cl_half_to_float((cl_half)(half & 0x7fff));
}

/* A double holds this sum exactly. */
static uint64_t half_fma(struct pair pair, int mode)
{
    double a = widened(pair.a), b = widened(pair.b), sum = a * b + a;
    bool cancels_downward = sum == 0 && roundings[mode] == CL_HALF_RTN && (a != 0 || signbit(a) || signbit(b));
    return cancels_downward ? 0x8000 : cl_half_from_double(sum, roundings[mode]);
}

START_TEST(half_fma_rounds_once_in_every_rounding_mode)
{
    check_in_bulk(rounding(machine_open(ON_PAIRS("v_fma_legacy_f16 v6, v2, v4, v2")), _i), half_format, half_format,
                  half_fma, _i);
}
END_TEST

TCase *arithmetic_tests(void)
{
    TCase *tests = tcase_create("arithmetic");
    tcase_add_test(tests, float_division_is_correctly_rounded);
    tcase_add_test(tests, double_division_is_correctly_rounded);
    tcase_add_loop_test(tests, floats_narrow_to_halves_in_every_rounding_mode, 0, KILN_COUNT(roundings));
    tcase_add_loop_test(tests, half_fma_rounds_once_in_every_rounding_mode, 0, KILN_COUNT(roundings));
    return tests;
}
