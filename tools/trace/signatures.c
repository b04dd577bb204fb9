#include "tools/trace/signatures.h"

/* Chosen through a pointer to the type, since void has no values. */
/* clang-format off */
#define KIND(type) _Generic((type *)NULL,                                                                              \
    void *: KILN_VALUE_VOID,                                                                                           \
    cl_int *: KILN_VALUE_INT32,                                                                                        \
    cl_uint *: KILN_VALUE_UINT32,                                                                                      \
    cl_ulong *: KILN_VALUE_UINT64,                                                                                     \
    const char **: KILN_VALUE_STRING,                                                                                  \
    default: KILN_VALUE_POINTER)
#define PARAMETER(type, name) {#name, #type, KIND(type)}
/* clang-format on */

const struct kiln_signature kiln_signatures[] = {
#define ENTRY(name, node, result, failure, route, ...)                                                                 \
    {#name, KIND(result), KILN_FAILURE_##failure, {KILN_MAP(PARAMETER, __VA_ARGS__)}},
#include "base/entry_points.def"
#undef ENTRY
};

static ffi_type *type_of(enum kiln_value_kind kind)
{
    switch (kind) {
    case KILN_VALUE_VOID:
        return &ffi_type_void;
    case KILN_VALUE_INT32:
        return &ffi_type_sint32;
    case KILN_VALUE_UINT32:
        return &ffi_type_uint32;
    case KILN_VALUE_UINT64:
        return &ffi_type_uint64;
    default:
        return &ffi_type_pointer;
    }
}

bool kiln_call_form_init(struct kiln_call_form *form, enum kiln_slot slot)
{
    const struct kiln_signature *signature = &kiln_signatures[slot];
    *form = (struct kiln_call_form){.slot = slot};
    unsigned count = 0;
    for (; signature->parameters[count].kind != KILN_VALUE_VOID; count++)
        form->types[count] = type_of(signature->parameters[count].kind);
    return ffi_prep_cif(&form->cif, FFI_DEFAULT_ABI, count, type_of(signature->result), form->types) == FFI_OK;
}

kiln_function kiln_call_form_bind(struct kiln_call_form *form,
                                  void (*handler)(ffi_cif *cif, void *result, void **arguments, void *form))
{
    void *code;
    form->closure = ffi_closure_alloc(sizeof *form->closure, &code);
    bool made = form->closure && ffi_prep_closure_loc(form->closure, &form->cif, handler, form, code) == FFI_OK;
    return made ? (kiln_function)code : NULL;
}

uint64_t kiln_value_read(enum kiln_value_kind kind, const void *value)
{
    switch (kind) {
    case KILN_VALUE_VOID:
        return 0;
    case KILN_VALUE_INT32:
        return (uint64_t)*(const int32_t *)value;
    case KILN_VALUE_UINT32:
        return *(const uint32_t *)value;
    case KILN_VALUE_UINT64:
        return *(const uint64_t *)value;
    default:
        return (uintptr_t)*(void *const *)value;
    }
}
