#include "emulator/operations/transfer.h"

/* So many lanes are often a row of a work-group, and then tend to use one place, or one word after another. */
enum { RUN = 16 };

/* Any 64-bit load or store may be an atomic one, so the compiler must not split it. */
typedef volatile uint64_t unbroken_pair __attribute__((aligned(1), may_alias));

/* The words go `stride` apart. A signed type is named by a negative `size`. */
KILN_INLINE void load_words(uint32_t *words, int stride, const char *place, int size)
{
    if (size == 1 || size == -1) {
        *words = size < 0 ? (uint32_t)*(const int8_t *)place : *(const uint8_t *)place;
    } else if (size == 2 || size == -2) {
        uint16_t half;
        memcpy(&half, place, sizeof half);
        *words = size < 0 ? (uint32_t)(int16_t)half : half;
    } else if (size == 8) {
        uint64_t pair = *(const unbroken_pair *)place;
        words[0] = (uint32_t)pair;
        words[stride] = (uint32_t)(pair >> 32);
    } else {
        for (int word = 0; word < size / 4; word++)
            memcpy(words + word * stride, place + 4 * word, 4);
    }
}

KILN_INLINE void load_lane(uint32_t *row, const char *place, int size)
{
    load_words(row, KILN_ROW_STRIDE, place, size);
}

KILN_INLINE void store_lane(const uint32_t *row, char *place, int size)
{
    if (size == 8) {
        *(unbroken_pair *)place = kiln_join(row[0], row[KILN_ROW_STRIDE]);
        return;
    }
    for (int at = 0; at < size; at += 4)
        memcpy(place + at, row + at / 4 * KILN_ROW_STRIDE, (size_t)KILN_MIN(size, 4));
}

KILN_INLINE bool have_stride(const uint32_t *offsets, uint32_t stride)
{
    uint32_t differences[RUN];
#pragma GCC unroll 1 /* gcc would unroll it first, and then not vectorise it */
    for (uint32_t i = 0; i < RUN; i++)
        differences[i] = offsets[i] ^ (offsets[0] + stride * i);
    return !kiln_nonzero_16(differences);
}

KILN_INLINE void load_run(uint32_t *restrict out, const char *base, const uint32_t *offsets, int size)
{
    if (size == 4 && offsets[0] != offsets[1] && have_stride(offsets, 4)) {
        memcpy(out, base + offsets[0], RUN * sizeof *out);
    } else if (have_stride(offsets, 0)) {
        uint32_t words[4];
        load_words(words, 1, base + offsets[0], size);
        for (int word = 0; word < KILN_MAX(size / 4, 1); word++, out += KILN_ROW_STRIDE) {
            for (size_t lane = 0; lane < RUN; lane++)
                out[lane] = words[word];
        }
    } else {
        for (size_t lane = 0; lane < RUN; lane++)
            load_lane(out + lane, base + offsets[lane], size);
    }
}

KILN_INLINE void store_run(const uint32_t *in, char *restrict base, const uint32_t *offsets, int size)
{
    if (size == 4 && have_stride(offsets, 4)) {
        memcpy(base + offsets[0], in, RUN * sizeof *in);
        return;
    }
    for (size_t lane = 0; lane < RUN; lane++)
        store_lane(in + lane, base + offsets[lane], size);
}

#define UNSIGNED_TYPES(X) X(U8, 1) X(U16, 2) X(U32, 4) X(U64, 8) X(B96, 12) X(B128, 16)
#define LOADED_TYPES(X) UNSIGNED_TYPES(X) X(I8, -1) X(I16, -2)

#define SWITCH_ON_SIZE(TYPES, statement)                                                                               \
    switch (step->type) {                                                                                              \
        TYPES(statement)                                                                                               \
    default:                                                                                                           \
        break;                                                                                                         \
    }

#define LOAD_RUNS(type, size)                                                                                          \
    case KILN_##type:                                                                                                  \
        for (size_t lane = 0; lane < count; lane += RUN)                                                               \
            load_run(out + lane, base, offsets + lane, size);                                                          \
        break;
#define STORE_RUNS(type, size)                                                                                         \
    case KILN_##type:                                                                                                  \
        for (size_t lane = 0; lane < count; lane += RUN)                                                               \
            store_run(in + lane, base, offsets + lane, size);                                                          \
        break;

void kiln_transfer_all(struct kiln_wave *wave, const struct kiln_step *step, char *base, const uint32_t *offsets,
                       size_t count)
{
    const uint32_t *in = kiln_source_row(wave, step, 1);
    uint32_t *out = kiln_result_row(wave, step);
    if (step->transfer == KILN_OP_LOAD)
        SWITCH_ON_SIZE(LOADED_TYPES, LOAD_RUNS)
    else
        SWITCH_ON_SIZE(UNSIGNED_TYPES, STORE_RUNS)
}

#define LOAD_LANES(type, size)                                                                                         \
    case KILN_##type:                                                                                                  \
        for (; lanes; lanes &= lanes - 1)                                                                              \
            load_lane(out + kiln_first_lane(lanes), base + offsets[kiln_first_lane(lanes)], size);                     \
        break;
#define STORE_LANES(type, size)                                                                                        \
    case KILN_##type:                                                                                                  \
        for (; lanes; lanes &= lanes - 1)                                                                              \
            store_lane(in + kiln_first_lane(lanes), base + offsets[kiln_first_lane(lanes)], size);                     \
        break;

void kiln_transfer(struct kiln_wave *wave, const struct kiln_step *step, char *base, const uint32_t *offsets,
                   uint64_t lanes)
{
    const uint32_t *in = kiln_source_row(wave, step, 1);
    uint32_t *out = kiln_result_row(wave, step);
    if (step->transfer != KILN_OP_LOAD && step->transfer != KILN_OP_STORE)
        kiln_transfer_atomically(wave, step, base, offsets, lanes);
    else if (lanes == wave->all_lanes)
        kiln_transfer_all(wave, step, base, offsets, wave->width);
    else if (step->transfer == KILN_OP_LOAD)
        SWITCH_ON_SIZE(LOADED_TYPES, LOAD_LANES)
    else
        SWITCH_ON_SIZE(UNSIGNED_TYPES, STORE_LANES)
}
