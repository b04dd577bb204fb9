/* The operations of integer.def that are common enough to fuse, in the host's primitives. A test holds both alike. */
#include <string.h>

#include "emulator/fuse/run.h"

enum { MOST_NODES_OF_A_STEP = 2 * KILN_SPARE_ROWS };

/* An expression in these is its own truth table. */
enum { A = 0xf0, B = 0xcc, C = 0xaa };

typedef struct kiln_node_place place;

struct pair {
    place low, high;
};

struct lowering {
    struct kiln_run *run;
    const struct kiln_step *step;
    unsigned next_row;
    bool is_refused;
};

static place constant(uint32_t value)
{
    return (place){KILN_IN_CODE, value};
}

static struct pair rows_at(unsigned first)
{
    return (struct pair){{KILN_IN_ROW, first}, {KILN_IN_ROW, first + 1}};
}

static struct pair source(const struct kiln_step *step, unsigned index)
{
    const uint32_t *row = step->constants[index];
    return row ? (struct pair){constant(*row), constant(*row)} : rows_at(step->sources[index]);
}

static void claim(struct lowering *it, unsigned sgpr, unsigned kind)
{
    struct kiln_sgpr_use *use = &it->run->sgprs[sgpr];
    it->is_refused |= use->kind != KILN_UNUSED && use->kind != kind;
    use->kind = kind;
}

static place mask(struct lowering *it, unsigned sgpr)
{
    claim(it, sgpr, KILN_AS_MASK);
    if (it->run->wave_size == 64)
        claim(it, sgpr + 1, KILN_AS_REST_OF_MASK);
    return (place){KILN_IN_MASK, sgpr};
}

static place scalar_source(struct lowering *it)
{
    if (it->step->constants[0])
        return constant(*it->step->constants[0]);
    const struct kiln_sgpr_use *use = &it->run->sgprs[it->step->sources[0]];
    claim(it, it->step->sources[0], KILN_AS_NUMBER);
    return use->is_set ? constant(use->value) : (place){KILN_IN_SGPR, it->step->sources[0]};
}

static place add_node(struct lowering *it, struct kiln_node node)
{
    node.result = node.result.kind ? node.result : (place){KILN_IN_ROW, it->next_row++};
    it->run->nodes[it->run->count++] = node;
    return node.result;
}

