#include "fake-gpu/table.h"

#include <stdlib.h>
#include <string.h>

#include "fake-gpu/machine.h"

void *fake_new(size_t size)
{
    void *memory = calloc(1, KILN_MAX(size, 1));
    if (!memory)
        fake_give_up("out of host memory");
    return memory;
}

uint32_t fake_table_add(struct fake_table *table, void *item)
{
    uint32_t index = table->first_free;
    while (index < table->capacity && table->items[index])
        index++;
    if (index == table->capacity) {
        table->capacity = KILN_MAX(2 * index, 8);
        void **items = fake_new(table->capacity * sizeof(*items));
        if (index)
            memcpy(items, table->items, index * sizeof(*items));
        free(table->items);
        table->items = items;
    }
    table->items[index] = item;
    table->first_free = index + 1;
    return index + 1;
}

void *fake_table_get(const struct fake_table *table, uint64_t handle)
{
    return handle >= 1 && handle <= table->capacity ? table->items[handle - 1] : NULL;
}

void *fake_table_take(struct fake_table *table, uint64_t handle)
{
    void *item = fake_table_get(table, handle);
    if (item) {
        table->items[handle - 1] = NULL;
        table->first_free = KILN_MIN(table->first_free, (uint32_t)handle - 1);
    }
    return item;
}

void fake_table_finish(struct fake_table *table)
{
    free(table->items);
    *table = (struct fake_table){0};
}
