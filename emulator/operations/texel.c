#include "emulator/operations/texel.h"

static const kiln_row zeros;

bool kiln_texel_format_init(struct kiln_texel_format *format, struct kiln_format given, uint32_t selects)
{
    static const uint8_t layouts[][KILN_CHANNELS] = {
        [KILN_DATA_8] = {8},
        [KILN_DATA_16] = {16},
        [KILN_DATA_8_8] = {8, 8},
        [KILN_DATA_32] = {32},
        [KILN_DATA_16_16] = {16, 16},
        [KILN_DATA_10_10_10_2] = {2, 10, 10, 10},
        [KILN_DATA_2_10_10_10] = {10, 10, 10, 2},
        [KILN_DATA_8_8_8_8] = {8, 8, 8, 8},
        [KILN_DATA_32_32] = {32, 32},
        [KILN_DATA_16_16_16_16] = {16, 16, 16, 16},
        [KILN_DATA_32_32_32] = {32, 32, 32},
        [KILN_DATA_32_32_32_32] = {32, 32, 32, 32},
        [KILN_DATA_5_6_5] = {5, 6, 5},
        [KILN_DATA_1_5_5_5] = {5, 5, 5, 1},
        [KILN_DATA_5_5_5_1] = {1, 5, 5, 5},
        [KILN_DATA_4_4_4_4] = {4, 4, 4, 4},
        [KILN_DATA_8_24] = {24, 8},
    };
    if (given.data >= KILN_COUNT(layouts) || !layouts[given.data][0])
        return false;
    unsigned bits = 0;
    for (unsigned i = 0; i < KILN_CHANNELS; i++) {
        bits += format->widths[i] = layouts[given.data][i];
        format->selects[i] = selects >> 3 * i & 7;
    }
    format->bytes = (uint8_t)(bits / 8);
    enum kiln_numeric_format number = format->number = given.numeric;

    unsigned width = format->widths[0];
    if (number == KILN_NUMERIC_FLOAT)
        return width == 16 || width == 32;
    if (number == KILN_NUMERIC_SRGB)
        return width == 8;
    return kiln_texels_are_integers(format) || (number < KILN_NUMERIC_UINT && width < 32);
}

/* Alpha is never gamma-encoded. */
static enum kiln_numeric_format number_of(const struct kiln_texel_format *format, unsigned channel)
{
    return format->number == KILN_NUMERIC_SRGB && channel == 3 ? KILN_NUMERIC_UNORM : format->number;
}

static float linear_from_srgb(double value)
{
    return (float)(value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4));
}

