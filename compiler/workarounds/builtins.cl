/*
 * Right versions of the built-ins that the device libraries or LLVM get wrong. builtins.def says which programs need a
 * section. Defining one overload hides clang's others, so a section reaches those by the libraries' own names.
 */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define OVERLOAD __attribute__((overloadable))
#define LIBRARY extern __attribute__((const))
#define INLINE __attribute__((always_inline))
#define RELAXED memory_order_relaxed, memory_scope_device

/* For the layouts that the host's headers give. */
typedef ushort uint16_t;
typedef int int32_t;
typedef uint uint32_t;
typedef ulong uint64_t;

#define VECTORS(form, ...)                                                                                             \
    form(2, __VA_ARGS__) form(3, __VA_ARGS__) form(4, __VA_ARGS__) form(8, __VA_ARGS__) form(16, __VA_ARGS__)
#define WIDTHS(form, ...) form(, __VA_ARGS__) VECTORS(form, __VA_ARGS__)
#define FLOATS(form, ...) form(half, f16, __VA_ARGS__) form(float, f32, __VA_ARGS__) form(double, f64, __VA_ARGS__)

/* The vector forms of a scalar function, by its number of arguments. */
#define BY_LANE(n, R, lane)                                                                                            \
    {                                                                                                                  \
        R##n result = 0;                                                                                               \
        _Pragma("unroll") for (int i = 0; i < n; i++) result[i] = lane;                                                \
        return result;                                                                                                 \
    }
#define UNARY(n, T, name) OVERLOAD T##n name(T##n a) BY_LANE(n, T, name(a[i]))
#define BINARY(n, T, name) OVERLOAD T##n name(T##n a, T##n b) BY_LANE(n, T, name(a[i], b[i]))
#define TERNARY(n, T, name) OVERLOAD T##n name(T##n a, T##n b, T##n c) BY_LANE(n, T, name(a[i], b[i], c[i]))
#define CONVERSION(n, R, T, mode) OVERLOAD R##n convert_##R##n##mode(T##n a) BY_LANE(n, R, convert_##R##mode(a[i]))

/* The library's function, with `corrected` made of its argument `x` and its result `y`. */
#define CORRECT(T, suffix, name, corrected)                                                                            \
    LIBRARY T __ocml_##name##_##suffix(T);                                                                             \
    OVERLOAD T name(T x)                                                                                               \
    {                                                                                                                  \
        T y = __ocml_##name##_##suffix(x);                                                                             \
        return corrected;                                                                                              \
    }                                                                                                                  \
    VECTORS(UNARY, T, name)

/*
 * Integers. The libraries let signed arithmetic overflow, and the optimiser takes it that this never happens.
 * Arithmetic on vectors makes no such promise, so their forms stay unless they call the scalar one.
 */

#ifdef ABS
OVERLOAD uint abs(int a) { return a < 0 ? -(uint)a : (uint)a; }
OVERLOAD ulong abs(long a) { return a < 0 ? -(ulong)a : (ulong)a; }
#endif

#ifdef ABS_DIFF
OVERLOAD uint abs_diff(int a, int b) { return (uint)max(a, b) - (uint)min(a, b); }
OVERLOAD ulong abs_diff(long a, long b) { return (ulong)max(a, b) - (ulong)min(a, b); }
#endif

#ifdef MAD_HI
OVERLOAD int mad_hi(int a, int b, int c) { return (uint)mul_hi(a, b) + (uint)c; }
OVERLOAD long mad_hi(long a, long b, long c) { return (ulong)mul_hi(a, b) + (ulong)c; }
#endif

#ifdef MUL24
OVERLOAD int mul24(int a, int b) { return (uint)(a << 8 >> 8) * (uint)(b << 8 >> 8); }
OVERLOAD int mad24(int a, int b, int c) { return (uint)mul24(a, b) + (uint)c; }
VECTORS(BINARY, int, mul24)
VECTORS(TERNARY, int, mad24)
#endif

#ifdef MAD_SAT
OVERLOAD int mad_sat(int a, int b, int c) { return convert_int_sat((long)a * b + c); }
OVERLOAD long mad_sat(long a, long b, long c)
{
    ulong low = (ulong)a * (ulong)b + (ulong)c;
    long high = mul_hi(a, b) + (c >> 63) + (low < (ulong)c);
    return high == (long)low >> 63 ? (long)low : high < 0 ? LONG_MIN : LONG_MAX;
}
VECTORS(TERNARY, int, mad_sat)
VECTORS(TERNARY, long, mad_sat)
#endif

