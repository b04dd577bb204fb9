#include "amdgpu/object/occupancy.h"
#include "tools/kiln/compile/unit.h"

static void check_kernel(struct compile_budget budget, const char *source, const struct kiln_target *target,
                         const struct kiln_kernel_info *kernel, struct kiln_text *log)
{
    struct kiln_occupancy occupancy = kiln_occupancy_of(target, kernel);
    if (budget.most_vgprs && kernel->vgprs > budget.most_vgprs)
        kiln_text_printf(log, "%s: error: kernel %s uses %u VGPRs on %s; --max-vgprs allows %u\n", source, kernel->name,
                         kernel->vgprs, target->name, budget.most_vgprs);
    if (occupancy.waves < budget.least_occupancy)
        kiln_text_printf(log,
                         "%s: error: kernel %s has an occupancy of %u on %s, limited by %s; --min-occupancy asks "
                         "for %u\n",
                         source, kernel->name, occupancy.waves, target->name,
                         occupancy.waves < occupancy.most_waves ? occupancy.limit : "the GPU", budget.least_occupancy);
    if (budget.no_spills && (kernel->vgpr_spills || kernel->sgpr_spills))
        kiln_text_printf(log, "%s: error: kernel %s spills %u VGPRs and %u SGPRs on %s; --no-spills allows none\n",
                         source, kernel->name, kernel->vgpr_spills, kernel->sgpr_spills, target->name);
}

enum cli_exit compile_check_budget(struct compile_budget budget, const char *source,
                                   const struct kiln_code_object *object, struct kiln_text *log)
{
    size_t log_size = log->size;
    for (size_t i = 0; i < object->kernel_count; i++)
        check_kernel(budget, source, object->target.target, &object->kernels[i], log);
    return log->size > log_size || log->failed ? CLI_EXIT_OVER_BUDGET : CLI_EXIT_OK;
}
