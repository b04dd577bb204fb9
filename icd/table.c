/*
 * A table does not say how long it is, and its platform's version is no guide: Mesa's Clover says 1.1 and fills slots
 * of 2.1, while a 3.0 driver built last year ends before the slot of 3.1. So a table is taken to end where its memory
 * does, or at the first slot that holds something other than NULL or the address of code.
 */
#include "icd/table.h"

#include "icd/system.h"

/* The names lie end to end and are found by offset, because each pointer would need a relocation at start-up. */
static const struct names {
#define ENTRY(name, ...) char name[sizeof #name];
#include "base/entry_points.def"
#undef ENTRY
} names = {
#define ENTRY(name, ...) #name,
#include "base/entry_points.def"
#undef ENTRY
};

const char *kiln_icd_slot_name(enum kiln_slot slot)
{
    static const uint16_t offsets[] = {
#define ENTRY(name, ...) offsetof(struct names, name),
#include "base/entry_points.def"
#undef ENTRY
    };
    return (const char *)&names + offsets[slot];
}

static bool holds(const struct kiln_icd_region *region, uintptr_t address)
{
    return address >= region->start && address < region->end;
}

/* `last` remembers the answer before, which nearly always serves again. */
static bool find_region(struct kiln_icd_region *last, uintptr_t address)
{
    struct kiln_icd_region found;
    if (holds(last, address))
        return true;
    if (!kiln_icd_system_region_of(address, &found))
        return false;
    *last = found;
    return true;
}

static struct kiln_icd_region loader_code(void)
{
    struct kiln_icd_region region = {0};
    bool known = kiln_icd_system_region_of((uintptr_t)loader_code, &region) && region.start;
    return known ? region : (struct kiln_icd_region){0};
}

bool kiln_icd_is_loader_code(const void *function)
{
    struct kiln_icd_region loader = loader_code();
    return holds(&loader, (uintptr_t)function);
}

/* A slot that leads back to the loader would loop for ever. The vendor meant its own function of that name. */
static void untangle(struct kiln_icd_table *table, struct kiln_library *library)
{
    struct kiln_icd_region loader = loader_code();
    for (enum kiln_slot slot = 0; slot < KILN_SLOT_COUNT; slot++) {
        if (!holds(&loader, (uintptr_t)table->functions.slots[slot]))
            continue;
        void *own = kiln_library_symbol(library, kiln_icd_slot_name(slot));
        table->functions.slots[slot] = holds(&loader, (uintptr_t)own) ? NULL : (kiln_function)own;
        table->unsafe[slot] = true;
    }
}

/* Looks past the end of a short table on purpose, though never past readable memory. */
__attribute__((no_sanitize("address", "thread", "undefined"))) static bool peek(const union kiln_dispatch *original,
                                                                                enum kiln_slot slot,
                                                                                struct kiln_icd_region *memory,
                                                                                kiln_function *out_function)
{
    if (!find_region(memory, (uintptr_t)&original->slots[slot]))
        return false;
    *out_function = original->slots[slot];
    return true;
}

int kiln_icd_count_tags(const union kiln_dispatch *original)
{
    struct kiln_icd_region memory = {0};
    kiln_function first = NULL, second = NULL;
    peek(original, KILN_SLOT_clGetPlatformIDs, &memory, &first);
    peek(original, KILN_SLOT_clUnloadCompiler, &memory, &second);
    return kiln_icd_is_tag(first) + kiln_icd_is_tag(second);
}

void kiln_icd_table_copy(struct kiln_icd_table *table, const union kiln_dispatch *original,
                         struct kiln_library *library)
{
    *table = (struct kiln_icd_table){0};
    struct kiln_icd_region memory = {0}, code = {0};
    enum kiln_slot slot = 0;
    for (kiln_function function; slot < KILN_SLOT_COUNT && peek(original, slot, &memory, &function); slot++) {
        bool is_sound = !function || (find_region(&code, (uintptr_t)function) && code.executable);
        /* Every table has the slots of OpenCL 1.0, so a stray value among them spoils only its own. */
        if (!is_sound && slot >= KILN_SLOT_clSetEventCallback)
            break;
        table->functions.slots[slot] = is_sound ? function : NULL;
        table->unsafe[slot] = !is_sound;
    }
    for (; slot < KILN_SLOT_COUNT; slot++)
        table->unsafe[slot] = true;
    untangle(table, library);
}

void kiln_icd_table_collect(struct kiln_icd_table *table, cl_platform_id platform,
                            clIcdGetFunctionAddressForPlatformKHR_fn find, struct kiln_library *library)
{
    *table = (struct kiln_icd_table){0};
    for (enum kiln_slot slot = 0; slot < KILN_SLOT_COUNT; slot++)
        table->functions.slots[slot] = (kiln_function)find(platform, kiln_icd_slot_name(slot));
    untangle(table, library);
}
