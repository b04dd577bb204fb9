/* The GPUs of the fake machine, and what every part of the driver shares. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>

#include "amdgpu/target.h"
#include "base/macros.h"
#include "fake-gpu/fake_gpu.h"
#include "fake-gpu/table.h"
#include "os/thread.h"

#define FAKE_PAGE_SIZE UINT64_C(4096)
#define FAKE_MIB (UINT64_C(1) << 20)
#define FAKE_SYSTEM_MEMORY (16384 * FAKE_MIB)
#define FAKE_GPU_CLOCK_KHZ 25000

enum { FAKE_MAX_GPUS = 2, FAKE_DRM_MAJOR = 226, FAKE_FIRST_RENDER_MINOR = 128, FAKE_FIRMWARE_VERSION = 470 };

struct fake_device {
    const struct kiln_target *target;
    unsigned index;
    const struct kiln_commands *commands;
    uint32_t kfd_id, pci_id, pci_bus;
    uint32_t dies, shader_engines; /* the latter on each die */
    struct kiln_chip chip;
    uint64_t vram_size, visible_vram_size, vram_used;
    bool sramecc;
    bool debuggable; /* as under KFD 1.13, which tells ROCr on which queue a kernel faulted */
    bool unknown;    /* pretends to be newer than any library */
};

struct fake_machine {
    /* Guards all the driver's state. Command processors drop it while they execute. */
    struct kiln_mutex lock;
    struct kiln_condition progress; /* an event fired, or a submission ended */

    struct fake_device devices[FAKE_MAX_GPUS];
    unsigned device_count;
    struct fake_table files; /* struct fake_file */
    struct fake_kfd *kfd;    /* NULL until /dev/kfd is opened */
    uint64_t host_used;      /* bytes that are locked for the GPUs */
    bool tracing;

    struct {
#define FIELD(name) _Atomic uint64_t name;
        FAKE_GPU_COUNTERS(FIELD)
#undef FIELD
    } count;
};

extern struct fake_machine fake_machine;

/* Reads the environment on the first call. Every way into the driver begins with it. */
void fake_machine_start(void);
void fake_lock(void);
void fake_unlock(void);

uint64_t fake_system_clock(void); /* nanoseconds */
uint64_t fake_gpu_clock(void);

void fake_trace(const char *format, ...) KILN_PRINTF(1);
/* Prints and counts a mistake of the client. Returns EINVAL, for `return fake_violation(...)` in an ioctl. */
int fake_violation(const char *format, ...) KILN_PRINTF(1);
/* For when the fixture itself cannot go on, so that this is never taken for a failure of the GPU. */
_Noreturn void fake_give_up(const char *format, ...) KILN_PRINTF(1);

/* The end of the lower half of the GPU's addresses, or of them all. */
static inline uint64_t fake_address_end(const struct fake_device *device)
{
    return UINT64_C(1) << KILN_MIN(device->commands->address_bits, 47);
}

/* ioctl arguments carry pointers as integers. */
static inline void *fake_pointer(uint64_t value)
{
    return (void *)(uintptr_t)value;
}
