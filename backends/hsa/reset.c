/* The three requests are declared here because <linux/kfd_ioctl.h> needs a header that Debian does not ship. */
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "backends/hsa/hsa.h"

struct create_event {
    uint64_t page_offset;
    uint32_t trigger_data, type, auto_reset, node, id, slot;
};
struct destroy_event {
    uint32_t id, padding;
};
struct wait_events {
    uint64_t events;
    uint32_t count, for_all, milliseconds, result;
};
struct event_data {
    uint64_t details[5];
    uint32_t id, padding;
};

#define CREATE_EVENT _IOWR('K', 0x08, struct create_event)
#define DESTROY_EVENT _IOW('K', 0x09, struct destroy_event)
#define WAIT_EVENTS _IOWR('K', 0x0c, struct wait_events)

enum { TYPE_HARDWARE_EXCEPTION = 3, RESULT_SIGNALLED = 0 };

static int kfd = -1;
static uint32_t event_id;

/* Every descriptor of /dev/kfd leads to the process's one set of events, and a reset signals all of this type. */
void kiln_kfd_watch_resets(void)
{
    struct create_event event = {.type = TYPE_HARDWARE_EXCEPTION};
    int opened = open(KILN_KFD_PATH, O_RDWR | O_CLOEXEC);
    if (opened < 0)
        return;
    if (ioctl(opened, CREATE_EVENT, &event) != 0) {
        close(opened);
        return;
    }
    kfd = opened;
    event_id = event.id;
}

bool kiln_kfd_was_reset(void)
{
    struct event_data event = {.id = event_id};
    struct wait_events request = {.events = (uintptr_t)&event, .count = 1};
    return kfd >= 0 && ioctl(kfd, WAIT_EVENTS, &request) == 0 && request.result == RESULT_SIGNALLED;
}

void kiln_kfd_unwatch_resets(void)
{
    if (kfd < 0)
        return;
    ioctl(kfd, DESTROY_EVENT, &(struct destroy_event){.id = event_id});
    close(kfd);
    kfd = -1;
}
