#include "runtime/memory/blit.h"

#include <stdlib.h>
#include <string.h>

enum {
    BOUNCE_BYTES = 4 << 20,
    /* A call to a backend costs about as much as moving this many bytes, so narrower gaps are carried along. */
    CHEAP_GAP_BYTES = 64 << 10,
    SEED_BYTES = 256 << 10, /* holds any row of a 2D or 3D image */
};

/* NULL if the host cannot see it. */
static char *pointer_to(struct kiln_site site)
{
    char *base = site.alloc ? site.alloc->host : site.host;
    return base ? base + site.window.offset : NULL;
}

static struct kiln_site advanced(struct kiln_site site, size_t bytes)
{
    site.window.offset += bytes;
    return site;
}

static struct kiln_site at_row(struct kiln_site site, size_t row, size_t slice)
{
    return advanced(site, row * site.window.row_pitch + slice * site.window.slice_pitch);
}

static struct kiln_site on_host(void *host, struct kiln_window like)
{
    return (struct kiln_site){.host = host, .window = {.row_pitch = like.row_pitch, .slice_pitch = like.slice_pitch}};
}

static enum kiln_status read_bytes(void *to, struct kiln_site from, size_t size, struct kiln_reason *reason)
{
    return from.gpu->backend->read(from.gpu, from.alloc, from.window.offset, to, size, reason);
}

static enum kiln_status write_bytes(struct kiln_site to, const void *from, size_t size, struct kiln_reason *reason)
{
    return to.gpu->backend->write(to.gpu, to.alloc, to.window.offset, from, size, reason);
}

static enum kiln_status move_through_host(struct kiln_site to, struct kiln_site from, size_t size,
                                          struct kiln_reason *reason)
{
    void *bounce = malloc(KILN_MIN(size, BOUNCE_BYTES));
    enum kiln_status status = bounce ? KILN_OK : kiln_out_of_host_memory(reason);
    for (size_t done = 0; done < size && !status; done += BOUNCE_BYTES) {
        size_t part = KILN_MIN(size - done, BOUNCE_BYTES);
        status = read_bytes(bounce, advanced(from, done), part, reason);
        if (!status)
            status = write_bytes(advanced(to, done), bounce, part, reason);
    }
    free(bounce);
    return status;
}

static enum kiln_status move(struct kiln_site to, struct kiln_site from, size_t size, struct kiln_reason *reason)
{
    char *target = pointer_to(to), *source = pointer_to(from);
    if (target && source) {
        const struct kiln_gpu *gpu = to.alloc ? to.gpu : from.gpu;
        if (gpu && gpu->is_watched)
            gpu->backend->note_move(to.alloc, to.window.offset, from.alloc, from.window.offset, size);
        if (target != source) /* an application may read a buffer into that buffer's own mapping */
            memmove(target, source, size);
        return KILN_OK;
    }
    if (target)
        return read_bytes(target, from, size, reason);
    if (source)
        return write_bytes(to, source, size, reason);
    if (to.gpu == from.gpu && to.gpu->backend->copy)
        return to.gpu->backend->copy(to.gpu, to.alloc, to.window.offset, from.alloc, from.window.offset, size, reason);
    return move_through_host(to, from, size, reason);
}

static enum kiln_status move_rows(struct kiln_site to, struct kiln_site from, struct kiln_extent band,
                                  struct kiln_reason *reason)
{
    enum kiln_status status = KILN_OK;
    for (size_t slice = 0; slice < band.slices && !status; slice++)
        for (size_t row = 0; row < band.rows && !status; row++)
            status = move(at_row(to, row, slice), at_row(from, row, slice), band.bytes, reason);
    return status;
}

static bool is_worth_staging(struct kiln_site site, struct kiln_extent band)
{
    return !pointer_to(site) && band.rows > 1 && site.window.row_pitch - band.bytes <= CHEAP_GAP_BYTES;
}

static bool is_written_whole(struct kiln_site to, struct kiln_extent band)
{
    return is_worth_staging(to, band) && (to.window.has_padding || to.window.row_pitch == band.bytes);
}

static enum kiln_status scatter(struct kiln_site to, struct kiln_site from, struct kiln_extent band,
                                struct kiln_reason *reason)
{
    if (!is_written_whole(to, band))
        return move_rows(to, from, band, reason);
    size_t span = kiln_window_span(to.window, band);
    void *bounce = calloc(1, span);
    if (!bounce)
        return kiln_out_of_host_memory(reason);
    enum kiln_status status = move_rows(on_host(bounce, to.window), from, band, reason);
    if (!status)
        status = write_bytes(to, bounce, span, reason);
    free(bounce);
    return status;
}

