/* A small kernel for each fault of LLVM that Kiln avoids, with the right values worked out on the host. */
#include "tests/execution/fixture.h"
#include "tests/support/ballast.h"

#define ITEMS 128

typedef int8_t i8;
typedef uint8_t u8;
typedef int16_t i16;
typedef int32_t i32;
typedef uint32_t u32;
typedef int64_t i64;
typedef uint64_t u64;

/* Each of these means the same in C and in OpenCL C. */
#define DIVISIONS(X)                                                                                                   \
    X(all_ones_by_a_few_bits, ~(u64)0 / ((y & 31) + 1))                                                                \
    X(high_ones_by_a_constant, (x | ~(u64)0x3ffff) / 114)                                                              \
    X(high_ones_in_32_bits, ((u32)x | ~511u) % (((u32)y & 511) + 1))                                                   \
    X(by_an_extended_sign, (u32)(i16)x / (u32)(i16)(y | 2))                                                            \
    X(least_char_by_minus_one, (u64)((i8)x / (i8)(y | 1)))                                                             \
    X(least_short_by_minus_one, (u64)((i16)x / (i16)(y | 1)))                                                          \
    X(least_int_by_minus_one, (u64)((i64)(i32)x / (i32)(y | 1)))                                                       \
    X(constant_into_24_bits, (x & 0xffffff) / 443)                                                                     \
    X(quotient_of_24_bits, (x & 0xffffff) / ((y & 0xffff) | 1))                                                        \
    X(remainder_of_24_bits, (x & 0xffffff) % ((y & 0xffff) | 1))

#define BITS(X)                                                                                                        \
    X(byte_in_a_small_array, ({                                                                                        \
          u8 array[5] = {(u8)x, (u8)x, (u8)x, (u8)x, (u8)x};                                                           \
          array[(u32)y % 5] = 1;                                                                                       \
          array[1];                                                                                                    \
      }))                                                                                                              \
    X(carry_out_of_a_second_sum, ({                                                                                    \
          u32 low = (u32)x + (u32)y, high = (u32)(x >> 32) + (u32)(y >> 32), sum = high + (low < (u32)x);              \
          (u64)(sum < high) << 32 | (sum ^ low);                                                                       \
      }))                                                                                                              \
    X(or_with_ones_from_another_block, ({                                                                              \
          u64 ones = y | ~(u64)15, sum = x;                                                                            \
          for (u32 i = 0; i < (x & 7); i++)                                                                            \
              sum = (sum * 3) | ones;                                                                                  \
          sum;                                                                                                         \
      }))                                                                                                              \
    X(ones_joined_to_a_rotation, ({                                                                                    \
          u64 ones = y | ~(u64)15, sum = x;                                                                            \
          for (u32 i = 0; i < (x & 7); i++) {                                                                          \
              u32 low = (u32)(sum * 3 >> 9);                                                                           \
              sum = (i & 1 ? ones >> 32 : sum * 5) << 32 | (low << 7 | low >> 25);                                     \
          }                                                                                                            \
          sum;                                                                                                         \
      }))

#define ON_THE_HOST(name, expression)                                                                                  \
    static u64 name(u64 x, u64 y)                                                                                      \
    {                                                                                                                  \
        (void)x, (void)y;                                                                                              \
        return expression;                                                                                             \
    }
DIVISIONS(ON_THE_HOST)
BITS(ON_THE_HOST)

static u64 unsigned_product_of_a_signed_byte(u64 x, u64 y)
{
    (void)y;
    return (i8)(x >> 8) < 0 ? 0x7ffe : 0;
}

static u64 or_with_an_inverted_word(u64 x, u64 y)
{
    return x | ~(u64)(u32)y;
}

static u64 or_with_a_lane_of_ones(u64 x, u64 y)
{
    return y & 1 ? x | 0xb81feef1ffffffff : x;
}

static u64 pairs_with_inline_constants(u64 x, u64 y)
{
    static const i16 factors[] = {-2, 0, -7, -1};
    u64 products = 0;
    for (unsigned i = 0; i < KILN_COUNT(factors); i++)
        products |= ((x >> 16 * i) * (u64)factors[i] & 0xffff) << 16 * i;
    return products ^ y;
}

static u64 sum_with_small_pairs(u64 x, u64 y)
{
    (void)y;
    return (x & 0xffffffff0000) | ((x + 9) & 0xffff) | ((x >> 48) + 1) << 48;
}

