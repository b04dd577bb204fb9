/* Matrix products through clang's built-ins, with the layouts of AMD's manuals, against sums made on the host. */
#include <stdlib.h>

#include "base/text.h"
#include "tests/execution/fixture.h"

enum { LANE_BYTES = 128, LANES = 64, USUAL_CLANG = 19 };

struct format {
    unsigned bits, fraction_bits, bias; /* an integer has no bias */
    unsigned padding;                   /* the bits below an element that belong to none */
};
/* clang-format off */
#define F64 {64, 52, 1023, 0}
#define F32 {32, 23, 127, 0}
#define F16 {16, 10, 15, 0}
#define BF16 {16, 7, 127, 0}
#define HIGH_F16 {32, 10, 15, 16}
#define LOW_BF16 {32, 7, 127, 0}
#define FP8 {8, 3, 7, 0}
#define BF8 {8, 2, 15, 0}
#define FP8_OF_GFX942 {8, 3, 8, 0}
#define BF8_OF_GFX942 {8, 2, 16, 0}
#define FP6 {6, 3, 1, 0}
#define BF6 {6, 2, 3, 0}
#define FP4 {4, 1, 1, 0}
#define INT(bits) {bits, 0, 0, 0}

/*
 * A layout names the bits of a lane's number and then those of an item's, from the lowest: `a` to `e` are the bits of a
 * row, `A` to `E` of a column, `0` to `6` of K, and `w` to `z` of a block. Lanes that differ in a `.` hold the same. B's
 * layout is A's unless it is given. A sparse A counts only the elements that it has. Capitals in the call are operands.
 */
