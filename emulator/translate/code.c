#include "emulator/translate/code.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/translate/builder.h"
#include "emulator/watcher.h"
#include "os/memory.h"

enum {
    CHUNK_BYTES = 60 << 10,
    CACHE_LINE = 64,
    RUNS_BEFORE_FUSING = 256, /* by then a block has cost about as much as fusing it will */
};

struct kiln_chunk {
    struct kiln_chunk *previous;
    size_t used;
    char bytes[]; /* CHUNK_BYTES, unless it is for one larger thing */
};

struct kiln_code *kiln_code_create(const struct kiln_target *target, kiln_step_finder *find_vector_step)
{
    struct kiln_code *code = calloc(1, sizeof *code);
    struct kiln_builder *builder = malloc(sizeof *builder);
    if (!code || !builder) {
        free(code);
        free(builder);
        return NULL;
    }
    atomic_init(&code->references, 1);
    kiln_isa_init(&code->isa, target);
    code->find_vector_step = find_vector_step;
    code->runs_before_fusing = kiln_host_can_fuse() ? RUNS_BEFORE_FUSING : 0;
    code->builder = builder;
    return code;
}

void kiln_code_release(struct kiln_code *code)
{
    if (!code || --code->references)
        return;
    for (const struct kiln_block *block = code->last_fused; block; block = block->fused_before)
        kiln_pages_free(block->fused.pages, block->fused.size);
    for (struct kiln_chunk *chunk; (chunk = code->chunks); free(chunk))
        code->chunks = chunk->previous;
    free(code->builder);
    free(code);
}

void *kiln_code_alloc(struct kiln_code *code, size_t size)
{
    size_t alignment = size >= CACHE_LINE ? CACHE_LINE : sizeof(uint64_t);
    struct kiln_chunk *chunk = code->chunks;
    if (!chunk || chunk->used + alignment + size > CHUNK_BYTES) {
        if (!(chunk = malloc(sizeof *chunk + KILN_MAX(alignment + size, CHUNK_BYTES))))
            return NULL;
        chunk->previous = code->chunks;
        chunk->used = 0;
        code->chunks = chunk;
    }
    size_t start = chunk->used + (-(uintptr_t)&chunk->bytes[chunk->used] & (alignment - 1));
    chunk->used = start + size;
    return &chunk->bytes[start];
}

/* Gives the count of bytes that were there to read. */
static size_t fetch(struct kiln_view *view, uint64_t pc, uint32_t words[KILN_MAX_INSTRUCTION_WORDS])
{
    const struct kiln_emu_mapping *mapping = kiln_view_find(view, pc);
    memset(words, 0, KILN_MAX_INSTRUCTION_WORDS * sizeof *words);
    if (!mapping)
        return 0;
    size_t size = KILN_MIN(mapping->size - (pc - mapping->address), KILN_MAX_INSTRUCTION_WORDS * sizeof *words);
    memcpy(words, (const char *)mapping->host + (pc - mapping->address), size);
    kiln_note_code_in(mapping);
    return size;
}

static void refuse_instruction(struct kiln_wave *wave)
{
    uint32_t words[KILN_MAX_INSTRUCTION_WORDS];
    unsigned lane = kiln_first_lane(kiln_exec(wave));
    if (fetch(wave->view, wave->pc, words)) {
        kiln_wave_fault(wave, NULL, lane, KILN_EMU_BAD_INSTRUCTION,
                        "met an unknown instruction (0x%08" PRIx32 " 0x%08" PRIx32 ")", words[0], words[1]);
        return;
    }
    kiln_wave_fault(wave, NULL, lane, KILN_EMU_BAD_ADDRESS, "jumped to 0x%" PRIx64 ", outside every allocation",
                    wave->pc);
    wave->fault->address = wave->pc;
    wave->fault->nearest = kiln_space_nearest(wave->view->space, wave->pc);
}

static bool overlaps_exec(const struct kiln_operand *operand)
{
    return operand->kind == KILN_SGPR && operand->number + operand->dwords > KILN_EXEC &&
           operand->number < KILN_EXEC + 2;
}

static bool writes_exec(const struct kiln_instruction *instruction)
{
    return instruction->opcode->writes_exec || overlaps_exec(&instruction->mask_result) ||
           overlaps_exec(&instruction->result);
}

