#include "emulator/operations/lane_loops.h"

#define MEDIAN(a, b, c) KILN_MAX(KILN_MIN(a, b), KILN_MIN(KILN_MAX(a, b), c))

/* Counts of bits wrap at 32, as the hardware's do. */
KILN_INLINE uint32_t low_bits(size_t count)
{
    return (1U << (count & 31)) - 1;
}

KILN_INLINE uint32_t sign_extend(uint32_t bits, uint32_t width)
{
    uint32_t sign = 1U << (width & 31) >> 1;
    return ((bits & low_bits(width)) ^ sign) - sign;
}

/* The low word of high:low >> count. */
KILN_INLINE uint32_t funnel(uint32_t high, uint32_t low, uint32_t count)
{
    return low >> (count & 31) | high << 1 << (~count & 31);
}

/* Addresses are made with these shifts, and working on the halves saves interleaving the rows. */
struct halves {
    uint32_t low, high;
};

#define LOOP_HALVES(D, A, B, C, expression)                                                                            \
    KILN_EACH_OF_TEAM (team, lane) {                                                                                   \
        const uint32_t a_low = row_a[lane], a_high = row_a[KILN_ROW_STRIDE + lane], b = row_b[lane];                   \
        struct halves result = expression;                                                                             \
        out[lane] = result.low;                                                                                        \
        out[KILN_ROW_STRIDE + lane] = result.high;                                                                     \
    }

KILN_INLINE struct halves shift_left_64(uint32_t low, uint32_t high, uint32_t count)
{
    uint32_t new_low = low << (count & 31), new_high = high << (count & 31) | low >> 1 >> (~count & 31);
    return (struct halves){count & 32 ? 0 : new_low, count & 32 ? new_low : new_high};
}

KILN_INLINE struct halves shift_right_64(uint32_t low, uint32_t high, uint32_t fill, uint32_t count)
{
    uint32_t new_low = funnel(high, low, count), new_high = funnel(fill, high, count);
    return (struct halves){count & 32 ? new_high : new_low, count & 32 ? fill : new_high};
}

KILN_INLINE uint32_t chosen_byte(uint32_t high, uint32_t low, uint32_t selector)
{
    uint32_t byte = (selector & 4 ? high : low) >> 8 * (selector & 3);
    uint32_t sign = -((selector & 2 ? high : low) >> (15 + 16 * (selector & 1)) & 1);
    return (selector < 8 ? byte : selector < 12 ? sign : selector == 12 ? 0 : 0xff) & 0xff;
}

KILN_INLINE uint32_t permute_bytes(uint32_t high, uint32_t low, uint32_t selectors)
{
    return chosen_byte(high, low, selectors & 0xff) | chosen_byte(high, low, selectors >> 8 & 0xff) << 8 |
           chosen_byte(high, low, selectors >> 16 & 0xff) << 16 | chosen_byte(high, low, selectors >> 24) << 24;
}

KILN_INLINE uint32_t leading_zeros(uint32_t bits)
{
    return bits ? (uint32_t)__builtin_clz(bits) : UINT32_MAX;
}

KILN_INLINE uint32_t add_with_carry(uint32_t a, uint32_t b, uint32_t *carry)
{
    uint32_t sum = a + b + *carry;
    *carry = ((a & b) | ((a | b) & ~sum)) >> 31;
    return sum;
}

KILN_INLINE uint32_t subtract_with_borrow(uint32_t a, uint32_t b, uint32_t *borrow)
{
    return ~add_with_carry(~a, b, borrow);
}

/* The flag is bit 64 of the exact sum. */
KILN_INLINE uint64_t add_signed_64(int64_t a, int64_t b, uint32_t *flag)
{
    uint64_t sum = (uint64_t)a + (uint64_t)b;
    *flag = (uint32_t)(((a ^ b) < 0 ? sum : (uint64_t)a) >> 63);
    return sum;
}

KILN_INLINE uint32_t u24(uint32_t bits)
{
    return bits & 0xffffff;
}

KILN_INLINE int32_t i24(uint32_t bits)
{
    return (int32_t)(bits << 8) >> 8;
}

KILN_INLINE uint32_t saturate_u32(uint64_t value)
{
    return (uint32_t)KILN_MIN(value, UINT32_MAX);
}

KILN_INLINE int32_t saturate_i32(int64_t value)
{
    return (int32_t)KILN_MAX(KILN_MIN(value, INT32_MAX), INT32_MIN);
}

KILN_INLINE uint32_t saturate_i16(int32_t value)
{
    return (uint32_t)KILN_MAX(KILN_MIN(value, INT16_MAX), INT16_MIN);
}

