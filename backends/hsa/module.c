#include <stdlib.h>
#include <string.h>

#include "amdgpu/object/identity.h"
#include "backends/hsa/hsa.h"

struct module {
    struct kiln_module base;
    hsa_code_object_reader_t reader; /* must outlive the executable */
    hsa_executable_t executable;

    struct kiln_thread freezer;
    hsa_signal_t frozen;
    hsa_status_t freeze_answer;

    char narrowed[]; /* what the reader reads, if the object is for a generic target */
};

static atomic_bool abandoned_a_load;

bool kiln_hsa_abandoned_a_load(void)
{
    return abandoned_a_load;
}

static hsa_status_t make_executable(struct module *module, hsa_agent_t agent, struct kiln_span elf)
{
    hsa_profile_t profile = HSA_PROFILE_BASE;
    kiln_rocr.hsa_agent_get_info(agent, HSA_AGENT_INFO_PROFILE, &profile);

    hsa_status_t answer = kiln_rocr.hsa_code_object_reader_create_from_memory(elf.data, elf.size, &module->reader);
    if (!answer)
        answer = kiln_rocr.hsa_executable_create_alt(profile, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL,
                                                     &module->executable);
    if (!answer)
        answer = kiln_rocr.hsa_executable_load_agent_code_object(module->executable, agent, module->reader, NULL, NULL);
    return answer;
}

/* ROCr has the GPU copy the code, and spins for ever if it is lost meanwhile. So this gets a thread of its own. */
static void freeze(void *argument)
{
    struct module *module = argument;
    module->freeze_answer = kiln_rocr.hsa_executable_freeze(module->executable, NULL);
    kiln_rocr.hsa_signal_store_screlease(module->frozen, 0);
}

static hsa_status_t start_freeze(struct module *module)
{
    hsa_status_t answer = kiln_rocr.hsa_signal_create(1, 0, NULL, &module->frozen);
    if (answer || kiln_thread_start(&module->freezer, freeze, module))
        return answer;
    kiln_rocr.hsa_signal_destroy(module->frozen);
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

/* Returns the GPU's loss if that came first. The module then belongs to its thread. */
static enum kiln_status await_freeze(struct kiln_hsa_gpu *gpu, struct module *module, struct kiln_reason *reason)
{
    enum kiln_status status = kiln_hsa_await(gpu, module->frozen, NULL, reason);
    if (status && !kiln_hsa_has_fired(module->frozen)) {
        abandoned_a_load = true;
        kiln_thread_detach(&module->freezer);
        return status;
    }
    kiln_thread_join(&module->freezer);
    kiln_rocr.hsa_signal_destroy(module->frozen);
    return KILN_OK;
}

/* The loader keeps the object's layout, so one kernel's place gives them all. */
static hsa_status_t find_base(struct module *module, hsa_agent_t agent, const struct kiln_kernel_info *kernel)
{
    hsa_executable_symbol_t symbol;
    uint64_t descriptor = 0;
    hsa_status_t answer =
        kiln_rocr.hsa_executable_get_symbol_by_name(module->executable, kernel->symbol, &agent, &symbol);
    if (!answer)
        answer =
            kiln_rocr.hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &descriptor);
    module->base.base = descriptor - kernel->descriptor_address;
    return answer;
}

/* `answer` is that of the steps so far. On failure the module is gone, or belongs to its thread. */
static enum kiln_status finish_load(struct kiln_hsa_gpu *gpu, const struct kiln_code_object *object,
                                    struct module *module, hsa_status_t answer, struct kiln_reason *reason)
{
    if (!answer) {
        enum kiln_status loss = await_freeze(gpu, module, reason);
        if (loss)
            return loss;
        answer = module->freeze_answer;
    }
    if (!answer && object->kernel_count)
        answer = find_base(module, gpu->agent, &object->kernels[0]);
    if (!answer) {
        gpu->has_engine[KILN_HSA_COPY_KERNEL] = true;
        return KILN_OK;
    }

    kiln_hsa_unload(&gpu->driver.base, &module->base);
    enum kiln_status status = kiln_rocr_check(answer, "load the code object", reason);
    if (status == KILN_REFUSED && object->version >= 6 && !(object->target.target->flags & KILN_TARGET_GENERIC))
        kiln_refuse(reason, "%s (version %u needs ROCm 6.2 or later)", reason->text, object->version);
    return status;
}

enum kiln_status kiln_hsa_load(struct kiln_gpu *gpu, const struct kiln_code_object *object,
                               struct kiln_module **out_module, struct kiln_reason *reason)
{
    /* ROCr knows generic targets only from 6.4 on, so it is given the same code under the GPU's own name. */
    struct kiln_span elf = object->elf;
    bool is_generic = object->target.target->flags & KILN_TARGET_GENERIC;
    struct module *module = calloc(1, sizeof *module + (is_generic ? elf.size : 0));
    if (!module)
        return kiln_driver_out_of_host_memory(reason);
    if (is_generic) {
        elf.data = memcpy(module->narrowed, elf.data, elf.size);
        kiln_identity_narrow(module->narrowed, gpu->id.target);
    }

    /* ROCr takes host memory for a copy of the image before it sets the engine up. */
    struct kiln_hsa_gpu *hsa = kiln_hsa_gpu(gpu);
    bool is_first = !hsa->has_engine[KILN_HSA_COPY_KERNEL];
    size_t headroom = is_first ? kiln_code_object_image_size(object) + kiln_hsa_setup_bytes(hsa, false) : 0;
    enum kiln_status status = kiln_hsa_lock_memory(hsa, headroom, reason);
    if (status) {
        free(module);
        return status;
    }
    hsa_status_t answer = make_executable(module, hsa->agent, elf);
    if (!answer)
        answer = start_freeze(module);

    /* The copy may queue behind a long kernel, so only the one that sets the engine up holds other threads back. */
    if (!is_first)
        kiln_hsa_unlock_memory();
    status = finish_load(hsa, object, module, answer, reason);
    if (is_first)
        kiln_hsa_unlock_memory();
    if (!status)
        *out_module = &module->base;
    return status;
}

void kiln_hsa_unload(struct kiln_gpu *gpu, struct kiln_module *base)
{
    (void)gpu;
    struct module *module = KILN_CONTAINER_OF(base, struct module, base);
    if (!kiln_driver_in_child()) {
        if (module->executable.handle)
            kiln_rocr.hsa_executable_destroy(module->executable);
        if (module->reader.handle)
            kiln_rocr.hsa_code_object_reader_destroy(module->reader);
    }
    free(module);
}
