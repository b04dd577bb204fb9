/*
 * Images, samplers and typed buffers: "Vega" Instruction Set Architecture, sections 8.1 to 8.4. Only linear
 * images are implemented, with one mip level.
 */
#include "emulator/operations/memory.h"
#include "emulator/operations/texel.h"
#include "emulator/watcher.h"

enum { AXES = 3 };

struct image {
    const struct kiln_step *step;
    const struct kiln_emu_mapping *mapping;
    char *texels;
    uint64_t address;
    struct kiln_texel_format format;
    unsigned axes, filtered_axes;        /* an array's layer is an axis, but is not filtered */
    uint32_t sizes[AXES], strides[AXES]; /* in texels */
};

/* For each lane, a texel's number and a mask that is all ones if it is inside the image. */
struct places {
    alignas(64) uint64_t numbers[KILN_LANES];
    kiln_row inside;
};

static bool refuse_descriptor(struct kiln_wave *wave, const struct kiln_step *step, const char *what, unsigned value)
{
    kiln_wave_fault(wave, step->instruction, kiln_first_lane(kiln_exec(wave)), KILN_EMU_BAD_INSTRUCTION,
                    "used a descriptor with an invalid or unimplemented %s (%u)", what, value);
    return false;
}

static struct kiln_image_descriptor descriptor_of(const struct kiln_wave *wave, const struct kiln_step *step)
{
    return kiln_image_decode(wave->generation->descriptors, &wave->sgprs[step->instruction->resource.number]);
}

static bool read_shape(struct kiln_wave *wave, const struct kiln_step *step, const struct kiln_image_descriptor *given,
                       struct image *image)
{
    enum kiln_image_type type = given->type;
    if (type < KILN_IMAGE_1D || type > KILN_IMAGE_2D_ARRAY || type == KILN_IMAGE_CUBE)
        return refuse_descriptor(wave, step, "image type", type);
    bool has_layers = (type == KILN_IMAGE_1D_ARRAY || type == KILN_IMAGE_2D_ARRAY) && step->instruction->da;
    image->filtered_axes = type == KILN_IMAGE_3D ? 3 : type == KILN_IMAGE_2D || type == KILN_IMAGE_2D_ARRAY ? 2 : 1;
    image->axes = image->filtered_axes + has_layers;
    image->sizes[0] = given->width;
    image->sizes[1] = type == KILN_IMAGE_1D_ARRAY ? given->depth : given->height;
    image->sizes[2] = given->depth;
    return true;
}

/* `unit` is a power of two. */
static uint32_t aligned(uint32_t value, uint32_t unit)
{
    return (value + unit - 1) & -unit;
}

/*
 * As the hardware finds them: from the descriptor's bits and the generation's rules. This shares no code with the
 * runtime's layout of an image, so that a mistake there shows as wrong pixels.
 */
static bool find_strides(struct kiln_wave *wave, const struct kiln_step *step,
                         const struct kiln_image_descriptor *given, struct image *image)
{
    const struct kiln_pitch_rules *rules = &wave->generation->descriptors->pitches;
    unsigned shift = (unsigned)__builtin_ctz(image->format.bytes);
    uint32_t row_unit = rules->row_bytes >> shift;
    uint32_t row = given->pitch > given->width ? given->pitch : aligned(given->width, row_unit);
    if (given->is_tiled)
        return refuse_descriptor(wave, step, "tiling of an image of this type", given->type);
    if (row != aligned(row, row_unit))
        return refuse_descriptor(wave, step, "image pitch", row);
    uint64_t slice = (uint64_t)aligned(row, rules->slice_row_bytes >> shift) * given->height;
    if (slice > INT32_MAX)
        return refuse_descriptor(wave, step, "image height", given->height);
    image->strides[0] = 1;
    image->strides[2] = aligned((uint32_t)slice, rules->slice_pixels);
    image->strides[1] = given->type == KILN_IMAGE_1D_ARRAY ? image->strides[2] : row;
    return true;
}

static bool read_format(struct kiln_wave *wave, const struct kiln_step *step, struct kiln_format given,
                        uint32_t selects, struct kiln_texel_format *out_format)
{
    return kiln_texel_format_init(out_format, given, selects) || refuse_descriptor(wave, step, "format", given.data);
}

