/*
 * An emulated GPU: an address space, and dispatches that run in it. Every function is thread-safe, and
 * several dispatches may run at once. A kernel reaches no host memory but what has been mapped.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "amdgpu/descriptors/kernel.h"
#include "amdgpu/target.h"
#include "base/reason.h"

struct kiln_emu;
struct kiln_emu_watcher;
struct kiln_watched_buffer;

/* NULL if memory ran out. Threads start when a dispatch first needs them. */
struct kiln_emu *kiln_emu_create(const struct kiln_target *target);
/* No dispatch may be running. Joins the threads, so the library may be unloaded afterwards. */
void kiln_emu_destroy(struct kiln_emu *emu);

/* The flat addresses of LDS and scratch under KFD. */
#define KILN_EMU_SHARED_APERTURE (UINT64_C(1) << 48)
#define KILN_EMU_PRIVATE_APERTURE (UINT64_C(2) << 48)

/* GPU addresses are cut to this many bits wherever one is given. */
#define KILN_EMU_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

struct kiln_emu_mapping {
    uint64_t address, size; /* whole 4-byte words are read, so `address` starts one and `host` has all of the last */
    void *host;             /* borrowed until it is unmapped, and aligned as `address` is, up to 8 */
    bool read_only;         /* for kernels; the host may still write it */
    char label[64];         /* what a fault report calls it: "a buffer" */
    struct kiln_watched_buffer *watched; /* whatever a watcher keeps with it */
};

/* False if the range is empty, overlaps a mapping, or memory ran out. */
bool kiln_emu_map(struct kiln_emu *emu, const struct kiln_emu_mapping *mapping);
/* Removes the mappings that start in the range. On return no running kernel can touch their memory. */
void kiln_emu_unmap(struct kiln_emu *emu, uint64_t address, uint64_t size);
/* Where the host sees a range, for a command processor. NULL unless one mapping holds all of it. */
void *kiln_emu_translate(struct kiln_emu *emu, uint64_t address, uint64_t size);
/* Like an instruction cache, decoded code goes stale when mapped code is overwritten. Unmapping implies this. */
void kiln_emu_invalidate_code(struct kiln_emu *emu);

enum kiln_emu_access { KILN_EMU_LOAD, KILN_EMU_SCALAR_LOAD, KILN_EMU_STORE };

/* What a kernel's surroundings are, however it is started. */
struct kiln_emu_environment {
    /* The flat addresses of LDS and scratch; only the high 32 bits count. 0 means KFD's. */
    uint64_t shared_aperture, private_aperture;
    /*
     * COMPUTE_TMPRING_SIZE: each resident wave is given one slot, and slot * scratch_wave_bytes as its scratch offset.
     * With no slots, the emulator supplies the scratch memory itself; only kiln_emu_launch() can ask for that.
     */
    uint32_t scratch_slots, scratch_wave_bytes;
    /* Where slot 0 is if FLAT_SCRATCH is architected, or what it counts from if it is an offset. Otherwise unused. */
    uint64_t scratch_base;
    /* The hardware lets a barrier go once the other waves have ended. OpenCL calls that an error, and so does this. */
    bool strict_barriers;
    /* Optional. Once it is true the dispatch soon ends, with KILN_EMU_CANCELLED. */
    const atomic_bool *cancel;
    uint64_t time_limit; /* optional: the nanoseconds after which it ends with KILN_EMU_TIMED_OUT */
    /* Optional, for a model of the caches. Any thread calls it before an access to mapped memory other than scratch. */
    void (*observe)(void *observer, uint64_t address, uint64_t size, enum kiln_emu_access access);
    void *observer;
    struct kiln_emu_watcher *watcher; /* optional: see watcher.h */
};

/* The registers that DISPATCH_DIRECT reads. */
struct kiln_emu_dispatch {
    uint64_t entry;
    uint32_t rsrc1, rsrc2, rsrc3;
    uint32_t user_sgprs[KILN_MAX_USER_SGPRS];
    uint32_t lds_bytes;     /* stands for RSRC2's LDS_SIZE, which is ignored */
    uint32_t group_size[3]; /* NUM_THREAD_FULL */
    uint32_t last_size[3];  /* NUM_THREAD_PARTIAL; 0 if the last group is whole */
    uint32_t first_group[3], group_count[3];
    bool is_wave32; /* the initiator's CS_W32_EN */
    struct kiln_emu_environment environment;
};

/* What the firmware knows when it meets an AQL kernel dispatch packet. */
struct kiln_emu_launch {
    uint64_t packet; /* the GPU address of a struct kiln_aql_dispatch */
    uint64_t queue;  /* of the amd_queue_t; passed to the kernel, and not read */
    uint64_t dispatch_id;
    uint32_t scratch_descriptor[4]; /* unused without scratch slots */
    struct kiln_emu_environment environment;
};

/* The functions that a wave is in, by where each will return to. It has the outermost, if there are more. */
struct kiln_emu_calls {
    uint32_t depth;
    uint64_t returns[8];
};

enum kiln_emu_fault_kind {
    KILN_EMU_BAD_ADDRESS,
    KILN_EMU_READ_ONLY,
    KILN_EMU_MISALIGNED, /* an atomic operation */
    KILN_EMU_BAD_LDS_ADDRESS,
    KILN_EMU_SCRATCH_OVERFLOW,
    KILN_EMU_BAD_INSTRUCTION,
    KILN_EMU_TRAP,
    KILN_EMU_STUCK_BARRIER,
    KILN_EMU_BAD_DISPATCH, /* nothing ran */
    KILN_EMU_OUT_OF_MEMORY,
    KILN_EMU_CANCELLED,
    KILN_EMU_TIMED_OUT,
};

/* Some waves of a group that stand at one instruction. */
struct kiln_emu_stop {
    uint32_t wave_count;
    bool is_at_barrier;
    uint64_t pc;
    struct kiln_emu_calls calls;
};

struct kiln_emu_fault {
    enum kiln_emu_fault_kind kind;
    char what[160]; /* "wrote 4 bytes at 0x1000, outside every allocation" */
    /* The rest is zero where it does not apply. */
    bool in_wave;
    uint32_t group[3], local_id[3];
    uint64_t global_id[3]; /* without OpenCL's global offset, which the hardware never sees */
    uint64_t pc, entry;
    struct kiln_emu_calls calls;
    char instruction[192];
    char place[192]; /* in the source, if whoever knows it has filled this in */
    uint64_t address;
    bool is_write;
    struct kiln_emu_mapping nearest;
    struct kiln_emu_stop stops[3]; /* of `group`, when time ran out; the first few */
};

/*
 * These two return when the last wave has ended, and the calling thread does its share of the work. The first fault
 * stops the dispatch, fills `out_fault` and gives false; the emulator stays usable.
 */
bool kiln_emu_dispatch(struct kiln_emu *emu, const struct kiln_emu_dispatch *dispatch,
                       struct kiln_emu_fault *out_fault);
/* Reads the packet and its kernel descriptor (or amd_kernel_code_t) from GPU memory, and fills the user SGPRs. */
bool kiln_emu_launch(struct kiln_emu *emu, const struct kiln_emu_launch *launch, struct kiln_emu_fault *out_fault);

/* One sentence with kernel, work-item, instruction and nearest buffer. `kernel_name` may be NULL. */
void kiln_emu_fault_describe(const struct kiln_emu_fault *fault, const char *kernel_name, struct kiln_reason *reason);
