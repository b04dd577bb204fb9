#include "tests/jobs/plan.h"

#include "tests/support/support.h"

const char small_kernel[] = "kernel void k(global float *a) { a[get_global_id(0)] = sin(a[0]); }\n";

const char endless_source[] = "#if __INCLUDE_LEVEL__ < 60\n"
                              "#include \"source.cl\"\n"
                              "#include \"source.cl\"\n"
                              "#endif\n";

int ways_to_run(void)
{
    return kiln_worker_find() ? 2 : 1;
}

static void add_words(struct kiln_strings *arguments, const char *words)
{
    for (struct kiln_span word; kiln_next_item(&words, " ", &word);)
        kiln_strings_add_span(arguments, word);
}

static void add_libraries(struct kiln_strings *arguments)
{
    const char *names = "opencl ocml ockl oclc_daz_opt_off oclc_unsafe_math_off oclc_finite_only_off "
                        "oclc_correctly_rounded_sqrt_off oclc_wavefrontsize64_on oclc_isa_version_906 "
                        "oclc_abi_version_400";
    for (struct kiln_span name; kiln_next_item(&names, " ", &name);) {
        kiln_strings_add(arguments, "-mlink-builtin-bitcode");
        kiln_strings_printf(arguments, TEST_DEVICE_LIBS "/%.*s.bc", (int)name.size, (const char *)name.data);
    }
}

void plan_init(struct plan *plan, int way, const char *source)
{
    static const char *const outputs[] = {
        [OUTPUT_OBJECT] = "<object>", [OUTPUT_BINARY] = "<binary>", [OUTPUT_INCLUDES] = "<includes>"};
    *plan = (struct plan){
        .job = {.inputs = plan->inputs,
                .input_count = 1,
                .steps = plan->steps,
                .step_count = KILN_COUNT(plan->steps),
                .outputs = outputs,
                .output_count = KILN_COUNT(outputs),
                .use_worker = way == IN_WORKER},
        .steps = {{.tool = KILN_TOOL_CLANG}, {.tool = KILN_TOOL_LLD}},
        .inputs = {{"dir/source.cl", kiln_span_of(source)}},
    };
    /* With no programs to fall back on, a job that succeeds has really run in the worker. */
    if (way == SPAWNED) {
        plan->job.programs[KILN_TOOL_CLANG] = TEST_CLANG;
        plan->job.programs[KILN_TOOL_LLD] = TEST_LLD;
    }

    struct kiln_strings *clang = &plan->steps[0].arguments;
    add_words(clang, "-cc1 -triple amdgcn-amd-amdhsa -target-cpu gfx906 -mcode-object-version=4 -O3 -emit-obj "
                     "-mrelocation-model pic -pic-level 2 -fvisibility=hidden -fapply-global-visibility-to-externs "
                     "-finclude-default-header -fdeclare-opencl-builtins -fdebug-compilation-dir=. "
                     "-dependency-file <includes> -MT binary -o <object> -x cl dir/source.cl -resource-dir");
    kiln_strings_add(clang, TEST_RESOURCE_DIR);
    add_libraries(clang);
    add_words(&plan->steps[1].arguments, "--no-undefined -shared <object> -o <binary>");
}

void plan_add_option(struct plan *plan, const char *option)
{
    kiln_strings_add(&plan->steps[0].arguments, option);
}

void plan_finish(struct plan *plan)
{
    for (size_t i = 0; i < KILN_COUNT(plan->steps); i++)
        kiln_strings_finish(&plan->steps[i].arguments);
}

const struct kiln_job_result *plan_expect(struct plan *plan, enum kiln_job_end end)
{
    static struct kiln_job_result result;
    kiln_job_result_finish(&result);
    kiln_job_run(&plan->job, &result);
    plan_finish(plan);
    ck_assert_msg(result.end == end, "ended as %d, not %d:\n%.2000s", result.end, end, kiln_text_string(&result.log));
    if (end == KILN_JOB_SUCCEEDED)
        ck_assert(kiln_starts_with(kiln_text_string(&result.outputs[OUTPUT_BINARY]), "\177ELF"));
    return &result;
}

const struct kiln_job_result *expect_small_build(int way)
{
    struct plan plan;
    plan_init(&plan, way, small_kernel);
    return plan_expect(&plan, KILN_JOB_SUCCEEDED);
}