static const struct product {
    const char *gpu, *call;
    struct format a, b, c;
    const char *a_layout, *c_layout, *b_layout;
    int a_block, b_block; /* 1 more than the block that all others are to use */
    int index_set;        /* 1 more than a sparse instruction's */
    int sign;             /* -1 if the call negates the products */
    bool is_scaled;
} products[] = {
#define SHAPE(A, C) .a_layout = (A), .c_layout = (C)
    {"gfx908", "mfma_f32_32x32x1f32(S(float), T(float), C(float, 32), 0, 0, 0)", F32, F32, F32, SHAPE("abcdew", "ABCDEc abdew")},
    {"gfx908", "mfma_f32_16x16x1f32(S(float), T(float), C(float, 16), 2, 1, 0)", F32, F32, F32, SHAPE("abcdwx", "ABCDcd abwx"), .a_block = 2},
    {"gfx908", "mfma_f32_16x16x4f16(A(half, 4), B(half, 4), C(float, 16), 0, 0, 7)", F16, F16, F32, SHAPE("abcdwx 01", "ABCDcd abwx"), .b_block = 4},
    {"gfx908", "mfma_f32_4x4x2bf16(A(short, 2), B(short, 2), C(float, 4), 0, 0, 0)", BF16, BF16, F32, SHAPE("abwxyz 0", "ABwxyz ab")},
    {"gfx908", "mfma_i32_32x32x8i8(S(int), T(int), C(int, 16), 0, 0, 0)", INT(8), INT(8), INT(32), SHAPE("abcde2 01", "ABCDEc abde")},
    {"gfx90a", "mfma_f64_16x16x4f64(S(double), T(double), C(double, 4), 0, 0, 0)", F64, F64, F64, SHAPE("abcd01", "ABCDab cd")},
    {"gfx90a", "mfma_f64_4x4x4f64(S(double), T(double), U(double), 0, 0, 0)", F64, F64, F64, SHAPE("abwx01", "ABwxab")},
    {"gfx90a", "mfma_f32_32x32x4bf16_1k(A(short, 4), B(short, 4), C(float, 32), 1, 0, 2)", BF16, BF16, F32, SHAPE("abcdew 01", "ABCDEc abdew"), .a_block = 1, .b_block = 2},
    {"gfx942", "mfma_f64_16x16x4f64(S(double), T(double), C(double, 4), 0, 0, 2)", F64, F64, F64, SHAPE("abcd01", "ABCDab cd"), .sign = -1},
    {"gfx942", "mfma_f32_32x32x4bf16_1k(A(short, 4), B(short, 4), C(float, 32), 0, 0, 0)", BF16, BF16, F32, SHAPE("abcdew 01", "ABCDEc abdew")},
    {"gfx942", "mfma_f32_16x16x8_xf32(A(float, 2), B(float, 2), C(float, 4), 0, 0, 0)", F32, F32, F32, SHAPE("abcd12 0", "ABCDcd ab")},
    {"gfx942", "mfma_f32_32x32x16_fp8_bf8(S(long), T(long), C(float, 16), 0, 0, 0)", FP8_OF_GFX942, BF8_OF_GFX942, F32, SHAPE("abcde3 012", "ABCDEc abde")},
    {"gfx942", "smfmac_f32_16x16x32_f16(A(half, 4), B(half, 8), C(float, 4), X, 0, 2)", F16, F16, F32, SHAPE("abcd23 01", "ABCDcd ab"), .b_layout = "abcd34 012", .index_set = 3},
    {"gfx942", "smfmac_i32_32x32x32_i8(A(int, 2), B(int, 4), C(int, 16), X, 0, 1)", INT(8), INT(8), INT(32), SHAPE("abcde3 012", "ABCDEc abde"), .b_layout = "abcde4 0123", .index_set = 2},
    {"gfx950", "mfma_f32_16x16x32_bf16(A(__bf16, 8), B(__bf16, 8), C(float, 4), 0, 0, 0)", BF16, BF16, F32, SHAPE("abcd34 012", "ABCDcd ab")},
    {"gfx950", "mfma_i32_32x32x32_i8(A(int, 4), B(int, 4), C(int, 16), 0, 0, 0)", INT(8), INT(8), INT(32), SHAPE("abcde4 0123", "ABCDEc abde")},
    {"gfx950", "smfmac_f32_16x16x128_bf8_fp8(A(int, 4), B(int, 8), C(float, 4), X, 0, 0)", BF8, FP8, F32, SHAPE("abcd45 0123", "ABCDcd ab"), .b_layout = "abcd45 01236", .index_set = 1},
    {"gfx950", "mfma_scale_f32_32x32x64_f8f6f4(A(int, 8), B(int, 8), C(float, 16), 3, 4, 0, 0, 0, 0)", BF6, FP4, F32, SHAPE("abcde5 01234", "ABCDEc abde")},
    {"gfx950", "mfma_scale_f32_16x16x128_f8f6f4(A(int, 8), B(int, 8), C(float, 4), 1, 2, 1, X, 2, X)", BF8, FP6, F32, SHAPE("abcd45 01236", "ABCDcd ab"), .b_layout = "abcd56 01234", .is_scaled = true},
    {"gfx1100", "wmma_f32_16x16x16_f16_w32(A(half, 16), B(half, 16), C(float, 8))", F16, F16, F32, SHAPE("abcd. 0123", "ABCDa bcd")},
    {"gfx1100", "wmma_f16_16x16x16_f16_w32(A(half, 16), B(half, 16), C(half, 16), true)", F16, F16, HIGH_F16, SHAPE("abcd. 0123", "ABCDa bcd")},
    {"gfx1100", "wmma_i32_16x16x16_iu4_w32(true, A(int, 2), false, B(int, 2), C(int, 8), true)", INT(4), INT(4), INT(32), SHAPE("abcd. 0123", "ABCDa bcd")},
    {"gfx1151", "wmma_bf16_16x16x16_bf16_w64(A(short, 16), B(short, 16), C(short, 8), false)", BF16, BF16, LOW_BF16, SHAPE("abcd.. 0123", "ABCDab cd")},
    {"gfx1151", "wmma_i32_16x16x16_iu8_w64(false, A(int, 4), true, B(int, 4), C(int, 4), false)", INT(8), INT(8), INT(32), SHAPE("abcd.. 0123", "ABCDab cd")},
    {"gfx1201", "wmma_f16_16x16x16_f16_w32_gfx12(A(half, 8), B(half, 8), C(half, 8))", F16, F16, F16, SHAPE("abcd2 013", "ABCDd abc")},
    {"gfx1201", "wmma_f32_16x16x16_bf8_fp8_w32_gfx12(A(int, 2), B(int, 2), C(float, 8))", BF8, FP8, F32, SHAPE("abcd3 012", "ABCDd abc")},
    {"gfx1201", "swmmac_f32_16x16x32_bf16_w32(A(short, 8), B(short, 16), C(float, 8), X)", BF16, BF16, F32, SHAPE("abcd2 013", "ABCDd abc"), .b_layout = "abcd3 0124", .index_set = 1},
    {"gfx1201", "swmmac_i32_16x16x64_iu4_w32(true, A(int, 2), true, B(int, 4), C(int, 8), X, false)", INT(4), INT(4), INT(32), SHAPE("abcd4 0123", "ABCDd abc"), .b_layout = "abcd5 01234", .index_set = 1},
    {"gfx1200", "wmma_f32_16x16x16_bf16_w64_gfx12(A(short, 4), B(short, 4), C(float, 4))", BF16, BF16, F32, SHAPE("abcd23 01", "ABCDdc ab")},
    {"gfx1200", "wmma_i32_16x16x16_iu4_w64_gfx12(true, S(int), true, T(int), C(int, 4), false)", INT(4), INT(4), INT(32), SHAPE("abcd3. 012", "ABCDdc ab")},
    {"gfx1200", "swmmac_f16_16x16x32_f16_w64(A(half, 4), B(half, 8), C(half, 4), X >> 16)", F16, F16, F16, SHAPE("abcd23 01", "ABCDdc ab"), .b_layout = "abcd34 012", .index_set = 3},
    {"gfx1200", "swmmac_i32_16x16x32_iu4_w64(true, S(int), true, T(int), C(int, 4), X, false)", INT(4), INT(4), INT(32), SHAPE("abcd3. 012", "ABCDdc ab"), .b_layout = "abcd43 012", .index_set = 1},
};
/* clang-format on */

