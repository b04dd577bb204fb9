/* Descriptors for any generation, from ROCr. Its handles point at the words that kernels read. */
#include <string.h>

#include "backends/hsa/hsa.h"

static hsa_ext_image_descriptor_t shape_of(const struct kiln_image_view *view)
{
    bool is_array = view->geometry == KILN_GEOMETRY_1D_ARRAY || view->geometry == KILN_GEOMETRY_2D_ARRAY ||
                    view->geometry == KILN_GEOMETRY_2D_ARRAY_DEPTH;
    return (hsa_ext_image_descriptor_t){
        .geometry = (hsa_ext_image_geometry_t)view->geometry,
        .width = view->width,
        .height = view->height,
        .depth = view->geometry == KILN_GEOMETRY_3D ? view->depth : 0,
        .array_size = is_array ? view->depth : 0,
        .format = {.channel_type = view->type, .channel_order = view->order},
    };
}

static size_t natural_pitch(const struct kiln_image_view *view)
{
    return KILN_ROUND_UP((size_t)view->width * kiln_image_pixel_bytes(view), KILN_IMAGE_ALIGNMENT);
}

/* A gfx10.1 descriptor has no field for the pitch, and ROCr drops it without a word. */
static bool pitch_is_kept(const struct kiln_target *target, const struct kiln_image_view *view)
{
    bool is_2d = view->geometry == KILN_GEOMETRY_2D || view->geometry == KILN_GEOMETRY_2D_DEPTH;
    if (!target->generation->lacks_image_pitch || !is_2d)
        return true;
    return view->row_pitch == natural_pitch(view);
}

static enum kiln_status build_image(struct kiln_hsa_gpu *hsa, const struct kiln_image_view *view, uint32_t *out_words,
                                    struct kiln_reason *reason)
{
    enum kiln_status status = kiln_hsa_ready(hsa, reason);
    if (status)
        return status;

    hsa_ext_image_descriptor_t shape = shape_of(view);
    /* A buffer has no rows, yet ROCr asserts that their pitch is aligned. */
    size_t row_pitch = view->geometry == KILN_GEOMETRY_1D_BUFFER ? natural_pitch(view) : view->row_pitch;
    hsa_ext_image_t image;
    hsa_status_t answer = kiln_rocr.hsa_ext_image_create_with_layout(
        hsa->agent, &shape, (void *)(uintptr_t)view->address, HSA_ACCESS_PERMISSION_RW,
        HSA_EXT_IMAGE_DATA_LAYOUT_LINEAR, row_pitch, 0, &image);
    if (!answer) {
        memcpy(out_words, (void *)(uintptr_t)image.handle, KILN_IMAGE_DESCRIPTOR_WORDS * sizeof *out_words);
        kiln_rocr.hsa_ext_image_destroy(hsa->agent, image);
    }
    return kiln_rocr_check(answer, "describe the image", reason);
}

static bool is_same_view(const struct kiln_image_view *a, const struct kiln_image_view *b)
{
    return a->address == b->address && a->geometry == b->geometry && a->order == b->order && a->type == b->type &&
           a->width == b->width && a->height == b->height && a->depth == b->depth && a->row_pitch == b->row_pitch;
}

static bool recall_image(struct kiln_hsa_descriptors *kept, struct kiln_hsa_image *image)
{
    bool found = false;
    kiln_mutex_lock(&kept->lock);
    for (size_t i = 0; i < KILN_HSA_KEPT_IMAGES && !found; i++)
        if ((found = is_same_view(&kept->images[i].view, &image->view)))
            *image = kept->images[i];
    kiln_mutex_unlock(&kept->lock);
    return found;
}

static void keep_image(struct kiln_hsa_descriptors *kept, const struct kiln_hsa_image *image)
{
    kiln_mutex_lock(&kept->lock);
    kept->images[kept->oldest_image++ % KILN_HSA_KEPT_IMAGES] = *image;
    kiln_mutex_unlock(&kept->lock);
}

enum kiln_status kiln_hsa_describe_image(struct kiln_gpu *gpu, const struct kiln_image_view *view,
                                         uint32_t out_words[KILN_IMAGE_DESCRIPTOR_WORDS], struct kiln_reason *reason)
{
    if (!pitch_is_kept(gpu->id.target, view)) {
        kiln_refuse(reason, "%s takes only a row pitch that is the row's size rounded up to %d bytes",
                    gpu->id.target->name, KILN_IMAGE_ALIGNMENT);
        return KILN_REFUSED;
    }

    struct kiln_hsa_gpu *hsa = kiln_hsa_gpu(gpu);
    struct kiln_hsa_image image = {.view = *view};
    enum kiln_status status = kiln_driver_check(&hsa->driver, reason);
    if (!status && !recall_image(&hsa->descriptors, &image)) {
        status = build_image(hsa, view, image.words, reason);
        if (!status)
            keep_image(&hsa->descriptors, &image);
    }
    memcpy(out_words, image.words, sizeof image.words);
    return status;
}

static enum kiln_status build_sampler(struct kiln_hsa_gpu *hsa, struct kiln_sampling sampling, uint32_t *out_words,
                                      struct kiln_reason *reason)
{
    enum kiln_status status = kiln_hsa_ready(hsa, reason);
    if (status)
        return status;

    hsa_ext_sampler_descriptor_t wanted = {
        .coordinate_mode = sampling.normalized ? HSA_EXT_SAMPLER_COORDINATE_MODE_NORMALIZED
                                               : HSA_EXT_SAMPLER_COORDINATE_MODE_UNNORMALIZED,
        .filter_mode = sampling.linear ? HSA_EXT_SAMPLER_FILTER_MODE_LINEAR : HSA_EXT_SAMPLER_FILTER_MODE_NEAREST,
        .address_mode = sampling.addressing,
    };
    hsa_ext_sampler_t sampler;
    hsa_status_t answer = kiln_rocr.hsa_ext_sampler_create(hsa->agent, &wanted, &sampler);
    if (!answer) {
        memcpy(out_words, (void *)(uintptr_t)sampler.handle, KILN_SAMPLER_DESCRIPTOR_WORDS * sizeof *out_words);
        kiln_rocr.hsa_ext_sampler_destroy(hsa->agent, sampler);
    }
    return kiln_rocr_check(answer, "describe the sampler", reason);
}

enum kiln_status kiln_hsa_describe_sampler(struct kiln_gpu *gpu, struct kiln_sampling sampling,
                                           uint32_t out_words[KILN_SAMPLER_DESCRIPTOR_WORDS],
                                           struct kiln_reason *reason)
{
    struct kiln_hsa_gpu *hsa = kiln_hsa_gpu(gpu);
    enum kiln_status status = kiln_driver_check(&hsa->driver, reason);
    if (status)
        return status;

    struct kiln_hsa_descriptors *kept = &hsa->descriptors;
    struct kiln_hsa_sampler *sampler = &kept->samplers[sampling.addressing][sampling.normalized][sampling.linear];
    kiln_mutex_lock(&kept->lock);
    if (!sampler->is_known)
        status = build_sampler(hsa, sampling, sampler->words, reason);
    sampler->is_known = !status;
    memcpy(out_words, sampler->words, sizeof sampler->words);
    kiln_mutex_unlock(&kept->lock);
    return status;
}
