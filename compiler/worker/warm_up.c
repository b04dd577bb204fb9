#include "compiler/worker/warm_up.h"

#include <link.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/macros.h"

/* Linux has it from 6.1 on, and the C library's headers from 2.37. */
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

/* A slice is one huge page, and what a job that arrives meanwhile may have to wait for. */
enum { MIB = 1 << 20, SMALL_JOB_HEAP = 4 * MIB, FIRST_HEAP = 30 * MIB, SLICE = 2 * MIB, MAX_RANGES = 64 };

static struct range {
    uintptr_t next, end;
    bool is_written;
} ranges[MAX_RANGES];
static size_t range_count, current_range;

/* Whether any runner has been through all ranges. It is in shared memory, if that could be had. */
static atomic_bool unshared, *has_gathered = &unshared;

static uintptr_t page_of(uintptr_t address)
{
    return address - address % (uintptr_t)getpagesize();
}

static void add_range(uintptr_t start, size_t size, bool is_written)
{
    if (range_count < MAX_RANGES)
        ranges[range_count++] = (struct range){page_of(start), start + size, is_written};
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

void kiln_tune_memory(void)
{
    void *shared = mmap(NULL, sizeof *has_gathered, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared != MAP_FAILED)
        has_gathered = shared;
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
    mallopt(M_TRIM_THRESHOLD, 128 * MIB);
    mallopt(M_MXFAST, 0); /* LLVM's large requests would have malloc merge its fast bins again and again */
    reserve_heap(FIRST_HEAP);
}

/* A fork leaves the child without page tables for the code, and with data that must be copied before it is written. */
static int add_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size, (void)context;
    for (size_t i = object->dlpi_phnum; i-- > 0;) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD)
            add_range(object->dlpi_addr + segment->p_vaddr, segment->p_memsz, segment->p_flags & PF_W);
    }
    return 0;
}

/* Where Linux refuses, as older releases do, the job takes its own faults. */
static void touch(void *start, size_t size, bool is_written)
{
    /* Gathering the file's pages into a huge one is slow, but lasts as long as the file stays in memory. */
    if (!is_written && size == SLICE && !*has_gathered)
        madvise(start, size, MADV_COLLAPSE);
    madvise(start, size, is_written ? MADV_POPULATE_WRITE : MADV_POPULATE_READ);
}

static int release_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size, (void)context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && !(segment->p_flags & PF_W))
            madvise((void *)page_of(object->dlpi_addr + segment->p_vaddr), segment->p_memsz, MADV_DONTNEED);
    }
    return 0;
}

void kiln_release_code(void)
{
    dl_iterate_phdr(release_object, NULL);
}

bool kiln_touch_pages(void)
{
    if (range_count == 0) {
        add_range(reserve_heap(SMALL_JOB_HEAP), SMALL_JOB_HEAP, true);
        dl_iterate_phdr(add_object, NULL);
    }
    struct range *range = &ranges[current_range];
    size_t size = KILN_MIN(range->end - range->next, SLICE - range->next % SLICE);
    touch((void *)range->next, size, range->is_written);
    range->next += size;
    if (range->next == range->end)
        current_range++;
    if (current_range == range_count)
        *has_gathered = true;
    return current_range < range_count;
}