KILN_INLINE uint32_t saturate_u8(int32_t value)
{
    return (uint32_t)KILN_MAX(KILN_MIN(value, UINT8_MAX), 0);
}

KILN_INLINE uint32_t saturate_i8(int32_t value)
{
    return (uint8_t)KILN_MAX(KILN_MIN(value, INT8_MAX), INT8_MIN);
}

/* `lane` counts through the whole team. */
#define OWN_LANE (lane & (team->width - 1))

#define LOOP_FIXED(...)                                                                                                \
    const uint32_t fixed = (uint32_t)step->offset;                                                                     \
    LOOP_PLAIN(__VA_ARGS__)

/* For each bit, the one of the table's lowest four that b:c numbers. */
KILN_INLINE uint32_t look_up(uint32_t table, uint32_t b, uint32_t c)
{
    return (~b & ~c & -(table & 1)) | (~b & c & -(table >> 1 & 1)) | (b & ~c & -(table >> 2 & 1)) |
           (b & c & -(table >> 3 & 1));
}

/* With `masked`, an element whose reference is zero does not count. */
KILN_INLINE uint32_t sum_of_differences(uint32_t values, uint32_t references, unsigned width, bool masked)
{
    uint32_t sum = 0;
    for (unsigned at = 0; at < 32; at += width) {
        uint32_t value = values >> at & low_bits(width), reference = references >> at & low_bits(width);
        sum += masked && !reference ? 0 : KILN_MAX(value, reference) - KILN_MIN(value, reference);
    }
    return sum;
}

static uint64_t sliding_differences(uint64_t values, uint32_t references, uint64_t sums, bool masked)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t sum = sum_of_differences((uint32_t)(values >> 8 * i), references, 8, masked) + (sums >> 16 * i);
        result |= (sum & 0xffff) << 16 * i;
    }
    return result;
}

KILN_INLINE uint64_t dot_unsigned(uint32_t a, uint32_t b, unsigned width)
{
    uint64_t sum = 0;
    for (unsigned at = 0; at < 32; at += width)
        sum += (a >> at & low_bits(width)) * (b >> at & low_bits(width));
    return sum;
}

KILN_INLINE int64_t dot_signed(uint32_t a, uint32_t b, unsigned width)
{
    int64_t sum = 0;
    for (unsigned at = 0; at < 32; at += width)
        sum += (int32_t)sign_extend(a >> at, width) * (int32_t)sign_extend(b >> at, width);
    return sum;
}

KILN_INLINE int32_t dot_mixed(uint32_t signed_elements, uint32_t unsigned_elements, unsigned width)
{
    int32_t sum = 0;
    for (unsigned at = 0; at < 32; at += width)
        sum +=
            (int32_t)sign_extend(signed_elements >> at, width) * (int32_t)(unsigned_elements >> at & low_bits(width));
    return sum;
}

#define OPERATION STEP_FUNCTION
#include "emulator/operations/integer.def"
#undef OPERATION

static void broadcast(struct kiln_wave *team, const struct kiln_step *step)
{
    uint32_t *out = kiln_result_row(team, step), width = team->width;
    KILN_EACH_WAVE (wave, team) {
        uint32_t value = *kiln_source_sgprs(wave, step, 0);
        KILN_EACH_OF (wave, lane)
            out[lane] = value;
        out += width;
    }
}

/* MASKED_QUAD_SAD, with a row for each sum. */
static void wide_masked_quad_sad(struct kiln_wave *team, const struct kiln_step *step)
{
    for (size_t lane = 0; lane < team->team_lanes; lane++) {
        uint64_t values = READ_U64(kiln_source_row(team, step, 0));
        uint32_t references = kiln_source_row(team, step, 1)[lane], sums[4];
        for (size_t i = 0; i < KILN_COUNT(sums); i++)
            sums[i] = kiln_source_row(team, step, 2)[i * KILN_ROW_STRIDE + lane] +
                      sum_of_differences((uint32_t)(values >> 8 * i), references, 8, true);
        for (size_t i = 0; i < KILN_COUNT(sums); i++)
            kiln_result_row(team, step)[i * KILN_ROW_STRIDE + lane] = sums[i];
    }
}

kiln_step_function *kiln_integer_step(enum kiln_operation operation)
{
    switch (operation) {
#define OPERATION KILN_STEP_CASE
#include "emulator/operations/integer.def"
#undef OPERATION
    case KILN_OP_WIDE_MASKED_QUAD_SAD:
        return wide_masked_quad_sad;
    case KILN_OP_BROADCAST:
        return broadcast;
    default:
        return NULL;
    }
}
