#include "fake-gpu/pm4.h"

#include <inttypes.h>
#include <string.h>

#include "os/clock.h"

#define ONE_WORD_NOP UINT32_C(0xffff1000)

enum { MAX_DEPTH = 2, MAX_BODY = 1 << 14 };
enum { EVENT_CS_PARTIAL_FLUSH = 0x07, EVENT_CACHE_FLUSH_TS = 0x14, EVENT_BOTTOM_OF_PIPE = 0x28, EVENT_CS_DONE = 0x2f };

static uint64_t pair(const uint32_t *words)
{
    return words[0] | (uint64_t)words[1] << 32;
}

static bool bit(uint32_t word, unsigned index)
{
    return kiln_bits(word, index, 1);
}

static void *reach_to_write(struct fake_pm4 *pm4, uint64_t address, uint64_t size, const char *what)
{
    for (size_t i = 0; i < pm4->resident_count; i++) {
        const struct fake_mapping *mapping = &pm4->resident[i];
        if ((address & KILN_EMU_ADDRESS_MASK) - mapping->address < mapping->size && !mapping->writable) {
            fake_engine_fail(pm4->engine, FAKE_FAILED_MEMORY, "%s at %#" PRIx64 " is read-only", what, address);
            return NULL;
        }
    }
    return fake_engine_reach(pm4->engine, address, size, what);
}

static const void *reach_to_read(struct fake_pm4 *pm4, uint64_t address, uint64_t size, const char *what)
{
    if (fake_caches_have_settled(&pm4->engine->caches, address, size))
        return fake_engine_reach(pm4->engine, address, size, what);
    FAKE_PM4_REFUSE(pm4, "%s is what a dispatch wrote, with no partial flush to wait for it", what);
    return NULL;
}

/* In one piece, because the host may be polling it. */
static bool write_value(struct fake_pm4 *pm4, uint64_t address, uint64_t value, size_t size, const char *what)
{
    if (address % size)
        return FAKE_PM4_REFUSE(pm4, "%s at %#" PRIx64 " is misaligned", what, address);
    void *place = reach_to_write(pm4, address, size, what);
    if (place && size == sizeof(uint64_t))
        __atomic_store_n((uint64_t *)place, value, __ATOMIC_RELEASE);
    else if (place)
        __atomic_store_n((uint32_t *)place, (uint32_t)value, __ATOMIC_RELEASE);
    return place != NULL;
}

/* Every packet's handler has this shape, though only some need the count. */
#define HANDLER(name)                                                                                                  \
    static bool name(struct fake_pm4 *pm4 __attribute__((unused)), const uint32_t *body __attribute__((unused)),       \
                     size_t count __attribute__((unused)))

HANDLER(ignore)
{
    return true;
}

HANDLER(indirect_buffer)
{
    if (!bit(body[2], 23))
        return FAKE_PM4_REFUSE(pm4, "INDIRECT_BUFFER lacks its VALID bit");
    /* A chained buffer takes the place of the current one, instead of being called from it. */
    unsigned chained = bit(body[2], 20);
    pm4->depth -= chained;
    bool ran = fake_pm4_run_buffer(pm4, pair(body), kiln_bits(body[2], 0, 20));
    pm4->depth += chained;
    return ran;
}

HANDLER(event_write)
{
    if (kiln_bits(body[0], 0, 6) != EVENT_CS_PARTIAL_FLUSH || kiln_bits(body[0], 8, 4) != 4)
        return FAKE_PM4_REFUSE(pm4, "EVENT_WRITE %#x is not CS_PARTIAL_FLUSH with index 4", body[0]);
    fake_caches_wait_for(&pm4->engine->caches, pm4->engine->caches.issued);
    return true;
}

static bool has_all(uint32_t control, uint32_t bits)
{
    return bits && (control & bits) == bits;
}

static unsigned invalidated_by(uint32_t control, const struct kiln_cache_bits *bits)
{
    return has_all(control, bits->code) * FAKE_CACHE_CODE | has_all(control, bits->scalar) * FAKE_CACHE_SCALAR |
           has_all(control, bits->vector) * FAKE_CACHE_L1 | has_all(control, bits->l2) * FAKE_CACHE_L2;
}

HANDLER(acquire_mem)
{
    struct fake_engine *engine = pm4->engine;
    const struct kiln_commands *commands = engine->device->commands;
    if (count != (commands->has_gcr_control ? 7 : 6))
        return FAKE_PM4_REFUSE(pm4, "ACQUIRE_MEM has %zu words after its header", count);
    if (body[1] != UINT32_MAX || kiln_bits(body[2], 0, 8) != 0xff || pair(&body[3]) != 0)
        return FAKE_PM4_REFUSE(pm4, "ACQUIRE_MEM does not cover all of memory");

    uint32_t control = body[commands->has_gcr_control ? 6 : 0];
    fake_caches_invalidate(&engine->caches, invalidated_by(control, &commands->acquire));
    if (has_all(control, commands->acquire.code))
        kiln_emu_invalidate_code(engine->emu);
    if (has_all(control, commands->acquire.write_back))
        fake_caches_write_back(&engine->caches);
    return true;
}

