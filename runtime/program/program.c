#include "runtime/program/program.h"

#include <stdlib.h>

#include "amdgpu/object/bundle.h"
#include "compiler/compiler.h"
#include "runtime/error.h"
#include "runtime/program/recipe.h"
#include "runtime/program/reference.h"
#include "runtime/status.h"

cl_int kiln_program_create(struct kiln_context *context, enum kiln_program_origin origin,
                           struct kiln_device *const *devices, cl_uint count, struct kiln_program **out_program)
{
    struct kiln_program *program = calloc(1, sizeof *program + count * sizeof *program->variants);
    if (!program)
        return kiln_fail_memory();
    kiln_object_init(&program->object, KILN_TAG_PROGRAM);
    kiln_object_retain(&context->object);
    program->context = context;
    program->origin = origin;
    program->variant_count = count;
    for (cl_uint i = 0; i < count; i++)
        program->variants[i] = (struct kiln_variant){.device = devices[i], .status = CL_BUILD_NONE};
    *out_program = program;
    return CL_SUCCESS;
}

void kiln_program_release(struct kiln_program *program)
{
    if (!kiln_object_release(&program->object))
        return;
    kiln_object_finish(&program->object, NULL);
    for (cl_uint i = 0; i < program->variant_count; i++) {
        struct kiln_variant *variant = &program->variants[i];
        kiln_variant_drop_binary(variant);
        kiln_text_finish(&variant->log);
        free(variant->options);
    }
    kiln_text_finish(&program->source);
    kiln_context_release(program->context);
    free(program);
}

struct kiln_variant *kiln_program_variant(struct kiln_program *program, const struct kiln_device *device)
{
    for (cl_uint i = 0; i < program->variant_count; i++)
        if (program->variants[i].device == device)
            return &program->variants[i];
    return NULL;
}

struct kiln_span kiln_variant_binary(const struct kiln_variant *variant)
{
    return variant->code ? variant->code->elf : kiln_text_span(&variant->linkable);
}

static bool check_fit(struct kiln_target_id code, const struct kiln_device *device, struct kiln_reason *reason)
{
    return kiln_target_id_fits(code, device->facts.id) ||
           kiln_refuse(reason, "the binary is for %s, and the device is %s", kiln_target_id_name(code).text,
                       kiln_target_id_name(device->facts.id).text);
}

static bool check_sramecc(const struct kiln_code_object *code, const struct kiln_device *device,
                          struct kiln_reason *reason)
{
    return !code->overlooks_sramecc || device->facts.id.sramecc != KILN_MODE_ON ||
           kiln_refuse(
               reason, "clang's code for %s loads 16-bit values wrongly on %s; build it with `kiln compile`, or for %s",
               code->target.target->name, kiln_target_id_name(device->facts.id).text, device->facts.id.target->name);
}

static cl_int set_executable(struct kiln_variant *variant, struct kiln_span elf, struct kiln_reason *reason)
{
    struct kiln_code_object *code = kiln_code_object_read(elf, reason);
    if (!code)
        return CL_INVALID_BINARY;
    if (!check_fit(code->target, variant->device, reason) || !check_sramecc(code, variant->device, reason)) {
        kiln_code_object_free(code);
        return CL_INVALID_BINARY;
    }
    variant->code = code;
    variant->type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return CL_SUCCESS;
}

static cl_int set_linkable(struct kiln_variant *variant, struct kiln_span binary, struct kiln_reason *reason)
{
    enum kiln_binary_type type;
    struct kiln_target_id target;
    if (!kiln_linkable_identify(binary, &type, &target, reason) || !check_fit(target, variant->device, reason))
        return CL_INVALID_BINARY;
    kiln_text_append(&variant->linkable, binary.data, binary.size);
    if (variant->linkable.failed) {
        kiln_refuse(reason, "out of memory");
        return CL_OUT_OF_HOST_MEMORY;
    }
    variant->type =
        type == KILN_BINARY_LIBRARY ? CL_PROGRAM_BINARY_TYPE_LIBRARY : CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    return CL_SUCCESS;
}

static cl_int set_unbundled(struct kiln_variant *variant, struct kiln_span binary, struct kiln_reason *reason)
{
    return kiln_linkable_is(binary) ? set_linkable(variant, binary, reason) : set_executable(variant, binary, reason);
}

cl_int kiln_variant_set_binary(struct kiln_variant *variant, struct kiln_span binary, struct kiln_reason *reason)
{
    if (!kiln_bundle_is(binary))
        return set_unbundled(variant, binary, reason);
    struct kiln_bundle bundle;
    bool found = kiln_bundle_read(binary, &bundle, reason) &&
                 kiln_bundle_pick(&bundle, variant->device->facts.id, &binary, reason);
    cl_int code = found ? set_unbundled(variant, binary, reason) : CL_INVALID_BINARY;
    kiln_bundle_finish(&bundle);
    return code;
}

void kiln_variant_drop_binary(struct kiln_variant *variant)
{
    struct kiln_gpu *gpu = variant->device->gpu;
    if (variant->module && gpu->is_emulated) {
        kiln_lines_destroy(variant->module->lines);
        kiln_reference_destroy(variant->module->reference);
    }
    if (variant->module)
        gpu->backend->unload(gpu, variant->module);
    variant->module = NULL;
    kiln_recipe_release(variant->recipe);
    variant->recipe = NULL;
    kiln_marks_finish(&variant->variable_marks);
    variant->variable_marks = (struct kiln_marks){0};
    variant->startup = KILN_STARTUP_DUE;
    kiln_code_object_free(variant->code);
    variant->code = NULL;
    kiln_text_finish(&variant->linkable);
    variant->type = CL_PROGRAM_BINARY_TYPE_NONE;
}

cl_int kiln_program_load(struct kiln_program *program, struct kiln_variant *variant, struct kiln_module **out_module)
{
    struct kiln_gpu *gpu = variant->device->gpu;
    enum kiln_status status = KILN_OK;
    struct kiln_reason reason;

    kiln_mutex_lock(&program->lock);
    *out_module = variant->module;
    if (!*out_module && (status = gpu->backend->load(gpu, variant->code, out_module, &reason)) == KILN_OK) {
        variant->module = *out_module;
        if (gpu->is_emulated)
            variant->module->lines = kiln_lines_create(variant->code, kiln_recipe_line_supplier(variant->recipe));
        if (gpu->wants_references)
            variant->module->reference = kiln_reference_create(variant);
    }
    kiln_mutex_unlock(&program->lock);

    if (status)
        kiln_refuse(&reason, "the program cannot be loaded on %s: %s", kiln_device_target(variant->device)->name,
                    reason.text);
    return kiln_backend_result(program->context, status, &reason);
}
