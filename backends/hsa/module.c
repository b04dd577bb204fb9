#include <stdlib.h>
#include <string.h>

#include "amdgpu/object/identity.h"
#include "backends/hsa/hsa.h"

struct module {
    struct kiln_module base;
    struct kiln_alloc image;         /* the loader's memory */
    hsa_code_object_reader_t reader; /* must outlive the executable */
    hsa_executable_t executable;
    char narrowed[]; /* what the reader reads, if the object is for a generic target */
};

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
    return answer ? answer : kiln_rocr.hsa_executable_freeze(module->executable, NULL);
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

enum kiln_status kiln_hsa_load(struct kiln_gpu *gpu, const struct kiln_code_object *object,
                               struct kiln_module **out_module, struct kiln_reason *reason)
{
    struct kiln_hsa_gpu *hsa = kiln_hsa_gpu(gpu);
    enum kiln_status status = kiln_hsa_ready(hsa, reason);
    if (status)
        return status;

    /* ROCr knows generic targets only from 6.4 on, so it is given the same code under the GPU's own name. */
    struct kiln_span elf = object->elf;
    bool is_generic = object->target.target->flags & KILN_TARGET_GENERIC;
    struct module *module = calloc(1, sizeof *module + (is_generic ? elf.size : 0));
    if (!module)
        return kiln_out_of_host_memory(reason);
    if (is_generic) {
        elf.data = memcpy(module->narrowed, elf.data, elf.size);
        kiln_identity_narrow(module->narrowed, gpu->id.target);
    }

    hsa_status_t answer = make_executable(module, hsa->agent, elf);
    if (!answer && object->kernel_count)
        answer = find_base(module, hsa->agent, &object->kernels[0]);
    if (!answer) {
        module->image = (struct kiln_alloc){.address = module->base.base, .size = kiln_code_object_image_size(object)};
        module->base.image = &module->image;
        *out_module = &module->base;
        return KILN_OK;
    }

    kiln_hsa_unload(gpu, &module->base);
    status = kiln_rocr_check(answer, "load the code object", reason);
    if (status == KILN_REFUSED && object->version >= 6 && !is_generic)
        kiln_refuse(reason, "%s (version %u needs ROCm 6.2 or later)", reason->text, object->version);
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