static void translate_watched(struct kiln_builder *builder, const struct kiln_emu_watcher *watcher,
                              const struct kiln_instruction *instruction)
{
    builder->instruction = instruction;
    const struct kiln_instruction *kept = kiln_keep_instruction(builder);
    builder->instructions[builder->instruction_count++] = kept;
    struct kiln_step *step = builder->steps + builder->count;
    for (watcher->translate(builder, instruction); step < builder->steps + builder->count; step++)
        step->instruction = step->instruction ? step->instruction : kept;
}

static bool has_room(const struct kiln_builder *builder, bool is_watched)
{
    return builder->count + KILN_MAX_STEPS_PER_INSTRUCTION + (is_watched ? KILN_WATCHER_STEPS : 0) <= KILN_MAX_STEPS &&
           builder->instruction_count < KILN_COUNT(builder->instructions);
}

/* Adds steps until something that they take for granted may have changed. Gives the address after the last. */
static uint64_t translate_run(struct kiln_builder *builder, const struct kiln_wave *wave)
{
    uint64_t pc = wave->pc;
    bool exec_is_known = true;
    while (has_room(builder, wave->watcher)) {
        uint32_t words[KILN_MAX_INSTRUCTION_WORDS];
        struct kiln_instruction instruction[2];
        size_t available = fetch(wave->view, pc, words);
        if (!kiln_decode(&builder->code->isa, kiln_wave_size(builder), words, pc, instruction) ||
            instruction->size > available)
            break;
        if (!exec_is_known && !kiln_encoding_is_scalar(instruction->opcode->encoding))
            break;
        if (wave->watcher)
            translate_watched(builder, wave->watcher, instruction);
        else
            kiln_translate(builder, instruction);
        pc += instruction->size;
        exec_is_known &= !writes_exec(instruction);
        bool may_move_index = builder->state >> KILN_STATE_M0_SHIFT && instruction->result.kind == KILN_SGPR;
        if (instruction->opcode->ends_block || may_move_index)
            break;
    }
    return pc;
}

static struct kiln_block *run_out_of_memory(struct kiln_wave *wave)
{
    kiln_wave_fault(wave, NULL, 0, KILN_EMU_OUT_OF_MEMORY, "ran out of host memory for translated code");
    return NULL;
}

static struct kiln_block *translate_block(struct kiln_code *code, struct kiln_wave *wave, uint32_t state)
{
    struct kiln_builder *builder = code->builder;
    kiln_builder_init(builder, code, state);
    uint64_t end = translate_run(builder, wave);
    if (end == wave->pc) {
        refuse_instruction(wave);
        return NULL;
    }
    size_t steps_size = builder->count * sizeof *builder->steps;
    struct kiln_block *block = builder->failed ? NULL : kiln_code_alloc(code, sizeof *block + steps_size);
    if (!block)
        return run_out_of_memory(wave);
    _Atomic(struct kiln_block *) *bucket = &code->buckets[kiln_code_bucket(wave->pc)];
    *block = (struct kiln_block){.pc = wave->pc,
                                 .end = end,
                                 .state = state,
                                 .step_count = builder->count,
                                 .next_in_bucket = *bucket,
                                 .quickest = block->steps,
                                 .runs_until_fused = code->runs_before_fusing};
    memcpy(block->steps, builder->steps, steps_size);
    if (wave->watcher && !(block->notes = wave->watcher->study(builder, block)))
        return run_out_of_memory(wave);
    atomic_store_explicit(bucket, block, memory_order_release);
    return block;
}

struct kiln_block *kiln_code_add(struct kiln_code *code, struct kiln_wave *wave, uint32_t state)
{
    kiln_mutex_lock(&code->lock);
    struct kiln_block *block = kiln_code_find(code, wave->pc, state);
    if (!block)
        block = translate_block(code, wave, state);
    kiln_mutex_unlock(&code->lock);
    return block;
}

/* A block that cannot be fused is only slower. */
void kiln_code_fuse(struct kiln_code *code, struct kiln_block *block)
{
    size_t size = block->step_count * sizeof *block->steps;
    kiln_mutex_lock(&code->lock);
    struct kiln_step *steps = block->fused.pages ? NULL : kiln_code_alloc(code, size);
    if (steps && kiln_fuse(memcpy(steps, block->steps, size), block->step_count,
                           block->state & KILN_STATE_WAVE32 ? 32 : 64, &block->fused)) {
        block->fused_before = code->last_fused;
        code->last_fused = block;
        atomic_store_explicit(&block->quickest, steps, memory_order_release);
    }
    kiln_mutex_unlock(&code->lock);
}
