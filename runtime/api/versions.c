#include "runtime/api/versions.h"

#include <stdio.h>

#include "base/text.h"
#include "compiler/features.h"
#include "runtime/error.h"

static const char *const platform_extensions[] = {"cl_amd_event_callback", "cl_amd_offline_devices",
                                                  "cl_kiln_backend_info"};

static void add(struct kiln_text *list, enum kiln_list_form form, const char *name, cl_version version)
{
    if (form == KILN_LIST_NAMES) {
        kiln_text_printf(list, "%s%s", list->size ? " " : "", name);
        return;
    }
    cl_name_version item = {.version = version};
    snprintf(item.name, sizeof item.name, "%s", name);
    kiln_text_append(list, &item, sizeof item);
}

static cl_int reply_and_finish(struct kiln_query query, struct kiln_text *list, enum kiln_list_form form)
{
    size_t size = list->size + (form == KILN_LIST_NAMES);
    cl_int code = list->failed ? kiln_fail_memory() : kiln_reply(query, kiln_text_string(list), size);
    kiln_text_finish(list);
    return code;
}

cl_int kiln_reply_extensions(struct kiln_query query, const struct kiln_target *target, enum kiln_list_form form)
{
    struct kiln_text list = {0};
    for (size_t i = 0; i < kiln_feature_count; i++) {
        const struct kiln_feature *feature = &kiln_features[i];
        if (feature->kind != KILN_FEATURE_OPENCL_C && (target ? kiln_feature_on(feature, target) : !feature->needs))
            add(&list, form, feature->name, feature->version);
    }
    for (size_t i = 0; i < KILN_COUNT(platform_extensions) && !target; i++)
        add(&list, form, platform_extensions[i], CL_MAKE_VERSION(1, 0, 0));
    return reply_and_finish(query, &list, form);
}

cl_int kiln_reply_c_features(struct kiln_query query, const struct kiln_target *target)
{
    struct kiln_text list = {0};
    for (size_t i = 0; i < kiln_feature_count; i++) {
        const struct kiln_feature *feature = &kiln_features[i];
        if (feature->kind == KILN_FEATURE_OPENCL_C && kiln_feature_on(feature, target))
            add(&list, KILN_LIST_VERSIONS, feature->name, feature->version);
    }
    return reply_and_finish(query, &list, KILN_LIST_VERSIONS);
}

cl_int kiln_reply_c_versions(struct kiln_query query)
{
    struct kiln_text list = {0};
    for (size_t i = 0; i < kiln_language_count; i++)
        if (!kiln_languages[i].is_cxx)
            add(&list, KILN_LIST_VERSIONS, "OpenCL C", kiln_languages[i].version);
    return reply_and_finish(query, &list, KILN_LIST_VERSIONS);
}
