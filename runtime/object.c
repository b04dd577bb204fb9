#include "runtime/object.h"

#include <stdlib.h>

#include "runtime/error.h"

struct kiln_destructor {
    struct kiln_destructor *older;
    kiln_function callback;
    void *user_data;
};

void kiln_object_init(struct kiln_object *object, enum kiln_tag tag)
{
    object->dispatch = &kiln_dispatch;
    object->tag = tag;
    atomic_init(&object->references, 1);
    atomic_init(&object->destructors, NULL);
}

void kiln_object_retain(struct kiln_object *object)
{
    atomic_fetch_add_explicit(&object->references, 1, memory_order_relaxed);
}

bool kiln_object_release(struct kiln_object *object)
{
    return atomic_fetch_sub_explicit(&object->references, 1, memory_order_acq_rel) == 1;
}

cl_uint kiln_object_references(const struct kiln_object *object)
{
    return atomic_load_explicit(&object->references, memory_order_relaxed);
}

cl_int kiln_object_add_destructor(struct kiln_object *object, kiln_function callback, void *user_data)
{
    struct kiln_destructor *destructor = malloc(sizeof *destructor);
    if (!destructor)
        return kiln_fail_memory();
    *destructor = (struct kiln_destructor){atomic_load(&object->destructors), callback, user_data};
    while (!atomic_compare_exchange_weak(&object->destructors, &destructor->older, destructor))
        continue;
    return CL_SUCCESS;
}

void kiln_object_finish(struct kiln_object *object, void (*call)(kiln_function callback, void *handle, void *user_data))
{
    /* Volatile, or the store would be dropped as dead: free() comes next. */
    *(volatile enum kiln_tag *)&object->tag = 0;

    struct kiln_destructor *next = atomic_exchange(&object->destructors, NULL);
    while (next) {
        struct kiln_destructor destructor = *next;
        free(next);
        call(destructor.callback, object, destructor.user_data);
        next = destructor.older;
    }
}