/* Saturating conversions to signed types. The libraries turn NaN into the lowest value, and overflow a short. */

#define SATURATE_MODE(R, T, Wide, lowest, mode, to_whole)                                                              \
    OVERLOAD R convert_##R##mode(T a)                                                                                  \
    {                                                                                                                  \
        Wide whole = to_whole((Wide)a);                                                                                \
        R from_below = (R)fmax(whole, (Wide)lowest);                                                                   \
        R clamped = whole >= -(Wide)lowest ? ~lowest : from_below;                                                     \
        return whole != whole ? 0 : clamped;                                                                           \
    }                                                                                                                  \
    VECTORS(CONVERSION, R, T, mode)
#define SATURATE_FROM(...)                                                                                             \
    SATURATE_MODE(__VA_ARGS__, _sat, ) SATURATE_MODE(__VA_ARGS__, _sat_rtz, )                                          \
    SATURATE_MODE(__VA_ARGS__, _sat_rte, rint) SATURATE_MODE(__VA_ARGS__, _sat_rtp, ceil)                              \
    SATURATE_MODE(__VA_ARGS__, _sat_rtn, floor)
#define SATURATE(R, lowest)                                                                                            \
    SATURATE_FROM(R, half, float, lowest) SATURATE_FROM(R, float, float, lowest)                                       \
    SATURATE_FROM(R, double, double, lowest)

#ifdef SATURATE_CHAR
SATURATE(char, CHAR_MIN)
#endif
#ifdef SATURATE_SHORT
SATURATE(short, SHRT_MIN)
#endif
#ifdef SATURATE_INT
SATURATE(int, INT_MIN)
#endif
#ifdef SATURATE_LONG
SATURATE(long, LONG_MIN)
#endif

/*
 * Directed roundings of signed integers. The libraries overflow at the lowest value, and 5.2.3 ends the range of a half
 * at 32768. The magnitude is cut to the digits that fit, and then stepped away from zero if the mode asks for that.
 */

#define ROUND_MODE(R, Bits, digits, largest, T, U, mode, is_away)                                                      \
    OVERLOAD R convert_##R##mode(T a)                                                                                  \
    {                                                                                                                  \
        U size = min(a < 0 ? -(U)a : (U)a, (U)largest);                                                                \
        U kept = size & ~((U)-1 >> digits >> clz(size));                                                               \
        R rounded = as_##R((Bits)(as_##Bits((R)kept) + (kept != size && is_away)));                                    \
        return a < 0 ? -rounded : rounded;                                                                             \
    }                                                                                                                  \
    VECTORS(CONVERSION, R, T, mode)
#define ROUND_FROM(...)                                                                                                \
    ROUND_MODE(__VA_ARGS__, _rtz, false) ROUND_MODE(__VA_ARGS__, _rtp, a > 0) ROUND_MODE(__VA_ARGS__, _rtn, a < 0)

#ifdef ROUND_TO_HALF
ROUND_FROM(half, ushort, HALF_MANT_DIG, 65535, short, uint)
ROUND_FROM(half, ushort, HALF_MANT_DIG, 65535, int, uint)
ROUND_FROM(half, ushort, HALF_MANT_DIG, 65535, long, ulong)
#endif
#ifdef ROUND_TO_FLOAT
ROUND_FROM(float, uint, FLT_MANT_DIG, UINT_MAX, int, uint)
ROUND_FROM(float, uint, FLT_MANT_DIG, ULONG_MAX, long, ulong)
#endif
#ifdef ROUND_TO_DOUBLE
ROUND_FROM(double, ulong, DBL_MANT_DIG, ULONG_MAX, long, ulong)
#endif

/* The libraries touch a fourth half. If a private array ends before that one, LLVM drops the whole store. */
#ifdef VSTOREA_HALF3
#define STORE(space, T, mode)                                                                                          \
    OVERLOAD void vstorea_half3##mode(T data, size_t offset, space half *p)                                            \
    {                                                                                                                  \
        vstore_half3##mode(data, 0, p + 4 * offset);                                                                   \
    }
#define STORE_MODES(...)                                                                                               \
    STORE(__VA_ARGS__, ) STORE(__VA_ARGS__, _rte) STORE(__VA_ARGS__, _rtz) STORE(__VA_ARGS__, _rtp)                    \
    STORE(__VA_ARGS__, _rtn)
