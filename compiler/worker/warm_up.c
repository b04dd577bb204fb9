#include "compiler/worker/warm_up.h"

#include <link.h>
#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/macros.h"

/* A slice is what a job that arrives meanwhile may have to wait for. */
enum { MIB = 1 << 20, SMALL_JOB_HEAP = 8 * MIB, FIRST_HEAP = 30 * MIB, SLICE = 2 * MIB, MAX_RANGES = 8 };

static struct range {
    uintptr_t next, end;
    int advice;
} ranges[MAX_RANGES];
static size_t range_count, current_range;

static uintptr_t page_of(uintptr_t address)
{
    return address - address % (uintptr_t)getpagesize();
}

static void add_range(uintptr_t start, size_t size, int advice)
{
    if (range_count < MAX_RANGES)
        ranges[range_count++] = (struct range){page_of(start), start + size, advice};
}

/* Grows the heap so that the next `size` bytes that malloc gives out lie on huge pages, and returns where they are. */
static uintptr_t reserve_heap(size_t size)
{
    void *block = malloc(size);
    uintptr_t start = (uintptr_t)block;
    if (block)
        madvise((void *)page_of(start), size, MADV_HUGEPAGE);
    free(block);
    return start;
}

void kiln_tune_heap(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
    mallopt(M_TRIM_THRESHOLD, 128 * MIB);
    reserve_heap(FIRST_HEAP);
}

/* A fork leaves the child without page tables for the code, and with data that must be copied before it is written. */
static int add_program(struct dl_phdr_info *program, size_t size, void *context)
{
    (void)size, (void)context;
    for (size_t i = program->dlpi_phnum; i-- > 0;) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && segment->p_flags & (PF_W | PF_X))
            add_range(program->dlpi_addr + segment->p_vaddr, segment->p_memsz,
                      segment->p_flags & PF_W ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
    }
    return 1; /* the program comes first, and its libraries are small */
}

bool kiln_touch_pages(void)
{
    if (range_count == 0) {
        add_range(reserve_heap(SMALL_JOB_HEAP), SMALL_JOB_HEAP, MADV_POPULATE_WRITE);
        dl_iterate_phdr(add_program, NULL);
    }
    struct range *range = &ranges[current_range];
    size_t size = KILN_MIN(range->end - range->next, (size_t)SLICE);
    /* Linux before 5.14 refuses, and the job then takes its own faults. */
    madvise((void *)range->next, size, range->advice);
    range->next += size;
    if (range->next == range->end)
        current_range++;
    return current_range < range_count;
}
