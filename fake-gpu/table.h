/* Objects by handle. As in the kernel, the lowest free one from 1 on is taken. Zero is the empty table. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct fake_table {
    void **items;
    uint32_t capacity, first_free;
};

uint32_t fake_table_add(struct fake_table *table, void *item);
/* These two give NULL for a handle that is not in use. */
void *fake_table_get(const struct fake_table *table, uint64_t handle);
void *fake_table_take(struct fake_table *table, uint64_t handle);
/* Leaves the items to their owner. */
void fake_table_finish(struct fake_table *table);

/* The body may take items out of the table. */
#define FAKE_TABLE_EACH(type, item, table)                                                                             \
    for (uint32_t item##_handle = 1; item##_handle <= (table)->capacity; item##_handle++)                              \
        for (type *item = fake_table_get(table, item##_handle); item; item = NULL)

/* Zeroed memory. Never NULL: the fixture gives up instead. */
void *fake_new(size_t size);
