#include "runtime/program/variants.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"
#include "runtime/program/recipe.h"

static const struct failure_codes {
    cl_int bad_options, no_compiler, failed;
} failure_codes[] = {
    [KILN_ACTION_BUILD] = {CL_INVALID_BUILD_OPTIONS, CL_COMPILER_NOT_AVAILABLE, CL_BUILD_PROGRAM_FAILURE},
    [KILN_ACTION_COMPILE] = {CL_INVALID_COMPILER_OPTIONS, CL_COMPILER_NOT_AVAILABLE, CL_COMPILE_PROGRAM_FAILURE},
    [KILN_ACTION_LINK] = {CL_INVALID_LINKER_OPTIONS, CL_LINKER_NOT_AVAILABLE, CL_LINK_PROGRAM_FAILURE},
};

/* One call's work. Item `i` of each array is for the same device. */
struct build {
    struct kiln_program *program;
    size_t count;
    struct kiln_variant **variants;
    struct kiln_build_request *requests;
    struct kiln_build_result *results;
    struct kiln_recipe **recipes;
    /* The first failure, which is the call's own. */
    cl_int code;
    struct kiln_reason reason;
};

static void build_finish(struct build *build)
{
    for (size_t i = 0; i < build->count; i++) {
        kiln_build_result_finish(&build->results[i]);
        kiln_recipe_release(build->recipes[i]);
    }
    free(build->recipes);
    free(build->variants);
    free(build->requests);
    free(build->results);
}

static cl_int build_init(struct build *build, struct kiln_program *program, size_t capacity)
{
    *build = (struct build){
        .program = program,
        .variants = calloc(capacity, sizeof *build->variants),
        .requests = calloc(capacity, sizeof *build->requests),
        .results = calloc(capacity, sizeof *build->results),
        .recipes = calloc(capacity, sizeof *build->recipes),
    };
    return build->variants && build->requests && build->results && build->recipes ? CL_SUCCESS : kiln_fail_memory();
}

static void add_device(struct build *build, const struct kiln_device *device, struct kiln_build_request request,
                       struct kiln_recipe *const *input_recipes)
{
    request.target = kiln_device_build_target(device);
    request.largest_alloc = device->facts.largest_alloc;
    request.clues = device->facts.clues;
    request.is_from_application = true;
    request.source = kiln_text_span(&build->program->source);
    request.options = request.options ? request.options : "";
    build->variants[build->count] = kiln_program_variant(build->program, device);
    if (device->facts.is_emulated && build->program->origin != KILN_FROM_BINARIES)
        build->recipes[build->count] = kiln_recipe_create(&request, input_recipes);
    build->requests[build->count++] = request;
}

/* Marks the variants as in progress, which keeps every other build away from them. */
static cl_int claim_variants(struct build *build)
{
    struct kiln_program *program = build->program;
    kiln_mutex_lock(&program->lock);
    const char *obstacle = program->kernel_count ? "still has kernels" : NULL;
    for (size_t i = 0; i < build->count; i++)
        if (build->variants[i]->status == CL_BUILD_IN_PROGRESS)
            obstacle = "is being built already";

    for (size_t i = 0; i < build->count && !obstacle; i++) {
        struct kiln_variant *variant = build->variants[i];
        variant->status = CL_BUILD_IN_PROGRESS;
        free(variant->options);
        variant->options = strdup(build->requests[i].options);
        kiln_text_finish(&variant->log);
        if (program->origin != KILN_FROM_BINARIES)
            kiln_variant_drop_binary(variant);
    }
    kiln_mutex_unlock(&program->lock);
    return obstacle ? kiln_fail_in(program->context, CL_INVALID_OPERATION, "the program %s", obstacle) : CL_SUCCESS;
}

static cl_int code_of(enum kiln_build_action action, enum kiln_build_status status)
{
    switch (status) {
    case KILN_BUILD_OK:
        return CL_SUCCESS;
    case KILN_BUILD_BAD_OPTIONS:
        return failure_codes[action].bad_options;
    case KILN_BUILD_NO_COMPILER:
        return failure_codes[action].no_compiler;
    case KILN_BUILD_OUT_OF_MEMORY:
        return CL_OUT_OF_HOST_MEMORY;
    default:
        return failure_codes[action].failed;
    }
}

/* Gives the variant its binary, or for a program made from binaries, sees that it has one that can run. */
static cl_int settle_binary(const struct build *build, struct kiln_variant *variant, struct kiln_build_result *result)
{
    if (build->program->origin == KILN_FROM_BINARIES) {
        if (variant->code)
            return CL_SUCCESS;
        kiln_text_add(&result->log, "error: the binary is a compiled object or a library; clLinkProgram takes those\n");
        return CL_INVALID_BINARY;
    }
    struct kiln_reason reason;
    cl_int code = kiln_variant_set_binary(variant, kiln_text_span(&result->binary), &reason);
    if (code)
        kiln_text_printf(&result->log, "error: the compiler's output cannot be used: %s\n", reason.text);
    return code == CL_INVALID_BINARY ? failure_codes[build->requests->action].failed : code;
}

/* The compiler makes one such call at a time, so `build` needs no lock of its own. */
static void publish_result(void *context, size_t index)
{
    struct build *build = context;
    struct kiln_variant *variant = build->variants[index];
    struct kiln_build_result *result = &build->results[index];

    kiln_mutex_lock(&build->program->lock);
    cl_int code = variant->options ? code_of(build->requests->action, result->status) : CL_OUT_OF_HOST_MEMORY;
    if (!code)
        code = settle_binary(build, variant, result);
    if (code && !build->code) {
        build->code = code;
        struct kiln_span log = kiln_span_trim(kiln_span_of(kiln_text_string(&result->log)));
        kiln_refuse(&build->reason, "%s: %.*s", kiln_device_target(variant->device)->name, KILN_SPAN(log));
    }
    if (!code)
        variant->recipe = kiln_recipe_retain(build->recipes[index]);
    variant->status = code ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    variant->uniform_groups = result->uniform_groups;
    variant->log = result->log;
    result->log = (struct kiln_text){0};
    kiln_mutex_unlock(&build->program->lock);
    kiln_text_finish(&result->binary);
}

