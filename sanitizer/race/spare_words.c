#include "sanitizer/race/spare_words.h"

#include <stdlib.h>
#include <string.h>

enum { WORD = 4, MOST_WORDS = 16, MOST_PATHS = 256, MOST_INSTRUCTIONS = 1 << 14 };

/* Sets of words have a bit for each of the load's registers. */
struct search {
    const struct kiln_watch *watch;
    struct kiln_isa isa;
    struct kiln_operand loaded;
    uint32_t used, instruction_count, path_count;
    struct path {
        uint64_t pc;
        uint32_t held;        /* the words that have not been overwritten */
        bool has_other_lanes; /* EXEC has changed, so a vector instruction may leave some of the loaded lanes alone */
    } paths[MOST_PATHS];
};

static bool decode(const struct search *search, uint64_t pc, struct kiln_instruction out[2])
{
    const struct kiln_alloc *image = search->watch->launch->module->image;
    uint32_t words[KILN_MAX_INSTRUCTION_WORDS] = {0};
    uint64_t offset = pc - image->address;
    if (offset >= image->size)
        return false;
    memcpy(words, (const char *)image->host + offset, KILN_MIN(sizeof words, image->size - (size_t)offset));
    return kiln_decode(&search->isa, search->watch->wave_size, words, pc, out);
}

static uint32_t words_in(const struct search *search, const struct kiln_operand *operand)
{
    uint32_t words = 0;
    for (unsigned i = 0; operand->kind == search->loaded.kind && i < search->loaded.dwords; i++)
        words |= (uint32_t)(search->loaded.number + i - operand->number < operand->dwords) << i;
    return words;
}

/* All, if it is not plain which. */
static uint32_t words_read(const struct search *search, const struct kiln_instruction *it)
{
    enum kiln_operation operation = it->opcode->operation;
    if (operation == KILN_OP_S_CALL ||
        (operation == KILN_OP_S_JUMP && it->opcode->immediate != KILN_IMMEDIATE_TARGET) ||
        operation == KILN_OP_S_INDEXING_ON || operation == KILN_OP_READ_RELATIVE ||
        operation == KILN_OP_MOVE_RELATIVE || operation == KILN_OP_S_READ_RELATIVE_32 ||
        operation == KILN_OP_S_READ_RELATIVE_64)
        return UINT32_MAX;
    uint32_t words = words_in(search, &it->resource) | words_in(search, &it->auxiliary);
    for (size_t i = 0; i < KILN_COUNT(it->sources); i++)
        words |= words_in(search, &it->sources[i]);
    for (size_t i = 0; i < it->listed_count; i++)
        words |= words_in(search, &(struct kiln_operand){.kind = KILN_VGPR, .number = it->listed[i], .dwords = 1});
    return it->opcode->accumulates ? words | words_in(search, &it->result) : words;
}

static bool is_exec(const struct kiln_operand *operand)
{
    return operand->kind == KILN_SGPR && operand->number / 2 == KILN_EXEC / 2;
}

static void add_path(struct search *search, struct path path)
{
    for (const struct path *old = search->paths; old < search->paths + search->path_count; old++)
        if (old->pc == path.pc && !(path.held & ~old->held) && old->has_other_lanes >= path.has_other_lanes)
            return;
    if (search->path_count < MOST_PATHS)
        search->paths[search->path_count++] = path;
    else
        search->used |= path.held;
}

static void follow(struct search *search, struct path path)
{
    for (struct kiln_instruction it[2]; path.held & ~search->used; path.pc += it->size) {
        if (++search->instruction_count > MOST_INSTRUCTIONS || !decode(search, path.pc, it)) {
            search->used |= path.held;
            return;
        }
        for (unsigned part = 0; part <= it->has_partner; part++)
            search->used |= path.held & words_read(search, it + part);
        for (unsigned part = 0; part <= it->has_partner; part++)
            if (search->loaded.kind == KILN_SGPR || !path.has_other_lanes)
                path.held &= ~(words_in(search, &it[part].result) | words_in(search, &it[part].mask_result));
        path.has_other_lanes |= it->opcode->writes_exec || is_exec(&it->result) || is_exec(&it->mask_result);
        if (it->opcode->immediate == KILN_IMMEDIATE_TARGET)
            add_path(search, (struct path){it->sources[0].value, path.held, path.has_other_lanes});
        if (it->opcode->operation == KILN_OP_S_JUMP || it->opcode->operation == KILN_OP_S_END)
            return;
    }
}

struct answer {
    uint32_t place;     /* of the load, in words from the image's start */
    uint16_t alignment; /* in words. A vector of three lies as one of four does. */
    uint16_t spare;
};

static struct answer examine(const struct kiln_watch *watch, uint64_t pc, uint32_t place)
{
    struct answer answer = {place, 1, 0};
    struct search *search = calloc(1, sizeof *search);
    if (!search)
        return answer;
    search->watch = watch;
    kiln_isa_init(&search->isa, watch->target);
    struct kiln_instruction load[2];
    /* In the others, the words do not follow one another in memory. */
    if (decode(search, pc, load) && load->result.dwords > 1 && load->result.dwords <= MOST_WORDS &&
        !load->opcode->pair_stride && !load->opcode->channel_mask && !load->opcode->transposed_bits &&
        load->opcode->encoding != KILN_MIMG) {
        uint32_t all = (1U << load->result.dwords) - 1;
        search->loaded = load->result;
        add_path(search, (struct path){pc + load->size, all, false});
        for (uint32_t i = 0; i < search->path_count; i++)
            follow(search, search->paths[i]);
        answer =
            (struct answer){place, load->result.dwords == 3 ? 4 : load->result.dwords, (uint16_t)(all & ~search->used)};
    }
    free(search);
    return answer;
}

bool kiln_is_spare(struct kiln_spare_words *known, const struct kiln_watch *watch, uint64_t pc, uint64_t address,
                   uint32_t size)
{
    uint32_t place = (uint32_t)((pc - watch->launch->module->base) / WORD);
    _Atomic uint64_t *slot = &known->answers[place % KILN_COUNT(known->answers)];
    union {
        uint64_t bits;
        struct answer answer;
    } kept = {atomic_load_explicit(slot, memory_order_relaxed)};
    if (kept.answer.place != place) {
        kept.answer = examine(watch, pc, place);
        atomic_store_explicit(slot, kept.bits, memory_order_relaxed);
    }
    uint32_t words = ((1U << KILN_DIVIDE_UP(size, WORD)) - 1) << address / WORD % kept.answer.alignment;
    return !(words & ~(uint32_t)kept.answer.spare);
}
