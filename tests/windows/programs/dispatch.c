/* Calls each export of the loader with distinct arguments, and checks what reaches vendor.dll and what comes back. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

#include "tests/windows/programs/client.h"
#include "tests/windows/programs/vendor.h"

static const struct signature {
    const char *name, *result, *route;
    struct parameter {
        const char *type;
        size_t size;
    } parameters[KILN_MAX_PARAMETERS];
} signatures[] = {
#define PARAMETER(type, name) {#type, sizeof(type)}
#define ENTRY(name, node, result, failure, route, ...) {#name, #result, #route, {KILN_MAP(PARAMETER, __VA_ARGS__)}},
#include "base/entry_points.def"
#undef ENTRY
};

static uint64_t distinct_value(struct vendor_state *vendor, const struct parameter *parameter, size_t position)
{
    static cl_context_properties properties[3] = {CL_CONTEXT_PLATFORM};
    static void *lists[KILN_MAX_PARAMETERS][KILN_MAX_PARAMETERS + 1];
    properties[1] = (cl_context_properties)vendor->objects;
    lists[position][0] = &vendor->objects[position + 1];

    if (strcmp(parameter->type, "cl_platform_id") == 0)
        return (uintptr_t)vendor->objects;
    if (strcmp(parameter->type, "const cl_context_properties *") == 0)
        return (uintptr_t)properties;
    if (parameter->size < sizeof(uint64_t))
        return position + 1;
    return strchr(parameter->type, '*') ? (uintptr_t)lists[position] : (uintptr_t)lists[position][0];
}

static bool arrives(struct vendor_state *vendor, int slot, any_function function)
{
    const struct signature *signature = &signatures[slot];
    uint64_t v[KILN_MAX_PARAMETERS] = {0};
    size_t count = 0;
    for (; count < KILN_MAX_PARAMETERS && signature->parameters[count].type; count++)
        v[count] = distinct_value(vendor, &signature->parameters[count], count);

    uint64_t result = function(v[0], v[1], v[2], v[3], v[4], v[5], v[6], v[7], v[8], v[9], v[10], v[11], v[12], v[13]);
    bool right = vendor->slot == slot && (strcmp(signature->result, "void") == 0 || (int)result == VENDOR_RESULT(slot));
    for (size_t i = 0; i < count; i++)
        right = right && memcmp(&vendor->arguments[i], &v[i], signature->parameters[i].size) == 0;
    return right;
}

void check_dispatch(char **words)
{
    (void)words;
    clGetPlatformIDs(0, NULL, &(cl_uint){0});
    struct vendor_state *vendor = (void *)GetProcAddress(GetModuleHandleA("vendor.dll"), "vendor_state");
    vendor->records_everything = true;

    int forwarded = 0;
    for (int slot = 0; slot < KILN_SLOT_COUNT; slot++) {
        void *function = (void *)GetProcAddress(GetModuleHandleA("OpenCL.dll"), signatures[slot].name);
        if (!function || strcmp(signatures[slot].route, "BY_LOADER") == 0)
            continue;
        if (arrives(vendor, slot, function))
            forwarded++;
        else
            printf("%s went wrong\n", signatures[slot].name);
    }
    printf("%d forwarded\n", forwarded);
    vendor->records_everything = false;
}
