/* /dev/kfd. Unless said otherwise, functions here need the machine's lock, and return 0 or an errno value. */
#pragma once

#include <linux/kfd_ioctl.h>

#include "fake-gpu/l2.h"
#include "fake-gpu/memory.h"

/* What lies where in the file. The low 32 bits of a doorbell's offset must fall within its page. */
#define FAKE_KFD_EVENT_OFFSET FAKE_MIB
#define FAKE_KFD_REGISTER_OFFSET (2 * FAKE_MIB)
#define FAKE_KFD_DOORBELL_OFFSET(device) ((UINT64_C(1) + (device)->index) << 32)
enum { FAKE_KFD_DOORBELLS = 1024 };

/* The process's view of one GPU. */
struct fake_kfd_gpu {
    struct fake_device *device;
    struct fake_file *render_file; /* through which its memory is mapped; NULL until ACQUIRE_VM */
    struct kiln_emu *emu;
    struct fake_l2 l2;
    uint64_t shared_aperture, private_aperture;
    uint64_t scratch_base; /* from SET_SCRATCH_BACKING_VA */
    _Atomic uint32_t *doorbells;
    bool halted; /* by a memory fault or a reset: none of its queues will run again */
};

struct fake_kfd {
    struct fake_file *file;
    struct fake_kfd_gpu gpus[FAKE_MAX_GPUS];
    struct fake_table allocations, events, queues;
    bool runtime_enabled; /* ROCr has asked to hear of each queue's exceptions */
    struct kiln_condition look_at_doorbells;
};

struct fake_file *fake_kfd_file(void);
int fake_kfd_ioctl(unsigned long request, void *argument);
struct fake_kfd_gpu *fake_kfd_find_gpu(struct fake_kfd *kfd, uint32_t id);

/* kfd_memory.c */
int fake_kfd_allocate(struct fake_kfd *kfd, struct kfd_ioctl_alloc_memory_of_gpu_args *args);
int fake_kfd_free(struct fake_kfd *kfd, const struct kfd_ioctl_free_memory_of_gpu_args *args);
int fake_kfd_map(struct fake_kfd *kfd, struct kfd_ioctl_map_memory_to_gpu_args *args);
int fake_kfd_unmap(struct fake_kfd *kfd, struct kfd_ioctl_unmap_memory_from_gpu_args *args);
/* NULL unless L2 may keep a copy of what lies there, which it does not of fine-grained memory. */
const struct fake_buffer *fake_kfd_cached_buffer_at(uint64_t address);

/* kfd_events.c */
int fake_kfd_create_event(struct fake_kfd *kfd, struct kfd_ioctl_create_event_args *args);
int fake_kfd_destroy_event(struct fake_kfd *kfd, const struct kfd_ioctl_destroy_event_args *args);
int fake_kfd_set_event(struct fake_kfd *kfd, const struct kfd_ioctl_set_event_args *args);
int fake_kfd_reset_event(struct fake_kfd *kfd, const struct kfd_ioctl_reset_event_args *args);
int fake_kfd_wait_events(struct fake_kfd *kfd, struct kfd_ioctl_wait_events_args *args);
void fake_kfd_announce_memory_fault(struct fake_kfd *kfd, struct kfd_hsa_memory_exception_data fault);
void fake_kfd_announce_reset(struct fake_kfd *kfd, uint32_t gpu_id, bool after_ecc_error);

/* kfd_queues.c */
int fake_kfd_create_queue(struct fake_kfd *kfd, struct kfd_ioctl_create_queue_args *args);
int fake_kfd_update_queue(struct fake_kfd *kfd, const struct kfd_ioctl_update_queue_args *args);
int fake_kfd_destroy_queue(struct fake_kfd *kfd, const struct kfd_ioctl_destroy_queue_args *args);
