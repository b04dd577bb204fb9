#include "bench/compile/comgr.h"

#include <amd_comgr.h>
#include <stdlib.h>

static bool take_binary(amd_comgr_data_set_t set, struct kiln_text *out_binary)
{
    amd_comgr_data_t data;
    if (amd_comgr_action_data_get_data(set, AMD_COMGR_DATA_KIND_EXECUTABLE, 0, &data) != AMD_COMGR_STATUS_SUCCESS)
        return false;
    size_t size = 0;
    amd_comgr_get_data(data, &size, NULL);
    char *bytes = malloc(size);
    bool taken = bytes && amd_comgr_get_data(data, &size, bytes) == AMD_COMGR_STATUS_SUCCESS;
    if (taken)
        kiln_text_append(out_binary, bytes, size);
    free(bytes);
    amd_comgr_release_data(data);
    return taken;
}

static amd_comgr_data_set_t source_set(struct kiln_span source)
{
    amd_comgr_data_t data;
    amd_comgr_create_data(AMD_COMGR_DATA_KIND_SOURCE, &data);
    amd_comgr_set_data(data, source.size, source.data);
    amd_comgr_set_data_name(data, "source.cl");
    amd_comgr_data_set_t set;
    amd_comgr_create_data_set(&set);
    amd_comgr_data_set_add(set, data);
    amd_comgr_release_data(data);
    return set;
}

bool comgr_build(struct kiln_span source, const struct kiln_strings *options, struct kiln_text *out_binary)
{
    struct kiln_strings front_end = {0};
    kiln_strings_add(&front_end, "-O3");
    kiln_strings_extend(&front_end, options);
    const char *back_end[] = {"-O3", "-mllvm", "-amdgpu-internalize-symbols"};
    const struct {
        amd_comgr_action_kind_t action;
        const char **options;
        size_t option_count;
    } stages[] = {
        {AMD_COMGR_ACTION_ADD_PRECOMPILED_HEADERS, NULL, 0},
        {AMD_COMGR_ACTION_COMPILE_SOURCE_TO_BC, (const char **)front_end.items, front_end.count},
        {AMD_COMGR_ACTION_ADD_DEVICE_LIBRARIES, NULL, 0},
        {AMD_COMGR_ACTION_LINK_BC_TO_BC, NULL, 0},
        {AMD_COMGR_ACTION_CODEGEN_BC_TO_RELOCATABLE, back_end, KILN_COUNT(back_end)},
        {AMD_COMGR_ACTION_LINK_RELOCATABLE_TO_EXECUTABLE, NULL, 0},
    };

    amd_comgr_action_info_t info;
    amd_comgr_create_action_info(&info);
    amd_comgr_action_info_set_language(info, AMD_COMGR_LANGUAGE_OPENCL_1_2);
    amd_comgr_action_info_set_isa_name(info, "amdgcn-amd-amdhsa--gfx906");
    amd_comgr_data_set_t set = source_set(source);
    bool built = true;
    for (size_t i = 0; built && i < KILN_COUNT(stages); i++) {
        amd_comgr_data_set_t next;
        amd_comgr_create_data_set(&next);
        amd_comgr_action_info_set_option_list(info, stages[i].options, stages[i].option_count);
        built = amd_comgr_do_action(stages[i].action, info, set, next) == AMD_COMGR_STATUS_SUCCESS;
        amd_comgr_destroy_data_set(set);
        set = next;
    }
    built = built && take_binary(set, out_binary);
    amd_comgr_destroy_data_set(set);
    amd_comgr_destroy_action_info(info);
    kiln_strings_finish(&front_end);
    return built;
}
