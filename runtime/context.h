#pragma once

#include "runtime/device.h"

/* The most that a valid list can hold: each property once, and the final 0. */
enum { KILN_CONTEXT_PROPERTY_WORDS = 7 };

struct kiln_context_settings {
    cl_context_properties properties[KILN_CONTEXT_PROPERTY_WORDS];
    size_t property_words; /* 0 if the application gave no list */
    kiln_context_notify notify;
    void *user_data;
};

/* The application's SVM, under the scheduler's lock. Addresses fall, as those of new pages tend to. */
struct kiln_svm_table {
    struct kiln_mem **items; /* retained */
    atomic_size_t count;     /* may be read without the lock */
    size_t capacity;
};

/* Nothing in it but `svm` and the next two changes once it is made. */
struct kiln_context {
    struct kiln_object object;
    struct kiln_context_settings settings;
    struct kiln_svm_table svm;
    atomic_bool has_had_queue, has_parallel_commands; /* a second queue, or one that is out of order */
    bool keeps_precedence;                            /* see queue/precedence.h */
    cl_uint device_count;
    struct kiln_device *devices[]; /* each once */
};

KILN_DEFINE_HANDLE(context, cl_context, KILN_TAG_CONTEXT)

cl_int kiln_context_create(struct kiln_device *const *devices, size_t count,
                           const struct kiln_context_settings *settings, struct kiln_context **out_context);
void kiln_context_release(struct kiln_context *context);

bool kiln_context_has_device(const struct kiln_context *context, const struct kiln_device *device);
/* These two give the most that any of its devices offers. */
bool kiln_context_has_images(const struct kiln_context *context);
uint64_t kiln_context_largest_alloc(const struct kiln_context *context);
