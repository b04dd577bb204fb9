/* Programs whose work-items read each other's registers need other options than the rest. */
#include <string.h>

#include "compiler/workarounds/workarounds.h"

static bool uses_intrinsic_across_lanes(const struct kiln_module *module)
{
    static const char names[] = "permlane mov.dpp update.dpp mfma smfmac wmma swmmac", family[] = "@llvm.amdgcn.";
    for (size_t i = 0; i < module->global_count; i++) {
        const char *rest = kiln_starts_with(module->globals[i].name, family) ? names : "";
        for (struct kiln_span name; kiln_next_item(&rest, " ", &name);)
            if (strncmp(module->globals[i].name + strlen(family), name.data, name.size) == 0)
                return true;
    }
    return false;
}

void kiln_suit_options_to_waves(struct kiln_module *module, const struct kiln_clang *clang,
                                struct kiln_options *options)
{
    bool reduces = kiln_module_uses(module, "sub_group_reduce sub_group_scan sub_group_a work_group_reduce "
                                            "work_group_scan work_group_a __ockl_wf");
    /*
     * All releases: the libraries' reductions have code for every generation, which only the optimiser drops. The
     * program's own functions stay as they are, since the front end has marked them so.
     */
    if (reduces && options->code.level == '0') {
        options->code.level = '1';
        module->is_changed = true;
    }
    /* Up to 22: such an instruction sinks into the branch that uses its result, where the lanes it reads are off. */
    if (clang->major <= 22 && (reduces || uses_intrinsic_across_lanes(module))) {
        kiln_strings_add(&options->back_end, "-mllvm");
        kiln_strings_add(&options->back_end, "-disable-machine-sink");
        module->is_changed = true;
    }
}