/* Checks the whole image once, so that no texel needs checking. False if there is nothing to do. */
static bool open_image(struct kiln_wave *wave, const struct kiln_step *step, bool is_write, struct image *image)
{
    struct kiln_image_descriptor given = descriptor_of(wave, step);
    if (wave->status == KILN_WAVE_FAULTED || !kiln_exec(wave) || !read_shape(wave, step, &given, image) ||
        !read_format(wave, step, given.format, given.selects, &image->format) ||
        !find_strides(wave, step, &given, image))
        return false;
    uint64_t count = 1;
    for (unsigned axis = 0; axis < image->axes; axis++)
        count += (uint64_t)(image->sizes[axis] - 1) * image->strides[axis];

    uint64_t address = given.address, size = count * image->format.bytes;
    const struct kiln_emu_mapping *mapping = kiln_view_find(wave->view, address);
    bool is_mapped = mapping && address - mapping->address + size <= mapping->size;
    if (is_mapped && !(is_write && mapping->read_only)) {
        image->texels = (char *)mapping->host + (address - mapping->address);
        image->address = address;
        image->step = step;
        image->mapping = mapping;
        return true;
    }
    struct kiln_bad_access access = {is_mapped ? KILN_EMU_READ_ONLY : KILN_EMU_BAD_ADDRESS, address, size, is_write};
    kiln_wave_fault_at(wave, step->instruction, kiln_first_lane(kiln_exec(wave)), access);
    return false;
}

static void locate(const struct kiln_wave *wave, const struct image *image, const uint32_t *const coordinates[AXES],
                   struct places *out)
{
    KILN_EACH_OF (wave, lane) {
        out->numbers[lane] = 0;
        out->inside[lane] = UINT32_MAX;
    }
    for (unsigned axis = 0; axis < image->axes; axis++) {
        const uint32_t *along = coordinates[axis], size = image->sizes[axis], stride = image->strides[axis];
        KILN_EACH_OF (wave, lane) {
            out->inside[lane] &= along[lane] < size ? UINT32_MAX : 0;
            out->numbers[lane] =
                (out->numbers[lane] + (uint64_t)along[lane] * stride) & (uint64_t)(int32_t)out->inside[lane];
        }
    }
}

static void locate_sources(const struct kiln_wave *wave, const struct kiln_step *step, const struct image *image,
                           struct places *out)
{
    const uint32_t *x = kiln_source_row(wave, step, 0);
    locate(wave, image, (const uint32_t *[]){x, x + KILN_ROW_STRIDE, x + 2 * KILN_ROW_STRIDE}, out);
}

static void announce(const struct kiln_wave *wave, const struct image *image, const struct places *places,
                     const struct kiln_texels *stored, uint64_t lanes)
{
    alignas(64) kiln_row offsets;
    KILN_EACH_OF (wave, lane)
        offsets[lane] = (uint32_t)places->numbers[lane] * image->format.bytes;
    kiln_announce(wave, &(struct kiln_lane_access){.step = image->step,
                                                   .direction = stored ? KILN_WRITES : KILN_READS,
                                                   .data = stored ? stored->rows[0] : NULL,
                                                   .size = image->format.bytes,
                                                   .lanes = lanes,
                                                   .mapping = image->mapping,
                                                   .start = image->address - image->mapping->address,
                                                   .offsets = offsets,
                                                   .is_texel = true});
}

/* Gives the active lanes whose texels exist. `stored` is NULL for a load. */
static uint64_t observe(const struct kiln_wave *wave, const struct image *image, const struct places *places,
                        const struct kiln_texels *stored)
{
    uint64_t lanes = kiln_exec(wave), bytes = image->format.bytes;
    KILN_EACH_FLAGGED_LANE(lanes, flag &= places->inside[lane]);
    for (uint64_t rest = wave->environment->observe ? lanes : 0; rest; rest &= rest - 1)
        kiln_observe(wave, image->address + places->numbers[kiln_first_lane(rest)] * bytes, bytes,
                     stored ? KILN_EMU_STORE : KILN_EMU_LOAD);
    if (wave->watcher)
        announce(wave, image, places, stored, lanes);
    return lanes;
}