static u64 zero_minus_zero(u64 x, u64 y)
{
    (void)y;
    return x & 1 ? 0xbf800000 : 0;
}

static u64 negative_zero_as_half(u64 x, u64 y)
{
    return (y & 1 ? 0x8000 : 0) | (x & 1 ? 0x3c00 : 0);
}

static u64 short_as_ulong_as_double(u64 x, u64 y)
{
    return x >> 16 & 2 ? (u64)((i16)x < 0) + ((i16)y < 0) : 0;
}

static u64 difference_of_bytes(u64 x, u64 y)
{
    u32 byte = x & 1 ? (u32)KILN_MIN(y >> 32 & 0xffff, 64) : 0, other = (u32)(i8)(x >> 16);
    return byte > other ? byte - other : other - byte;
}

static u64 choice_and_branch(u64 x, u64 y)
{
    (void)x;
    (void)y;
    return 5;
}

/* The vector starts as the first of all the xs, whose high word is 0. */
static u64 lane_after_a_loop(u64 x, u64 y)
{
    (void)x;
    u32 v = 0, w = (u32)(y >> 32);
    for (u32 turns = w % 6; turns; turns--) {
        w = v | 0x1100;
        v = (u32)KILN_MIN(((u64)v << v % 32) + (w & 0xff00), UINT32_MAX);
    }
    return w;
}

static u64 distance_from_all_ones(u64 x, u64 y)
{
    (void)y;
    u64 high = x >> 32;
    return (high > 7 ? high - 7 : 7 - high) << 32 | (u32)~x;
}

static u64 long_distance_from_all_ones(u64 x, u64 y)
{
    (void)y;
    return ~x;
}

static u64 saturated_product(u64 x, u64 y)
{
    return x * y + (x * y != UINT64_MAX);
}

static u64 comparison_in_a_loop(u64 x, u64 y)
{
    (void)y;
    return ((u32)x & 0xff00ffff) | (u32)((i8)(x >> 8) > 1) << 16;
}

static u64 lanes_beside_an_inserted_one(u64 x, u64 y)
{
    return y % 4 < 2 ? y : (u64)(i32)(x >> 32);
}

static u64 index_into_three_lanes(u64 x, u64 y)
{
    return x % 3 == y % 3 ? 7 : y % 3 == 1 ? y : x;
}

static u64 vector_through_a_switch(u64 x, u64 y)
{
    return y % 4 < 2 ? x : 1;
}

static u64 saturation_at_a_literal(u64 x, u64 y)
{
    u32 low = (u32)x, high = (u32)y;
    return (u64)(high > 0x7fffffff ? ~0u : high + 0x80000000) << 32 | (low > 0x71000000 ? low - 0x71000000 : 0);
}

static u64 halves_that_overflow(u64 x, u64 y)
{
    return (u64)(y & 1 ? 0x7f800000 : 0) << 32 | (x & 1 ? 0x7f800000 : 0);
}

static u64 pointer_of_another_type(u64 x, u64 y)
{
    (void)y;
    return (u32)x;
}

static u64 false_dot_products(u64 x, u64 y)
{
    u32 a = (u8)x, b = (u8)(x >> 8), c = (u8)y, d = (u8)(y >> 8);
    return (u64)(a * c + (b * d ^ (u32)(y >> 32))) << 32 | (a * d + (b * c >> 3));
}

