/* The queries that list extensions, features and languages, answered from the compiler's own tables. */
#pragma once

#include "amdgpu/target.h"
#include "runtime/api/query.h"

enum kiln_list_form {
    KILN_LIST_NAMES,    /* one string, with spaces between */
    KILN_LIST_VERSIONS, /* an array of cl_name_version */
};

/* With no target, the platform's: its own, and those that every device has. */
cl_int kiln_reply_extensions(struct kiln_query query, const struct kiln_target *target, enum kiln_list_form form);
cl_int kiln_reply_c_features(struct kiln_query query, const struct kiln_target *target);
cl_int kiln_reply_c_versions(struct kiln_query query);