KILN_INLINE void gather(const struct kiln_wave *wave, const char *texels, const struct places *places, size_t bytes,
                        struct kiln_texels *out_words)
{
    for (size_t at = 0; at < bytes; at += 4) {
        KILN_EACH_OF (wave, lane) {
            uint32_t word = 0;
            memcpy(&word, texels + places->numbers[lane] * bytes + at, KILN_MIN(bytes, 4));
            out_words->rows[at / 4][lane] = word & places->inside[lane];
        }
    }
}

static void fetch(const struct kiln_wave *wave, const struct image *image, const struct places *places,
                  enum kiln_border border, struct kiln_texels *out_channels)
{
    struct kiln_texels words;
    if (wave->environment->observe || wave->watcher)
        observe(wave, image, places, NULL);
    if (image->format.bytes == 1)
        gather(wave, image->texels, places, 1, &words);
    else if (image->format.bytes == 2)
        gather(wave, image->texels, places, 2, &words);
    else if (image->format.bytes == 4)
        gather(wave, image->texels, places, 4, &words);
    else
        gather(wave, image->texels, places, image->format.bytes & ~3U, &words);
    kiln_texels_unpack(wave, &image->format, &words, out_channels);

    unsigned first_lit = border == KILN_BORDER_OPAQUE_WHITE   ? 0
                         : border == KILN_BORDER_OPAQUE_BLACK ? 3
                                                              : KILN_CHANNELS;
    uint32_t one = kiln_texel_one(&image->format);
    for (unsigned i = first_lit; i < KILN_CHANNELS && image->format.widths[i]; i++) {
        KILN_EACH_OF (wave, lane)
            out_channels->rows[i][lane] |= one & ~places->inside[lane];
    }
}

static void load(struct kiln_wave *wave, const struct kiln_step *step)
{
    struct image image;
    struct places places;
    struct kiln_texels channels;
    if (!open_image(wave, step, false, &image))
        return;
    locate_sources(wave, step, &image, &places);
    fetch(wave, &image, &places, KILN_BORDER_TRANSPARENT_BLACK, &channels);
    kiln_texels_return(wave, step, &image.format, &channels);
}

KILN_INLINE void scatter(char *texels, const struct places *places, size_t bytes, const struct kiln_texels *words,
                         uint64_t lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        unsigned lane = kiln_first_lane(lanes);
        for (size_t at = 0; at < bytes; at += 4)
            memcpy(texels + places->numbers[lane] * bytes + at, &words->rows[at / 4][lane], KILN_MIN(bytes, 4));
    }
}

static void store(struct kiln_wave *wave, const struct kiln_step *step)
{
    struct image image;
    struct places places;
    struct kiln_texels words;
    if (!open_image(wave, step, true, &image))
        return;
    locate_sources(wave, step, &image, &places);
    kiln_texels_pack(wave, step, &image.format, &words);
    uint64_t lanes = observe(wave, &image, &places, &words);
    if (image.format.bytes == 1)
        scatter(image.texels, &places, 1, &words, lanes);
    else if (image.format.bytes == 2)
        scatter(image.texels, &places, 2, &words, lanes);
    else
        scatter(image.texels, &places, image.format.bytes & ~3U, &words, lanes);
}

/* Along one axis: the texel below each lane's coordinate, the one above it, and the weight of the second. */
struct taps {
    alignas(64) kiln_row texels[2];
    float weights[KILN_LANES];
};

/* Leaves a texel that the border stands for outside 0..size-1. */
static void address(const struct kiln_wave *wave, enum kiln_clamp mode, int32_t size, uint32_t *texels)
{
    if (mode == KILN_CLAMP_WRAP || mode == KILN_CLAMP_MIRROR) {
        int32_t period = mode == KILN_CLAMP_MIRROR ? 2 * size : size;
        KILN_EACH_OF (wave, lane) {
            int32_t texel = (int32_t)texels[lane];
            texel -= (int32_t)floor((double)texel / period) * period;
            texels[lane] = (uint32_t)(texel < size ? texel : period - 1 - texel);
        }
        return;
    }
    int32_t mirrors = mode % 2 ? -1 : 0, margin = mode >= KILN_CLAMP_HALF_BORDER;
    KILN_EACH_OF (wave, lane) {
        int32_t texel = (int32_t)texels[lane];
        texel ^= texel >> 31 & mirrors;
        texels[lane] = (uint32_t)KILN_MAX(KILN_MIN(texel, size - 1 + margin), -margin);
    }
}

