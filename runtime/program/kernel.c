#include "runtime/program/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"

/* `hint` is where to look first, which makes a walk through all of a program's kernels linear. */
static const struct kiln_kernel_info *find_in(const struct kiln_code_object *code, const char *name, size_t hint)
{
    for (size_t i = 0; i < code->kernel_count; i++) {
        const struct kiln_kernel_info *info = &code->kernels[(hint + i) % code->kernel_count];
        if (info->role == KILN_ROLE_ENTRY && strcmp(info->name, name) == 0)
            return info;
    }
    return NULL;
}

static bool same_signature(const struct kiln_kernel_info *a, const struct kiln_kernel_info *b)
{
    if (a->visible_count != b->visible_count)
        return false;
    for (uint32_t i = 0; i < a->visible_count; i++) {
        const struct kiln_argument_info *x = &a->arguments[i], *y = &b->arguments[i];
        if (x->kind != y->kind || x->size != y->size || x->space != y->space || x->access != y->access ||
            strcmp(x->type_name, y->type_name) != 0)
            return false;
    }
    return true;
}

/* Finds the kernel in each executable variant. `out_infos` may be NULL. The caller holds the program's lock. */
static cl_int resolve(const struct kiln_program *program, const char *name, size_t hint,
                      const struct kiln_kernel_info **out_infos)
{
    const struct kiln_kernel_info *first = NULL;
    bool built = false, differs = false;
    for (cl_uint i = 0; i < program->variant_count; i++) {
        if (!kiln_variant_is_executable(&program->variants[i]))
            continue;
        built = true;
        const struct kiln_kernel_info *info = find_in(program->variants[i].code, name, hint);
        if (!first)
            first = info;
        differs |= !info || !same_signature(first, info);
        if (out_infos)
            out_infos[i] = info;
    }
    if (!first)
        return built ? CL_INVALID_KERNEL_NAME : CL_INVALID_PROGRAM_EXECUTABLE;
    return differs ? CL_INVALID_KERNEL_DEFINITION : CL_SUCCESS;
}

static cl_int fail_unbuilt(const struct kiln_program *program)
{
    return kiln_fail_in(program->context, CL_INVALID_PROGRAM_EXECUTABLE, "the program has been built for no device");
}

static struct kiln_kernel *allocate(const struct kiln_program *program)
{
    return calloc(1, sizeof(struct kiln_kernel) + program->variant_count * sizeof(struct kiln_kernel_info *));
}

/* Completes a kernel that has its `infos`, and that the program already counts. */
static cl_int complete(struct kiln_kernel *kernel, struct kiln_program *program, const struct kiln_bindings *bindings,
                       struct kiln_kernel **out_kernel)
{
    kiln_object_init(&kernel->object, KILN_TAG_KERNEL);
    kiln_object_retain(&program->object);
    kernel->program = program;
    for (cl_uint i = 0; !kernel->signature; i++)
        kernel->signature = kernel->infos[i];

    kernel->bindings = bindings ? kiln_bindings_clone(bindings) : kiln_bindings_create(kernel->signature);
    if (!kernel->bindings) {
        kiln_kernel_release(kernel);
        return kiln_fail_memory();
    }
    *out_kernel = kernel;
    return CL_SUCCESS;
}

cl_int kiln_kernel_create(struct kiln_program *program, const char *name, struct kiln_kernel **out_kernel)
{
    struct kiln_kernel *kernel = allocate(program);
    if (!kernel)
        return kiln_fail_memory();

    kiln_mutex_lock(&program->lock);
    cl_int code = resolve(program, name, 0, kernel->infos);
    if (!code)
        program->kernel_count++;
    kiln_mutex_unlock(&program->lock);
    if (!code)
        return complete(kernel, program, NULL, out_kernel);

    free(kernel);
    if (code == CL_INVALID_KERNEL_NAME)
        return kiln_fail_in(program->context, code, "the program has no kernel \"%s\"", name);
    if (code == CL_INVALID_KERNEL_DEFINITION)
        return kiln_fail_in(program->context, code, "kernel \"%s\" is not declared alike for every device", name);
    return fail_unbuilt(program);
}

cl_int kiln_kernel_list(struct kiln_program *program, struct kiln_strings *out_names)
{
    const struct kiln_code_object *code = NULL;
    kiln_mutex_lock(&program->lock);
    for (cl_uint i = 0; i < program->variant_count && !code; i++)
        if (kiln_variant_is_executable(&program->variants[i]))
            code = program->variants[i].code;
    for (size_t i = 0; code && i < code->kernel_count; i++)
        if (resolve(program, code->kernels[i].name, i, NULL) == CL_SUCCESS)
            kiln_strings_add(out_names, code->kernels[i].name);
    kiln_mutex_unlock(&program->lock);

    if (!code)
        return fail_unbuilt(program);
    return out_names->failed ? kiln_fail_memory() : CL_SUCCESS;
}

cl_int kiln_kernel_clone(const struct kiln_kernel *kernel, struct kiln_kernel **out_kernel)
{
    struct kiln_program *program = kernel->program;
    struct kiln_kernel *clone = allocate(program);
    if (!clone)
        return kiln_fail_memory();
    memcpy(clone->infos, kernel->infos, program->variant_count * sizeof *clone->infos);

    kiln_mutex_lock(&program->lock);
    program->kernel_count++;
    kiln_mutex_unlock(&program->lock);
    cl_int code = complete(clone, program, kernel->bindings, out_kernel);
    if (!code && (code = kiln_kernel_set_svm_pointers(clone, kernel->svm_pointers, kernel->svm_pointer_count)))
        kiln_kernel_release(clone);
    return code;
}

cl_int kiln_kernel_set_svm_pointers(struct kiln_kernel *kernel, const void *pointers, size_t count)
{
    const void **copy = count > 0 ? calloc(count, sizeof *copy) : NULL;
    if (copy)
        memcpy(copy, pointers, count * sizeof *copy);
    else if (count > 0)
        return kiln_fail_memory();
    free(kernel->svm_pointers);
    kernel->svm_pointers = copy;
    kernel->svm_pointer_count = count;
    return CL_SUCCESS;
}

void kiln_kernel_release(struct kiln_kernel *kernel)
{
    if (!kiln_object_release(&kernel->object))
        return;
    kiln_object_finish(&kernel->object, NULL);
    free(kernel->bindings);
    free(kernel->svm_pointers);

    struct kiln_program *program = kernel->program;
    kiln_mutex_lock(&program->lock);
    program->kernel_count--;
    kiln_mutex_unlock(&program->lock);
    kiln_program_release(program);
    free(kernel);
}

const struct kiln_kernel_info *kiln_kernel_info_for(const struct kiln_kernel *kernel, const struct kiln_device *device)
{
    const struct kiln_variant *variant = kiln_program_variant(kernel->program, device);
    return variant ? kernel->infos[variant - kernel->program->variants] : NULL;
}
