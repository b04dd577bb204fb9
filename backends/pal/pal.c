/* The PAL backend: PM4 commands go to a compute ring through a render node, as AMD's PAL sends them on Linux. */
#include "backends/pal/pal.h"

#include <errno.h>
#include <unistd.h>

static struct kiln_gpu_list list;

static void stop(void)
{
    if (kiln_driver_in_child())
        return;
    for (size_t i = 0; i < list.count; i++)
        kiln_pal_close_gpu(kiln_pal_gpu(list.gpus[i]));
    kiln_gpu_list_finish(&list);
    kiln_drm_unload();
}

static bool start(struct kiln_gpu *const **out_gpus, size_t *out_count, struct kiln_reason *reason)
{
    if (access(DRM_DIR_NAME, F_OK) != 0)
        return kiln_driver_explain_node(DRM_DIR_NAME, errno, reason);
    if (!kiln_drm_load(reason))
        return false;
    if (!kiln_pal_open_gpus(&list, reason)) {
        stop();
        return false;
    }
    kiln_driver_watch_forks();
    *out_gpus = list.gpus;
    *out_count = list.count;
    return true;
}

const struct kiln_backend kiln_backend_pal = {
    .name = "PAL",
    .start = start,
    .stop = stop,
    .alloc = kiln_pal_alloc,
    .pin = kiln_pal_pin,
    .free = kiln_pal_free,
    .read = kiln_driver_read,
    .write = kiln_driver_write,
    .copy = kiln_driver_copy,
    .load = kiln_pal_load,
    .unload = kiln_pal_unload,
    .open_ring = kiln_pal_open_ring,
    .close_ring = kiln_pal_close_ring,
    .submit = kiln_pal_submit,
    .wait = kiln_pal_wait,
};