static const char preamble[] = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
                               "#define AT(slot, type) (*(global type *)(data + (slot * 64 + get_local_id(0)) * 128))\n"
                               "#define VECTOR(type, count) __typeof__(type __attribute__((ext_vector_type(count))))\n"
                               "#define S(type) AT(0, type)\n#define T(type) AT(1, type)\n#define U(type) AT(2, type)\n"
                               "#define A(type, count) S(VECTOR(type, count))\n"
                               "#define B(type, count) T(VECTOR(type, count))\n"
                               "#define C(type, count) U(VECTOR(type, count))\n#define X AT(3, int)\n"
                               "#define STORE(value) U(__typeof__(value)) = value\n";

enum operand { A, B, C, X, OPERANDS };
typedef unsigned char registers[LANES][LANE_BYTES];

struct element {
    unsigned lane, item, block, row, column, k;
};

static unsigned lane_bits(const char *layout)
{
    return (unsigned)strcspn(layout, " ");
}

static unsigned element_count(const char *layout)
{
    return 1U << (strlen(layout) - (strchr(layout, ' ') != NULL));
}

static struct element element_at(const char *layout, unsigned index)
{
    struct element element = {.lane = index % (1U << lane_bits(layout)), .item = index >> lane_bits(layout)};
    for (const char *name = layout; *name; index >>= *name != ' ', name++) {
        if (*name >= 'w')
            element.block |= (index & 1) << (*name - 'w');
        else if (*name >= 'a')
            element.row |= (index & 1) << (*name - 'a');
        else if (*name >= 'A')
            element.column |= (index & 1) << (*name - 'A');
        else if (*name >= '0')
            element.k |= (index & 1) << (*name - '0');
    }
    return element;
}

/* 0 to 3, which every format holds, and whose sums are exact even on gfx11. */
static unsigned value_of(enum operand operand, unsigned block, unsigned line, unsigned k)
{
    uint64_t seed = (((uint64_t)operand * 16 + block) * 32 + line) * 128 + k + 1;
    return (unsigned)(test_random(&seed) * 0x9e3779b97f4a7c15 >> 62);
}

/* Which of its four places a sparse element has: the even ones take 0 or 1, and the odd ones 2 or 3. */
static unsigned index_of(unsigned row, unsigned k)
{
    return k % 2 * 2 + value_of(X, 0, row, k) % 2;
}

