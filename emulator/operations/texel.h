/* The formats of images and typed buffers, a row of texels at a time. */
#pragma once

#include "emulator/operations/lanes.h"

enum { KILN_CHANNELS = 4 };

struct kiln_texel_format {
    uint8_t bytes;
    uint8_t widths[KILN_CHANNELS]; /* of the channels in memory, from the lowest bit; 0 for one that is absent */
    uint8_t selects[KILN_CHANNELS];
    enum kiln_numeric_format number;
};

/* Either the words of a wave's texels as memory has them, or their channels as floats or integers. */
struct kiln_texels {
    alignas(64) kiln_team_row rows[KILN_CHANNELS]; /* as far apart as registers are */
};

#define kiln_texel_format_init KILN_OF_VARIANT(kiln_texel_format_init)
#define kiln_texels_unpack KILN_OF_VARIANT(kiln_texels_unpack)
#define kiln_texels_return KILN_OF_VARIANT(kiln_texels_return)
#define kiln_texels_pack KILN_OF_VARIANT(kiln_texels_pack)

/* From a descriptor's fields. False for a format that is not implemented. */
bool kiln_texel_format_init(struct kiln_texel_format *format, struct kiln_format given, uint32_t selects);

static inline bool kiln_texels_are_integers(const struct kiln_texel_format *format)
{
    return format->number == KILN_NUMERIC_UINT || format->number == KILN_NUMERIC_SINT;
}

static inline uint32_t kiln_texel_one(const struct kiln_texel_format *format)
{
    return kiln_texels_are_integers(format) ? 1 : kiln_f32_bits(1);
}

/* Fills the channels that the format has, in memory's order. */
void kiln_texels_unpack(const struct kiln_wave *wave, const struct kiln_texel_format *format,
                        const struct kiln_texels *words, struct kiln_texels *out_channels);
/* Writes the step's result from unpacked channels. */
void kiln_texels_return(struct kiln_wave *wave, const struct kiln_step *step, const struct kiln_texel_format *format,
                        const struct kiln_texels *channels);
/* Makes words from the step's data. */
void kiln_texels_pack(const struct kiln_wave *wave, const struct kiln_step *step,
                      const struct kiln_texel_format *format, struct kiln_texels *out_words);
