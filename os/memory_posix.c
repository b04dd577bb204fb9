#include "os/memory.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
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

void *kiln_pages_of_code(const void *code, size_t size)
{
    void *pages = kiln_pages_alloc(size);
    if (pages && mprotect(memcpy(pages, code, size), size, PROT_READ | PROT_EXEC) == 0)
        return pages;
    kiln_pages_free(pages, size);
    return NULL;
}

void kiln_pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

bool kiln_pages_exist(const void *start, size_t size)
{
    size_t lead = (uintptr_t)start % (size_t)sysconf(_SC_PAGESIZE);
    /* With MS_ASYNC it only looks. */
    return size <= UINTPTR_MAX - (uintptr_t)start &&
           (msync((char *)start - lead, lead + size, MS_ASYNC) == 0 || errno != ENOMEM);
}

bool kiln_page_is_writable(void *word)
{
    /* The kernel adds 0 atomically. At worst a thread that waits on the word wakes early, which it must expect. */
    uint32_t unwatched = 0;
    int add_nothing = FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0);
    return syscall(SYS_futex, &unwatched, FUTEX_WAKE_OP_PRIVATE, 0, 0L, word, add_nothing) >= 0 || errno != EFAULT;
}

uint64_t kiln_memory_total(void)
{
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}
