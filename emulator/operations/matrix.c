/*
 * Where a wave keeps its matrices: section 7.1 of the "CDNA4" manual, and 7.12 of "RDNA4". Lanes come in groups as wide
 * as a matrix, with one for each row of A and each column of the others. Within a lane the elements are numbered items.
 */
#include <float.h>

#include "emulator/operations/dot.h"

enum { MAX_ELEMENTS = 2048, MAX_DEPTH = 128, SCALED_RUN = 32 };

struct multiplication {
    struct kiln_wave *wave;
    const struct kiln_instruction *instruction;
    struct kiln_adder adder;
    unsigned size, blocks;
    unsigned depths[2]; /* as stored: a sparse A has half as many elements */
    /* Each block's rows of A, and its columns of B. */
    double factors[2][MAX_ELEMENTS];
    uint8_t partners[MAX_ELEMENTS]; /* where each element of A finds its factor in a column */
};

struct place {
    unsigned lane, item;
};

/* gfx12's wave of 64 keeps in its upper half what a wave of 32 has in its later registers. */
static unsigned folded(unsigned group)
{
    return group / 2 + group % 2 * 2;
}

/* `line` counts the rows or columns of all blocks. `k` counts in the order of adding, which A and B share. */
static struct place place_of(const struct multiplication *it, unsigned index, unsigned line, unsigned k)
{
    const struct kiln_matrix_factor *factor = &it->instruction->matrix.factors[index];
    unsigned groups = it->depths[index] / factor->items;
    /* A lane's items come in two lots if they fill eight registers of gfx950, or are 16 bits wide in gfx12's wave32. */
    bool is_split = it->adder.unit == KILN_UNIT_RDNA4
                        ? groups == 2 && factor->bits == 16
                        : it->adder.unit == KILN_UNIT_CDNA3 && factor->items * factor->bits == 256;
    unsigned run = is_split ? factor->items / 2U : factor->items, group = k / run % groups;
    if (it->adder.unit == KILN_UNIT_RDNA4 && groups == 4 && factor->bits < 16)
        group = folded(group);
    return (struct place){line + it->size * it->blocks * group, k % run + k / (run * groups) * run};
}

/* CBSZ and ABID broadcast a block of A, and BLGP rearranges B. */
static unsigned moved_lane(const struct multiplication *it, unsigned index, unsigned lane)
{
    const struct kiln_matrix_fields *fields = &it->instruction->matrix;
    unsigned span = it->size << fields->cbsz;
    if (!fields->moves_lanes)
        return lane;
    if (index == 0)
        return fields->cbsz ? lane / span * span + fields->abid * it->size + lane % it->size : lane;
    return fields->blgp == 0   ? lane
           : fields->blgp < 3  ? lane % 32 + 32 * (fields->blgp - 1U)
           : fields->blgp == 3 ? (lane + 16) % 64
                               : lane % 16 + 16 * (fields->blgp - 4U);
}

static double scale_of(const struct multiplication *it, unsigned index, unsigned line, unsigned k)
{
    const struct kiln_operand *scale = index ? &it->instruction->auxiliary : &it->instruction->resource;
    if (!scale->kind)
        return 1;
    const uint32_t *lane = &it->wave->rows[scale->number][line + k / SCALED_RUN * it->size];
    int exponent = (int)kiln_element(lane, 2U * scale->op_sel_hi + scale->op_sel, 8);
    return exponent == UINT8_MAX ? NAN : ldexp(1, exponent - 127);
}

static double value_of(const struct multiplication *it, unsigned index, uint64_t bits)
{
    const struct kiln_opcode *opcode = it->instruction->opcode;
    bool is_signed = !kiln_unit_is_rdna(it->adder.unit) || it->instruction->sources[index].negate;
    if (opcode->result == KILN_I32)
        return is_signed ? (double)kiln_signed_field(bits, 0, opcode->matrix.bits) : (double)bits;
    if (opcode->result == KILN_F64)
        return kiln_f64(bits);
    if (opcode->matrix.bits != 32)
        return kiln_adder_factor(&it->adder, index, (uint32_t)bits);
    if (opcode->matrix.is_truncated)
        return kiln_f32((uint32_t)bits & 0xffffe000);
    float value = kiln_f32((uint32_t)bits);
    return fabsf(value) < FLT_MIN && !(it->wave->mode >> KILN_MODE_DENORMALS_32 & 1) ? copysignf(0, value) : value;
}

/* Among floats of 16 bits or more, NEG and NEG_HI negate the even and the odd products. */
static bool heeds_signs(const struct kiln_opcode *opcode)
{
    return opcode->matrix.bits >= 16;
}

