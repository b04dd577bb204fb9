/* What every OpenCL object begins with. A handle is the object's own address. */
#pragma once

#include <CL/cl.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/entry_points.h"

/* No tag is 0, which is what a dead object holds. */
enum kiln_tag {
    KILN_TAG_PLATFORM = 0x4b494c00,
    KILN_TAG_DEVICE,
    KILN_TAG_CONTEXT,
    KILN_TAG_QUEUE,
    KILN_TAG_DEVICE_QUEUE,
    KILN_TAG_MEM,
    KILN_TAG_SAMPLER,
    KILN_TAG_PROGRAM,
    KILN_TAG_KERNEL,
    KILN_TAG_EVENT,
};

struct kiln_destructor;

struct kiln_object {
    const union kiln_dispatch *dispatch; /* first, where ICD loaders look for it */
    enum kiln_tag tag;
    atomic_uint references; /* the application's, and those of the object's children */
    struct kiln_destructor *_Atomic destructors;
};

extern const union kiln_dispatch kiln_dispatch; /* api/ fills it; here only its address matters */

/* The object starts with one reference. */
void kiln_object_init(struct kiln_object *object, enum kiln_tag tag);
void kiln_object_retain(struct kiln_object *object);
/* True if that was the last reference, and the caller must now finish and free the object. */
bool kiln_object_release(struct kiln_object *object);
cl_uint kiln_object_references(const struct kiln_object *object);

cl_int kiln_object_add_destructor(struct kiln_object *object, kiln_function callback, void *user_data);
/* Ends the handle's validity, then gives `call` each destructor, newest first. A kind that has none passes NULL. */
void kiln_object_finish(struct kiln_object *object,
                        void (*call)(kiln_function callback, void *handle, void *user_data));

static inline bool kiln_object_is(const void *handle, enum kiln_tag tag)
{
    /* Of another vendor's object, only the first word may be read. */
    const struct kiln_object *object = handle;
    return object && object->dispatch == &kiln_dispatch && object->tag == tag;
}

/* Defines kiln_NAME_from_handle(), which gives NULL for anything but such an object, and kiln_NAME_handle(). */
#define KILN_DEFINE_HANDLE(name, handle_type, tag)                                                                     \
    static inline struct kiln_##name *kiln_##name##_from_handle(handle_type handle)                                    \
    {                                                                                                                  \
        return kiln_object_is(handle, tag) ? (struct kiln_##name *)handle : NULL;                                      \
    }                                                                                                                  \
    static inline handle_type kiln_##name##_handle(const struct kiln_##name *object)                                   \
    {                                                                                                                  \
        return (handle_type)object;                                                                                    \
    }
