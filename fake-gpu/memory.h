/*
 * Open devices and their buffers. A device is a sparse memory file in which each buffer has an offset, so the
 * client's mmap() needs no help. All of this needs the machine's lock.
 */
#pragma once

#include <sys/stat.h>

#include "fake-gpu/machine.h"

/* No ordinary file has this size, so most descriptors can be ruled out without the lock. */
#define FAKE_FILE_SIZE ((INT64_C(1) << 50) + 0x4b494c4e)

struct fake_file {
    struct fake_device *device; /* NULL for /dev/kfd */
    int descriptor;             /* the driver's own */
    ino_t inode;
    uint64_t next_offset;
    bool serves_kfd; /* KFD holds it for as long as the process lives */
    /* A render node's objects. */
    struct fake_table buffers, buffer_lists, mappings, contexts;
    struct fake_page_fault {
        uint64_t address;
        uint32_t status, hub;
    } last_fault; /* as AMDGPU_INFO_GPUVM_FAULT gives it */
};

struct fake_file *fake_file_create(struct fake_device *device);
/* A new descriptor for the client, or -1 with errno set. */
int fake_file_open(const struct fake_file *file, int flags);
struct fake_file *fake_file_find(ino_t inode);
/* The file behind a client's descriptor, or NULL. */
struct fake_file *fake_file_of(int descriptor);
/* Shared with the client's mappings of the same offset. */
void *fake_file_map(const struct fake_file *file, uint64_t offset, uint64_t size);
/* Releases the render nodes that the client has closed. Drops the lock meanwhile. */
void fake_files_collect(void);

enum fake_heap { FAKE_HEAP_VRAM, FAKE_HEAP_GTT, FAKE_HEAP_USER };

struct fake_buffer {
    struct fake_file *file;
    enum fake_heap heap;
    uint64_t size, offset;
    char *bytes;
    unsigned references;
    /* Render nodes only. */
    uint64_t flags;       /* AMDGPU_GEM_CREATE_* */
    unsigned submissions; /* that name it and have not ended */
    uint64_t listed_in;   /* the last submission whose buffer list had it */
};

uint64_t fake_memory_available(struct fake_device *device, enum fake_heap heap);
/* `user_pointer` is for FAKE_HEAP_USER. Returns 0 or an errno value. */
int fake_buffer_create(struct fake_file *file, enum fake_heap heap, uint64_t size, void *user_pointer,
                       struct fake_buffer **out_buffer);
struct fake_buffer *fake_buffer_retain(struct fake_buffer *buffer);
void fake_buffer_release(struct fake_buffer *buffer);
/* The client's release: submissions in flight may still hold the memory. */
void fake_buffer_close(struct fake_buffer *buffer);
const char *fake_buffer_label(const struct fake_buffer *buffer);
