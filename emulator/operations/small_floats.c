/* "CDNA4" Instruction Set Architecture, section 7.3, and "CDNA3", section 7.2. */
#include "emulator/operations/small_floats.h"

enum { MAX_ELEMENTS = 32 };

/* Where a format keeps what is not a number. */
enum specials { AS_IN_IEEE, NAN_IS_ALL_ONES, NAN_IS_NEGATIVE_ZERO, NO_SPECIALS };

struct format {
    unsigned width, fraction_bits;
    int bias;
    enum specials specials;
};

static struct format format_of(const struct kiln_wave *wave, enum kiln_real_format name)
{
    static const struct format formats[] = {
        [KILN_REAL_F32] = {32, 23, 127, AS_IN_IEEE}, [KILN_REAL_F16] = {16, 10, 15, AS_IN_IEEE},
        [KILN_REAL_BF16] = {16, 7, 127, AS_IN_IEEE}, [KILN_REAL_FP8] = {8, 3, 7, NAN_IS_ALL_ONES},
        [KILN_REAL_BF8] = {8, 2, 15, AS_IN_IEEE},    [KILN_REAL_FP6] = {6, 3, 1, NO_SPECIALS},
        [KILN_REAL_BF6] = {6, 2, 3, NO_SPECIALS},    [KILN_REAL_FP4] = {4, 1, 1, NO_SPECIALS}};
    struct format format = formats[name];
    if (format.width == 8 && wave->generation->fp8_lacks_negative_zero) {
        format.bias++;
        format.specials = NAN_IS_NEGATIVE_ZERO;
    }
    return format;
}

static uint32_t sign_bit(struct format format)
{
    return 1U << (format.width - 1);
}

static uint32_t largest_finite(struct format format)
{
    uint32_t taken = format.specials == AS_IN_IEEE ? 1U << format.fraction_bits : format.specials == NAN_IS_ALL_ONES;
    return sign_bit(format) - 1 - taken;
}

static double decode(struct format format, uint32_t bits)
{
    uint32_t magnitude = bits & (sign_bit(format) - 1), exponent = magnitude >> format.fraction_bits;
    double sign = bits & sign_bit(format) ? -1 : 1;
    if (magnitude > largest_finite(format))
        return copysign(format.specials == AS_IN_IEEE && magnitude == largest_finite(format) + 1 ? INFINITY : NAN,
                        sign);
    if (format.specials == NAN_IS_NEGATIVE_ZERO && sign < 0 && !magnitude)
        return -NAN;
    exponent = KILN_MAX(exponent, 1);
    uint32_t significand = magnitude - ((exponent - 1) << format.fraction_bits);
    return sign * ldexp(significand, (int)exponent - format.bias - (int)format.fraction_bits);
}

double kiln_real_decode(const struct kiln_wave *wave, enum kiln_real_format format, uint32_t bits)
{
    return decode(format_of(wave, format), bits);
}

/* For a finite value that is not negative. Rounds to nearest, or else adds `noise` below the last bit and truncates. */
static uint64_t rounded_magnitude(struct format format, double value, const uint32_t *noise)
{
    int exponent = KILN_MAX(value == 0 ? 1 : ilogb(value) + format.bias, 1);
    double significand = ldexp(value, format.bias + (int)format.fraction_bits - exponent);
    significand = noise ? floor(significand + *noise * 0x1p-32) : rint(significand);
    return ((uint64_t)(exponent - 1) << format.fraction_bits) + (uint64_t)significand;
}

static uint32_t encode(struct format format, double value, const uint32_t *noise, bool saturates)
{
    uint32_t sign = kiln_f64_bits(value) >> 63 ? sign_bit(format) : 0, largest = largest_finite(format);
    uint64_t magnitude = fabs(value) < INFINITY ? rounded_magnitude(format, fabs(value), noise) : UINT64_MAX;
    if (magnitude <= largest)
        return magnitude || format.specials != NAN_IS_NEGATIVE_ZERO ? sign | (uint32_t)magnitude : 0;
    if (format.specials == NO_SPECIALS || (saturates && !KILN_IS_NAN(value)))
        return sign | largest;
    if (format.specials == NAN_IS_NEGATIVE_ZERO)
        return sign_bit(format);
    bool needs_quiet_bit = format.specials == AS_IN_IEEE && KILN_IS_NAN(value);
    return sign | (largest + 1) | (needs_quiet_bit ? 1U << (format.fraction_bits - 1) : 0);
}

uint32_t kiln_real_encode(const struct kiln_wave *wave, enum kiln_real_format format, double value, bool saturates)
{
    return encode(format_of(wave, format), value, NULL, saturates);
}

unsigned kiln_real_width(const struct kiln_wave *wave, enum kiln_real_format format)
{
    return format_of(wave, format).width;
}

int kiln_real_least_exponent(const struct kiln_wave *wave, enum kiln_real_format format)
{
    return 1 - format_of(wave, format).bias;
}

static void convert_lane(struct kiln_wave *wave, const struct kiln_step *step, unsigned lane)
{
    const struct kiln_conversion *how = &step->instruction->opcode->conversion;
    const struct format from = format_of(wave, how->from), to = format_of(wave, how->to);
    unsigned ways = 1U + how->interleaves, next_source = ways;
    uint32_t noise = how->is_stochastic ? kiln_source_row(wave, step, next_source++)[lane] : 0;
    int power = how->is_scaled ? (int)kiln_field(kiln_source_row(wave, step, next_source)[lane], 23, 8) - 127 : 0;
    double scale = power == 128 ? NAN : ldexp(1, to.width < from.width ? -power : power);
    bool limits = wave->mode & KILN_MODE_SATURATES_HALVES;

    uint32_t words[MAX_ELEMENTS + 1] = {0};
    for (unsigned i = 0, at = 0; i < how->count; i++, at += to.width, noise = kiln_next_noise(noise)) {
        double value =
            decode(from, (uint32_t)kiln_element(kiln_source_row(wave, step, i % ways) + lane, i / ways, from.width));
        value = KILN_IS_NAN(value) ? value : value * scale;
        bool saturates = limits && (to.width == 8 || (how->to == KILN_REAL_F16 && fabs(value) < INFINITY));
        uint64_t bits = (uint64_t)encode(to, value, how->is_stochastic ? &noise : NULL, saturates) << at % 32;
        words[at / 32] |= (uint32_t)bits;
        words[at / 32 + 1] = (uint32_t)(bits >> 32);
    }
    for (unsigned i = 0; i < KILN_DIVIDE_UP(how->count * to.width, 32); i++)
        kiln_result_row(wave, step)[i * KILN_ROW_STRIDE + lane] = words[i];
}

static void convert(struct kiln_wave *team, const struct kiln_step *step)
{
    KILN_EACH_WAVE (wave, team) {
        for (unsigned lane = 0; lane < wave->width; lane++)
            convert_lane(wave, step, lane);
    }
}

kiln_step_function *kiln_small_float_step(enum kiln_operation operation)
{
    return operation == KILN_OP_CONVERT ? convert : NULL;
}
