/* The functions that applications call. Each is a few loads and a jump, unless something is in the way. */
#include "icd/exports.h"

#include "icd/loader.h"

static inline kiln_function direct_function(const void *handle, enum kiln_slot slot)
{
    uint32_t mask = atomic_load_explicit(&kiln_icd_loader.direct_masks[slot], memory_order_acquire);
    return __builtin_expect(((uintptr_t)handle & mask) != 0, true) ? kiln_icd_table_of(handle)->slots[slot] : NULL;
}

/* The handle that leads straight to the vendor, if the route has one. */
#define HANDLE_BY(object) object
#define HANDLE_BY_FIRST(count, list) (count && list ? list[0] : NULL)
#define HANDLE_BY_PLATFORM(platform) platform
#define HANDLE_BY_PROPERTIES(...) NULL
#define HANDLE_BY_DEVICES(...) NULL
#define HANDLE_BY_LOADER NULL

/* Whether the call can be a program's first. Whoever holds an object has been through start-up. */
#define STARTS_BY(...) false
#define STARTS_BY_FIRST(...) false
#define STARTS_BY_PLATFORM(...) true
#define STARTS_BY_PROPERTIES(...) true
#define STARTS_BY_DEVICES(...) true
#define STARTS_BY_LOADER true

/* A row that is not exported gets another name, since Windows' headers declare its own with Direct3D's types. */
#define SYMBOL(name, node) SECOND(RENAME_##node(name), name, )
#define RENAME_NONE(name) , kiln_icd_##name
#define SECOND(...) SECOND_OF(__VA_ARGS__)
#define SECOND_OF(first, second, ...) second

#define ENTRY(name, node, result, failure, route, ...)                                                                 \
    __attribute__((cold, noinline)) static result CL_API_CALL start_and_##name(KILN_PARAMETERS(__VA_ARGS__))           \
    {                                                                                                                  \
        kiln_icd_start();                                                                                              \
        return kiln_icd_loader.top->name(KILN_ARGUMENTS(__VA_ARGS__));                                                 \
    }                                                                                                                  \
    result CL_API_CALL SYMBOL(name, node)(KILN_PARAMETERS(__VA_ARGS__))                                                \
    {                                                                                                                  \
        __typeof__(&start_and_##name) function =                                                                       \
            (__typeof__(function))direct_function(HANDLE_##route, KILN_SLOT_##name);                                   \
        if (__builtin_expect(!function, false))                                                                        \
            function = STARTS_##route ? start_and_##name : kiln_icd_loader.top->name;                                  \
        return function(KILN_ARGUMENTS(__VA_ARGS__));                                                                  \
    }
#include "base/entry_points.def"
#undef ENTRY

__attribute__((cold)) kiln_function kiln_icd_export(enum kiln_slot slot)
{
    /* A switch, because a table would cost a relocation for each slot at start-up. */
    switch (slot) {
#define ENTRY(name, node, ...)                                                                                         \
    case KILN_SLOT_##name:                                                                                             \
        return (kiln_function)SYMBOL(name, node);
#include "base/entry_points.def"
#undef ENTRY
    default:
        return NULL;
    }
}
