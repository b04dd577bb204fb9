#include "compiler/worker/warm_up.h"

#include <fcntl.h>
#include <link.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/macros.h"

/* Linux has it from 6.1 on, and the C library's headers from 2.37. */
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

/* A slice is one huge page, and what a job that arrives meanwhile may have to wait for. */
enum { MIB = 1 << 20, SMALL_JOB_HEAP = 4 * MIB, FIRST_HEAP = 30 * MIB, SLICE = 2 * MIB, MAX_RANGES = 64 };
enum { MAX_INHERITED_PAGES = 8192, PAGES_AT_ONCE = 512 };

static struct range {
    uintptr_t next, end;
    bool is_written;
} ranges[MAX_RANGES];
static size_t range_count, current_range;

/* For each inherited page, whether some job has written to it. It is in shared memory, if that could be had. */
static atomic_bool unshared[MAX_INHERITED_PAGES], *was_written = unshared;

/* The part of the heap that a runner has from the supervisor, and how far it has come with copying that. */
static struct {
    uintptr_t start;
    size_t page_count, next_page;
} inherited;

static uintptr_t page_of(uintptr_t address)
{
    return address - address % (uintptr_t)getpagesize();
}

static void add_range(uintptr_t start, size_t size, bool is_written)
{
    if (range_count < MAX_RANGES)
        ranges[range_count++] = (struct range){page_of(start), start + size, is_written};
}

/* Grows the heap so that up to `size` bytes that malloc gives out next lie on new huge pages, and returns where. */
static uintptr_t reserve_heap(size_t size)
{
    static void *padding;
    void *block = malloc(size);
    if (!block)
        return 0;
    size_t skipped = SLICE - (uintptr_t)block % SLICE;
    uintptr_t start = (uintptr_t)block + skipped;
    madvise((void *)start, size, MADV_HUGEPAGE);
    padding = realloc(block, skipped);
    return padding ? start : 0;
}

void kiln_tune_memory(void)
{
    void *shared = mmap(NULL, sizeof unshared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared != MAP_FAILED)
        was_written = shared;
    mallopt(M_MMAP_THRESHOLD, 32 * MIB);
    mallopt(M_TRIM_THRESHOLD, 128 * MIB);
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MXFAST, 0); /* LLVM's large requests would have malloc merge its fast bins again and again */
    inherited.start = reserve_heap(FIRST_HEAP);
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

/* That lasts as long as the file stays in memory. It waits for every core, so no process that a job needs may do it. */
void kiln_gather_code(void)
{
    pid_t supervisor = getpid();
    if (fork() != 0)
        return;
    closefrom(STDIN_FILENO);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dl_iterate_phdr(add_object, NULL);
    for (const struct range *range = ranges; range < ranges + range_count && getppid() == supervisor; range++)
        if (!range->is_written)
            madvise((void *)range->next, range->end - range->next, MADV_COLLAPSE);
    _exit(EXIT_SUCCESS);
}

static void list_ranges(void)
{
    uintptr_t fresh = reserve_heap(SMALL_JOB_HEAP);
    add_range(fresh, SMALL_JOB_HEAP, true);
    dl_iterate_phdr(add_object, NULL);
    if (inherited.start && fresh > inherited.start)
        inherited.page_count = KILN_MIN((fresh - inherited.start) / (size_t)getpagesize(), (size_t)MAX_INHERITED_PAGES);
}

static void touch_slice(struct range *range)
{
    size_t size = KILN_MIN(range->end - range->next, SLICE - range->next % SLICE);
    touch((void *)range->next, size, range->is_written);
    range->next += size;
    if (range->next == range->end)
        current_range++;
}

/* Jobs write to much the same fifth of what they inherit: mostly LLVM's hash tables. */
static void copy_written_pages(void)
{
    size_t page_size = (size_t)getpagesize(), end = KILN_MIN(inherited.next_page + PAGES_AT_ONCE, inherited.page_count);
    while (inherited.next_page < end) {
        size_t first = inherited.next_page, past = first;
        while (past < end && was_written[past])
            past++;
        if (past > first)
            touch((void *)(inherited.start + first * page_size), (past - first) * page_size, true);
        inherited.next_page = KILN_MAX(past, first + 1);
    }
}

bool kiln_touch_pages(void)
{
    if (range_count == 0)
        list_ranges();
    if (current_range < range_count)
        touch_slice(&ranges[current_range]);
    else
        copy_written_pages();
    return current_range < range_count || inherited.next_page < inherited.page_count;
}

void kiln_note_written_pages(void)
{
    const uint64_t is_exclusive = (uint64_t)1 << 56; /* see proc_pid_pagemap(5) */
    uint64_t entries[MAX_INHERITED_PAGES];
    int map = inherited.page_count ? open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC) : -1;
    if (map < 0)
        return;
    off_t offset = (off_t)(inherited.start / (size_t)getpagesize() * sizeof *entries);
    ssize_t size = pread(map, entries, inherited.page_count * sizeof *entries, offset);
    for (ssize_t i = 0; i < size / (ssize_t)sizeof *entries; i++)
        if (entries[i] & is_exclusive)
            was_written[i] = true;
    close(map);
}
