/*
 * What floats and doubles have in common. float.c includes this once for each, with REAL as the type, BITS as an
 * integer of its size, and PICK choosing between a float's value and a double's. Conditions are joined with & and |
 * because a branch would keep the loop around them from being vectorised.
 */

#define OF_REAL(name) KILN_SUFFIXED(name, REAL)
#define TO_BITS PICK(kiln_f32_bits, kiln_f64_bits)
#define FROM_BITS PICK(kiln_f32, kiln_f64)
#define READ_REAL PICK(READ_F32, READ_F64)
#define MAGNITUDE PICK(fabsf, fabs)
#define FMA PICK(fmaf, fma)
#define FRACTION_BITS PICK(23, 52)
#define QUIET_BIT ((BITS)1 << (FRACTION_BITS - 1))
#define SIGN_BIT ((BITS)1 << PICK(31, 63))
#define SMALLEST_NORMAL PICK(FLT_MIN, DBL_MIN)
#define DIVISION_SCALE PICK(0x1p64F, 0x1p128)

KILN_INLINE int32_t OF_REAL(biased_exponent)(REAL value)
{
    return (int32_t)((TO_BITS(value) & ~SIGN_BIT) >> FRACTION_BITS);
}

KILN_INLINE REAL OF_REAL(quiet)(REAL nan)
{
    return FROM_BITS(TO_BITS(nan) | QUIET_BIT);
}

KILN_INLINE bool OF_REAL(is_signalling)(REAL value)
{
    return KILN_IS_NAN(value) & !(TO_BITS(value) & QUIET_BIT);
}

/* The first NaN source made quiet, or else the negative NaN that the manual gives for invalid operations. */
KILN_INLINE REAL OF_REAL(nan_from)(REAL a, REAL b, REAL c)
{
    return OF_REAL(quiet)(KILN_IS_NAN(a) ? a : KILN_IS_NAN(b) ? b : KILN_IS_NAN(c) ? c : -(REAL)INFINITY);
}

/* `ordered` is the answer when neither is a NaN. */
KILN_INLINE REAL OF_REAL(unless_nan)(REAL a, REAL b, REAL ordered, bool ieee)
{
    REAL result = KILN_IS_NAN(a) ? b : KILN_IS_NAN(b) ? a : ordered;
    result = (ieee & OF_REAL(is_signalling)(b)) ? OF_REAL(quiet)(b) : result;
    return (ieee & OF_REAL(is_signalling)(a)) ? OF_REAL(quiet)(a) : result;
}

/* Equal values can differ only in the sign of zero, and -0 is the lesser. */
KILN_INLINE REAL OF_REAL(minimum)(REAL a, REAL b, bool ieee)
{
    return OF_REAL(unless_nan)(a, b, a == b ? FROM_BITS(TO_BITS(a) | TO_BITS(b)) : KILN_MIN(a, b), ieee);
}

KILN_INLINE REAL OF_REAL(maximum)(REAL a, REAL b, bool ieee)
{
    return OF_REAL(unless_nan)(a, b, a == b ? FROM_BITS(TO_BITS(a) & TO_BITS(b)) : KILN_MAX(a, b), ieee);
}

/* IEEE 754-2019's minimumNumber and maximumNumber, from what the two above give without IEEE mode. */
KILN_INLINE REAL OF_REAL(number_first)(REAL a, REAL ordered)
{
    return KILN_IS_NAN(ordered) ? OF_REAL(quiet)(a) : ordered;
}

/* That standard's minimum and maximum, likewise. A signalling NaN goes before a quiet one. */
KILN_INLINE REAL OF_REAL(nan_first)(REAL a, REAL b, REAL ordered)
{
    REAL nan = OF_REAL(is_signalling)(a) ? a : OF_REAL(is_signalling)(b) ? b : KILN_IS_NAN(a) ? a : b;
    return isunordered(a, b) ? OF_REAL(quiet)(nan) : ordered;
}

KILN_INLINE REAL OF_REAL(clamp)(REAL value, bool nan_is_zero)
{
    return (KILN_IS_NAN(value) & !nan_is_zero) ? value : value > 1 ? 1 : value > 0 ? value : 0;
}

KILN_INLINE REAL OF_REAL(fraction)(REAL value, REAL below_one)
{
    REAL fraction = value - PICK(floorf, floor)(value);
    return fraction > below_one ? below_one : fraction;
}

/* The one bit of V_CMP_CLASS's mask that describes the value. */
KILN_INLINE uint32_t OF_REAL(class)(REAL value, REAL smallest_normal)
{
    REAL size = MAGNITUDE(value);
    uint32_t distance = size == 0 ? 0 : size < smallest_normal ? 1 : size < INFINITY ? 2 : 3;
    uint32_t number = TO_BITS(value) & SIGN_BIT ? 5 - distance : 6 + distance;
    return 1U << (KILN_IS_NAN(value) ? !OF_REAL(is_signalling)(value) : number);
}

