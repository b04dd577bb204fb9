/* Host code for a run: it loops over the team's waves, and over each wave 16 lanes at a time. */
#include "emulator/fuse/run.h"
#include "emulator/fuse/x86.h"

/* While it runs, these point at the wave, at the lanes in row 0 and in a mask in SGPR 0, and at the constants. */
enum { WAVE = KILN_RDI, ROWS = KILN_RSI, MASKS = KILN_RCX, CONSTANTS = KILN_RDX };
enum { FLAGS = 1 }; /* the one mask register that it uses */

/*
 * Rows and masks are "cells", which the host's registers hold as a cache would. A "need" is the number, counting from
 * 1, of the node that next reads one.
 */
enum { CELL_COUNT = KILN_ROW_COUNT + KILN_SGPR_PLACES, NEVER = 0, AFTER_THE_RUN = UINT16_MAX };

struct needs {
    uint16_t result, sources[3];
};

struct generator {
    struct kiln_text *code;
    size_t constants_size;
    struct holding {
        struct kiln_node_place place;
        uint16_t need; /* NEVER if the register is free */
        bool is_changed;
    } registers[KILN_ZMM_COUNT];
};

static const struct kiln_x86_opcode opcodes[] = {
#define PRIMITIVE(name, ...) {__VA_ARGS__},
#include "emulator/fuse/primitives.def"
#undef PRIMITIVE
};
static const struct kiln_x86_opcode load_row = {MAP_0F, 0x6f, PREFIX_F3}, store_row = {MAP_0F, 0x7f, PREFIX_F3},
                                    repeat_word = {MAP_0F38, 0x58, 0}, words_from_flags = {MAP_0F38, 0x38, PREFIX_F3},
                                    flags_from_words = {MAP_0F38, 0x39, PREFIX_F3};

static bool is_cell(struct kiln_node_place place)
{
    return place.kind == KILN_IN_ROW || place.kind == KILN_IN_MASK;
}

static size_t cell_of(struct kiln_node_place place)
{
    return (place.kind == KILN_IN_MASK ? KILN_ROW_COUNT : 0) + place.number;
}

static bool outlives(const struct kiln_run *run, size_t cell)
{
    return cell < KILN_VGPR_COUNT || cell >= KILN_ROW_COUNT ||
           (cell < KILN_FIRST_SPARE_ROW && run->keeps_temporary[cell - KILN_VGPR_COUNT]);
}

/* For each node, when its operands are next needed. One whose result never is does not count. */
static void find_needs(const struct kiln_run *run, struct needs *out)
{
    uint16_t next[CELL_COUNT];
    for (size_t cell = 0; cell < CELL_COUNT; cell++)
        next[cell] = outlives(run, cell) ? AFTER_THE_RUN : NEVER;
    for (size_t number = run->count; number; number--) {
        const struct kiln_node *node = &run->nodes[number - 1];
        struct needs *needs = &out[number - 1];
        needs->result = next[cell_of(node->result)];
        next[cell_of(node->result)] = NEVER;
        for (size_t i = 0; i < 3; i++)
            needs->sources[i] = is_cell(node->sources[i]) ? next[cell_of(node->sources[i])] : NEVER;
        for (size_t i = 0; i < 3 && needs->result != NEVER; i++) {
            if (is_cell(node->sources[i]))
                next[cell_of(node->sources[i])] = (uint16_t)number;
        }
    }
}

static struct kiln_x86_operand in_register(unsigned number)
{
    return (struct kiln_x86_operand){.number = number};
}

static struct kiln_x86_operand in_memory(unsigned base, size_t offset)
{
    return (struct kiln_x86_operand){KILN_X86_MEMORY, base, offset};
}

/* Constants are read in the order in which write_constants() lists them. */
static struct kiln_x86_operand home_of(struct generator *it, struct kiln_node_place place)
{
    if (place.kind == KILN_IN_CODE)
        return in_memory(CONSTANTS, (it->constants_size += sizeof(uint32_t)) - sizeof(uint32_t));
    if (place.kind == KILN_IN_ROW)
        return in_memory(ROWS, place.number * sizeof(kiln_team_row));
    return in_memory(place.kind == KILN_IN_MASK ? MASKS : WAVE,
                     offsetof(struct kiln_wave, sgprs) + place.number * sizeof(uint32_t));
}