static void read_factor(struct multiplication *it, unsigned index)
{
    const struct kiln_instruction *instruction = it->instruction;
    const struct kiln_operand *sources = instruction->sources;
    const struct kiln_matrix_factor *factor = &instruction->matrix.factors[index];
    const bool negates[] = {sources[0].negate != sources[1].negate, sources[0].negate_hi != sources[1].negate_hi};
    for (unsigned i = 0; i < it->size * it->blocks * it->depths[index]; i++) {
        unsigned line = i / it->depths[index], k = i % it->depths[index];
        struct place place = place_of(it, index, line, k);
        const uint32_t *lane = &it->wave->rows[sources[index].number][moved_lane(it, index, place.lane)];
        double value = value_of(it, index, kiln_element(lane, place.item, factor->bits)) * scale_of(it, index, line, k);
        it->factors[index][i] = index == 0 && negates[k % 2] && heeds_signs(instruction->opcode) ? -value : value;
        if (index == 0 && instruction->opcode->matrix.is_sparse) {
            const uint32_t *indices = &it->wave->rows[sources[2].number][place.lane];
            unsigned item = instruction->matrix.index_set * factor->items + place.item;
            it->partners[i] = (uint8_t)(k / 2 * 4 + kiln_element(indices, item, 2));
        }
    }
}

/* Gives the row of A for an item of C, and its column of B. */
static unsigned lines_of(const struct multiplication *it, struct place place, unsigned *out_column)
{
    unsigned size = it->size, group = place.lane / size, groups = it->wave->width / size, block, row;
    if (it->adder.unit == KILN_UNIT_RDNA3) {
        block = group;
        row = group + groups * place.item;
    } else if (it->adder.unit == KILN_UNIT_RDNA4) {
        block = 0;
        row = size / groups * (groups == 4 ? folded(group) : group) + place.item;
    } else {
        unsigned height = it->instruction->opcode->result == KILN_F64 ? 1 : 4; /* of the rows that stay together */
        unsigned abreast = KILN_DIVIDE_UP(groups * height, size), rows_abreast = groups / abreast * height;
        unsigned band = place.item / height, bands = size / rows_abreast;
        block = group % abreast + band / bands * abreast;
        row = band % bands * rows_abreast + group / abreast * height + place.item % height;
    }
    *out_column = block * size + place.lane % size;
    return block * size + row;
}

/* With CLAMP the sum saturates after each step, which takes a few products. */
static uint32_t add_integers(const struct multiplication *it, const double *a, const double *b, int32_t start)
{
    unsigned step = (it->adder.unit == KILN_UNIT_RDNA3 ? 16U : 64U) / it->instruction->opcode->matrix.bits;
    int64_t sum = start;
    for (unsigned k = 0; k < it->depths[0]; k++) {
        sum += (int64_t)(a[k] * b[k]);
        if (it->instruction->clamp && (k + 1) % step == 0)
            sum = KILN_MAX(KILN_MIN(sum, INT32_MAX), INT32_MIN);
    }
    return (uint32_t)sum;
}

static uint32_t add_floats(const struct multiplication *it, const double *a, const double *b, float sum)
{
    const struct kiln_matrix_shape *shape = &it->instruction->opcode->matrix;
    if (shape->bits && (shape->bits != 32 || shape->is_truncated))
        return kiln_f32_bits(kiln_add_products(&it->adder, a, b, it->depths[0], sum));
    /* Floats make a chain of FMAs. Nothing is known of F8F6F4's rounding, so it is done once. */
    double total = sum;
    for (unsigned k = 0; k < it->depths[0]; k++)
        total = shape->bits ? fmaf((float)a[k], (float)b[k], (float)total) : total + a[k] * b[k];
    return kiln_f32_bits(KILN_IS_NAN(total) ? -NAN : (float)total);
}

static uint64_t add_products(const struct multiplication *it, const double *a, const double *b, uint64_t bits)
{
    switch (it->instruction->opcode->result) {
    case KILN_I32:
        return add_integers(it, a, b, (int32_t)bits);
    case KILN_F16:
        return kiln_f16_from_f32(kiln_f32(add_floats(it, a, b, kiln_f32_from_f16((uint32_t)bits))));
    case KILN_BF16:
        return add_floats(it, a, b, kiln_f32((uint32_t)bits << 16)) >> 16;
    case KILN_F32:
        return add_floats(it, a, b, kiln_f32((uint32_t)bits));
    default:
        for (unsigned k = 0; k < it->depths[0]; k++)
            bits = kiln_f64_bits(fma(a[k], b[k], kiln_f64(bits)));
        return KILN_IS_NAN(kiln_f64(bits)) ? kiln_f64_bits(-NAN) : bits;
    }
}