static const struct fault {
    const char *name, *expression;
    u64 (*right)(u64 x, u64 y);
} faults[] = {
#define ROW(name, expression) {#name, #expression, name},
    DIVISIONS(ROW) BITS(ROW){"unsigned_product_of_a_signed_byte",
                             "as_ulong(mul_hi(convert_uint2(((global char2 *)xs)[4 * id]).yx, (uint2)(0x7fff, 0)))",
                             unsigned_product_of_a_signed_byte},
    {"or_with_an_inverted_word", "x | ~(ulong)((global uint *)ys)[2 * id]", or_with_an_inverted_word},
    {"or_with_a_lane_of_ones",
     "({ uint2 v = as_uint2(x); if (y & 1) { v = convert_uint2(max(convert_ulong2(v) | "
     "(ulong2)(-1, 0x687b983fb81feef1),"
     "   convert_ulong2(((global uchar2 *)ys)[0]))); } as_ulong(v); })",
     or_with_a_lane_of_ones},
    {"pairs_with_inline_constants", "as_ulong(as_ushort4(x) * (ushort4)(-2, 0, -7, -1)) ^ y",
     pairs_with_inline_constants},
    {"sum_with_small_pairs", "as_ulong(as_ushort4(x) + (ushort4)(9, 0, 0, 1))", sum_with_small_pairs},
    {"zero_minus_zero", "as_uint((0.0f - (float)(x & 1)) * as_float(0x3f800000 | (uint)(id >> 20)))", zero_minus_zero},
    {"negative_zero_as_half", "as_ushort((half)((float)(x & 1) * as_float((uint)y << 31 | 0x3f800000)))",
     negative_zero_as_half},
    {"short_as_ulong_as_double",
     "({ short4 s = convert_short4((ulong4)(x, y, x >> 16, y >> 16)); double4 d = 0;"
     "   if (s.z & 2) d = convert_double4(convert_ulong4(s));"
     "   vstore4(d, id, (global double *)out + 128); (d.x > 1e9) + (d.y > 1e9); })",
     short_as_ulong_as_double},
    {"difference_of_bytes",
     "({ uchar4 v = ((global uchar4 *)xs)[0];"
     "   if (x & 1) v = convert_uchar4(fmin(convert_double4(as_ushort4(y)), 64));"
     "   abs_diff(convert_uint_sat(v.s2), (uint)((global char4 *)xs)[2 * id].s2); })",
     difference_of_bytes},
    {"saturated_product", "add_sat(x * y, 1UL)", saturated_product},
    {"comparison_in_a_loop",
     "({ char4 v = as_char8(x).lo; uint i = y & 3; do v.s2 = v.s1 > 1; while (i--); as_uint(v); })",
     comparison_in_a_loop},
    {"lanes_beside_an_inserted_one",
     "({ ulong4 a = vload4(0, ys + id / 4), b = convert_ulong4(as_int4((ulong2)(x, y))); a.s1 = y; uchar4 c = "
     "as_uchar8(x).lo; b.s3 = a.s2;"
     "   switch (y % 4) { case 2: c = 1; case 3: break; default: b = a; }"
     "   atomic_inc((global uint *)(out + 128));"
     "   switch ((uint)a.s2 % 5) { case 3: c.s2 = 1; case 2: a = min(a | (ulong4)(-1, 27, 0x7fff, -2), b); }"
     "   global ulong4 *kept = (global ulong4 *)(out + 256) + 3 * id;"
     "   kept[0] = a; *(global short4 *)(kept + 1) = convert_short4(c); kept[2] = b; ((volatile global ulong *)(kept + "
     "2))[1]; })",
     lanes_beside_an_inserted_one},
    {"choice_and_branch",
     "({ bool is_zero = ((global const char *)xs)[1] == 0;"
     "   ((global uint *)out)[256] = is_zero ? 5 : 70; if (!is_zero) out[129] = 9;"
     "   ((volatile global uint *)out)[256]; })",
     choice_and_branch},
    {"lane_after_a_loop",
     "({ uint2 v = *(global const uint2 *)xs, w = ((global const uint2 *)ys)[id];"
     "   for (uint i = 0, n = w.y % 6; i < n; i++) {"
     "       w = v | 0x1100; v = mad_sat(v.yy, rotate((uint2)1, v), w & 0xff00); }"
     "   ((global ulong2 *)out)[64 + id] = convert_ulong2(w); ((volatile global ulong *)out)[129 + 2 * id]; })",
     lane_after_a_loop},
    {"distance_from_all_ones", "as_ulong(abs_diff(as_uint2(x), (uint2)(~0u, 7)))", distance_from_all_ones},
    {"long_distance_from_all_ones",
     "({ ulong2 d = abs_diff((ulong2)(x, y), (ulong2)(~0UL, 7)); vstore2(d, 64 + id, out); d.x; })",
     long_distance_from_all_ones},
    {"saturation_at_a_literal", "upsample(add_sat((uint)y, 0x80000000), sub_sat((uint)x, 0x71000000u))",
     saturation_at_a_literal},
    {"halves_that_overflow",
     "({ ushort h[2]; vstore_half2(convert_float2((uint2)y << 31), 0, (half *)h);"
     "   as_ulong((float2)((half)((uint)x << 31), vload_half(1, (half *)h))); })",
     halves_that_overflow},
    {"pointer_of_another_type", "({ global const uint *word = xs + id; *word; })", pointer_of_another_type},
    {"false_dot_products",
     "({ uchar4 u = ((global uchar4 *)xs)[2 * id], v = ((global uchar4 *)ys)[2 * id];"
     "   upsample(u.x * v.x + (u.y * v.y ^ (uint)(y >> 32)), (uint)(u.x * v.y + (u.y * v.x >> 3))); })",
     false_dot_products},
    {"index_into_three_lanes", "({ ulong3 v = (ulong3)(x, y, x); v[x % 3] = 7; v[y % 3]; })", index_into_three_lanes},
    {"vector_through_a_switch",
     "({ ulong2 v = vload2(0, xs + (id & ~1)); uint p[13], sum = 0; for (int i = 0; i < 13; i++) p[i] = i * id;"
     "   switch ((uint)y % 4) { case 0: sum += p[(uint)y % 13]; case 1: p[(uint)(char)x % 13] ^= y; break; default: v "
     "= 1; }"
     "   out[128 + id] = sum + p[(uint)y % 13]; id & 1 ? v.y : v.x; })",
     vector_through_a_switch},
};