static void write_constants(const struct kiln_run *run, const struct needs *needs, struct kiln_text *code)
{
    for (size_t i = 0; i < 3 * run->count; i++) {
        if (needs[i / 3].result != NEVER && run->nodes[i / 3].sources[i % 3].kind == KILN_IN_CODE)
            kiln_x86_word(code, run->nodes[i / 3].sources[i % 3].number);
    }
}

static void load(struct generator *it, unsigned zmm, struct kiln_node_place place)
{
    if (place.kind != KILN_IN_MASK) {
        kiln_x86_vector(it->code, place.kind == KILN_IN_ROW ? load_row : repeat_word, zmm, 0, home_of(it, place));
        return;
    }
    KILN_X86_BYTES(it->code, 0xc5, 0xf8, 0x90); /* kmovw */
    kiln_x86_operands(it->code, FLAGS, home_of(it, place));
    kiln_x86_vector(it->code, words_from_flags, zmm, 0, in_register(FLAGS));
}

static void write_back(struct generator *it, unsigned zmm)
{
    const struct holding *holding = &it->registers[zmm];
    if (holding->need == NEVER || !holding->is_changed)
        return;
    if (holding->place.kind == KILN_IN_ROW) {
        kiln_x86_vector(it->code, store_row, zmm, 0, home_of(it, holding->place));
        return;
    }
    kiln_x86_vector(it->code, flags_from_words, FLAGS, 0, in_register(zmm));
    KILN_X86_BYTES(it->code, 0xc5, 0xf8, 0x91); /* kmovw */
    kiln_x86_operands(it->code, FLAGS, home_of(it, holding->place));
}

/* A free one, or else the one that can be spared for longest. */
static unsigned take_register(struct generator *it)
{
    unsigned best = 0;
    for (unsigned zmm = 1; zmm < KILN_ZMM_COUNT && it->registers[best].need != NEVER; zmm++) {
        if (it->registers[zmm].need == NEVER || it->registers[zmm].need > it->registers[best].need)
            best = zmm;
    }
    write_back(it, best);
    return best;
}

static unsigned fetch(struct generator *it, struct kiln_node_place place, uint16_t now)
{
    for (unsigned zmm = 0; zmm < KILN_ZMM_COUNT && is_cell(place); zmm++) {
        const struct holding *holding = &it->registers[zmm];
        if (holding->need != NEVER && holding->place.kind == place.kind && holding->place.number == place.number)
            return zmm;
    }
    unsigned zmm = take_register(it);
    load(it, zmm, place);
    it->registers[zmm] = (struct holding){place, now, false};
    return zmm;
}

static void generate_node(struct generator *it, const struct kiln_node *node, const struct needs *needs, uint16_t now)
{
    const struct kiln_x86_opcode opcode = opcodes[node->primitive];
    const unsigned last = node->sources[2].kind ? 2 : node->sources[1].kind ? 1 : 0;
    const bool repeats_last = last && !is_cell(node->sources[last]) && !(opcode.traits & ON_PAIRS);
    unsigned sources[3] = {0}, held = last + !repeats_last;
    for (unsigned i = 0; i < held; i++)
        sources[i] = fetch(it, node->sources[i], now);
    struct kiln_x86_operand operand = repeats_last ? home_of(it, node->sources[last]) : in_register(sources[last]);
    operand.kind = repeats_last ? KILN_X86_REPEATED_WORD : operand.kind;

    unsigned result = needs->sources[0] == NEVER ? sources[0] : take_register(it);
    if (last == 2 && result != sources[0])
        kiln_x86_vector(it->code, opcodes[KILN_DO_MOVE], result, 0, in_register(sources[0]));
    if (node->primitive != KILN_DO_MOVE || result != sources[0])
        kiln_x86_vector(it->code, opcode, opcode.traits & GIVES_FLAGS ? FLAGS : result, last ? sources[last - 1] : 0,
                        operand);
    if (opcode.traits & HAS_IMMEDIATE)
        KILN_X86_BYTES(it->code, node->immediate);
    if (opcode.traits & GIVES_FLAGS)
        kiln_x86_vector(it->code, words_from_flags, result, 0, in_register(FLAGS));

    for (unsigned i = 0; i < held; i++)
        it->registers[sources[i]].need = needs->sources[i];
    it->registers[result] = (struct holding){node->result, needs->result, true};
}