/* Bytes 1 and 2 of X have the exponents for A and B, in the lane for a line and 32 values of K. */
static unsigned doublings(enum operand operand, unsigned line, unsigned k)
{
    return value_of(X, 1 + operand, line, k / 32);
}

static uint64_t encode(struct format format, int value)
{
    uint64_t size = (uint64_t)abs(value);
    if (!format.bias || !size)
        return size;
    unsigned exponent = 63U - (unsigned)__builtin_clzll(size);
    uint64_t bits =
        ((uint64_t)(format.bias + exponent - 1) << format.fraction_bits) + (size << format.fraction_bits >> exponent);
    return bits << format.padding | (uint64_t)(value < 0) << (format.bits - 1);
}

static void put(registers into, unsigned lane, unsigned item, unsigned width, uint64_t bits)
{
    for (unsigned i = 0, at = item * width; i < width; i++, at++)
        into[lane][at / 8] |= (unsigned char)((bits >> i & 1) << at % 8);
}

static int sum_at(const struct product *product, struct element c, unsigned depth)
{
    unsigned a_block = product->a_block ? (unsigned)product->a_block - 1 : c.block, sum = 0;
    unsigned b_block = product->b_block ? (unsigned)product->b_block - 1 : c.block;
    for (unsigned k = 0; k < depth; k++) {
        unsigned partner = product->index_set ? k / 2 * 4 + index_of(c.row, k) : k;
        unsigned scale = product->is_scaled ? doublings(A, c.row, k) + doublings(B, c.column, k) : 0;
        sum += value_of(A, a_block, c.row, k) * value_of(B, b_block, c.column, partner) << scale;
    }
    return (int)value_of(C, c.block, c.row, c.column) + (product->sign ? product->sign : 1) * (int)sum;
}

static void lay_out(const struct product *product, registers operands[OPERANDS], registers out_result)
{
    const char *b_layout = product->b_layout ? product->b_layout : product->a_layout;
    unsigned depth = 0, items = element_count(product->a_layout) >> lane_bits(product->a_layout);
    for (unsigned i = 0; i < element_count(product->a_layout); i++) {
        struct element a = element_at(product->a_layout, i);
        put(operands[A], a.lane, a.item, product->a.bits, encode(product->a, (int)value_of(A, a.block, a.row, a.k)));
        if (product->index_set)
            put(operands[X], a.lane, ((unsigned)product->index_set - 1) * items + a.item, 2, index_of(a.row, a.k));
        depth = KILN_MAX(depth, a.k + 1);
    }
    for (unsigned i = 0; i < element_count(b_layout); i++) {
        struct element b = element_at(b_layout, i);
        put(operands[B], b.lane, b.item, product->b.bits, encode(product->b, (int)value_of(B, b.block, b.row, b.k)));
    }
    for (unsigned i = 0; i < 2 * LANES && product->is_scaled; i++)
        put(operands[X], i / 2, 1 + i % 2, 8, 127 + doublings(i % 2 ? B : A, i / 2 % 16, i / 32 * 32));
    for (unsigned i = 0; i < element_count(product->c_layout); i++) {
        struct element c = element_at(product->c_layout, i);
        put(operands[C], c.lane, c.item, product->c.bits,
            encode(product->c, (int)value_of(C, c.block, c.row, c.column)));
        put(out_result, c.lane, c.item, product->c.bits, encode(product->c, sum_at(product, c, depth)));
    }
}

static void run(const char *gpu, size_t lanes, const char *body, registers operands[OPERANDS])
{
    setenv("KILN_TARGETS", gpu, true);
    if (kiln_target_find(gpu)->first_clang > USUAL_CLANG)
        setenv("KILN_CLANG", NEWER_CLANG, true);
    set_up_one_device();
    const char *source = test_format("%skernel void k(global char *data) { %s; }", preamble, body);
    cl_kernel kernel = make_kernel(source, lanes == 64 ? "-mwavefrontsize64" : "");
    cl_mem data = make_buffer(CL_MEM_COPY_HOST_PTR, OPERANDS * sizeof(registers), operands);
    SET_ARGUMENT(kernel, 0, cl_mem, data);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &lanes, &lanes, NO_EVENTS));
    read_buffer(data, operands, OPERANDS * sizeof(registers));
    tear_down();
}

