/* KFD's events: how a sleeping thread hears of a signal, a memory fault or a reset. */
#include <errno.h>
#include <stdlib.h>

#include "fake-gpu/kfd.h"
#include "os/clock.h"

struct event {
    uint32_t type;
    bool auto_reset, signalled, destroyed;
    uint64_t times_fired;
    unsigned waiters; /* the last of them frees a destroyed event */
    struct kfd_event_data details;
};

struct watch {
    struct event *event;
    uint64_t times_fired; /* that do not count for this wait */
};

int fake_kfd_create_event(struct fake_kfd *kfd, struct kfd_ioctl_create_event_args *args)
{
    struct event *event = fake_new(sizeof(*event));
    *event = (struct event){.type = args->event_type, .auto_reset = args->auto_reset};
    uint32_t id = fake_table_add(&kfd->events, event);
    if (id >= KFD_SIGNAL_EVENT_LIMIT) {
        free(fake_table_take(&kfd->events, id));
        return ENOSPC;
    }
    args->event_id = args->event_trigger_data = args->event_slot_index = id;
    args->event_page_offset = event->type == KFD_IOC_EVENT_SIGNAL ? FAKE_KFD_EVENT_OFFSET : 0;
    return 0;
}

int fake_kfd_destroy_event(struct fake_kfd *kfd, const struct kfd_ioctl_destroy_event_args *args)
{
    struct event *event = fake_table_take(&kfd->events, args->event_id);
    if (!event)
        return EINVAL;
    event->destroyed = true;
    if (event->waiters)
        kiln_condition_wake_all(&fake_machine.progress);
    else
        free(event);
    return 0;
}

static void fire(struct event *event)
{
    event->times_fired++;
    event->signalled = !event->auto_reset || !event->waiters;
    if (event->waiters)
        kiln_condition_wake_all(&fake_machine.progress);
}

int fake_kfd_set_event(struct fake_kfd *kfd, const struct kfd_ioctl_set_event_args *args)
{
    struct event *event = fake_table_get(&kfd->events, args->event_id);
    if (!event || event->type != KFD_IOC_EVENT_SIGNAL)
        return EINVAL;
    fire(event);
    return 0;
}

int fake_kfd_reset_event(struct fake_kfd *kfd, const struct kfd_ioctl_reset_event_args *args)
{
    struct event *event = fake_table_get(&kfd->events, args->event_id);
    if (!event || event->type != KFD_IOC_EVENT_SIGNAL)
        return EINVAL;
    event->signalled = false;
    return 0;
}

static void announce(struct fake_kfd *kfd, uint32_t type, struct kfd_event_data details)
{
    FAKE_TABLE_EACH (struct event, event, &kfd->events) {
        if (event->type == type) {
            event->details = details;
            fire(event);
        }
    }
}

void fake_kfd_announce_memory_fault(struct fake_kfd *kfd, struct kfd_hsa_memory_exception_data fault)
{
    announce(kfd, KFD_IOC_EVENT_MEMORY, (struct kfd_event_data){.memory_exception_data = fault});
}

void fake_kfd_announce_reset(struct fake_kfd *kfd, uint32_t gpu_id, bool after_ecc_error)
{
    struct kfd_hsa_hw_exception_data reset = {
        .reset_cause = after_ecc_error ? KFD_HW_EXCEPTION_ECC : KFD_HW_EXCEPTION_GPU_HANG,
        .memory_lost = 1,
        .gpu_id = gpu_id,
    };
    announce(kfd, KFD_IOC_EVENT_HW_EXCEPTION, (struct kfd_event_data){.hw_exception_data = reset});

    /* Only this kind also comes by the memory event, so ROCr 5 never hears of a hang. */
    struct kfd_hsa_memory_exception_data fault = {
        .failure.imprecise = 1,
        .gpu_id = gpu_id,
        .ErrorType = KFD_MEM_ERR_SRAM_ECC,
    };
    if (after_ecc_error)
        fake_kfd_announce_memory_fault(kfd, fault);
}

static struct watch start_watching(struct event *event)
{
    struct watch watch = {event, event->times_fired - event->signalled};
    event->signalled = event->signalled && !event->auto_reset;
    event->waiters++;
    return watch;
}

static bool has_fired(struct watch watch)
{
    return watch.event->times_fired != watch.times_fired;
}

static void stop_watching(struct watch watch, struct kfd_event_data *out_data)
{
    struct event *event = watch.event;
    if (has_fired(watch) && event->type != KFD_IOC_EVENT_SIGNAL) {
        event->details.event_id = out_data->event_id;
        *out_data = event->details;
    }
    if (--event->waiters == 0 && event->destroyed)
        free(event);
}

static uint32_t wait_result(const struct watch *watches, const struct kfd_ioctl_wait_events_args *args)
{
    uint32_t fired = 0;
    for (uint32_t i = 0; i < args->num_events; i++) {
        if (watches[i].event->destroyed)
            return KFD_IOC_WAIT_RESULT_FAIL;
        fired += has_fired(watches[i]);
    }
    return fired >= (args->wait_for_all ? args->num_events : 1) ? KFD_IOC_WAIT_RESULT_COMPLETE
                                                                : KFD_IOC_WAIT_RESULT_TIMEOUT;
}

int fake_kfd_wait_events(struct fake_kfd *kfd, struct kfd_ioctl_wait_events_args *args)
{
    struct kfd_event_data *data = fake_pointer(args->events_ptr);
    for (uint32_t i = 0; i < args->num_events; i++)
        if (!fake_table_get(&kfd->events, data[i].event_id))
            return EINVAL;
    /* ROCr's own threads wait for several events at once. */
    fake_machine.count.waits += args->timeout && args->num_events == 1;
    kiln_condition_wake_all(&kfd->look_at_doorbells);

    struct watch *watches = fake_new(args->num_events * sizeof(*watches));
    for (uint32_t i = 0; i < args->num_events; i++)
        watches[i] = start_watching(fake_table_get(&kfd->events, data[i].event_id));

    /* The timeout that means "for ever" comes to 49 days. */
    uint64_t deadline = kiln_clock_now() + args->timeout * KILN_NS_PER_MS;
    bool in_time = args->timeout != 0;
    while ((args->wait_result = wait_result(watches, args)) == KFD_IOC_WAIT_RESULT_TIMEOUT && in_time)
        in_time = kiln_condition_wait_until(&fake_machine.progress, &fake_machine.lock, deadline);

    for (uint32_t i = 0; i < args->num_events; i++)
        stop_watching(watches[i], &data[i]);
    free(watches);
    return args->wait_result == KFD_IOC_WAIT_RESULT_FAIL ? EIO : 0;
}