static const char *const levels[] = {"", "-cl-opt-disable", "-Oz"};

#define PREAMBLE                                                                                                       \
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"                                                                  \
    "typedef char i8; typedef uchar u8; typedef short i16; typedef int i32; typedef uint u32;"                         \
    "typedef long i64; typedef ulong u64;\n"

static const char *kernel_text(const char *name, const struct fault *fault)
{
    return test_format("kernel void %s(global const u64 *xs, global const u64 *ys, global u64 *out) {"
                       "    size_t id = get_global_id(0);"
                       "    u64 x = xs[id], y = ys[id];"
                       "    out[id] = %s;"
                       "}",
                       name, fault->expression);
}

static void make_inputs(u64 *xs, u64 *ys)
{
    static const u64 least[] = {0x80, 0x8000, 0x80000000};
    u64 seed = 1;
    fill_randomly(xs, ITEMS * sizeof *xs, &seed);
    fill_randomly(ys, ITEMS * sizeof *ys, &seed);
    for (size_t i = 0; i < KILN_COUNT(least); i++) {
        xs[i] = least[i];
        ys[i] = UINT64_MAX;
    }
    /* A float's quotient is too large where the dividend is just below a multiple of the divisor. */
    for (size_t i = ITEMS / 2; i < ITEMS; i++) {
        ys[i] = (ys[i] & 0xfff) | 3;
        xs[i] = 0xffffff / ys[i] * ys[i] - 1;
    }
}

static void check(cl_kernel kernel, const struct fault *fault, const char *how)
{
    u64 xs[ITEMS], ys[ITEMS], results[ITEMS];
    make_inputs(xs, ys);
    cl_mem out = make_buffer(0, 16 * sizeof results, NULL); /* a kernel may use the rest to keep a value alive */
    SET_ARGUMENT(kernel, 0, cl_mem, make_buffer(CL_MEM_COPY_HOST_PTR, sizeof xs, xs));
    SET_ARGUMENT(kernel, 1, cl_mem, make_buffer(CL_MEM_COPY_HOST_PTR, sizeof ys, ys));
    SET_ARGUMENT(kernel, 2, cl_mem, out);
    launch(queue, kernel, ITEMS, NULL);
    read_buffer(out, results, sizeof results);
    for (size_t i = 0; i < ITEMS; i++) {
        u64 right = fault->right(xs[i], ys[i]);
        ck_assert_msg(results[i] == right, "%s, built with '%s', gives %#jx for %#jx and %#jx, not %#jx", fault->name,
                      how, results[i], xs[i], ys[i], right);
    }
}

START_TEST(the_kernel_gives_the_right_values)
{
    const char *source = test_format(PREAMBLE "%s", kernel_text("k", &faults[_i]));
    for (size_t level = 0; level < KILN_COUNT(levels); level++)
        check(make_kernel(source, levels[level]), &faults[_i], levels[level]);
}
END_TEST