#define STORES(space) STORE_MODES(space, float3) STORE_MODES(space, double3)
STORES(global) STORES(local) STORES(private) STORES(generic)
#endif

/*
 * LLVM's own simplification of calls is off (switches.def). These are the shortcuts worth having back, where they are
 * right at zeros and infinities too. They have no branch, which would reorder the library's code and cost registers.
 */

#define INLINE_OVERLOAD OVERLOAD __attribute__((always_inline))
#define POWER_VECTOR(n, T, Y, name) INLINE_OVERLOAD T##n name(T##n x, Y##n y) BY_LANE(n, T, name(x[i], y[i]))
#define POWER(T, suffix, Y, name)                                                                                      \
    LIBRARY T __ocml_##name##_##suffix(T, Y);                                                                          \
    INLINE_OVERLOAD T name(T x, Y y)                                                                                   \
    {                                                                                                                  \
        T power = __ocml_##name##_##suffix(x, y), square = x * x, cube = square * x;                                   \
        int is_known = __builtin_constant_p(y);                                                                        \
        power = is_known & y == 1 ? x : power;                                                                         \
        power = is_known & y == 2 ? square : power;                                                                    \
        return is_known & y == 3 ? cube : power;                                                                       \
    }                                                                                                                  \
    VECTORS(POWER_VECTOR, T, Y, name)

#ifdef POW
POWER(half, f16, half, pow) POWER(float, f32, float, pow) POWER(double, f64, double, pow)
#endif
#ifdef POWN
FLOATS(POWER, int, pown)
#endif

/* Results that are off by more than OpenCL allows. */

#ifdef SIN
OVERLOAD half sin(half x)
{
    half cosine;
    return sincos(x, &cosine);
}
VECTORS(UNARY, half, sin)
#endif

#ifdef TAN
OVERLOAD half tan(half x) { return (half)half_tan((float)x); }
VECTORS(UNARY, half, tan)
#endif

#ifdef ATAN2
LIBRARY float __ocml_atan2_f32(float, float);
OVERLOAD half atan2(half y, half x) { return (half)__ocml_atan2_f32(y, x); }
VECTORS(BINARY, half, atan2)
#endif

#ifdef ATAN2PI
LIBRARY float __ocml_atan2pi_f32(float, float);
OVERLOAD half atan2pi(half y, half x) { return (half)__ocml_atan2pi_f32(y, x); }
VECTORS(BINARY, half, atan2pi)
#endif

/*
 * The libraries lose digits of a negative argument, and overflow below -31. This is Stirling's formula from 3 on, with
 * a fitted series, and for a negative argument pi / (sinpi(x) gamma(1 - x)).
 */
#ifdef TGAMMA
LIBRARY float __ocml_sinpi_f32(float);
OVERLOAD float tgamma(float x)
{
    const float root_of_two_pi = 2.5066283f, typical_digamma = 1.4f;
    float size = fabs(x) > 44 ? 44 : fabs(x), shift = size < 3 ? 3 : 0, z = size + shift, r = native_recip(z);
    float series = r * (0.083335f + r * (0.0034470323f - r * 0.002615304f));
    series += typical_digamma * (size - (z - shift)); /* for what z has lost in rounding */
    float root = powr(z, 0.5f * z - 0.25f), rest = root * root_of_two_pi * exp(-z);
    rest += rest * series;

    /* Gamma(z) is root * rest, which may overflow where the result does not. */
    float steps = size < 3 ? size * (size + 3) + 2 : 1;
    if (x < 0) {
        float sine = __ocml_sinpi_f32(x);
        return sine == 0 ? NAN : M_PI_F * steps / root / (sine * (size < 3 ? rest : rest * size));
    }
    return root * rest / (size < 3 ? x * steps : 1);
}
VECTORS(UNARY, float, tgamma)
#endif

/* The libraries divide the angle by 2 pi, and LLVM does so again. */
#ifdef NATIVE_TAN
OVERLOAD float native_tan(float x) { return native_sin(x) * native_recip(native_cos(x)); }
VECTORS(UNARY, float, native_tan)
#endif

/* Older LLVMs, which read only the older libraries, use an instruction that takes a denormal for zero. */
#if defined(SQRT) && __clang_major__ < 19
LIBRARY float __ocml_sqrt_f32(float);
OVERLOAD float sqrt(float x)
{
    bool is_tiny = x < FLT_MIN;
    return __ocml_sqrt_f32(is_tiny ? x * 0x1p32f : x) * (is_tiny ? 0x1p-16f : 1);
}
VECTORS(UNARY, float, sqrt)
#endif

