#include "os/memory.h"

#include "os/common_windows.h"

void *kiln_pages_alloc(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
}

/* Large pages take a privilege that applications do not have. */
void kiln_pages_expect_full(void *pages, size_t size)
{
    (void)pages, (void)size;
}

void kiln_pages_free(void *pages, size_t size)
{
    (void)size;
    if (pages)
        VirtualFree(pages, 0, MEM_RELEASE);
}

uint64_t kiln_memory_total(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status.ullTotalPhys;
}