/* The texel at `coordinate * scale + bias`, and how far into it that is. */
static void find_taps(const struct kiln_wave *wave, const uint32_t *coordinates, double scale, double bias,
                      struct taps *out)
{
    KILN_EACH_OF (wave, lane) {
        double position = kiln_bounded(kiln_f32(coordinates[lane]), -0x1p30F, 0x1p30F) * scale + bias;
        position = KILN_MAX(KILN_MIN(position, 0x1p30), -0x1p30);
        out->texels[0][lane] = (uint32_t)(int32_t)floor(position);
        out->texels[1][lane] = out->texels[0][lane] + 1;
        out->weights[lane] = (float)(position - floor(position));
    }
}

/*
 * Normalised coordinates in texels, rounded as OpenCL's formulas round them. With more precision than that, a sample
 * at a texel's centre would take a trace of its neighbour.
 */
static void scale_for_filter(const struct kiln_wave *wave, const uint32_t *coordinates, enum kiln_clamp mode,
                             uint32_t size, uint32_t *out)
{
    KILN_EACH_OF (wave, lane) {
        float s = kiln_bounded(kiln_f32(coordinates[lane]), -0x1p30F, 0x1p30F);
        s = mode == KILN_CLAMP_WRAP     ? s - floorf(s)
            : mode == KILN_CLAMP_MIRROR ? fabsf(s - 2 * floorf(s / 2 + 0.5F))
                                        : s;
        out[lane] = kiln_f32_bits(s * (float)size);
    }
}

/* A texel with no weight adds nothing, even if it is infinite. */
static void add_weighted(const struct kiln_wave *wave, const struct kiln_texel_format *format,
                         const struct kiln_texels *channels, const float *weights, struct kiln_texels *sums)
{
    for (unsigned i = 0; i < KILN_CHANNELS && format->widths[i]; i++) {
        KILN_EACH_OF (wave, lane) {
            float part = weights[lane] * kiln_f32(channels->rows[i][lane]);
            float sum = kiln_f32(sums->rows[i][lane]) + (weights[lane] == 0 ? 0 : part);
            sums->rows[i][lane] = kiln_f32_bits(KILN_IS_NAN(sum) ? NAN : sum);
        }
    }
}

/* Bit N of `corner` chooses the tap on axis N. */
static void fetch_corner(const struct kiln_wave *wave, const struct image *image, const struct taps *taps,
                         unsigned corner, enum kiln_border border, struct kiln_texels *out_channels)
{
    struct places places;
    const uint32_t *coordinates[AXES];
    for (unsigned axis = 0; axis < AXES; axis++)
        coordinates[axis] = taps[axis].texels[corner >> axis & 1];
    locate(wave, image, coordinates, &places);
    fetch(wave, image, &places, border, out_channels);
}

static void interpolate(const struct kiln_wave *wave, const struct image *image, const struct taps *taps,
                        enum kiln_border border, struct kiln_texels *out_channels)
{
    for (unsigned i = 0; i < KILN_CHANNELS; i++)
        memset(out_channels->rows[i], 0, sizeof(kiln_row));
    for (unsigned corner = 0; corner < 1U << image->filtered_axes; corner++) {
        struct kiln_texels channels;
        float weights[KILN_LANES];
        KILN_EACH_OF (wave, lane)
            weights[lane] = 1;
        for (unsigned axis = 0; axis < image->filtered_axes; axis++) {
            KILN_EACH_OF (wave, lane)
                weights[lane] *= corner >> axis & 1 ? taps[axis].weights[lane] : 1 - taps[axis].weights[lane];
        }
        fetch_corner(wave, image, taps, corner, border, &channels);
        add_weighted(wave, &image->format, &channels, weights, out_channels);
    }
}

