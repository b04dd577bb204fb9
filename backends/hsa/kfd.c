#include "backends/hsa/kfd.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The requests are declared here because <linux/kfd_ioctl.h> needs a header that Debian does not ship. */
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
struct available_memory {
    uint64_t bytes;
    uint32_t gpu_id, padding;
};

#define CREATE_EVENT _IOWR('K', 0x08, struct create_event)
#define DESTROY_EVENT _IOW('K', 0x09, struct destroy_event)
#define WAIT_EVENTS _IOWR('K', 0x0c, struct wait_events)
#define AVAILABLE_MEMORY _IOWR('K', 0x23, struct available_memory)

enum { TYPE_HARDWARE_EXCEPTION = 3, RESULT_SIGNALLED = 0, CAPABILITY_DEBUGGER = 1 << 15, MAX_NODES = 128 };

static int kfd = -1;
static uint32_t event_id;

/* The number after `key` at the start of a line. 0 if there is none, or the file cannot be read. */
static unsigned long node_number(unsigned node, const char *name, const char *key)
{
    char text[128];
    snprintf(text, sizeof text, "/sys/devices/virtual/kfd/kfd/topology/nodes/%u/%s", node, name);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    unsigned long number = 0;
    while (fgets(text, sizeof text, file))
        if (strncmp(text, key, strlen(key)) == 0)
            number = strtoul(text + strlen(key), NULL, 10);
    fclose(file);
    return number;
}

/* By its PCI address, since ROCr's numbers for the nodes leave out those that a container may not use. */
struct kiln_kfd_node kiln_kfd_find_node(const struct kiln_gpu *gpu)
{
    unsigned location = (unsigned)(gpu->pci.bus << 8 | gpu->pci.device << 3 | gpu->pci.function);
    for (unsigned node = 0; node < MAX_NODES; node++) {
        uint32_t gpu_id = (uint32_t)node_number(node, "gpu_id", "");
        if (gpu_id && node_number(node, "properties", "location_id ") == location &&
            node_number(node, "properties", "domain ") == gpu->pci.domain)
            return (struct kiln_kfd_node){gpu_id, node_number(node, "properties", "capability ") & CAPABILITY_DEBUGGER};
    }
    return (struct kiln_kfd_node){.reports_queue_faults = true};
}

/* Every descriptor of /dev/kfd leads to the process's one set of events, and a reset signals all of this type. */
void kiln_kfd_open(void)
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

uint64_t kiln_kfd_available_bytes(struct kiln_kfd_node node)
{
    struct available_memory request = {.gpu_id = node.gpu_id};
    return kfd >= 0 && ioctl(kfd, AVAILABLE_MEMORY, &request) == 0 ? request.bytes : UINT64_MAX;
}

void kiln_kfd_close(void)
{
    if (kfd < 0)
        return;
    ioctl(kfd, DESTROY_EVENT, &(struct destroy_event){.id = event_id});
    close(kfd);
    kfd = -1;
}
