/* The entry-point list as data, from which libffi can make or receive any call. */
#pragma once

#include <ffi.h>
#include <stdbool.h>

#include "base/entry_points.h"

/* size_t and OpenCL's many enumerations are each one of the integer kinds. */
enum kiln_value_kind {
    KILN_VALUE_VOID,
    KILN_VALUE_INT32,
    KILN_VALUE_UINT32,
    KILN_VALUE_UINT64,
    KILN_VALUE_STRING,
    KILN_VALUE_POINTER,
};

/* The `failure` column. */
enum kiln_failure { KILN_FAILURE_STATUS, KILN_FAILURE_ERRCODE, KILN_FAILURE_POINTER, KILN_FAILURE_NOTHING };

struct kiln_parameter {
    const char *name, *type;
    enum kiln_value_kind kind;
};

struct kiln_signature {
    const char *name;
    enum kiln_value_kind result;
    enum kiln_failure failure;
    struct kiln_parameter parameters[KILN_MAX_PARAMETERS + 1]; /* ended by a void one */
};

extern const struct kiln_signature kiln_signatures[KILN_SLOT_COUNT];

/* A signature in libffi's form, and perhaps a function that has it. It must not move once it is initialised. */
struct kiln_call_form {
    enum kiln_slot slot;
    ffi_cif cif;
    ffi_type *types[KILN_MAX_PARAMETERS];
    ffi_closure *closure; /* lasts as long as the process */
};

bool kiln_call_form_init(struct kiln_call_form *form, enum kiln_slot slot);
/* Makes a function whose calls go to `handler`, with `form` as its last argument. NULL on failure. */
kiln_function kiln_call_form_bind(struct kiln_call_form *form,
                                  void (*handler)(ffi_cif *cif, void *result, void **arguments, void *form));

/* One of libffi's arguments, widened. */
uint64_t kiln_value_read(enum kiln_value_kind kind, const void *value);