/* Where it can, this reaches hidden memory once for all the rows instead of once for each. */
static enum kiln_status copy_band(struct kiln_site to, struct kiln_site from, struct kiln_extent band,
                                  struct kiln_reason *reason)
{
    if (!is_worth_staging(from, band) || !(pointer_to(to) || is_written_whole(to, band)))
        return scatter(to, from, band, reason);
    size_t span = kiln_window_span(from.window, band);
    void *bounce = malloc(span);
    if (!bounce)
        return kiln_out_of_host_memory(reason);
    enum kiln_status status = read_bytes(bounce, from, span, reason);
    if (!status)
        status = scatter(to, on_host(bounce, from.window), band, reason);
    free(bounce);
    return status;
}

/* Joins slices into rows, and rows into one, where both sides lie so. */
static struct kiln_extent flatten(struct kiln_window *to, struct kiln_window *from, struct kiln_extent extent)
{
    if (extent.rows == 1 && extent.slices > 1) {
        to->has_padding = to->has_slice_padding || (to->has_padding && to->slice_pitch == to->row_pitch);
        to->row_pitch = to->slice_pitch;
        from->row_pitch = from->slice_pitch;
    }
    if (to->slice_pitch == extent.rows * to->row_pitch && from->slice_pitch == extent.rows * from->row_pitch)
        extent = (struct kiln_extent){extent.bytes, extent.rows * extent.slices, 1};
    if (to->row_pitch == extent.bytes && from->row_pitch == extent.bytes)
        extent = (struct kiln_extent){extent.bytes * extent.rows, 1, extent.slices};
    return extent;
}

/* A band takes several slices where they are small, and a hidden target owns the gaps between them. */
static size_t slices_per_band(struct kiln_site to, struct kiln_site from, struct kiln_extent extent)
{
    bool owns_gaps = to.window.has_slice_padding || to.window.slice_pitch == extent.bytes * extent.rows;
    size_t widest = KILN_MAX(to.window.slice_pitch, from.window.slice_pitch);
    bool joins = widest && widest <= CHEAP_GAP_BYTES && (pointer_to(to) || owns_gaps);
    return joins ? BOUNCE_BYTES / widest : 1;
}

enum kiln_status kiln_blit_copy(struct kiln_site to, struct kiln_site from, struct kiln_extent extent,
                                struct kiln_reason *reason)
{
    /* Once the rows of each slice are one, the slices can become rows. */
    extent = flatten(&to.window, &from.window, flatten(&to.window, &from.window, extent));
    size_t widest = KILN_MAX(extent.bytes, KILN_MAX(to.window.row_pitch, from.window.row_pitch));
    size_t band_rows = KILN_MAX(BOUNCE_BYTES / widest, 1), band_slices = slices_per_band(to, from, extent);

    enum kiln_status status = KILN_OK;
    for (size_t slice = 0; slice < extent.slices && !status; slice += band_slices) {
        for (size_t row = 0; row < extent.rows && !status; row += band_rows) {
            struct kiln_extent band = {extent.bytes, KILN_MIN(extent.rows - row, band_rows),
                                       KILN_MIN(extent.slices - slice, band_slices)};
            status = copy_band(at_row(to, row, slice), at_row(from, row, slice), band, reason);
        }
    }
    return status;
}

enum kiln_status kiln_blit_fill(struct kiln_site to, struct kiln_span pattern, struct kiln_extent extent,
                                struct kiln_reason *reason)
{
    size_t seed_size = KILN_MIN(extent.bytes, SEED_BYTES);
    char *seed = malloc(seed_size);
    if (!seed)
        return kiln_out_of_host_memory(reason);
    memcpy(seed, pattern.data, pattern.size);
    for (size_t done = pattern.size; done < seed_size; done *= 2)
        memcpy(seed + done, seed, KILN_MIN(done, seed_size - done));

    struct kiln_site from = {.host = seed};
    enum kiln_status status =
        kiln_blit_copy(to, from, (struct kiln_extent){seed_size, extent.rows, extent.slices}, reason);

    /* Only a single row is longer than the seed. A GPU doubles what it has faster than the host could send it. */
    bool doubles = !pointer_to(to) && to.gpu->backend->copy;
    for (size_t done = seed_size, part; done < extent.bytes && !status; done += part) {
        part = KILN_MIN(doubles ? done : seed_size, extent.bytes - done);
        status = move(advanced(to, done), doubles ? to : from, part, reason);
    }
    free(seed);
    return status;
}