#define DO_WITH(name, immediate, ...)                                                                                  \
    add_node(it, (struct kiln_node){KILN_DO_##name, (uint8_t)(immediate), {0}, {__VA_ARGS__}})
#define DO(name, ...) DO_WITH(name, 0, __VA_ARGS__)
#define LOGIC(table, a, b, c) DO_WITH(LOGIC, table, a, b, c)

static void assign(struct lowering *it, place result, place value)
{
    add_node(it, (struct kiln_node){KILN_DO_MOVE, 0, result, {value}});
}

static void assign_flags(struct lowering *it, place flags)
{
    place active = DO(AND, flags, mask(it, KILN_EXEC));
    assign(it, mask(it, it->step->mask_result), active);
}

static place low_bits(struct lowering *it, place value, uint32_t bits)
{
    return value.kind == KILN_IN_CODE ? constant(value.number & bits) : DO(AND, value, constant(bits));
}

static place shifted_left(struct lowering *it, place value, place count)
{
    return DO(SHIFT_LEFT, value, low_bits(it, count, 31));
}

static place signed_24(struct lowering *it, place value)
{
    return DO(SHIFT_RIGHT_SIGNED, DO(SHIFT_LEFT, value, constant(8)), constant(8));
}

/* Of a 64-bit shift, which is fused only by a constant that keeps it within a word. */
static place short_count(struct lowering *it, place count, uint32_t limit)
{
    it->is_refused |= count.kind != KILN_IN_CODE || count.number > limit;
    return count;
}

static struct pair pair_shifted_left(struct lowering *it, struct pair value, place count)
{
    return (struct pair){DO(SHIFT_LEFT, value.low, count), DO(FUNNEL_LEFT, value.high, value.low, count)};
}

/* `carry` is a mask, or nowhere; and is left as the carry out. */
static place add(struct lowering *it, place a, place b, place *carry)
{
    place sum = carry->kind ? DO(SUB, DO(ADD, a, b), *carry) : DO(ADD, a, b);
    *carry = DO(SHIFT_RIGHT_SIGNED, LOGIC((B & C) | ((B | C) & ~A), sum, a, b), constant(31));
    return sum;
}

static place subtract(struct lowering *it, place a, place b, place *borrow)
{
    place difference = borrow->kind ? DO(ADD, DO(SUB, a, b), *borrow) : DO(SUB, a, b);
    *borrow = DO(SHIFT_RIGHT_SIGNED, LOGIC((~B & C) | ((~B | C) & A), difference, a, b), constant(31));
    return difference;
}

static struct pair add_pairs(struct lowering *it, struct pair a, struct pair b, place *carry)
{
    place low = add(it, a.low, b.low, carry);
    return (struct pair){low, add(it, a.high, b.high, carry)};
}

static struct pair product(struct lowering *it, place a, place b)
{
    enum { ODD_LANES = 0xf5 };
    place even = DO(MUL_EVEN_LANES, a, b);
    place odd = DO(MUL_EVEN_LANES, DO_WITH(SHUFFLE, ODD_LANES, a), DO_WITH(SHUFFLE, ODD_LANES, b));
    place first = DO(INTERLEAVE_LOW, even, odd), second = DO(INTERLEAVE_HIGH, even, odd);
    return (struct pair){DO(LOW_PAIRS, first, second), DO(HIGH_PAIRS, first, second)};
}

static uint8_t predicate(unsigned condition)
{
    static const uint8_t predicates[] = {[0] = 3,
                                         [KILN_LESS] = 1,
                                         [KILN_EQUAL] = 0,
                                         [KILN_LESS | KILN_EQUAL] = 2,
                                         [KILN_GREATER] = 6,
                                         [KILN_LESS | KILN_GREATER] = 4,
                                         [KILN_EQUAL | KILN_GREATER] = 5,
                                         [KILN_LESS | KILN_EQUAL | KILN_GREATER] = 7};
    return predicates[condition & ~(unsigned)KILN_UNORDERED];
}

/* Nowhere, unless the result is one word and nothing else. */
static place word_of(struct lowering *it, place a, place b, place c)
{
    switch (it->step->operation) {
#define CASE(name, value)                                                                                              \
    case KILN_OP_##name:                                                                                               \
        return value;
        CASE(MOVE, a)
        CASE(BROADCAST, scalar_source(it))
        CASE(SELECT, LOGIC((C & B) | (~C & A), a, b, mask(it, it->step->mask_source)))
        CASE(NOT, DO(XOR, a, constant(UINT32_MAX)))
        CASE(AND, DO(AND, a, b))
        CASE(OR, DO(OR, a, b))
        CASE(XOR, DO(XOR, a, b))
        CASE(XNOR, LOGIC(~(A ^ B), a, b, b))
        CASE(OR3, LOGIC(A | B | C, a, b, c))
        CASE(XOR3, LOGIC(A ^ B ^ C, a, b, c))
        CASE(AND_OR, LOGIC((A & B) | C, a, b, c))
        CASE(BIT_SELECT, LOGIC((A & B) | (~A & C), a, b, c))
        CASE(TRUTH_TABLE, LOGIC(it->step->offset, a, b, c))
        CASE(SHIFT_LEFT_32, shifted_left(it, a, b))
        CASE(SHIFT_RIGHT_U32, DO(SHIFT_RIGHT, a, low_bits(it, b, 31)))
        CASE(SHIFT_RIGHT_I32, DO(SHIFT_RIGHT_SIGNED, a, low_bits(it, b, 31)))
        CASE(SHIFT_ADD, DO(ADD, shifted_left(it, a, b), c))
        CASE(SHIFT_OR, DO(OR, shifted_left(it, a, b), c))
        CASE(ADD_SHIFT, shifted_left(it, DO(ADD, a, b), c))
        CASE(ALIGN_BITS, DO(FUNNEL_RIGHT, b, a, c))
        CASE(ALIGN_FIXED, DO(FUNNEL_RIGHT, b, a, constant((uint32_t)it->step->offset)))
        CASE(ROTATE_FIXED, DO(ROTATE_RIGHT, a, constant((uint32_t)it->step->offset)))
        CASE(FIELD_U32,
             LOGIC(A & ~B, DO(SHIFT_RIGHT, a, low_bits(it, b, 31)), shifted_left(it, constant(UINT32_MAX), c), b))
        CASE(ADD, DO(ADD, a, b))
        CASE(SUB, DO(SUB, a, b))
        CASE(ADD3, DO(ADD, DO(ADD, a, b), c))
        CASE(XOR_ADD, DO(ADD, DO(XOR, a, b), c))
        CASE(MUL, DO(MUL, a, b))
        CASE(MUL_HI_U32, product(it, a, b).high)
        CASE(MAD_U24, DO(ADD, DO(MUL, low_bits(it, a, 0xffffff), low_bits(it, b, 0xffffff)), c))
        CASE(MAD_I24, DO(ADD, DO(MUL, signed_24(it, a), signed_24(it, b)), c))
        CASE(MIN_U32, DO(MIN, a, b))
        CASE(MAX_U32, DO(MAX, a, b))
        CASE(MIN_I32, DO(MIN_SIGNED, a, b))
        CASE(MAX_I32, DO(MAX_SIGNED, a, b))
        CASE(MEDIAN_I32, DO(MAX_SIGNED, DO(MIN_SIGNED, a, b), DO(MIN_SIGNED, DO(MAX_SIGNED, a, b), c)))
#undef CASE
    default:
        return (place){0};
    }
}

/* The step's results, any of which may be nowhere. None is yet in a place that another was computed from. */
static struct pair results_of(struct lowering *it, place *flags)
{
    const struct kiln_step *step = it->step;
    const struct pair a = source(step, 0), b = source(step, 1), c = source(step, 2), none = {0};
    switch (step->operation) {
    case KILN_OP_ADD_CARRY:
        *flags = mask(it, step->mask_source);
        return (struct pair){.low = add(it, a.low, b.low, flags)};
    case KILN_OP_ADD_CARRY_OUT:
        return (struct pair){.low = add(it, a.low, b.low, flags)};
    case KILN_OP_SUB_BORROW:
        *flags = mask(it, step->mask_source);
        return (struct pair){.low = subtract(it, a.low, b.low, flags)};
    case KILN_OP_SUB_BORROW_OUT:
        return (struct pair){.low = subtract(it, a.low, b.low, flags)};
    case KILN_OP_COMPARE_U32:
        *flags = DO_WITH(COMPARE, predicate(step->condition), a.low, b.low);
        return none;
    case KILN_OP_COMPARE_I32:
        *flags = DO_WITH(COMPARE_SIGNED, predicate(step->condition), a.low, b.low);
        return none;
    case KILN_OP_MAD_U64:
        return add_pairs(it, product(it, a.low, b.low), c, flags);
    case KILN_OP_SHIFT_ADD_64:
        return add_pairs(it, pair_shifted_left(it, a, short_count(it, b.low, 7)), c, &(place){0});
    case KILN_OP_SHIFT_LEFT_64:
        return pair_shifted_left(it, a, short_count(it, b.low, 31));
    case KILN_OP_SHIFT_RIGHT_U64:
        return (struct pair){DO(FUNNEL_RIGHT, a.low, a.high, short_count(it, b.low, 31)),
                             DO(SHIFT_RIGHT, a.high, b.low)};
    case KILN_OP_SHIFT_RIGHT_I64:
        return (struct pair){DO(FUNNEL_RIGHT, a.low, a.high, short_count(it, b.low, 31)),
                             DO(SHIFT_RIGHT_SIGNED, a.high, b.low)};
    default:
        return (struct pair){.low = word_of(it, a.low, b.low, c.low)};
    }
}

/* Older GPUs have no room for a literal in most instructions, and so load each into an SGPR first. */
static void lower_scalar_move(struct lowering *it)
{
    struct kiln_sgpr_use *use = &it->run->sgprs[it->step->result];
    claim(it, it->step->result, KILN_AS_NUMBER);
    if (!it->is_refused)
        *use = (struct kiln_sgpr_use){KILN_AS_NUMBER, true, *it->step->constants[0]};
}

static void lower_step(struct lowering *it)
{
    if (it->step->operation == KILN_OP_S_MOVE_32 && it->step->constants[0]) {
        lower_scalar_move(it);
        return;
    }
    place flags = {0};
    const struct pair value = results_of(it, &flags), result = rows_at(it->step->result);
    it->is_refused |= !value.low.kind && !flags.kind;
    if (value.low.kind)
        assign(it, result.low, value.low);
    if (value.high.kind)
        assign(it, result.high, value.high);
    if (flags.kind && it->step->mask_result != KILN_NULL)
        assign_flags(it, flags);
}

/* An instruction's temporaries outlive the run only if it ends among that instruction's steps. */
static void keep_temporaries(struct kiln_run *run, const struct kiln_step *first, const struct kiln_step *next)
{
    for (; next != first && !next->starts_instruction; next--) {
        for (unsigned row = next[-1].result; row < next[-1].result + 2U; row++) {
            if (row - KILN_VGPR_COUNT < KILN_TEMPORARY_ROWS)
                run->keeps_temporary[row - KILN_VGPR_COUNT] = true;
        }
    }
}

size_t kiln_run_of_steps(const struct kiln_step *steps, size_t count, unsigned wave_size, struct kiln_run *out_run)
{
    memset(out_run, 0, offsetof(struct kiln_run, nodes));
    out_run->wave_size = wave_size;
    size_t taken = 0;
    for (; taken < count && out_run->count + MOST_NODES_OF_A_STEP <= KILN_MAX_NODES; taken++) {
        struct lowering it = {.run = out_run, .step = &steps[taken], .next_row = KILN_FIRST_SPARE_ROW};
        size_t before = out_run->count;
        lower_step(&it);
        if (it.is_refused) {
            out_run->count = before;
            break;
        }
    }
    if (taken < count)
        keep_temporaries(out_run, steps, steps + taken);
    return taken;
}