static double srgb_from_linear(double value)
{
    return value < 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

#define FILL(expression)                                                                                               \
    KILN_EACH_OF (wave, lane)                                                                                          \
        out[lane] = (uint32_t)(expression);                                                                            \
    break

static void unpack_channel(const struct kiln_wave *wave, enum kiln_numeric_format number, const uint32_t *words,
                           unsigned first, unsigned width, uint32_t *out)
{
    const uint32_t mask = UINT32_MAX >> (32 - width);
    const float unsigned_top = (float)mask, signed_top = (float)KILN_MAX(mask >> 1, 1);
#define UNSIGNED (int32_t)(words[lane] >> first & mask)
#define SIGNED ((int32_t)(words[lane] << (32 - first - width)) >> (32 - width))
    switch (number) {
    case KILN_NUMERIC_UNORM:
        FILL(kiln_f32_bits((float)UNSIGNED / unsigned_top));
    case KILN_NUMERIC_SNORM:
        FILL(kiln_f32_bits(KILN_MAX((float)SIGNED / signed_top, -1)));
    case KILN_NUMERIC_USCALED:
        FILL(kiln_f32_bits((float)UNSIGNED));
    case KILN_NUMERIC_SSCALED:
        FILL(kiln_f32_bits((float)SIGNED));
    case KILN_NUMERIC_UINT:
        FILL(UNSIGNED);
    case KILN_NUMERIC_SINT:
        FILL(SIGNED);
    case KILN_NUMERIC_FLOAT:
        FILL(width == 32 ? words[lane] : kiln_f32_bits(kiln_f32_from_f16(words[lane] >> first)));
    case KILN_NUMERIC_SRGB:
        FILL(kiln_f32_bits(linear_from_srgb(UNSIGNED / 255.0)));
    }
}

static void pack_channel(const struct kiln_wave *wave, enum kiln_numeric_format number, const uint32_t *values,
                         unsigned width, uint32_t *out)
{
    const uint32_t mask = UINT32_MAX >> (32 - width);
    const int32_t top = (int32_t)(mask >> 1);
#define BOUNDED(low, high) kiln_bounded(kiln_f32(values[lane]), (float)(low), (float)(high))
    switch (number) {
    case KILN_NUMERIC_UNORM:
        FILL((int32_t)rintf(BOUNDED(0, 1) * (float)mask));
    case KILN_NUMERIC_SNORM:
        FILL((int32_t)rintf(BOUNDED(-1, 1) * (float)top));
    case KILN_NUMERIC_USCALED:
        FILL((int32_t)BOUNDED(0, mask));
    case KILN_NUMERIC_SSCALED:
        FILL((int32_t)BOUNDED(~top, top));
    case KILN_NUMERIC_UINT:
        FILL(KILN_MIN(values[lane], mask));
    case KILN_NUMERIC_SINT:
        FILL(KILN_MAX(KILN_MIN((int32_t)values[lane], top), ~top));
    case KILN_NUMERIC_FLOAT:
        FILL(width == 32 ? values[lane] : kiln_f16_from_f32(kiln_f32(values[lane])));
    case KILN_NUMERIC_SRGB:
        FILL(rint(srgb_from_linear(BOUNDED(0, 1)) * 255));
    }
}

void kiln_texels_unpack(const struct kiln_wave *wave, const struct kiln_texel_format *format,
                        const struct kiln_texels *words, struct kiln_texels *out_channels)
{
    for (unsigned i = 0, at = 0; i < KILN_CHANNELS && format->widths[i]; at += format->widths[i++])
        unpack_channel(wave, number_of(format, i), words->rows[at / 32], at % 32, format->widths[i],
                       out_channels->rows[i]);
}

static const uint32_t *selected(const struct kiln_wave *wave, const struct kiln_texel_format *format,
                                const struct kiln_texels *channels, unsigned select, uint32_t *spare)
{
    if (select >= KILN_SELECT_CHANNEL && format->widths[select - KILN_SELECT_CHANNEL])
        return channels->rows[select - KILN_SELECT_CHANNEL];
    uint32_t value = select == KILN_SELECT_1 || select == KILN_SELECT_CHANNEL + 3 ? kiln_texel_one(format) : 0;
    KILN_EACH_OF (wave, lane)
        spare[lane] = value;
    return spare;
}

void kiln_texels_return(struct kiln_wave *wave, const struct kiln_step *step, const struct kiln_texel_format *format,
                        const struct kiln_texels *channels)
{
    alignas(64) kiln_row spare, halves;
    bool integers = kiln_texels_are_integers(format);
    for (unsigned i = 0, count = 0; i < KILN_CHANNELS; i++) {
        if (!(step->instruction->dmask >> i & 1))
            continue;
        const uint32_t *values = selected(wave, format, channels, format->selects[i], spare);
        if (!step->instruction->d16) {
            kiln_write_active(wave, step->result + count++, values);
            continue;
        }
        KILN_EACH_OF (wave, lane) {
            uint32_t half = integers ? values[lane] & 0xffff : kiln_f16_from_f32(kiln_f32(values[lane]));
            halves[lane] = count % 2 ? kiln_pack(halves[lane], half) : half;
        }
        kiln_write_active(wave, step->result + count++ / 2, halves);
    }
}

/* The data that DST_SEL would have read from that channel of memory. */
static const uint32_t *data_for(const struct kiln_wave *wave, const struct kiln_step *step,
                                const struct kiln_texel_format *format, unsigned channel, uint32_t *out)
{
    const uint8_t *select = memchr(format->selects, (int)(KILN_SELECT_CHANNEL + channel), KILN_CHANNELS);
    unsigned bit = select ? 1U << (select - format->selects) : 0, dmask = step->instruction->dmask;
    if (!(dmask & bit) && !(select && wave->generation->descriptors->stores_repeat_first_channel))
        return zeros;
    unsigned place = dmask & bit ? kiln_count_ones(dmask & (bit - 1)) : 0;
    if (!step->instruction->d16)
        return wave->rows[step->sources[1] + place];

    const uint32_t *pairs = wave->rows[step->sources[1] + place / 2];
    bool integers = kiln_texels_are_integers(format), is_signed = format->number == KILN_NUMERIC_SINT;
    KILN_EACH_OF (wave, lane) {
        uint32_t half = pairs[lane] >> 16 * (place % 2) & 0xffff;
        out[lane] = is_signed ? (uint32_t)(int16_t)half : integers ? half : kiln_f32_bits(kiln_f32_from_f16(half));
    }
    return out;
}

void kiln_texels_pack(const struct kiln_wave *wave, const struct kiln_step *step,
                      const struct kiln_texel_format *format, struct kiln_texels *out_words)
{
    alignas(64) kiln_row spare, fields;
    for (unsigned i = 0, at = 0; i < KILN_CHANNELS && format->widths[i]; at += format->widths[i++]) {
        uint32_t mask = UINT32_MAX >> (32 - format->widths[i]), *words = out_words->rows[at / 32];
        pack_channel(wave, number_of(format, i), data_for(wave, step, format, i, spare), format->widths[i], fields);
        KILN_EACH_OF (wave, lane)
            words[lane] = (at % 32 ? words[lane] : 0) | (fields[lane] & mask) << at % 32;
    }
}
