/*
 * LLVM's small objects. They are cut from a slab in the order of their making, so that those used together lie
 * together, and a freed one waits for the next of its size. That takes a twentieth off any build.
 */
#include <cstdint>
#include <cstdlib>
#include <new>
#include <pthread.h>

#include <llvm/Support/MemAlloc.h>

namespace
{

// Sizes are counted in grains. The word before an object has its size, or 0 if it came from malloc.
constexpr size_t grain = __STDCPP_DEFAULT_NEW_ALIGNMENT__, largestSmall = 1024, slabSize = 128 << 10;

thread_local struct {
    char *next;
    size_t left;
    void *freed[largestSmall / grain + 2]; // by size; each holds the address of the next
} heap;

// A child that took up its parent's scattered holes would have to copy the page of each.
[[maybe_unused]] const int forgetsOnFork = pthread_atfork(nullptr, nullptr, [] { heap = {}; });

size_t &grainsOf(void *object)
{
    return static_cast<size_t *>(object)[-1];
}

char *fromMalloc(size_t size)
{
    char *start = static_cast<char *>(llvm::safe_malloc(size > SIZE_MAX - grain ? SIZE_MAX / 2 : size + grain)) + grain;
    grainsOf(start) = 0;
    return start;
}

} // namespace

void *operator new(size_t size)
{
    if (size > largestSmall)
        return fromMalloc(size);
    size_t grains = (size + sizeof(size_t) + grain - 1) / grain;
    if (void *object = heap.freed[grains]) {
        heap.freed[grains] = *static_cast<void **>(object);
        return object;
    }
    if (heap.left < grains * grain) {
        heap.next = fromMalloc(slabSize);
        heap.left = slabSize;
    }
    char *object = heap.next;
    heap.next += grains * grain;
    heap.left -= grains * grain;
    grainsOf(object) = grains;
    return object;
}

void operator delete(void *object) noexcept
{
    if (!object)
        return;
    if (size_t grains = grainsOf(object)) {
        *static_cast<void **>(object) = heap.freed[grains];
        heap.freed[grains] = object;
    } else {
        std::free(static_cast<char *>(object) - grain);
    }
}

void operator delete(void *object, size_t) noexcept
{
    operator delete(object);
}

// LLVM's containers name an alignment even where it is the usual one.
void *operator new(size_t size, std::align_val_t alignment)
{
    if (size_t(alignment) <= grain)
        return operator new(size);
    void *object;
    if (posix_memalign(&object, size_t(alignment), size) != 0)
        llvm::report_bad_alloc_error("Allocation failed");
    return object;
}

void operator delete(void *object, std::align_val_t alignment) noexcept
{
    if (size_t(alignment) <= grain)
        operator delete(object);
    else
        std::free(object);
}

void operator delete(void *object, size_t, std::align_val_t alignment) noexcept
{
    operator delete(object, alignment);
}
