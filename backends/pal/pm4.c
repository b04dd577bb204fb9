#include "backends/pal/pm4.h"

#include <string.h>

enum opcode {
    DISPATCH_DIRECT = 0x15,
    EVENT_WRITE = 0x46,
    RELEASE_MEM = 0x49,
    DMA_DATA = 0x50,
    ACQUIRE_MEM = 0x58,
    SET_SH_REG = 0x76,
    SET_UCONFIG_REG = 0x79,
};

/* The bits of CP_COHER_CNTL. */
enum cache_action {
    WRITE_BACK_L2 = 1 << 18,
    INVALIDATE_VECTOR = 1 << 22,
    INVALIDATE_L2 = 1 << 23,
    INVALIDATE_SCALAR = 1 << 27,
    INVALIDATE_CODE = 1 << 29,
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

void kiln_pm4_set_registers(struct kiln_pm4 *stream, enum kiln_pm4_register first, const uint32_t *values,
                            uint32_t count)
{
    put_header(stream, SET_SH_REG, 1 + count);
    stream->words[stream->count++] = first;
    put(stream, values, count);
}

static void acquire(struct kiln_pm4 *stream, uint32_t actions)
{
    const uint32_t whole_size_low = UINT32_MAX, whole_size_high = 0xffffff, poll_interval = 10;
    PUT_PACKET(stream, ACQUIRE_MEM, actions, whole_size_low, whole_size_high, 0, 0, poll_interval);
}

void kiln_pm4_begin(struct kiln_pm4 *stream)
{
    const uint32_t all_compute_units = UINT32_MAX, cp_coher_start_delay = 0x7b;
    KILN_PM4_SET(stream, KILN_PM4_STATIC_THREAD_MGMT_SE0, all_compute_units, all_compute_units);
    KILN_PM4_SET(stream, KILN_PM4_STATIC_THREAD_MGMT_SE2, all_compute_units, all_compute_units);
    KILN_PM4_SET(stream, KILN_PM4_PERFCOUNT_ENABLE, 0);
    KILN_PM4_SET(stream, KILN_PM4_THREAD_TRACE_ENABLE, 0);
    PUT_PACKET(stream, SET_UCONFIG_REG, cp_coher_start_delay, 0);
    acquire(stream, INVALIDATE_CODE | INVALIDATE_SCALAR | INVALIDATE_VECTOR | INVALIDATE_L2 | WRITE_BACK_L2);
}

void kiln_pm4_dispatch(struct kiln_pm4 *stream, const uint32_t groups[3], bool partial)
{
    const uint32_t enable = 1 << 0, partial_groups = 1 << 1, start_at_origin = 1 << 2, any_order = 1 << 6;
    PUT_PACKET(stream, DISPATCH_DIRECT, groups[0], groups[1], groups[2],
               enable | start_at_origin | any_order | (partial ? partial_groups : 0));
}

void kiln_pm4_barrier(struct kiln_pm4 *stream)
{
    const uint32_t cs_partial_flush = 0x07 | 4 << 8;
    PUT_PACKET(stream, EVENT_WRITE, cs_partial_flush);
    acquire(stream, INVALIDATE_SCALAR | INVALIDATE_VECTOR);
}

void kiln_pm4_timestamp(struct kiln_pm4 *stream, uint64_t address)
{
    const uint32_t bottom_of_pipe = 0x28 | 5 << 8, write_clock = 3U << 29, after_write_confirm = 3 << 24;
    PUT_PACKET(stream, RELEASE_MEM, bottom_of_pipe, write_clock | after_write_confirm, LOW(address), HIGH(address), 0,
               0, 0);
}

void kiln_pm4_copy(struct kiln_pm4 *stream, uint64_t to, uint64_t from, uint32_t size)
{
    const uint32_t to_l2 = 3 << 20, from_l2 = 3 << 29, synchronous = 1U << 31;
    PUT_PACKET(stream, DMA_DATA, to_l2 | from_l2 | synchronous, LOW(from), HIGH(from), LOW(to), HIGH(to), size);
}

void kiln_pm4_pad(struct kiln_pm4 *stream)
{
    const uint32_t one_word_nop = 0xffff1000;
    while (stream->count % 8)
        stream->words[stream->count++] = one_word_nop;
}
