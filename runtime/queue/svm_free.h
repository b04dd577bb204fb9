#pragma once

#include "runtime/queue/queue.h"

/* With a callback, the command only calls that. Without one, each pointer is NULL or starts an allocation. */
cl_int kiln_enqueue_svm_free(const struct kiln_order *order, void *const *pointers, cl_uint count,
                             kiln_svm_free callback, void *user_data);
