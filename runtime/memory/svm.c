#include "runtime/memory/svm.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/error.h"
#include "runtime/scheduler.h"

/* The place of the first allocation that starts at or below `address`. */
static size_t search(const struct kiln_svm_table *table, uintptr_t address)
{
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)table->items[middle]->host_pointer > address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool insert(struct kiln_svm_table *table, struct kiln_mem *svm)
{
    if (table->count == table->capacity) {
        size_t capacity = 2 * table->capacity + 16;
        struct kiln_mem **items = realloc(table->items, capacity * sizeof *items);
        if (!items)
            return false;
        table->items = items;
        table->capacity = capacity;
    }
    size_t place = search(table, (uintptr_t)svm->host_pointer);
    memmove(&table->items[place + 1], &table->items[place], (table->count++ - place) * sizeof *table->items);
    table->items[place] = svm;
    return true;
}

cl_int kiln_svm_alloc(struct kiln_context *context, cl_svm_mem_flags flags, size_t size, void **out_pointer)
{
    struct kiln_mem_settings settings = {
        .context = context, .type = CL_MEM_OBJECT_BUFFER, .flags = flags, .size = size, .is_svm = true};
    struct kiln_mem *svm;
    cl_int error = kiln_mem_create(&settings, NULL, &svm);
    if (error)
        return error;
    *out_pointer = svm->host_pointer;
    kiln_scheduler_lock();
    bool is_listed = insert(&context->svm, svm);
    kiln_scheduler_unlock();
    if (is_listed)
        return CL_SUCCESS;
    kiln_mem_release(svm);
    return kiln_fail_memory();
}

void kiln_svm_withdraw(struct kiln_mem *svm)
{
    struct kiln_svm_table *table = &svm->settings.context->svm;
    kiln_scheduler_lock();
    size_t place = search(table, (uintptr_t)svm->host_pointer);
    bool is_listed = place < table->count && table->items[place] == svm;
    if (is_listed)
        memmove(&table->items[place], &table->items[place + 1], (--table->count - place) * sizeof *table->items);
    kiln_scheduler_unlock();
    if (is_listed)
        kiln_mem_release(svm);
}

static struct kiln_mem *find(struct kiln_svm_table *table, const void *pointer, bool takes_end)
{
    if (table->count == 0)
        return NULL;
    kiln_scheduler_lock();
    size_t place = search(table, (uintptr_t)pointer);
    struct kiln_mem *svm = place < table->count ? table->items[place] : NULL;
    bool holds = svm && kiln_svm_offset(svm, pointer) < svm->settings.size + takes_end;
    if (holds)
        kiln_object_retain(&svm->object);
    kiln_scheduler_unlock();
    return holds ? svm : NULL;
}

struct kiln_mem *kiln_svm_find(struct kiln_context *context, const void *pointer)
{
    return find(&context->svm, pointer, false);
}

struct kiln_mem *kiln_svm_find_for_kernel(struct kiln_context *context, const void *pointer)
{
    return find(&context->svm, pointer, true);
}
