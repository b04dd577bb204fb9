#include "emulator/operations/transfer.h"

enum { HALF = KILN_LANES / 2, QUARTER = KILN_LANES / 4 };

/* A signed type is named by a negative `size`. */
KILN_INLINE void load_lane(uint32_t *row, const char *place, int size)
{
    if (size == 1 || size == -1) {
        *row = size < 0 ? (uint32_t)*(const int8_t *)place : *(const uint8_t *)place;
    } else if (size == 2 || size == -2) {
        uint16_t half;
        memcpy(&half, place, sizeof half);
        *row = size < 0 ? (uint32_t)(int16_t)half : half;
    } else {
        for (int word = 0; word < size / 4; word++)
            memcpy(row + word * KILN_LANES, place + 4 * word, 4);
    }
}

KILN_INLINE void store_lane(const uint32_t *row, char *place, int size)
{
    for (int at = 0; at < size; at += 4)
        memcpy(place + at, row + at / 4 * KILN_LANES, (size_t)KILN_MIN(size, 4));
}

KILN_INLINE bool have_stride(const uint32_t *offsets, uint32_t count, uint32_t stride)
{
    if (offsets[count - 1] - offsets[0] != stride * (count - 1))
        return false;
    uint32_t differences = 0;
#pragma GCC unroll 1 /* gcc would unroll it first, and then not vectorise it */
    for (uint32_t i = 0; i < count; i++)
        differences |= offsets[i] ^ (offsets[0] + stride * i);
    return !differences;
}

/* Sixteen lanes are often a row of a work-group, and then tend to read one place, or one word after another. */
KILN_INLINE void load_quarter(uint32_t *restrict out, const char *base, const uint32_t *offsets, int size)
{
    if (size == 4 && have_stride(offsets, QUARTER, 4)) {
        memcpy(out, base + offsets[0], QUARTER * sizeof *out);
    } else if (have_stride(offsets, QUARTER, 0)) {
        char bytes[16];
        memcpy(bytes, base + offsets[0], (size_t)(size < 0 ? -size : size));
        for (size_t lane = 0; lane < QUARTER; lane++)
            load_lane(out + lane, bytes, size);
    } else {
        for (size_t lane = 0; lane < QUARTER; lane++)
            load_lane(out + lane, base + offsets[lane], size);
    }
}

/* These two are for half a row. */
KILN_INLINE void load(uint32_t *restrict out, const char *base, const uint32_t *offsets, uint32_t lanes, int size)
{
    if (lanes != UINT32_MAX) {
        for (; lanes; lanes &= lanes - 1)
            load_lane(out + kiln_first_lane(lanes), base + offsets[kiln_first_lane(lanes)], size);
    } else {
        load_quarter(out, base, offsets, size);
        load_quarter(out + QUARTER, base, offsets + QUARTER, size);
    }
}

KILN_INLINE void store(const uint32_t *in, char *restrict base, const uint32_t *offsets, uint32_t lanes, int size)
{
    if (lanes != UINT32_MAX) {
        for (; lanes; lanes &= lanes - 1)
            store_lane(in + kiln_first_lane(lanes), base + offsets[kiln_first_lane(lanes)], size);
    } else if (size == 4 && have_stride(offsets, HALF, 4)) {
        memcpy(base + offsets[0], in, HALF * sizeof *in);
    } else {
        for (size_t lane = 0; lane < HALF; lane++)
            store_lane(in + lane, base + offsets[lane], size);
    }
}

#define SIZED(type, function, row, size)                                                                               \
    case KILN_##type:                                                                                                  \
        for (size_t start = 0; lanes; start += HALF, lanes >>= HALF)                                                   \
            function((row) + start, base, offsets + start, (uint32_t)lanes, size);                                     \
        break;
#define UNSIGNED_TYPES(function, row)                                                                                  \
    SIZED(U8, function, row, 1)                                                                                        \
    SIZED(U16, function, row, 2)                                                                                       \
    SIZED(U32, function, row, 4)                                                                                       \
    SIZED(U64, function, row, 8) SIZED(B96, function, row, 12) SIZED(B128, function, row, 16)

void kiln_transfer(struct kiln_wave *wave, const struct kiln_step *step, char *base, const uint32_t *offsets,
                   uint64_t lanes)
{
    if (step->transfer == KILN_OP_LOAD) {
        switch (step->type) {
            UNSIGNED_TYPES(load, kiln_result_row(wave, step))
            SIZED(I8, load, kiln_result_row(wave, step), -1)
            SIZED(I16, load, kiln_result_row(wave, step), -2)
        default:
            break;
        }
    } else if (step->transfer == KILN_OP_STORE) {
        switch (step->type) {
            UNSIGNED_TYPES(store, kiln_source_row(wave, step, 1))
        default:
            break;
        }
    } else {
        kiln_transfer_atomically(wave, step, base, offsets, lanes);
    }
}
