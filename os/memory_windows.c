#include "os/memory.h"

#include <string.h>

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

void *kiln_pages_of_code(const void *code, size_t size)
{
    void *pages = kiln_pages_alloc(size);
    DWORD before;
    if (pages && VirtualProtect(memcpy(pages, code, size), size, PAGE_EXECUTE_READ, &before))
        return pages;
    kiln_pages_free(pages, size);
    return NULL;
}

void kiln_pages_free(void *pages, size_t size)
{
    (void)size;
    if (pages)
        VirtualFree(pages, 0, MEM_RELEASE);
}

bool kiln_pages_exist(const void *start, size_t size)
{
    MEMORY_BASIC_INFORMATION region;
    for (const char *at = start; (size_t)(at - (const char *)start) < size;
         at = (const char *)region.BaseAddress + region.RegionSize)
        if (!VirtualQuery(at, &region, sizeof region) || region.State != MEM_COMMIT)
            return false;
    return true;
}

bool kiln_page_is_writable(void *word)
{
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery(word, &region, sizeof region) &&
           region.Protect & (PAGE_READWRITE | PAGE_WRITECOPY | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY);
}

uint64_t kiln_memory_total(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status.ullTotalPhys;
}
