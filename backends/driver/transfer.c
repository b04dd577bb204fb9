/*
 * Moves bytes to and from memory that the host cannot see. They pass through a staging buffer, so the GPU never touches
 * the application's pages, and the host copies one piece while the GPU copies the next.
 */
#include <string.h>

#include "backends/driver/gpu.h"

enum { PIECE_BYTES = 1 << 20 };

/* The GPU's side of a transfer. The end that `copy` leaves NULL is the host's, at `source` or `destination`. */
struct transfer {
    struct kiln_copy copy;
    const char *source;
    char *destination;
    size_t piece_bytes;
};

static unsigned lane_of(size_t piece)
{
    return piece % KILN_COPY_LANES;
}

static struct kiln_copy piece_of(const struct kiln_driver_gpu *gpu, const struct transfer *transfer, size_t piece)
{
    const struct kiln_copy *whole = &transfer->copy;
    size_t done = piece * transfer->piece_bytes, staged = (size_t)lane_of(piece) * PIECE_BYTES;
    return (struct kiln_copy){
        .to = whole->to ? whole->to : gpu->staging,
        .to_offset = whole->to ? whole->to_offset + done : staged,
        .from = whole->from ? whole->from : gpu->staging,
        .from_offset = whole->from ? whole->from_offset + done : staged,
        .size = KILN_MIN(whole->size - done, transfer->piece_bytes),
    };
}

static enum kiln_status start_piece(struct kiln_driver_gpu *gpu, const struct transfer *transfer, size_t piece,
                                    struct kiln_reason *reason)
{
    struct kiln_copy copy = piece_of(gpu, transfer, piece);
    if (transfer->source)
        memcpy((char *)copy.from->host + copy.from_offset, transfer->source + piece * PIECE_BYTES, copy.size);
    return gpu->engine->start(gpu, lane_of(piece), &copy, reason);
}

static enum kiln_status finish_piece(struct kiln_driver_gpu *gpu, const struct transfer *transfer, size_t piece,
                                     struct kiln_reason *reason)
{
    struct kiln_copy copy = piece_of(gpu, transfer, piece);
    enum kiln_status status = gpu->engine->finish(gpu, lane_of(piece), reason);
    if (!status && transfer->destination)
        memcpy(transfer->destination + piece * PIECE_BYTES, (char *)copy.to->host + copy.to_offset, copy.size);
    return status;
}

static enum kiln_status move_pieces(struct kiln_driver_gpu *gpu, const struct transfer *transfer,
                                    struct kiln_reason *reason)
{
    size_t count = KILN_DIVIDE_UP(transfer->copy.size, transfer->piece_bytes), started = 0, finished = 0;
    enum kiln_status status = KILN_OK;
    while (!status && finished < count) {
        if (started == count || started - finished == KILN_COPY_LANES)
            status = finish_piece(gpu, transfer, finished++, reason);
        else if (!(status = start_piece(gpu, transfer, started, reason)))
            started++;
    }
    /* After a failure the caller may free either end, and the lanes must be idle for the next transfer. */
    while (finished < started)
        gpu->engine->finish(gpu, lane_of(finished++), NULL);
    return status;
}

static enum kiln_status move(struct kiln_driver_gpu *gpu, struct transfer transfer, struct kiln_reason *reason)
{
    enum kiln_status status = kiln_driver_check(gpu, reason);
    if (status)
        return status;

    bool staged = transfer.source || transfer.destination;
    transfer.piece_bytes = staged ? PIECE_BYTES : gpu->engine->largest_copy;
    kiln_mutex_lock(&gpu->copy_lock);
    if (staged && !gpu->staging)
        status = gpu->base.backend->alloc(&gpu->base, KILN_COPY_LANES * PIECE_BYTES, KILN_PLACE_SHARED, &gpu->staging,
                                          reason);
    if (!status)
        status = move_pieces(gpu, &transfer, reason);
    kiln_mutex_unlock(&gpu->copy_lock);
    return status;
}

static enum kiln_status move_on_host(struct kiln_gpu *gpu, void *to, const void *from, size_t size,
                                     struct kiln_reason *reason)
{
    enum kiln_status status = kiln_driver_check(kiln_driver_gpu(gpu), reason);
    if (!status)
        memcpy(to, from, size);
    return status;
}

enum kiln_status kiln_driver_read(struct kiln_gpu *gpu, struct kiln_alloc *alloc, size_t offset, void *host,
                                  size_t size, struct kiln_reason *reason)
{
    if (alloc->host)
        return move_on_host(gpu, host, (char *)alloc->host + offset, size, reason);
    struct kiln_copy copy = {.from = alloc, .from_offset = offset, .size = size};
    return move(kiln_driver_gpu(gpu), (struct transfer){.copy = copy, .destination = host}, reason);
}

enum kiln_status kiln_driver_write(struct kiln_gpu *gpu, struct kiln_alloc *alloc, size_t offset, const void *host,
                                   size_t size, struct kiln_reason *reason)
{
    if (alloc->host)
        return move_on_host(gpu, (char *)alloc->host + offset, host, size, reason);
    struct kiln_copy copy = {.to = alloc, .to_offset = offset, .size = size};
    return move(kiln_driver_gpu(gpu), (struct transfer){.copy = copy, .source = host}, reason);
}

enum kiln_status kiln_driver_copy(struct kiln_gpu *gpu, struct kiln_alloc *to, size_t to_offset,
                                  struct kiln_alloc *from, size_t from_offset, size_t size, struct kiln_reason *reason)
{
    if (to->host && from->host)
        return move_on_host(gpu, (char *)to->host + to_offset, (char *)from->host + from_offset, size, reason);
    struct kiln_copy copy = {to, from, to_offset, from_offset, size};
    return move(kiln_driver_gpu(gpu), (struct transfer){.copy = copy}, reason);
}
