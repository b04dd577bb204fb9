#include "backends/pal/pm4.h"

#include <string.h>

#include "base/macros.h"

enum opcode {
    DISPATCH_DIRECT = 0x15,
    EVENT_WRITE = 0x46,
    RELEASE_MEM = 0x49,
    DMA_DATA = 0x50,
    ACQUIRE_MEM = 0x58,
    SET_SH_REG = 0x76,
    SET_UCONFIG_REG = 0x79,
};

#define LOW(address) ((uint32_t)(address))
#define HIGH(address) ((uint32_t)((address) >> 32))

static void put(struct kiln_pm4 *stream, const uint32_t *words, uint32_t count)
{
    memcpy(stream->words + stream->count, words, count * sizeof *words);
    stream->count += count;
}

static void put_header(struct kiln_pm4 *stream, enum opcode opcode, uint32_t body_words)
{
    const uint32_t type_3 = 3U << 30, for_compute = 1 << 1;
    stream->words[stream->count++] =
        type_3 | (body_words - 1) << 16 | (uint32_t)opcode << 8 | (opcode == DISPATCH_DIRECT ? for_compute : 0);
}

#define PUT_PACKET(stream, opcode, ...)                                                                                \
    do {                                                                                                               \
        const uint32_t body[] = {__VA_ARGS__};                                                                         \
        put_header(stream, opcode, sizeof body / sizeof *body);                                                        \
        put(stream, body, sizeof body / sizeof *body);                                                                 \
    } while (0)

static void begin_registers(struct kiln_pm4 *stream, uint32_t first, uint32_t count)
{
    bool is_uconfig = first >= KILN_FIRST_UCONFIG_REGISTER;
    put_header(stream, is_uconfig ? SET_UCONFIG_REG : SET_SH_REG, 1 + count);
    stream->words[stream->count++] = first - (is_uconfig ? KILN_FIRST_UCONFIG_REGISTER : KILN_FIRST_SHADER_REGISTER);
}

void kiln_pm4_set_registers(struct kiln_pm4 *stream, uint32_t first, const uint32_t *values, uint32_t count)
{
    begin_registers(stream, first, count);
    put(stream, values, count);
}

static void acquire(struct kiln_pm4 *stream, uint32_t actions)
{
    const uint32_t whole_size_low = UINT32_MAX, whole_size_high = 0xffffff, poll_interval = 10;
    if (stream->commands->has_gcr_control)
        PUT_PACKET(stream, ACQUIRE_MEM, 0, whole_size_low, whole_size_high, 0, 0, poll_interval, actions);
    else
        PUT_PACKET(stream, ACQUIRE_MEM, actions, whole_size_low, whole_size_high, 0, 0, poll_interval);
}

void kiln_pm4_begin(struct kiln_pm4 *stream)
{
    for (const struct kiln_register_run *run = stream->commands->preamble; run->count; run++) {
        begin_registers(stream, run->first, run->count);
        for (unsigned i = 0; i < run->count; i++)
            put(stream, &run->value, 1);
    }
    const struct kiln_cache_bits *bits = &stream->commands->acquire;
    acquire(stream, bits->code | bits->scalar | bits->vector | bits->l2 | bits->write_back);
}

void kiln_pm4_dispatch(struct kiln_pm4 *stream, const uint32_t groups[3], uint32_t flags)
{
    PUT_PACKET(stream, DISPATCH_DIRECT, groups[0], groups[1], groups[2],
               KILN_INITIATOR_ENABLE | KILN_INITIATOR_START_AT_ZERO | KILN_INITIATOR_ANY_ORDER | flags);
}

void kiln_pm4_barrier(struct kiln_pm4 *stream)
{
    const uint32_t cs_partial_flush = 0x07 | 4 << 8;
    PUT_PACKET(stream, EVENT_WRITE, cs_partial_flush);
    acquire(stream, stream->commands->acquire.scalar | stream->commands->acquire.vector);
}

void kiln_pm4_timestamp(struct kiln_pm4 *stream, uint64_t address)
{
    const uint32_t bottom_of_pipe = 0x28 | 5 << 8, write_clock = 3U << 29, after_write_confirm = 3 << 24;
    const uint32_t body[7] = {bottom_of_pipe, write_clock | after_write_confirm, LOW(address), HIGH(address)};
    put_header(stream, RELEASE_MEM, stream->commands->release_words);
    put(stream, body, stream->commands->release_words);
}

void kiln_pm4_copy(struct kiln_pm4 *stream, uint64_t to, uint64_t from, uint32_t size)
{
    const uint32_t to_l2 = 3 << 20, from_l2 = 3 << 29, synchronous = 1U << 31;
    for (uint32_t piece; size > 0; size -= piece, to += piece, from += piece) {
        piece = KILN_MIN(size, stream->commands->largest_copy);
        /* Copies end in order, so the ring waits only for the last. */
        PUT_PACKET(stream, DMA_DATA, to_l2 | from_l2 | (piece == size ? synchronous : 0), LOW(from), HIGH(from),
                   LOW(to), HIGH(to), piece);
    }
}

void kiln_pm4_pad(struct kiln_pm4 *stream)
{
    const uint32_t one_word_nop = 0xffff1000;
    while (stream->count % 8)
        stream->words[stream->count++] = one_word_nop;
}
