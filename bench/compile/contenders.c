#include "bench/compile/contenders.h"

#include <CL/cl_ext.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "bench/compile/comgr.h"
#include "os/clock.h"
#include "os/environment.h"
#include "os/file.h"
#include "os/path.h"
#include "os/process.h"
#include "os/thread.h"

#define TARGET "gfx906"
#define EIGHT_TARGETS "gfx900,gfx902,gfx904,gfx906,gfx1010,gfx1030,gfx1031,gfx1032"
#define FIFTEEN_TARGETS                                                                                                \
    "gfx900,gfx902,gfx904,gfx906,gfx90c,gfx1010,gfx1011,gfx1012,gfx1030,gfx1031,gfx1032,gfx1033,gfx1034,gfx1035,"      \
    "gfx1036"
#define UNDIVIDED "AMD_OCL_BUILD_OPTIONS_APPEND=-kiln-undivided"

enum { MAX_DEVICES = 128 };

static cl_context context;
static cl_device_id devices[MAX_DEVICES], target_device; /* those that have a compiler */
static cl_uint device_count;
static struct kiln_toolchain toolchain;
static const char *output_folder;
static char *output, *cache;

static void find_devices(void)
{
    size_t size = 0;
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, &size);
    for (size_t i = 0; i < size / sizeof *devices; i++) {
        char name[64] = "";
        cl_bool has_compiler = CL_FALSE;
        clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, NULL);
        clGetDeviceInfo(devices[i], CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler, NULL);
        if (strcmp(name, TARGET) == 0)
            target_device = devices[i];
        if (has_compiler)
            devices[device_count++] = devices[i];
    }
}

bool contenders_init(const char *scratch)
{
    output_folder = scratch;
    output = kiln_path_join(scratch, "output.co");
    cache = kiln_path_join(scratch, "cache");
    kiln_environment_set("KILN_CACHE_DIR", cache);
    kiln_environment_set("KILN_CACHE", "0");
    kiln_environment_set("OCL_ICD_VENDORS", BENCH_PLATFORM);

    cl_platform_id platform;
    if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS)
        return false;
    const cl_context_properties offline[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform,
                                             CL_CONTEXT_OFFLINE_DEVICES_AMD, 1, 0};
    context = clCreateContextFromType(offline, CL_DEVICE_TYPE_GPU, NULL, NULL, NULL);
    find_devices();
    return target_device && kiln_toolchain_choose(kiln_target_find(TARGET), &toolchain, &(struct kiln_text){0});
}

static double since(uint64_t start, bool succeeded)
{
    return succeeded ? (double)(kiln_clock_now() - start) / KILN_NS_PER_MS : NAN;
}

static double build_for(const struct corpus_program *program, const cl_device_id *chosen, cl_uint count)
{
    char *options = corpus_option_string(program);
    const char *source = program->source.data;
    uint64_t start = kiln_clock_now();
    cl_program built = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    bool succeeded = clBuildProgram(built, count, chosen, options, NULL, NULL) == CL_SUCCESS;
    clReleaseProgram(built);
    free(options);
    return since(start, succeeded);
}

bool build_for_every_device(const struct corpus_program *program)
{
    return !isnan(build_for(program, devices, device_count));
}

double by_kiln(const struct corpus_program *program)
{
    return build_for(program, &target_device, 1);
}

double by_kiln_cache_hit(const struct corpus_program *program)
{
    kiln_environment_set("KILN_CACHE", "1");
    double time = by_kiln(program);
    kiln_environment_set("KILN_CACHE", "0");
    return time;
}

double by_kiln_cache_miss(const struct corpus_program *program)
{
    kiln_folder_remove(cache);
    return by_kiln_cache_hit(program);
}

double by_comgr(const struct corpus_program *program)
{
    struct kiln_text binary = {0};
    uint64_t start = kiln_clock_now();
    bool built =
        comgr_build((struct kiln_span){program->source.data, program->source.size}, &program->options, &binary);
    kiln_text_finish(&binary);
    return since(start, built);
}

static double time_command(const char *const *argv, const char *variable)
{
    struct kiln_process process = {.argv = argv, .environment = (const char *const[]){variable, NULL}};
    struct kiln_process_result result;
    uint64_t start = kiln_clock_now();
    bool succeeded = kiln_process_run(&process, &result) == 0 && result.exit_code == 0;
    double time = since(start, succeeded);
    kiln_process_result_finish(&result);
    return time;
}

