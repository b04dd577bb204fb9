/*
 * Shared virtual memory. An allocation is a buffer whose handle the application never sees, and whose `host_pointer` is
 * what it gets. So commands keep it alive, and faults leave their marks on it, as with any other.
 */
#pragma once

#include "runtime/memory/mem.h"

enum { KILN_SVM_ALIGNMENT = 4096 }; /* of every allocation */

/* What a refusal says of a pointer that is not found. */
#define KILN_NO_SVM "is not in the context's shared virtual memory: it has been freed, or comes from elsewhere"

cl_int kiln_svm_alloc(struct kiln_context *context, cl_svm_mem_flags flags, size_t size, void **out_pointer);
/* Takes it from the application, unless that has been done. The caller's reference stays. */
void kiln_svm_withdraw(struct kiln_mem *svm);

/* The context's allocation that holds the byte, retained; or NULL. */
struct kiln_mem *kiln_svm_find(struct kiln_context *context, const void *pointer);
/* The same, for a kernel's pointer: that may also be one past the end. */
struct kiln_mem *kiln_svm_find_for_kernel(struct kiln_context *context, const void *pointer);

static inline size_t kiln_svm_offset(const struct kiln_mem *svm, const void *pointer)
{
    return (uintptr_t)pointer - (uintptr_t)svm->host_pointer;
}
