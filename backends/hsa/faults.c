/* Notices that a GPU has stopped. ROCr's own answer would be to abort the process, or to leave a wait hanging. */
#include <hsa/amd_hsa_signal.h>
#include <inttypes.h>

#include "backends/hsa/hsa.h"

/* HSA_AMD_GPU_HW_EXCEPTION_EVENT, which the headers before ROCm 6 lack. */
enum { EVENT_RESET = 1 };

static struct kiln_mutex lock;
static const struct kiln_gpu_list *watched; /* guarded by `lock`; ROCr cannot be told to forget a handler */
static struct kiln_once listening;
static atomic_bool saw_memory_fault;
static bool kernel_reports_queue_faults;

/* Each event is reported once in the life of a process, so afterwards no GPU could be waited for safely. */
static void lose_all(const struct kiln_reason *cause)
{
    kiln_mutex_lock(&lock);
    for (size_t i = 0; watched && i < watched->count; i++)
        kiln_driver_lose(kiln_driver_gpu(watched->gpus[i]), cause);
    kiln_mutex_unlock(&lock);
}

static void note_memory_event(const hsa_amd_gpu_memory_fault_info_t *fault, struct kiln_reason *out_cause)
{
    if (fault->fault_reason_mask & (HSA_AMD_MEMORY_FAULT_DRAMECC | HSA_AMD_MEMORY_FAULT_SRAMECC)) {
        kiln_refuse(out_cause, "the GPU was reset after an uncorrectable memory error");
    } else if (fault->fault_reason_mask & (uint32_t)HSA_AMD_MEMORY_FAULT_HANG) {
        kiln_refuse(out_cause, "the GPU was reset after a hang");
    } else {
        saw_memory_fault = true;
        kiln_refuse(out_cause, "a kernel caused a memory fault at 0x%" PRIx64 ", which is %s", fault->virtual_address,
                    fault->fault_reason_mask & HSA_AMD_MEMORY_FAULT_READ_ONLY ? "read-only" : "in no buffer");
    }
}

bool kiln_hsa_may_have_a_stuck_queue(void)
{
    return saw_memory_fault && kernel_reports_queue_faults;
}

static hsa_status_t on_event(const hsa_amd_event_t *event, void *unused)
{
    (void)unused;
    struct kiln_reason cause;
    if (event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT)
        note_memory_event(&event->memory_fault, &cause);
    else if ((int)event->event_type == EVENT_RESET)
        kiln_refuse(&cause, "the GPU was reset");
    else
        return HSA_STATUS_ERROR;
    lose_all(&cause);
    return HSA_STATUS_SUCCESS;
}

/* Put off until a GPU is used: a program that only lists Kiln's devices keeps ROCr's handling of its own faults. */
static void listen_for_events(void)
{
    kiln_rocr.hsa_amd_register_system_event_handler(on_event, NULL);
    kiln_kfd_open();
}

void kiln_hsa_faults_start(const struct kiln_gpu_list *list)
{
    watched = list;
    for (size_t i = 0; i < list->count; i++)
        kernel_reports_queue_faults |= kiln_hsa_gpu(list->gpus[i])->node.reports_queue_faults;
}

void kiln_hsa_faults_stop(void)
{
    kiln_mutex_lock(&lock);
    watched = NULL;
    kiln_mutex_unlock(&lock);
    kiln_kfd_close();
}

enum kiln_status kiln_hsa_ready(struct kiln_hsa_gpu *gpu, struct kiln_reason *reason)
{
    if (!kiln_driver_in_child()) {
        kiln_once(&listening, listen_for_events);
        if (kiln_kfd_was_reset())
            lose_all(&(struct kiln_reason){"the GPU was reset"});
    }
    return kiln_driver_check(&gpu->driver, reason);
}

static enum kiln_status explain_queue_error(hsa_status_t error, struct kiln_reason *reason)
{
    if (error == HSA_STATUS_ERROR_OUT_OF_RESOURCES)
        return kiln_rocr_check(error, "allocate the kernel's private memory", reason);
    kiln_rocr_check(error, "finish the kernel", reason);
    return KILN_FAULT;
}

/* The load is Kiln's own, so ThreadSanitizer sees what it orders. */
static bool has_fired(hsa_signal_t signal)
{
    return __atomic_load_n(&((amd_signal_t *)(uintptr_t)signal.handle)->value, __ATOMIC_ACQUIRE) < 1;
}

enum kiln_status kiln_hsa_await(struct kiln_hsa_gpu *gpu, hsa_signal_t signal, const _Atomic hsa_status_t *queue_error,
                                struct kiln_reason *reason)
{
    uint64_t slice = kiln_rocr.hertz / (KILN_NS_PER_SECOND / KILN_WAIT_SLICE);
    enum kiln_status status = kiln_driver_check(&gpu->driver, reason);
    while (!status && !has_fired(signal)) {
        if (kiln_rocr.hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, slice, HSA_WAIT_STATE_BLOCKED) < 1)
            continue;
        status = kiln_hsa_ready(gpu, reason);
        if (!status && queue_error && *queue_error)
            status = explain_queue_error(*queue_error, reason);
    }
    return status ? status : kiln_driver_check(&gpu->driver, reason);
}