HANDLER(release_mem)
{
    enum { NO_DATA, DATA_32, DATA_64, GPU_CLOCK, INDEX_ENDS_AQL_SLOT = 7 };
    const struct kiln_commands *commands = pm4->engine->device->commands;
    struct fake_caches *caches = &pm4->engine->caches;
    uint32_t event = kiln_bits(body[0], 0, 6), index = kiln_bits(body[0], 8, 4), data = kiln_bits(body[1], 29, 3);
    if (count != commands->release_words)
        return FAKE_PM4_REFUSE(pm4, "RELEASE_MEM has %zu words after its header", count);
    if (index == INDEX_ENDS_AQL_SLOT && commands->has_legacy_aql && pm4->depth == 0)
        return true;
    bool ends_pipe = (event == EVENT_CACHE_FLUSH_TS || event == EVENT_BOTTOM_OF_PIPE) && index == 5;
    if ((!ends_pipe && (event != EVENT_CS_DONE || index != 6)) || data > GPU_CLOCK)
        return FAKE_PM4_REFUSE(pm4, "RELEASE_MEM has an unknown event or data selector: %#x %#x", body[0], body[1]);

    if (has_all(body[0], commands->release.write_back))
        caches->written_back = caches->issued;
    pm4->release.address = pair(&body[2]) & KILN_EMU_ADDRESS_MASK;
    pm4->release.last_dispatch = caches->issued;
    pm4->release.invalidates = invalidated_by(body[0], &commands->release);

    if (data == NO_DATA)
        return true;
    if (data == GPU_CLOCK)
        return write_value(pm4, pair(&body[2]), fake_gpu_clock(), sizeof(uint64_t), "RELEASE_MEM's timestamp");
    if (!fake_caches_are_written_back(caches))
        return FAKE_PM4_REFUSE(pm4, "RELEASE_MEM writes a fence while a kernel's results are still in L2");
    return write_value(pm4, pair(&body[2]), pair(&body[4]), data == DATA_64 ? 8 : 4, "RELEASE_MEM's fence");
}

static bool compare(unsigned function, uint32_t value, uint32_t reference)
{
    const bool results[] = {
        true,
        value < reference,
        value <= reference,
        value == reference,
        value != reference,
        value >= reference,
        value > reference,
    };
    return results[function];
}

HANDLER(wait_reg_mem)
{
    struct fake_engine *engine = pm4->engine;
    unsigned function = kiln_bits(body[0], 0, 3);
    if (kiln_bits(body[0], 4, 2) != 1 || function > 6 || body[1] % sizeof(uint32_t))
        return FAKE_PM4_REFUSE(pm4, "WAIT_REG_MEM %#x does not compare an aligned word of memory", body[0]);
    const uint32_t *word = fake_engine_reach(engine, pair(&body[1]), sizeof(*word), "WAIT_REG_MEM's word");
    if (!word)
        return false;
    uint64_t since = kiln_clock_now();
    while (!compare(function, __atomic_load_n(word, __ATOMIC_ACQUIRE) & body[4], body[3]))
        if (!fake_engine_pause(engine, since))
            return false;

    if ((pair(&body[1]) & KILN_EMU_ADDRESS_MASK) == pm4->release.address) {
        fake_caches_wait_for(&engine->caches, pm4->release.last_dispatch);
        fake_caches_invalidate(&engine->caches, pm4->release.invalidates);
    }
    return true;
}

static bool selects_memory(uint32_t selector)
{
    enum { MEMORY_SYNCHRONOUS = 1, THROUGH_L2 = 2, MEMORY = 5 };
    return selector == MEMORY_SYNCHRONOUS || selector == THROUGH_L2 || selector == MEMORY;
}

HANDLER(write_data)
{
    if (!selects_memory(kiln_bits(body[0], 8, 4)))
        return FAKE_PM4_REFUSE(pm4, "WRITE_DATA %#x does not write to memory", body[0]);
    uint64_t step = bit(body[0], 16) ? 0 : sizeof(uint32_t);
    for (size_t i = 3; i < count; i++)
        if (!write_value(pm4, pair(&body[1]) + (i - 3) * step, body[i], sizeof(uint32_t), "WRITE_DATA's destination"))
            return false;
    return true;
}

HANDLER(copy_data)
{
    enum { IMMEDIATE = 5, GPU_CLOCK = 9 };
    uint32_t source = kiln_bits(body[0], 0, 4);
    size_t size = bit(body[0], 16) ? 8 : 4;
    if (!selects_memory(kiln_bits(body[0], 8, 4)) || (source != GPU_CLOCK && !selects_memory(source)))
        return FAKE_PM4_REFUSE(pm4, "COPY_DATA %#x does not copy memory, a value or the clock to memory", body[0]);

    uint64_t value = source == GPU_CLOCK ? fake_gpu_clock() : pair(&body[1]);
    if (source != GPU_CLOCK && source != IMMEDIATE) {
        const void *bytes = reach_to_read(pm4, pair(&body[1]), size, "COPY_DATA's source");
        if (!bytes)
            return false;
        memcpy(&value, bytes, size);
    }
    return write_value(pm4, pair(&body[3]), value, size, "COPY_DATA's destination");
}