static void advance(struct kiln_text *code, unsigned pointer, size_t bytes)
{
    KILN_X86_BYTES(code, 0x48, 0x81); /* add */
    kiln_x86_operands(code, 0, in_register(pointer));
    kiln_x86_word(code, bytes);
}

/* An instruction's last four bytes, which count from its end. */
static void refer_to(struct kiln_text *code, size_t target)
{
    kiln_x86_word(code, target - (code->size + sizeof(uint32_t)));
}

static void store_set_sgprs(struct generator *it, const struct kiln_run *run)
{
    for (unsigned sgpr = 0; sgpr < KILN_SGPR_PLACES; sgpr++) {
        if (!run->sgprs[sgpr].is_set)
            continue;
        KILN_X86_BYTES(it->code, 0xc7); /* mov */
        kiln_x86_operands(it->code, 0, home_of(it, (struct kiln_node_place){KILN_IN_SGPR, sgpr}));
        kiln_x86_word(it->code, run->sgprs[sgpr].value);
    }
}

size_t kiln_run_to_x86(const struct kiln_run *run, struct kiln_text *code)
{
    struct generator it = {.code = code};
    struct needs needs[KILN_MAX_NODES];
    find_needs(run, needs);
    size_t constants = code->size;
    write_constants(run, needs, code);
    /* A caller built with clang's UBSan reads the eight bytes before a function, which must not begin a page. */
    kiln_text_append(code, &(uint64_t){0}, sizeof(uint64_t));

    size_t entry = code->size;
    KILN_X86_BYTES(code, 0xf3, 0x0f, 0x1e, 0xfa); /* endbr64 */
    KILN_X86_BYTES(code, 0x48, 0x8d, 0x15);       /* lea CONSTANTS */
    refer_to(code, constants);
    KILN_X86_BYTES(code, 0x48, 0x8b); /* mov ROWS */
    kiln_x86_operands(code, ROWS, in_memory(WAVE, offsetof(struct kiln_wave, rows)));
    KILN_X86_BYTES(code, 0x44, 0x8b); /* mov r8d */
    kiln_x86_operands(code, 0, in_memory(WAVE, offsetof(struct kiln_wave, team_size)));

    size_t each_wave = code->size;
    KILN_X86_BYTES(code, 0x48, 0x89, 0xf9); /* mov MASKS, WAVE */
    KILN_X86_BYTES(code, 0xb8);             /* mov eax */
    kiln_x86_word(code, run->wave_size / KILN_ZMM_LANES);

    size_t each_16_lanes = code->size;
    for (size_t i = 0; i < run->count; i++) {
        if (needs[i].result != NEVER)
            generate_node(&it, &run->nodes[i], &needs[i], (uint16_t)(i + 1));
    }
    for (unsigned zmm = 0; zmm < KILN_ZMM_COUNT; zmm++)
        write_back(&it, zmm);
    advance(code, ROWS, KILN_ZMM_LANES * sizeof(uint32_t));
    advance(code, MASKS, KILN_ZMM_LANES / 8);
    KILN_X86_BYTES(code, 0xff, 0xc8, 0x0f, 0x85); /* dec eax; jnz */
    refer_to(code, each_16_lanes);

    store_set_sgprs(&it, run);
    advance(code, WAVE, sizeof(struct kiln_wave));
    KILN_X86_BYTES(code, 0x41, 0xff, 0xc8, 0x0f, 0x85); /* dec r8d; jnz */
    refer_to(code, each_wave);
    KILN_X86_BYTES(code, 0xc5, 0xf8, 0x77, 0xc3); /* vzeroupper; ret */
    return entry;
}