static void set_element(uint32_t *lane_of_rows, unsigned index, unsigned width, uint64_t bits)
{
    uint32_t *word = lane_of_rows + (size_t)index * width / 32 * KILN_ROW_STRIDE;
    unsigned first = index * width % 32;
    uint64_t mask = kiln_field(UINT64_MAX, 0, width) << first;
    for (bits <<= first; mask; mask >>= 32, bits >>= 32, word += KILN_ROW_STRIDE)
        *word = (uint32_t)((*word & ~mask) | (bits & mask));
}

static void accumulate(const struct multiplication *it, uint32_t *sums, struct place place)
{
    const struct kiln_instruction *instruction = it->instruction;
    const struct kiln_operand *third = &instruction->sources[2];
    unsigned column, row = lines_of(it, place, &column);
    const double *a = &it->factors[0][row * it->depths[0]], *b = &it->factors[1][column * it->depths[1]];
    double chosen[MAX_DEPTH / 2];
    if (instruction->opcode->matrix.is_sparse) {
        for (unsigned k = 0; k < it->depths[0]; k++)
            chosen[k] = b[it->partners[row * it->depths[0] + k]];
        b = chosen;
    }
    unsigned width = 8 * kiln_type_bytes(instruction->opcode->result);
    unsigned index = place.item * kiln_matrix_sum_stride(instruction) / width + third->op_sel;
    uint64_t sign = (uint64_t)heeds_signs(instruction->opcode) << (width - 1);
    uint64_t bits = kiln_element(sums + place.lane, index, width);
    bits = (third->negate_hi ? bits & ~sign : bits) ^ (third->negate ? sign : 0); /* C's NEG_HI means ABS */
    set_element(sums + place.lane, index, width, add_products(it, a, b, bits));
}

/* The result's rows hold C at first. */
static void multiply_matrices(struct kiln_wave *wave, const struct kiln_step *step)
{
    const struct kiln_instruction *instruction = step->instruction;
    const struct kiln_matrix_shape *shape = &instruction->opcode->matrix;
    const struct kiln_matrix_factor *factors = instruction->matrix.factors;
    struct multiplication it;
    it.wave = wave;
    it.instruction = instruction;
    it.adder = kiln_adder_for(wave, instruction, factors[0].format, factors[1].format);
    it.size = shape->size;
    /* On gfx11 each group of lanes has a copy of A and B, and computes some of the rows. */
    it.blocks = it.adder.unit == KILN_UNIT_RDNA3 ? wave->width / it.size : shape->blocks;
    it.depths[0] = shape->is_sparse ? shape->depth / 2U : shape->depth;
    it.depths[1] = shape->depth;
    read_factor(&it, 0);
    read_factor(&it, 1);
    for (unsigned i = 0; i < it.size * it.size * shape->blocks; i++)
        accumulate(&it, kiln_result_row(wave, step), (struct place){i % wave->width, i / wave->width});
}

/*
 * A group of lanes has loaded a matrix row by row, and each lane is to have a column. A global load in a wave of 64 was
 * made by the lower half, and the upper half takes the later rows.
 */
static void transpose(struct kiln_wave *wave, const struct kiln_step *step)
{
    const struct kiln_opcode *opcode = step->instruction->opcode;
    unsigned bits = opcode->transposed_bits, columns = opcode->encoding == KILN_DS ? 16 : 8;
    unsigned loaded = 8 * kiln_type_bytes(opcode->result) / bits, kept = 32U * step->instruction->result.dwords / bits;
    unsigned loading_lanes = wave->width * kept / loaded;
    for (unsigned lane = 0; lane < wave->width; lane++) {
        for (unsigned item = 0; item < kept; item++) {
            unsigned at = (lane / loading_lanes * kept + item) * columns + lane % columns;
            const uint32_t *from = kiln_source_row(wave, step, 0) + lane % loading_lanes / columns * columns;
            set_element(kiln_result_row(wave, step) + lane, item, bits,
                        kiln_element(from + at / loaded, at % loaded, bits));
        }
    }
}

KILN_STEP_BY_WAVES(MULTIPLY_MATRICES, multiply_matrices)
KILN_STEP_BY_WAVES(TRANSPOSE, transpose)

kiln_step_function *kiln_matrix_step(enum kiln_operation operation)
{
    switch (operation) {
        KILN_STEP_CASE(MULTIPLY_MATRICES, )
        KILN_STEP_CASE(TRANSPOSE, )
    default:
        return NULL;
    }
}