static void sample(struct kiln_wave *wave, const struct kiln_step *step)
{
    struct image image;
    if (!open_image(wave, step, false, &image))
        return;
    struct kiln_sampler_descriptor sampler = kiln_sampler_decode(&wave->sgprs[step->instruction->auxiliary.number]);
    bool is_normalised = !sampler.is_unnormalized && !step->instruction->unorm;
    bool is_linear = sampler.is_linear && !kiln_texels_are_integers(&image.format);
    /*
     * Unless TRUNC_COORD is set, the hardware rounds to 1/256 of a texel before it picks the nearest. AMD's device
     * library counts on that: it passes texel * (1 / size), which may fall just short of the texel's edge.
     */
    double bias = is_linear ? -0.5 : sampler.truncates_coordinates ? 0 : 0x1p-9;

    struct taps taps[AXES];
    for (unsigned axis = 0; axis < image.axes; axis++) {
        bool is_layer = axis == image.filtered_axes;
        enum kiln_clamp mode = is_layer ? KILN_CLAMP_EDGE : sampler.clamps[axis];
        const uint32_t *coordinates = wave->rows[step->sources[0] + axis];
        uint32_t scale = is_normalised && !is_layer ? image.sizes[axis] : 1;
        if (is_linear && scale != 1) {
            alignas(64) kiln_row scaled;
            scale_for_filter(wave, coordinates, mode, scale, scaled);
            find_taps(wave, scaled, 1, bias, &taps[axis]);
        } else {
            find_taps(wave, coordinates, scale, is_layer ? 0.5 : bias, &taps[axis]);
        }
        for (unsigned tap = 0; tap <= is_linear; tap++)
            address(wave, mode, (int32_t)image.sizes[axis], taps[axis].texels[tap]);
    }
    struct kiln_texels channels;
    if (is_linear)
        interpolate(wave, &image, taps, sampler.border, &channels);
    else
        fetch_corner(wave, &image, taps, 0, sampler.border, &channels);
    kiln_texels_return(wave, step, &image.format, &channels);
}

static void measure(struct kiln_wave *wave, const struct kiln_step *step)
{
    struct image image;
    struct kiln_image_descriptor given = descriptor_of(wave, step);
    if (!read_shape(wave, step, &given, &image))
        return;
    const struct kiln_texel_format format = {16, {32, 32, 32, 32}, {4, 5, 6, 7}, KILN_NUMERIC_UINT};
    struct kiln_texels sizes;
    for (unsigned i = 0; i < KILN_CHANNELS; i++) {
        KILN_EACH_OF (wave, lane)
            sizes.rows[i][lane] = i < AXES ? image.sizes[i] : 1;
    }
    kiln_texels_return(wave, step, &format, &sizes);
}

/* An untyped access of the texel's size, through spare rows. */
static void access_typed_buffer(struct kiln_wave *wave, const struct kiln_step *step)
{
    static const enum kiln_type types[] = {
        [1] = KILN_U8, [2] = KILN_U16, [4] = KILN_U32, [8] = KILN_U64, [12] = KILN_B96, [16] = KILN_B128};
    struct kiln_buffer_descriptor buffer = kiln_buffer_of(wave, step->instruction);
    struct kiln_texel_format format;
    if (!read_format(wave, step, buffer.format, buffer.selects, &format))
        return;
    struct kiln_texels *staging = (struct kiln_texels *)(wave->rows + KILN_FIRST_SPARE_ROW), channels;
    struct kiln_step untyped = *step;
    untyped.type = types[format.bytes];
    untyped.transfer = step->transfer == KILN_OP_LOAD_FORMAT ? KILN_OP_LOAD : KILN_OP_STORE;
    untyped.result = untyped.sources[1] = KILN_FIRST_SPARE_ROW;

    if (untyped.transfer == KILN_OP_STORE)
        kiln_texels_pack(wave, step, &format, staging);
    kiln_access_buffer(wave, &untyped);
    if (untyped.transfer == KILN_OP_LOAD) {
        kiln_texels_unpack(wave, &format, staging, &channels);
        kiln_texels_return(wave, step, &format, &channels);
    }
}

/* clang-format off */
#define STEPS(X)                                                                                                       \
    X(IMAGE_LOAD, load)                                                                                                \
    X(IMAGE_STORE, store)                                                                                              \
    X(IMAGE_SAMPLE, sample)                                                                                            \
    X(IMAGE_SIZE, measure)                                                                                             \
    X(LOAD_FORMAT, access_typed_buffer)                                                                                \
    X(STORE_FORMAT, access_typed_buffer)
/* clang-format on */
STEPS(KILN_STEP_BY_WAVES)

kiln_step_function *kiln_image_step(enum kiln_operation operation)
{
    switch (operation) {
        STEPS(KILN_STEP_CASE)
    default:
        return NULL;
    }
}
