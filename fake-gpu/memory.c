#include "fake-gpu/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fake-gpu/drm.h"
#include "fake-gpu/inject.h"

/* Not fstat(), which the fake replaces. */
static bool inspect(int descriptor, struct stat *out_status)
{
    return fstatat(descriptor, "", out_status, AT_EMPTY_PATH) == 0;
}

struct fake_file *fake_file_create(struct fake_device *device)
{
    int descriptor = memfd_create(device ? "fake-gpu-render" : "fake-gpu-kfd", MFD_CLOEXEC);
    struct stat status;
    if (descriptor < 0 || ftruncate(descriptor, FAKE_FILE_SIZE) != 0 || !inspect(descriptor, &status))
        fake_give_up("cannot make a memory file: %s", strerror(errno));

    struct fake_file *file = fake_new(sizeof(*file));
    *file = (struct fake_file){
        .device = device,
        .descriptor = descriptor,
        .inode = status.st_ino,
        .next_offset = UINT64_C(1) << 32,
    };
    fake_table_add(&fake_machine.files, file);
    return file;
}

/*
 * The client gets an open file of its own, with a shared lock on it. The system drops that lock with the last
 * duplicate or mapping, which is just when it would tell a real driver, so close() and dup() need no replacing.
 */
int fake_file_open(const struct fake_file *file, int flags)
{
    char path[32];
    snprintf(path, sizeof(path), "/proc/self/fd/%d", file->descriptor);
    int descriptor = openat(AT_FDCWD, path, flags & (O_ACCMODE | O_CLOEXEC));
    if (descriptor >= 0)
        flock(descriptor, LOCK_SH);
    return descriptor;
}

void fake_files_collect(void)
{
    FAKE_TABLE_EACH (struct fake_file, file, &fake_machine.files) {
        if (!file->device || file->serves_kfd || flock(file->descriptor, LOCK_EX | LOCK_NB) != 0)
            continue;
        fake_table_take(&fake_machine.files, file_handle);
        fake_drm_close_contexts(file);
        fake_drm_close_buffers(file);
        close(file->descriptor);
        free(file);
    }
}

struct fake_file *fake_file_find(ino_t inode)
{
    FAKE_TABLE_EACH (struct fake_file, file, &fake_machine.files)
        if (file->inode == inode)
            return file;
    return NULL;
}

struct fake_file *fake_file_of(int descriptor)
{
    struct stat status;
    return inspect(descriptor, &status) && status.st_size == FAKE_FILE_SIZE ? fake_file_find(status.st_ino) : NULL;
}

void *fake_file_map(const struct fake_file *file, uint64_t offset, uint64_t size)
{
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file->descriptor, (off_t)offset);
    return bytes == MAP_FAILED ? NULL : bytes;
}

static uint64_t *use_of(struct fake_device *device, enum fake_heap heap)
{
    return heap == FAKE_HEAP_VRAM ? &device->vram_used : &fake_machine.host_used;
}

uint64_t fake_memory_available(struct fake_device *device, enum fake_heap heap)
{
    uint64_t size = heap == FAKE_HEAP_VRAM ? device->vram_size : FAKE_SYSTEM_MEMORY;
    uint64_t budget_kib = fake_injected_limit(heap == FAKE_HEAP_VRAM ? FAKE_DEVICE_BUDGET : FAKE_HOST_BUDGET);
    if (budget_kib && budget_kib < size / 1024)
        size = budget_kib * 1024;
    return size - KILN_MIN(size, *use_of(device, heap));
}

static bool has_room(struct fake_device *device, enum fake_heap heap, uint64_t size)
{
    if (size <= fake_memory_available(device, heap))
        return true;
    uint64_t needed_kib = (*use_of(device, heap) + size) / 1024;
    if (!fake_machine.count.next_budget || needed_kib < fake_machine.count.next_budget)
        fake_machine.count.next_budget = needed_kib;
    return false;
}

int fake_buffer_create(struct fake_file *file, enum fake_heap heap, uint64_t size, void *user_pointer,
                       struct fake_buffer **out_buffer)
{
    fake_machine.count.allocations++;
    struct fake_buffer buffer = {.file = file, .heap = heap, .size = KILN_ROUND_UP(size, FAKE_PAGE_SIZE)};
    fake_trace("a request for %llu KiB of %s", (unsigned long long)buffer.size / 1024, fake_buffer_label(&buffer));
    if (buffer.size == 0)
        return EINVAL;
    bool exhausted = fake_injected(FAKE_EXHAUSTED_MEMORY);
    if (fake_injected(FAKE_FAILED_ALLOCATION) || exhausted || !has_room(file->device, heap, buffer.size))
        return ENOMEM;

    if (heap == FAKE_HEAP_USER) {
        /* msync() says whether every page is mapped, and does nothing else. */
        if (msync(user_pointer, buffer.size, MS_ASYNC) != 0)
            return errno == ENOMEM ? EFAULT : errno;
        buffer.bytes = user_pointer;
    } else {
        buffer.offset = file->next_offset;
        buffer.bytes = fake_file_map(file, buffer.offset, buffer.size);
        if (!buffer.bytes)
            return ENOMEM;
        file->next_offset += buffer.size;
    }
    *use_of(file->device, heap) += buffer.size;
    fake_machine.count.live_allocations++;
    *out_buffer = fake_buffer_retain(memcpy(fake_new(sizeof(buffer)), &buffer, sizeof(buffer)));
    return 0;
}

struct fake_buffer *fake_buffer_retain(struct fake_buffer *buffer)
{
    buffer->references++;
    return buffer;
}

void fake_buffer_release(struct fake_buffer *buffer)
{
    if (--buffer->references)
        return;
    if (buffer->heap != FAKE_HEAP_USER) {
        madvise(buffer->bytes, buffer->size, MADV_REMOVE);
        munmap(buffer->bytes, buffer->size);
    }
    free(buffer);
}

void fake_buffer_close(struct fake_buffer *buffer)
{
    *use_of(buffer->file->device, buffer->heap) -= buffer->size;
    fake_machine.count.live_allocations--;
    fake_buffer_release(buffer);
}

const char *fake_buffer_label(const struct fake_buffer *buffer)
{
    static const char *const labels[] = {
        [FAKE_HEAP_VRAM] = "device memory",
        [FAKE_HEAP_GTT] = "system memory",
        [FAKE_HEAP_USER] = "locked host memory",
    };
    return labels[buffer->heap];
}
