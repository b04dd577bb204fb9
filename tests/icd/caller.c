/*
 * icd_caller LOADER VENDOR calls every export of a loader through libffi, and prints what reached the recording vendor
 * and what came back. Each is called twice: with distinct arguments, and with NULL for the one that picks the vendor.
 * The lines hold no addresses, so those of two loaders can be compared.
 */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/icd/vendor.h"
#include "tools/trace/signatures.h"

static struct vendor_state *vendor;
static cl_context_properties properties[3] = {CL_CONTEXT_PLATFORM};
/* What the other pointer arguments point to: each begins with an object, so it can pass for a list of them. */
static void *blocks[KILN_MAX_PARAMETERS][4];
static const char string[] = "clAnything";

static uint64_t distinct_value(const struct kiln_parameter *parameter, size_t position)
{
    switch (parameter->kind) {
    case KILN_VALUE_INT32:
        return -(uint64_t)(position + 1);
    case KILN_VALUE_UINT32:
        return strcmp(parameter->name, "num_devices") == 0 ? 1 : 0x80000001 + position;
    case KILN_VALUE_UINT64:
        return 0x8000000100000001 + position;
    case KILN_VALUE_STRING:
        return (uintptr_t)string;
    default:
        break;
    }
    if (strcmp(parameter->type, "cl_platform_id") == 0)
        return (uintptr_t)&vendor->objects[0];
    if (strcmp(parameter->type, "const cl_context_properties *") == 0)
        return (uintptr_t)properties;
    blocks[position][0] = &vendor->objects[position + 2];
    return strchr(parameter->type, '*') ? (uintptr_t)blocks[position] : (uintptr_t)blocks[position][0];
}

/* An argument arrived as it was sent, or as the platform, or as something else. */
static void print_arrival(const uint64_t *sent, unsigned count)
{
    if (!vendor->calls)
        return;
    printf(" reached %s(", kiln_signatures[vendor->slot].name);
    for (unsigned i = 0; i < count; i++)
        putchar(vendor->arguments[i] == sent[i] ? '=' : vendor->arguments[i] == (uintptr_t)vendor->objects ? 'P' : '?');
    printf(") x%d", vendor->calls);
}

static void call(enum kiln_slot slot, void *function, bool without_handle)
{
    const struct kiln_signature *signature = &kiln_signatures[slot];
    struct kiln_call_form form;
    if (!kiln_call_form_init(&form, slot))
        abort();

    uint64_t sent[KILN_MAX_PARAMETERS] = {0};
    union {
        uint32_t narrow;
        uint64_t wide;
        uintptr_t pointer;
    } values[KILN_MAX_PARAMETERS];
    void *arguments[KILN_MAX_PARAMETERS];
    bool is_first_pointer = true;
    for (unsigned i = 0; i < form.cif.nargs; i++) {
        const struct kiln_parameter *parameter = &signature->parameters[i];
        bool is_pointer = parameter->kind >= KILN_VALUE_STRING;
        sent[i] = without_handle && is_pointer && is_first_pointer ? 0 : distinct_value(parameter, i);
        is_first_pointer = is_first_pointer && !is_pointer;
        if (is_pointer)
            values[i].pointer = (uintptr_t)sent[i];
        else if (parameter->kind == KILN_VALUE_UINT64)
            values[i].wide = sent[i];
        else
            values[i].narrow = (uint32_t)sent[i];
        arguments[i] = &values[i];
    }

    ffi_arg result = 0;
    vendor->calls = 0;
    ffi_call(&form.cif, (kiln_function)function, &result, arguments);

    printf("%s%s:", signature->name, without_handle ? " with NULL" : "");
    print_arrival(sent, form.cif.nargs);
    if (signature->result == KILN_VALUE_INT32)
        printf(" gave %d", (cl_int)result);
    else if (signature->result == KILN_VALUE_POINTER)
        printf(" gave 0x%" PRIxPTR, (uintptr_t)result);
    if (signature->failure == KILN_FAILURE_ERRCODE) {
        cl_int error;
        memcpy(&error, blocks[form.cif.nargs - 1], sizeof error);
        printf(" and %d", error);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    static const char *const nodes[] = {
#define ENTRY(name, node, ...) #node,
#include "base/entry_points.def"
#undef ENTRY
    };
    void *loader = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    cl_platform_id platform;
    if (!loader || ((__typeof__(&clGetPlatformIDs))dlsym(loader, "clGetPlatformIDs"))(1, &platform, NULL) != CL_SUCCESS)
        return EXIT_FAILURE;
    properties[1] = (cl_context_properties)platform;
    vendor = dlsym(dlopen(argv[2], RTLD_NOW | RTLD_NOLOAD), "vendor_state");
    vendor->records_everything = true;

    for (enum kiln_slot slot = KILN_SLOT_clGetPlatformInfo; slot < KILN_SLOT_COUNT; slot++) {
        char version[16];
        snprintf(version, sizeof version, "OPENCL_%c.%c", nodes[slot][0], nodes[slot][2]);
        void *function = dlvsym(loader, kiln_signatures[slot].name, version);
        if (function) {
            call(slot, function, false);
            call(slot, function, true);
        }
    }
    return EXIT_SUCCESS;
}