START_TEST(so_do_all_of_them_in_a_divided_program)
{
    const char *source = PREAMBLE WITH_BALLAST "kernel void k() { BALLAST }";
    for (size_t i = 0; i < KILN_COUNT(faults); i++)
        source = test_format("%s%s", source, kernel_text(test_format("k%zu", i), &faults[i]));
    cl_kernel first = make_divided_kernel(test_format("%s kernel void last() { BALLAST }", source), "", 2);
    for (size_t i = 0; i < KILN_COUNT(faults); i++)
        check(make_sibling(first, test_format("k%zu", i)), &faults[i], "parts");
}
END_TEST

/* One work-item, with `data` as its only argument. */
static void run_once(cl_kernel kernel, void *data, size_t size)
{
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, size, data);
    SET_ARGUMENT(kernel, 0, cl_mem, buffer);
    launch(queue, kernel, 1, NULL);
    read_buffer(buffer, data, size);
}

/* Each is multiplied by (3, 5), from the left and from the right. The first three could be inline constants. */
START_TEST(a_constant_pair_of_bf16s_keeps_both_elements)
{
    static const struct {
        u32 pair;
        float product;
    } dots[] = {{0x3f80, 3}, {0xc000, -6}, {0x3f00, 1.5F}, {0x3f800000, 5}, {0x40804080, 32}, {0, 0}};
    const char *body = "";
    for (size_t i = 0; i < KILN_COUNT(dots); i++)
        body = test_format("%s DOTS(as_short2(%#xu));", body, dots[i].pair);
    const char *source =
        test_format("#define WIDE(a, b) *out++ = __builtin_amdgcn_fdot2_f32_bf16(a, b, 0, false)\n"
                    "#define NARROW(a, b) *out++ = as_float(__builtin_amdgcn_fdot2_bf16_bf16(a, b, 0) << 16)\n"
                    "#define DOTS(pair) WIDE(pair, v); WIDE(v, pair); NARROW(pair, v); NARROW(v, pair)\n"
                    "kernel void k(global float *out) { short2 v = as_short2(out[get_global_id(0)]); %s }",
                    body);
    for (size_t level = 0; level < KILN_COUNT(levels); level++) {
        union {
            u32 pair;
            float products[4 * KILN_COUNT(dots)];
        } data = {0x40a04040};
        run_once(make_kernel(source, levels[level]), &data, sizeof data);
        for (size_t i = 0; i < KILN_COUNT(data.products); i++)
            ck_assert_msg(data.products[i] == dots[i / 4].product, "product %zu of %#x, built with '%s', is %g", i % 4,
                          dots[i / 4].pair, levels[level], (double)data.products[i]);
    }
}
END_TEST

START_TEST(stores_last_past_a_question_to_the_barrier)
{
    for (size_t level = 0; level < KILN_COUNT(levels); level++) {
        cl_uint data[3] = {0};
        run_once(make_kernel("kernel void k(global uint *data) {"
                             "    data[0] = 7;"
                             "    data[2] = __builtin_amdgcn_s_get_barrier_state(-1);"
                             "    data[1] = 9;"
                             "}",
                             levels[level]),
                 data, sizeof data);
        ck_assert_uint_eq(data[0], 7);
        ck_assert_uint_eq(data[1], 9);
    }
}
END_TEST

START_TEST(a_uniform_load_stays_before_its_barrier)
{
    cl_kernel kernel = make_kernel("kernel void k(global int *data, int count) {"
                                   "    int i = get_global_id(0), first = data[0];"
                                   "    barrier(CLK_GLOBAL_MEM_FENCE);"
                                   "    if (i < count)"
                                   "        data[i] += first;"
                                   "}",
                                   "");
    cl_int data[ITEMS] = {7};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof data, data);
    SET_ARGUMENT(kernel, 0, cl_mem, buffer);
    SET_ARGUMENT(kernel, 1, cl_int, ITEMS);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(ITEMS), XYZ(ITEMS), NO_EVENTS));
    read_buffer(buffer, data, sizeof data);
    for (size_t i = 0; i < ITEMS; i++)
        ck_assert_int_eq(data[i], i ? 7 : 14);
}
END_TEST