static void expect_registers(const char *call, const registers actual, const registers expected, unsigned padding)
{
    for (unsigned i = 0; i < sizeof(registers); i++) {
        unsigned lane = i / LANE_BYTES, byte = i % LANE_BYTES;
        if (actual[lane][byte] != expected[lane][byte] && !(padding >> byte % 4 & 1))
            ck_abort_msg("%s: byte %u of lane %u is 0x%x, not 0x%x", call, byte, lane, actual[lane][byte],
                         expected[lane][byte]);
    }
}

START_TEST(a_built_in_multiplies_matrices)
{
    const struct product *product = &products[_i];
    static registers operands[OPERANDS], result;
    lay_out(product, operands, result);
    run(product->gpu, 1U << lane_bits(product->c_layout), test_format("STORE(__builtin_amdgcn_%s)", product->call),
        operands);
    /* gfx11's 16-bit results leave half of each word undefined. */
    bool is_padded = product->c.bits == 32 && product->c.bias && product->c.fraction_bits < 23;
    expect_registers(product->call, operands[C], result, !is_padded ? 0 : product->c.padding ? 3 : 12);
}
END_TEST

/* A lane loads a few neighbours in a row, and is left with part of a column. */
static const struct {
    const char *gpu, *call;
    unsigned bits;
    const char *loaded, *kept;
} transpositions[] = {
    {"gfx950", "ds_read_tr16_b64_v4i16((local short4 *)copy)", 16, "CDabwx AB", "ABCDwx ab"},
    {"gfx950", "ds_read_tr8_b64_v2i32((local int2 *)copy)", 8, "Dabcwx ABC", "ABCDwx abc"},
    {"gfx950", "ds_read_tr4_b64_v2i32((local int2 *)copy)", 4, "abcdwx ABCD", "ABCDwx abcd"},
    {"gfx950", "ds_read_tr6_b96_v3i32((local int3 *)copy)", 6, "abcdwx ABCD", "ABCDwx abcd"},
    {"gfx1201", "global_load_tr_b128_v8i16(&S(short8))", 16, "abcDd ABC", "ABCDd abc"},
    {"gfx1201", "global_load_tr_b64_v2i32(&S(int2))", 8, "abcDd ABC", "ABCDd abc"},
    /* The upper half of a wave of 64 may have any address. */
    {"gfx1201", "global_load_tr_b128_v4i16(get_local_id(0) < 32 ? &S(short4) : 0)", 16, "abcDd ABC", "ABCDdc ab"},
    {"gfx1201", "global_load_tr_b64_i32(&S(int))", 8, "abcDd ABC", "ABCDdc ab"},
};

static void number_elements(registers into, const char *layout, unsigned bits)
{
    for (unsigned i = 0; i < element_count(layout); i++) {
        struct element at = element_at(layout, i);
        put(into, at.lane, at.item, bits, at.block * 129 + at.row * 18 + at.column);
    }
}

START_TEST(a_load_transposes)
{
    static registers operands[OPERANDS], result;
    number_elements(operands[A], transpositions[_i].loaded, transpositions[_i].bits);
    number_elements(result, transpositions[_i].kept, transpositions[_i].bits);
    const char *body = test_format("local int4 copies[64], *copy = copies + get_local_id(0); *copy = S(int4);"
                                   "barrier(CLK_LOCAL_MEM_FENCE);"
                                   "STORE(__builtin_amdgcn_%s)",
                                   transpositions[_i].call);
    run(transpositions[_i].gpu, 1U << lane_bits(transpositions[_i].kept), body, operands);
    expect_registers(transpositions[_i].call, operands[C], result, 0);
}
END_TEST

Suite *test_suite(void)
{
    if (strstr(NEWER_CLANG, "NOTFOUND"))
        test_skip("clang-22");
    Suite *suite = suite_create("matrices");
    TCase *tests = tcase_create("matrices");
    tcase_add_loop_test(tests, a_built_in_multiplies_matrices, 0, KILN_COUNT(products));
    tcase_add_loop_test(tests, a_load_transposes, 0, KILN_COUNT(transpositions));
    tcase_set_timeout(tests, 120);
    suite_add_tcase(suite, tests);
    return suite;
}
