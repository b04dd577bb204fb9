#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed, page-aligned memory that costs nothing until it is touched. NULL on failure. */
void *kiln_pages_alloc(size_t size);
/* A hint that all of them will be touched, which the system may answer with larger pages and far fewer faults. */
void kiln_pages_expect_full(void *pages, size_t size);
/* A copy of machine code, which can run and cannot be written. NULL if the system has no memory, or forbids it. */
void *kiln_pages_of_code(const void *code, size_t size);
void kiln_pages_free(void *pages, size_t size);

/* Whether the process has memory throughout the range. */
bool kiln_pages_exist(const void *start, size_t size);
/* False if storing to that aligned 4-byte word would end the process. It keeps its value. */
bool kiln_page_is_writable(void *word);

/* The machine's physical memory in bytes. */
uint64_t kiln_memory_total(void);