static void run(struct build *build)
{
    if (build->program->origin != KILN_FROM_BINARIES) {
        kiln_build_all(&(struct kiln_build_batch){
            .requests = build->requests,
            .results = build->results,
            .count = build->count,
            .on_result = publish_result,
            .context = build,
        });
    } else {
        /* A binary needs no compiler: building it only checks the options. */
        for (size_t i = 0; i < build->count; i++) {
            kiln_build_check_options(build->requests[i].options, &build->results[i]);
            publish_result(build, i);
        }
    }
    if (build->code)
        kiln_report(build->program->context, build->code, "%s", build->reason.text);
}

cl_int kiln_program_build(struct kiln_program *program, const struct kiln_device_list *devices,
                          const struct kiln_build_request *request, kiln_program_notify notify, void *user_data)
{
    struct build build;
    cl_int code = build_init(&build, program, devices->count);
    for (cl_uint i = 0; i < devices->count && !code; i++)
        add_device(&build, devices->items[i], *request, NULL);
    if (!code)
        code = claim_variants(&build);
    if (!code) {
        run(&build);
        code = build.code;
        if (notify)
            notify(kiln_program_handle(program), user_data); /* which may release the program */
    }
    build_finish(&build);
    return code;
}

/*
 * Copies an input's compiled object or library for a device, since the input may be built again while the link runs.
 * `out_copy` stays empty if it has none.
 */
static cl_int copy_input(struct kiln_program *input, const struct kiln_device *device, struct kiln_span *out_copy,
                         struct kiln_recipe **out_recipe)
{
    cl_int code = CL_SUCCESS;
    kiln_mutex_lock(&input->lock);
    const struct kiln_variant *variant = kiln_program_variant(input, device);
    if (variant && variant->status == CL_BUILD_IN_PROGRESS) {
        code = CL_INVALID_OPERATION;
    } else if (variant && variant->linkable.size) {
        *out_recipe = kiln_recipe_retain(variant->recipe);
        void *copy = malloc(variant->linkable.size);
        if (copy)
            *out_copy = (struct kiln_span){memcpy(copy, variant->linkable.data, variant->linkable.size),
                                           variant->linkable.size};
        else
            code = CL_OUT_OF_HOST_MEMORY;
    }
    kiln_mutex_unlock(&input->lock);

    if (code == CL_INVALID_OPERATION)
        return kiln_fail_in(input->context, code, "an input of the link is still being compiled");
    return code ? kiln_fail_memory() : CL_SUCCESS;
}

/* A device is linked for if every input has something for it, and passed over if none has. */
static cl_int add_link(struct build *build, const struct kiln_device *device, struct kiln_build_request request,
                       const cl_program *inputs, struct kiln_span *copies, struct kiln_recipe **recipes)
{
    size_t input_count = request.input_count, present = 0;
    for (size_t i = 0; i < input_count; i++) {
        cl_int code = copy_input(kiln_program_from_handle(inputs[i]), device, &copies[i], &recipes[i]);
        if (code)
            return code;
        present += copies[i].size > 0;
    }
    if (present == input_count) {
        request.inputs = copies;
        add_device(build, device, request, recipes);
    } else if (present) {
        return kiln_fail_in(build->program->context, CL_INVALID_OPERATION,
                            "only %zu of the %zu inputs hold a compiled object or a library for %s", present,
                            input_count, kiln_device_target(device)->name);
    }
    return CL_SUCCESS;
}

static cl_int link_into(struct kiln_program *program, const struct kiln_build_request *request,
                        const cl_program *inputs)
{
    size_t copy_count = program->variant_count * request->input_count;
    struct kiln_span *copies = calloc(copy_count, sizeof *copies);
    struct kiln_recipe **recipes = copies ? calloc(copy_count, sizeof *recipes) : NULL;
    if (!recipes) {
        free(copies);
        return kiln_fail_memory();
    }

    struct build build;
    cl_int code = build_init(&build, program, program->variant_count);
    for (cl_uint i = 0; i < program->variant_count && !code; i++)
        code = add_link(&build, program->variants[i].device, *request, inputs, &copies[i * request->input_count],
                        &recipes[i * request->input_count]);
    if (!code && !build.count)
        code = kiln_fail_in(program->context, CL_INVALID_OPERATION, "no input holds a compiled object or a library");
    if (!code)
        code = claim_variants(&build);
    if (!code) {
        run(&build);
        code = build.code;
    }

    build_finish(&build);
    for (size_t i = 0; i < copy_count; i++) {
        free((void *)copies[i].data);
        kiln_recipe_release(recipes[i]);
    }
    free(recipes);
    free(copies);
    return code;
}

cl_int kiln_program_link(struct kiln_context *context, const struct kiln_device_list *devices,
                         const struct kiln_build_request *request, const cl_program *inputs, kiln_program_notify notify,
                         void *user_data, struct kiln_program **out_program)
{
    struct kiln_program *program = NULL;
    cl_int code = kiln_program_create(context, KILN_FROM_LINK, devices->items, devices->count, &program);
    if (code)
        return code;
    code = link_into(program, request, inputs);
    if (code && code != CL_LINK_PROGRAM_FAILURE) {
        kiln_program_release(program);
        return code;
    }
    *out_program = program;
    if (notify)
        notify(kiln_program_handle(program), user_data);
    return code;
}
