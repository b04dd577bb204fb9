/*
 * The functions that applications call, one for each row of base/entry_points.def. Each finds a function and jumps to
 * it, which takes a few loads unless something is in the way. The row of clFinish, for one, comes to:
 *
 *     cl_int clFinish(cl_command_queue queue)
 *     {
 *         return find_by_object(queue, KILN_SLOT_clFinish)(queue);
 *     }
 */
#include "icd/exports.h"

#include "icd/loader.h"

/* The vendor's own function, or NULL if the call has to go down through the layers. */
static inline kiln_function find_direct(const void *handle, enum kiln_slot slot)
{
    uint32_t mask = atomic_load_explicit(&kiln_icd_loader.direct_masks[slot], memory_order_acquire);
    return __builtin_expect(((uintptr_t)handle & mask) != 0, true) ? kiln_icd_table_of(handle)->slots[slot] : NULL;
}

/* Whoever holds an object has been through start-up. */
static inline kiln_function find_by_object(const void *object, enum kiln_slot slot)
{
    kiln_function direct = find_direct(object, slot);
    return __builtin_expect(direct != NULL, true) ? direct : kiln_icd_loader.top->slots[slot];
}

/* A platform may be NULL, in a program's first call. Starting is left to `starter`, so this needs no stack frame. */
static inline kiln_function find_by_platform(cl_platform_id platform, enum kiln_slot slot, kiln_function starter)
{
    kiln_function direct = find_direct(platform, slot);
    return __builtin_expect(direct != NULL, true) ? direct : starter;
}

static inline kiln_function find_after_start(const void *caller, enum kiln_slot slot)
{
    kiln_icd_start(caller);
    return kiln_icd_loader.top->slots[slot];
}

/* Which of those a row's route stands for. `slot` and `starter` are ENTRY's, below. */
#define FIND_BY(object) find_by_object(object, slot)
#define FIND_BY_FIRST(count, list) find_by_object(count &&list ? list[0] : NULL, slot)
#define FIND_BY_PLATFORM(platform) find_by_platform(platform, slot, starter)
#define FIND_BY_PROPERTIES(...) FIND_BY_LOADER
#define FIND_BY_DEVICES(...) FIND_BY_LOADER
#define FIND_BY_LOADER find_after_start(__builtin_return_address(0), slot)

/* A row that is not exported gets another name, since Windows' headers declare its own with Direct3D's types. */
#define SYMBOL_NONE(name) kiln_icd_##name
#define SYMBOL_1_0(name) name
#define SYMBOL_1_1(name) name
#define SYMBOL_1_2(name) name
#define SYMBOL_2_0(name) name
#define SYMBOL_2_1(name) name
#define SYMBOL_2_2(name) name
#define SYMBOL_3_0(name) name
#define SYMBOL_3_1(name) name

#define ENTRY(name, node, result, failure, route, ...)                                                                 \
    __attribute__((cold, noinline)) static result CL_API_CALL start_and_##name(KILN_PARAMETERS(__VA_ARGS__))           \
    {                                                                                                                  \
        kiln_icd_start(__builtin_return_address(0));                                                                   \
        return kiln_icd_loader.top->name(KILN_ARGUMENTS(__VA_ARGS__));                                                 \
    }                                                                                                                  \
    result CL_API_CALL SYMBOL_##node(name)(KILN_PARAMETERS(__VA_ARGS__))                                               \
    {                                                                                                                  \
        const enum kiln_slot slot = KILN_SLOT_##name;                                                                  \
        __attribute__((unused)) const kiln_function starter = (kiln_function)start_and_##name;                         \
        __typeof__(&start_and_##name) function = (__typeof__(function))FIND_##route;                                   \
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
        return (kiln_function)SYMBOL_##node(name);
#include "base/entry_points.def"
#undef ENTRY
    default:
        return NULL;
    }
}
