#include "os/memory.h"

#include <sys/mman.h>
#include <unistd.h>

void *kiln_pages_alloc(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void kiln_pages_expect_full(void *pages, size_t size)
{
    madvise(pages, size, MADV_HUGEPAGE);
}

void kiln_pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

uint64_t kiln_memory_total(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}