HANDLER(dma_data)
{
    enum { GDS = 1, FROM_PATTERN = 2, TO_NOWHERE = 2, CP_SYNC = 31 };
    uint32_t from = kiln_bits(body[0], 29, 2), to = kiln_bits(body[0], 20, 2);
    uint32_t size = kiln_bits(body[5], 0, pm4->engine->device->commands->copy_size_bits);
    if (from == GDS || to == GDS || kiln_bits(body[5], 26, 4))
        return FAKE_PM4_REFUSE(pm4, "DMA_DATA %#x %#x does not stay within memory", body[0], body[5]);
    if (bit(body[0], CP_SYNC))
        fake_caches_note_copy(&pm4->engine->caches, 0, 0);
    else if (size && to != TO_NOWHERE)
        fake_caches_note_copy(&pm4->engine->caches, pair(&body[3]), size);
    if (size == 0)
        return true;
    if (to == TO_NOWHERE)
        return fake_engine_reach(pm4->engine, pair(&body[1]), size, "DMA_DATA's prefetch") != NULL;

    char *destination = reach_to_write(pm4, pair(&body[3]), size, "DMA_DATA's destination");
    if (!destination)
        return false;
    if (from != FROM_PATTERN) {
        const void *source = reach_to_read(pm4, pair(&body[1]), size, "DMA_DATA's source");
        return source && memmove(destination, source, size);
    }
    if ((body[3] | size) % sizeof(uint32_t))
        return FAKE_PM4_REFUSE(pm4, "DMA_DATA fills part of a word");
    for (uint32_t done = 0; done < size; done += sizeof(uint32_t))
        memcpy(destination + done, &body[1], sizeof(uint32_t));
    return true;
}

static const struct packet {
    const char *name;
    size_t least, most; /* words after the header */
    bool (*run)(struct fake_pm4 *pm4, const uint32_t *body, size_t count);
} packets[256] = {
    [0x10] = {"NOP", 1, MAX_BODY, ignore},
    [0x15] = {"DISPATCH_DIRECT", 4, 4, fake_pm4_dispatch},
    [0x37] = {"WRITE_DATA", 4, MAX_BODY, write_data},
    [0x3c] = {"WAIT_REG_MEM", 6, 6, wait_reg_mem},
    [0x3f] = {"INDIRECT_BUFFER", 3, 3, indirect_buffer},
    [0x40] = {"COPY_DATA", 5, 5, copy_data},
    [0x46] = {"EVENT_WRITE", 1, 1, event_write},
    [0x49] = {"RELEASE_MEM", 6, 7, release_mem},
    [0x50] = {"DMA_DATA", 6, 6, dma_data},
    [0x58] = {"ACQUIRE_MEM", 6, 7, acquire_mem},
    [0x76] = {"SET_SH_REG", 2, MAX_BODY, fake_pm4_set_registers},
    [0x79] = {"SET_UCONFIG_REG", 2, MAX_BODY, ignore},
};

bool fake_pm4_run(struct fake_pm4 *pm4, const uint32_t *words, size_t count)
{
    for (size_t at = 0; at < count;) {
        uint32_t header = words[at++];
        if (header == ONE_WORD_NOP)
            continue;
        const struct packet *packet = &packets[kiln_bits(header, 8, 8)];
        size_t body = kiln_bits(header, 16, 14) + 1;
        if (kiln_bits(header, 30, 2) != 3 || !packet->run)
            return FAKE_PM4_REFUSE(pm4, "word %zu, %#x, is not the header of a known compute packet", at - 1, header);
        if (body < packet->least || body > packet->most)
            return FAKE_PM4_REFUSE(pm4, "%s has %zu words after its header", packet->name, body);
        if (body > count - at)
            return FAKE_PM4_REFUSE(pm4, "%s runs past the end of its buffer", packet->name);
        fake_trace("PM4 %s %#x", packet->name, words[at]);
        if (!packet->run(pm4, &words[at], body))
            return false;
        at += body;
    }
    return true;
}

bool fake_pm4_run_buffer(struct fake_pm4 *pm4, uint64_t address, size_t word_count)
{
    if (pm4->depth == MAX_DEPTH || address % sizeof(uint32_t) || word_count == 0)
        return FAKE_PM4_REFUSE(pm4, "the command buffer at %#" PRIx64 " is empty, misaligned or too deep", address);
    const uint32_t *words = fake_engine_reach(pm4->engine, address, word_count * sizeof(*words), "a command buffer");
    pm4->depth++;
    bool ran = words && fake_pm4_run(pm4, words, word_count);
    pm4->depth--;
    return ran;
}