/* The libraries scale short vectors of halves up until their squares overflow. A float holds any such square. */
#ifdef HALF_GEOMETRY
#define GEOMETRY(n)                                                                                                    \
    static half magnitude##n(float##n p) { return (half)sqrt(dot(p, p)); }                                             \
    OVERLOAD half length(half##n p) { return magnitude##n(convert_float##n(p)); }                                      \
    OVERLOAD half distance(half##n p, half##n q) { return magnitude##n(convert_float##n(p) - convert_float##n(q)); }   \
    OVERLOAD half##n normalize(half##n p)                                                                              \
    {                                                                                                                  \
        float##n wide = convert_float##n(p);                                                                           \
        if (any(isinf(wide)))                                                                                          \
            wide = isinf(wide) ? sign(wide) : 0 * wide;                                                                \
        float square = dot(wide, wide);                                                                                \
        return square == 0 ? p : copysign(convert_half##n(wide * rsqrt(square)), p);                                   \
    }
GEOMETRY(2) GEOMETRY(3) GEOMETRY(4)
#endif

/* The special values of OpenCL C's section "Edge Case Behavior": mostly, the sign of a zero. */

#ifdef NORMALIZE
#define NORMALIZE_SCALAR(T, ...)                                                                                       \
    OVERLOAD T normalize(T x) { return isnan(x) ? x : sign(x); }
FLOATS(NORMALIZE_SCALAR)
#endif

#ifdef SINPI
FLOATS(CORRECT, sinpi, y == 0 ? copysign(y, x) : y)
#endif
#ifdef COSPI
FLOATS(CORRECT, cospi, y == 0 ? 0 : y)
#endif
#ifdef EXPM1
FLOATS(CORRECT, expm1, copysign(y, x))
#endif
#ifdef LOG1P
CORRECT(double, f64, log1p, copysign(y, x))
#endif
#ifdef HYPERBOLIC
CORRECT(half, f16, sinh, copysign(y, x))
CORRECT(half, f16, tanh, copysign(y, x))
#endif
#if defined(ROUND) && __clang_major__ < 19
FLOATS(CORRECT, round, copysign(y, x))
#endif

#ifdef NEXTAFTER
#define STEP(T, suffix, Bits)                                                                                          \
    LIBRARY T __ocml_nextafter_##suffix(T, T);                                                                         \
    OVERLOAD T nextafter(T x, T y)                                                                                     \
    {                                                                                                                  \
        T next = __ocml_nextafter_##suffix(x, y);                                                                      \
        return as_##Bits(next) == 0 && as_##Bits(-x) == 1 ? -next : next;                                              \
    }                                                                                                                  \
    VECTORS(BINARY, T, nextafter)
STEP(half, f16, ushort) STEP(float, f32, uint) STEP(double, f64, ulong)
#endif

/* The back end makes one instruction of `rest`, if it is written just so. */
#ifdef FRACT
#define FRACTION_SCALAR(T, below_one)                                                                                  \
    static OVERLOAD T fraction(T x)                                                                                    \
    {                                                                                                                  \
        T bounded = fmin(x - floor(x), below_one), rest = x != x ? x : bounded, zero = copysign((T)0, x);              \
        return x == 0 ? floor(x) : fabs(x) == INFINITY ? zero : rest;                                                  \
    }                                                                                                                  \
    VECTORS(UNARY, T, fraction)
FRACTION_SCALAR(half, 0x1.ffcp-1h) FRACTION_SCALAR(float, 0x1.fffffep-1f) FRACTION_SCALAR(double, 0x1.fffffffffffffp-1)
#define FRACTION(n, T, space)                                                                                          \
    OVERLOAD T##n fract(T##n x, space T##n *whole)                                                                     \
    {                                                                                                                  \
        T##n rest = fraction(x);                                                                                       \
        *whole = floor(x);                                                                                             \
        return rest;                                                                                                   \
    }
#define FRACTIONS(space) WIDTHS(FRACTION, half, space) WIDTHS(FRACTION, float, space) WIDTHS(FRACTION, double, space)
FRACTIONS(global) FRACTIONS(local) FRACTIONS(private) FRACTIONS(generic)
#endif
