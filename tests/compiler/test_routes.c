/* When a small program leaves the direct route, and what that may cost it. */
#include "tests/compiler/building.h"
#include "tests/support/scratch.h"

#define KERNEL(body) "kernel void k(global int *n, global float *f) {\n" body "\n}\n"
#define NEEDS_NO_REPAIR "f[0] = f[1] - f[2];"
#define NEEDS_REPAIR "n[0] = n[1] / n[2];"
#define WARNS_LATE "\n#pragma clang loop unroll(full)\nwhile (*n) n += *n;"

static const char *const bodies[] = {NEEDS_NO_REPAIR, NEEDS_REPAIR};

START_TEST(the_worker_changes_neither_route_nor_bytes)
{
    static const char *const options[] = {"", "-g", "-cl-opt-disable"};
    const char *source = test_format(KERNEL("%s __asm__ volatile(\"s_nop 0\");"), bodies[_i]);
    for (size_t i = 0; i < KILN_COUNT(options); i++) {
        set_variable("KILN_WORKER", "1");
        const struct kiln_build_result *resident = succeeded(build(options[i], source));
        set_variable("KILN_WORKER", "0");
        const struct kiln_build_result *spawned = succeeded(build(options[i], source));
        ck_assert(same_binary(resident, spawned));
        ck_assert_int_eq(resident->is_repaired, spawned->is_repaired);
        ck_assert_int_eq(resident->is_repaired, _i || toolchain_for("gfx906").clang->major != 19);
    }
}
END_TEST

START_TEST(the_optimisers_messages_are_told_once)
{
    const char *source = test_format(KERNEL("%s" WARNS_LATE), bodies[_i / 2]);
    set_variable("KILN_WORKER", _i % 2 ? "0" : "1");
    const char *warning = strstr(log_of(succeeded(build(NULL, source))), "not unrolled");
    ck_assert_ptr_nonnull(warning);
    ck_assert_lacks(warning + 1, "not unrolled");
    assert_refused(build("-Werror", source), KILN_BUILD_FAILED, "not unrolled");
}
END_TEST

START_TEST(the_cache_knows_the_headers)
{
    const char *source = test_format("#include \"value.h\"\n" KERNEL("%s n[3] = VALUE;"), bodies[_i]);
    use_cache();
    test_write("value.h", "#define VALUE 1\n");
    const struct kiln_build_result *first = succeeded(build(NULL, source));
    ck_assert_uint_eq(first->includes.count, 1);
    test_write("value.h", "#define VALUE 2\n");
    ck_assert(!same_binary(first, succeeded(build(NULL, source))));
}
END_TEST

static uint32_t registers_for(const char *call)
{
    const char *source = test_format("float __ocml_pow_f32(float, float), __ocml_tgamma_f32(float);\n"
                                     "#define F(i) %s\n" KERNEL("f += 8 * get_global_id(0);"
                                                                "vstore4((float4)(F(0), F(1), F(2), F(3)), 0, f);"),
                                     call);
    return code_of(build(NULL, source))->kernels[0].vgprs;
}

START_TEST(kilns_builtins_take_no_more_registers_than_the_libraries)
{
    enum { GRANULE = 4 };
    ck_assert_uint_le(registers_for("pow(f[i], f[i + 4])"), registers_for("__ocml_pow_f32(f[i], f[i + 4])"));
    ck_assert_uint_le(registers_for("tgamma(f[i])"), registers_for("__ocml_tgamma_f32(f[i])") + GRANULE);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("routes");
    TCase *tests = add_case(suite, "routes");
    tcase_add_loop_test(tests, the_worker_changes_neither_route_nor_bytes, 0, 2);
    tcase_add_loop_test(tests, the_optimisers_messages_are_told_once, 0, 4);
    tcase_add_loop_test(tests, the_cache_knows_the_headers, 0, 2);
    tcase_add_test(add_case(suite, "built-ins"), kilns_builtins_take_no_more_registers_than_the_libraries);
    return suite;
}
