/*
 * The worker's malloc. Small objects are cut from a slab in the order of their making, so that those used together lie
 * together, and a freed one waits for the next of its size. All else is left to the C library.
 */
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

void *libc_malloc(size_t size) __asm__("__libc_malloc");
void *libc_realloc(void *object, size_t size) __asm__("__libc_realloc");
void libc_free(void *object) __asm__("__libc_free");

/*
 * The word before any object is its size with that word, a multiple of GRAIN, and flags. The C library's flags are the
 * three lowest bits, which leaves the next for SMALL.
 */
enum { WORD = sizeof(size_t), GRAIN = 16, SMALL = 8, LARGEST_SMALL = 4096, SLAB_SIZE = 128 << 10 };
_Static_assert(2 * WORD == GRAIN, "the C library's grain is two words");

static _Thread_local struct heap {
    char *next;
    size_t left;
    void *freed[LARGEST_SMALL / GRAIN + 2]; /* by size; each holds the address of the next */
} heap;

/* A child that took up its parent's scattered holes would have to copy the page of each. */
static void forget_holes(void)
{
    heap = (struct heap){0};
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_holes);
}

/* 0 for one of the C library's objects. */
static size_t grains_of(const void *object)
{
    size_t word = object ? ((const size_t *)object)[-1] : 0;
    return word & SMALL ? word / GRAIN : 0;
}

void *malloc(size_t size)
{
    if (size > LARGEST_SMALL)
        return libc_malloc(size);
    size_t grains = (size + WORD + GRAIN - 1) / GRAIN, taken = grains * GRAIN;
    void *object = heap.freed[grains];
    if (object) {
        heap.freed[grains] = *(void **)object;
        return object;
    }
    if (heap.left < taken) {
        char *slab = libc_malloc(WORD + SLAB_SIZE);
        if (!slab)
            return NULL;
        heap.next = slab + WORD;
        heap.left = SLAB_SIZE;
    }
    *(size_t *)heap.next = taken | SMALL;
    object = heap.next + WORD;
    heap.next += taken;
    heap.left -= taken;
    return object;
}

void free(void *object)
{
    size_t grains = grains_of(object);
    if (grains) {
        *(void **)object = heap.freed[grains];
        heap.freed[grains] = object;
    } else {
        libc_free(object);
    }
}

void *realloc(void *object, size_t size)
{
    size_t grains = grains_of(object);
    if (!grains)
        return libc_realloc(object, size);
    size_t room = grains * GRAIN - WORD;
    if (size <= room)
        return object;
    void *larger = malloc(size);
    if (larger) {
        memcpy(larger, object, room);
        free(object);
    }
    return larger;
}

/* LLVM's containers name an alignment even where it is the usual one. */
void *aligned_alloc(size_t alignment, size_t size)
{
    return alignment <= GRAIN ? malloc(size) : memalign(alignment, size);
}