double by_comgr_process(const struct corpus_program *program)
{
    return time_command((const char *const[]){BENCH_COMGR_COMPILE, program->path, output, NULL}, NULL);
}

double by_driver(const struct corpus_program *program)
{
    struct kiln_strings argv = {0};
    corpus_driver_command(program, TARGET, &toolchain, output, &argv);
    double time = time_command((const char *const *)argv.items, NULL);
    kiln_strings_finish(&argv);
    return time;
}

double by_two_drivers_in_turn(const struct corpus_program *program)
{
    return by_driver(program) + by_driver(program);
}

static void run_driver(void *program)
{
    by_driver(program);
}

double by_two_drivers_at_once(const struct corpus_program *program)
{
    uint64_t start = kiln_clock_now();
    struct kiln_thread other;
    if (!kiln_thread_start(&other, run_driver, (void *)program))
        return NAN;
    bool succeeded = !isnan(by_driver(program));
    kiln_thread_join(&other);
    return since(start, succeeded);
}

static double by_kiln_command(const struct corpus_program *program, const char *targets, const char *variable)
{
    const char *const words[] = {BENCH_KILN, "compile", "-t", targets, "--out-dir", output_folder, program->path};
    struct kiln_strings argv = {0};
    for (size_t i = 0; i < KILN_COUNT(words); i++)
        kiln_strings_add(&argv, words[i]);
    kiln_strings_extend(&argv, &program->options);
    double time = time_command((const char *const *)argv.items, variable);
    kiln_strings_finish(&argv);
    return time;
}

double by_kiln_process(const struct corpus_program *program)
{
    return by_kiln_command(program, TARGET, NULL);
}

double by_kiln_one_job(const struct corpus_program *program)
{
    return by_kiln_command(program, EIGHT_TARGETS, "KILN_JOBS=1");
}

double by_kiln_two_jobs(const struct corpus_program *program)
{
    return by_kiln_command(program, EIGHT_TARGETS, "KILN_JOBS=2");
}

double by_kiln_on_two_cores(const struct corpus_program *program)
{
    return by_kiln_command(program, TARGET, "KILN_JOBS=2");
}

double by_kiln_undivided(const struct corpus_program *program)
{
    return by_kiln_command(program, TARGET, UNDIVIDED);
}

double by_kiln_from_cached_parts(const struct corpus_program *program)
{
    return by_kiln_command(program, TARGET, "KILN_CACHE=1");
}

static double on_one_core(const struct corpus_program *program, const char *targets, const char *variable)
{
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    if (sched_getaffinity(0, sizeof all, &all) != 0 || sched_setaffinity(0, sizeof one, &one) != 0)
        return NAN;
    double time = by_kiln_command(program, targets, variable);
    sched_setaffinity(0, sizeof all, &all);
    return time;
}

double by_kiln_on_one_core(const struct corpus_program *program)
{
    return on_one_core(program, TARGET, NULL);
}

double by_kiln_undivided_on_one_core(const struct corpus_program *program)
{
    return on_one_core(program, TARGET, UNDIVIDED);
}

double by_one_command(const struct corpus_program *program)
{
    return on_one_core(program, FIFTEEN_TARGETS, NULL);
}

double by_fifteen_commands(const struct corpus_program *program)
{
    double time = 0;
    struct kiln_span name;
    for (const char *rest = FIFTEEN_TARGETS; kiln_next_item(&rest, ",", &name);) {
        char *target = kiln_span_copy(name);
        time += on_one_core(program, target, NULL);
        free(target);
    }
    return time;
}

double build_with_result(const struct corpus_program *program, const char *option, struct kiln_build_result *out_result)
{
    char *own = corpus_option_string(program), *options = kiln_format("%s %s", own, option ? option : "");
    struct kiln_build_request request = {.target = {.target = kiln_target_find(TARGET)},
                                         .options = options,
                                         .source = kiln_text_span(&program->source),
                                         .source_path = program->path};
    uint64_t start = kiln_clock_now();
    kiln_build(&request, 1, out_result);
    free(options);
    free(own);
    return since(start, out_result->status == KILN_BUILD_OK);
}

bool build_by_driver(const struct corpus_program *program, struct kiln_text *out_binary)
{
    *out_binary = (struct kiln_text){0};
    return !isnan(by_driver(program)) &&
           kiln_file_read(output, KILN_LARGEST_SOURCE, &out_binary->data, &out_binary->size) == 0;
}