START_TEST(only_the_work_item_that_broadcasts_needs_a_value)
{
    cl_kernel kernel = make_kernel(test_format("#pragma OPENCL EXTENSION cl_khr_subgroups : enable\n"
                                               "kernel void k(global int *data) {"
                                               "    int first;"
                                               "    if (get_local_id(0) == 0)"
                                               "        first = atomic_inc(data);"
                                               "    data[1 + get_local_id(0)] = %s_group_broadcast(first, 0);"
                                               "}",
                                               _i ? "sub" : "work"),
                                   "-cl-std=CL2.0");
    cl_int data[1 + 32] = {7};
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, sizeof data, data);
    SET_ARGUMENT(kernel, 0, cl_mem, buffer);
    OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, XYZ(32), XYZ(32), NO_EVENTS));
    read_buffer(buffer, data, sizeof data);
    for (size_t i = 0; i < KILN_COUNT(data); i++)
        ck_assert_int_eq(data[i], i ? 7 : 8);
}
END_TEST

/* The cure for halves that overflow would make this signalling NaN a quiet one. */
START_TEST(a_function_of_the_program_is_no_conversion)
{
    cl_kernel kernel = make_kernel(PREAMBLE "__attribute__((overloadable)) float convert_bits(uint x) {"
                                            "    return as_float(x);"
                                            "}"
                                            "kernel void k(global uint *data) {"
                                            "    data[0] = as_uint(convert_bits(data[0]));"
                                            "    data[1] = as_ushort((half)data[1]);"
                                            "}",
                                   "");
    cl_uint data[] = {0x7f800001, 1};
    run_once(kernel, data, sizeof data);
    ck_assert_uint_eq(data[0], 0x7f800001);
    ck_assert_uint_eq(data[1], 0x3c00);
}
END_TEST

/* The fault showed in about every second build. Here an argument reaches the phis, as well as a constant. */
START_TEST(bytes_pass_through_a_loop_in_every_build)
{
    static const char loop[] = "kernel void k(global uchar2 *out, uchar2 a, uchar2 c) {"
                               "    uint id = get_global_id(0), turn = id & 3;"
                               "    uchar2 b = (uchar2)(id, id >> 2);"
                               "    do {"
                               "        for (uint i = 0, end = b.y % 6; i < end; i++) b = (a | (uchar)0x80) * a;"
                               "        switch (turn % 5) {"
                               "        default: a = c; break;"
                               "        case 2: c = a; break;"
                               "        case 0: a = 1; break;"
                               "        case 1: c = b; }"
                               "    } while (turn--);"
                               "    out[id] = b;"
                               "}";
    const cl_uchar2 a = {{0xc7, 0xd5}}, c = {{3, 9}};
    cl_uchar2 results[ITEMS];
    cl_mem out = make_buffer(0, sizeof results, NULL);
    for (int build = 0; build < 6; build++) {
        cl_kernel kernel = make_kernel(loop, test_format("-DBUILD=%d", build));
        SET_ARGUMENT(kernel, 0, cl_mem, out);
        OK(clSetKernelArg(kernel, 1, sizeof a, &a));
        OK(clSetKernelArg(kernel, 2, sizeof c, &c));
        launch(queue, kernel, ITEMS, NULL);
        read_buffer(out, results, sizeof results);
        for (unsigned id = 0; id < ITEMS; id++) {
            /* Only a loop of four turns takes c for a. Neither product's second lane is a multiple of 6. */
            const cl_uchar2 taken = (id & 3) == 3 ? c : a;
            for (unsigned lane = 0; lane < 2; lane++) {
                unsigned product = (taken.s[lane] | 0x80u) * taken.s[lane];
                ck_assert_uint_eq(results[id].s[lane], (u8)((id >> 2) % 6 ? product : id >> 2 * lane));
            }
        }
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("known faults");
    tcase_add_loop_test(add_case(suite, "faults", NULL), the_kernel_gives_the_right_values, 0, KILN_COUNT(faults));
    tcase_add_test(add_case(suite, "bytes", NULL), bytes_pass_through_a_loop_in_every_build);
    tcase_add_test(add_case(suite, "divided", NULL), so_do_all_of_them_in_a_divided_program);
    tcase_add_test(add_case(suite, "barrier", NULL), a_uniform_load_stays_before_its_barrier);
    tcase_add_loop_test(add_case(suite, "broadcast", NULL), only_the_work_item_that_broadcasts_needs_a_value, 0, 2);
    tcase_add_test(add_case(suite, "own conversion", NULL), a_function_of_the_program_is_no_conversion);
    tcase_add_test(add_case(suite, "bf16", "gfx12"), a_constant_pair_of_bf16s_keeps_both_elements);
    tcase_add_test(add_case(suite, "barrier state", "gfx12"), stores_last_past_a_question_to_the_barrier);
    return suite;
}
