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

/*
 * Where a call starts the loader. Whoever holds an object has been through start-up. A call on a platform, which may be
 * NULL, starts it out of line so that its direct path needs no stack frame.
 */
enum start { NOWHERE, IN_EXPORT, OUT_OF_LINE };
#define START_BY(...) NOWHERE
#define START_BY_FIRST(...) NOWHERE
#define START_BY_PLATFORM(...) OUT_OF_LINE
#define START_BY_PROPERTIES(...) IN_EXPORT
#define START_BY_DEVICES(...) IN_EXPORT
#define START_BY_LOADER IN_EXPORT

/* A row that is not exported gets another name, since Windows' headers declare its own with Direct3D's types. */
#define SYMBOL(name, node) SECOND(RENAME_##node(name), name, )
#define RENAME_NONE(name) , kiln_icd_##name
#define SECOND(...) SECOND_OF(__VA_ARGS__)
#define SECOND_OF(first, second, ...) second

#define ENTRY(name, node, result, failure, route, ...)                                                                 \
    __attribute__((cold, noinline)) static result CL_API_CALL start_and_##name(KILN_PARAMETERS(__VA_ARGS__))           \
    {                                                                                                                  \
        kiln_icd_start(__builtin_return_address(0));                                                                   \
        return kiln_icd_loader.top->name(KILN_ARGUMENTS(__VA_ARGS__));                                                 \
    }                                                                                                                  \
    result CL_API_CALL SYMBOL(name, node)(KILN_PARAMETERS(__VA_ARGS__))                                                \
    {                                                                                                                  \
        if (START_##route == IN_EXPORT)                                                                                \
            kiln_icd_start(__builtin_return_address(0));                                                               \
        __typeof__(&start_and_##name) function =                                                                       \
            (__typeof__(function))direct_function(HANDLE_##route, KILN_SLOT_##name);                                   \
        if (__builtin_expect(!function, false))                                                                        \
            function = START_##route == OUT_OF_LINE ? start_and_##name : kiln_icd_loader.top->name;                    \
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
