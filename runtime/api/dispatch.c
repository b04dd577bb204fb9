/* Each slot holds the function of its own name. They are hidden, so a loader's exports can never stand in for them. */
#include "runtime/object.h"

#define ENTRY(name, node, result, failure, route, ...) result CL_API_CALL name(KILN_PARAMETERS(__VA_ARGS__));
#include "base/entry_points.def"
#undef ENTRY

const union kiln_dispatch kiln_dispatch = {{
#define ENTRY(name, ...) name,
#include "base/entry_points.def"
#undef ENTRY
}};
