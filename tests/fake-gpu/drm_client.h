/* A small client of libdrm_amdgpu that writes whatever PM4 it is told to. One for each test's process. */
#pragma once

#include <amdgpu.h>
#include <amdgpu_drm.h>

#include "tests/fake-gpu/client.h"

enum { NOP = 0x10, DISPATCH_DIRECT = 0x15, WRITE_DATA = 0x37, WAIT_REG_MEM = 0x3c, INDIRECT_BUFFER = 0x3f };
enum {
    COPY_DATA = 0x40,
    EVENT_WRITE = 0x46,
    RELEASE_MEM = 0x49,
    DMA_DATA = 0x50,
    ACQUIRE_MEM = 0x58,
    SET_SH_REG = 0x76
};
enum { CODE_CACHE = 1 << 29, SCALAR_CACHE = 1 << 27, L2 = 1 << 23, L1 = 1 << 22 };
enum { ALL_CACHES = CODE_CACHE | SCALAR_CACHE | L1 | L2 };
enum { READ_WRITE = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE };

#define HEADER(opcode, body_words) (3U << 30 | ((body_words) - 1U) << 16 | (opcode) << 8)
#define ADDRESS(address) (uint32_t)(address), (uint32_t)((address) >> 32)

struct buffer {
    amdgpu_bo_handle handle;
    uint64_t address, size;
    uint32_t *words;
    bool listed; /* in each submission, unless a test says otherwise */
};

extern struct client {
    int descriptor;
    amdgpu_device_handle device;
    amdgpu_context_handle context;
    struct buffer *code, *commands, *arguments, *scratch;
    struct buffer *a, *b, *c; /* `a` starts with its indices */
} client;

void client_open(void);
struct buffer *client_allocate(uint64_t size, uint32_t access);
void client_remap(const struct buffer *buffer, uint32_t access);

void client_put(const uint32_t *words, size_t count);
void client_put_packet(uint32_t opcode, const uint32_t *body, size_t count);
#define PUT(opcode, ...)                                                                                               \
    client_put_packet(opcode, (const uint32_t[]){__VA_ARGS__}, KILN_COUNT(((const uint32_t[]){__VA_ARGS__})))

void client_invalidate(uint32_t caches);
void client_partial_flush(void);
void client_set_kernel(const char *name, const struct buffer *to, const struct buffer *from);
void client_dispatch(const char *name, const struct buffer *to, const struct buffer *from);

/* These give 0 or a negative errno value. The first two submit what was put since the last submission. */
int client_submit(void);
int client_run(void);
int client_wait(void);
uint64_t client_reset_flags(amdgpu_context_handle context);