/*
 * V_DIV_SCALE, for a `value` that is the numerator or the denominator. The flag says that only one of the two is
 * scaled. The manual asks whether quotients are denormal, but gfx11 and gfx12 were seen to look only at the exponents.
 */
KILN_INLINE REAL OF_REAL(scale_for_division)(REAL value, REAL denominator, REAL numerator, uint32_t *flag)
{
    const REAL up = DIVISION_SCALE, down = 1 / DIVISION_SCALE;
    int32_t above = OF_REAL(biased_exponent)(numerator), below = OF_REAL(biased_exponent)(denominator);
    bool huge_quotient = above - below >= PICK(96, 768), tiny_quotient = below - above >= PICK(96, 768);
    bool tiny_denominator = below == 0, huge_denominator = below >= PICK(253, 2045);
    bool has_zero = (numerator == 0) | (denominator == 0), is_denominator = value == denominator;

    /* From the weakest rule to the strongest. */
    REAL factor = above <= PICK(24, 53) ? up : 1;
    factor = tiny_quotient ? (is_denominator ? 1 : up) : factor;
    factor = huge_denominator ? ((tiny_quotient & !is_denominator) ? 1 : down) : factor;
    factor = tiny_denominator ? up : factor;
    factor = huge_quotient ? (is_denominator ? up : 1) : factor;
    *flag = huge_quotient | tiny_quotient;
    return (has_zero | KILN_IS_NAN(value)) ? OF_REAL(nan_from)(value, 0, 0) : value * factor;
}

/* (a * b + c) / DIVISION_SCALE, rounded once even if it is denormal. `a * b` is a correction, small beside `c`. */
static REAL OF_REAL(scaled_down_sum)(REAL a, REAL b, REAL c)
{
    const REAL tiniest = PICK(FLT_TRUE_MIN, DBL_TRUE_MIN);
    REAL sum = FMA(a, b, c), scaled = sum / DIVISION_SCALE;
    REAL dropped = sum - scaled * DIVISION_SCALE, error = FMA(a, b, c - sum);
    bool false_tie = MAGNITUDE(dropped) == tiniest * DIVISION_SCALE / 2 && error != 0 && (error < 0) == (dropped < 0);
    return false_tie ? scaled + (dropped < 0 ? -tiniest : tiniest) : scaled;
}

/* V_DIV_FMAS. The size of the quotient so far shows which way it was scaled. */
KILN_INLINE REAL OF_REAL(finish_division)(REAL a, REAL b, REAL quotient, bool was_scaled)
{
    REAL result = FMA(a, b, quotient);
    if (was_scaled)
        result = MAGNITUDE(quotient) >= 2 ? result * DIVISION_SCALE : OF_REAL(scaled_down_sum)(a, b, quotient);
    return KILN_IS_NAN(result) ? OF_REAL(nan_from)(a, b, quotient) : result;
}

/* V_DIV_FIXUP. */
KILN_INLINE REAL OF_REAL(fix_quotient)(REAL quotient, REAL denominator, REAL numerator)
{
    REAL above = MAGNITUDE(numerator), below = MAGNITUDE(denominator);
    bool underflows = OF_REAL(biased_exponent)(above) - OF_REAL(biased_exponent)(below) < PICK(-150, -1075);
    bool is_invalid = isunordered(above, below) | ((above == below) & ((above == 0) | (above == INFINITY)));

    /* An overflow on the way leaves a NaN. */
    REAL size = KILN_IS_NAN(quotient) ? INFINITY : MAGNITUDE(quotient);
    size = (underflows | (below == INFINITY) | (above == 0)) ? 0 : size;
    size = ((below == 0) | (above == INFINITY)) ? INFINITY : size;
    REAL result = FROM_BITS(TO_BITS(size) | ((TO_BITS(numerator) ^ TO_BITS(denominator)) & SIGN_BIT));
    return is_invalid ? OF_REAL(nan_from)(numerator, denominator, 0) : result;
}

/* Which NaN the host gives depends on how its compiler ordered the operands, so they are made again. */
__attribute__((noinline)) static void OF_REAL(replace_nans)(const struct kiln_wave *team, const struct kiln_step *step,
                                                            unsigned source_count, size_t start, REAL results[32])
{
    static const uint32_t zeros[KILN_ROW_STRIDE + 32];
    const uint32_t *rows[3] = {zeros, zeros, zeros};
    for (unsigned i = 0; i < source_count; i++)
        rows[i] = kiln_source_row(team, step, i) + start;
    for (size_t lane = 0; lane < 32; lane++) {
        REAL nan = OF_REAL(nan_from)(READ_REAL(rows[0]), READ_REAL(rows[1]), READ_REAL(rows[2]));
        results[lane] = KILN_IS_NAN(results[lane]) ? nan : results[lane];
    }
}

#undef REAL
#undef BITS
#undef PICK
