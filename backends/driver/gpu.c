#include "backends/driver/gpu.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/log.h"

static atomic_bool in_child;

struct kiln_gpu *kiln_gpu_list_add(struct kiln_gpu_list *list, size_t size, struct kiln_reason *reason)
{
    struct kiln_gpu **gpus = realloc(list->gpus, (list->count + 1) * sizeof *gpus);
    if (gpus)
        list->gpus = gpus;
    struct kiln_gpu *gpu = gpus ? calloc(1, size) : NULL;
    if (gpu)
        gpus[list->count++] = gpu;
    else
        kiln_out_of_host_memory(reason);
    return gpu;
}

void kiln_gpu_list_finish(struct kiln_gpu_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->gpus[i]);
    free(list->gpus);
    *list = (struct kiln_gpu_list){0};
}

void kiln_driver_set_memory(struct kiln_gpu *gpu, uint64_t total, uint64_t drivers_limit)
{
    const uint64_t mebibyte = 1 << 20;
    gpu->memory_bytes = total;
    gpu->largest_alloc = KILN_MIN(kiln_largest_alloc(total), drivers_limit / mebibyte * mebibyte);
}

enum kiln_status kiln_driver_check(struct kiln_driver_gpu *gpu, struct kiln_reason *reason)
{
    if (in_child)
        kiln_refuse(reason, "this process was forked after OpenCL started, and the GPU stays with its parent");
    else if (gpu->lost)
        kiln_refuse(reason, "%s", gpu->loss.text);
    else
        return KILN_OK;
    return KILN_DEVICE_LOST;
}

void kiln_driver_lose(struct kiln_driver_gpu *gpu, const struct kiln_reason *cause)
{
    kiln_mutex_lock(&gpu->loss_lock);
    if (!gpu->lost) {
        kiln_refuse(&gpu->loss, "%s; restart the program to use the GPU again", cause->text);
        gpu->lost = true;
        kiln_log(KILN_LOG_BACKEND, "%s: %s", gpu->base.id.target->name, gpu->loss.text);
    }
    kiln_mutex_unlock(&gpu->loss_lock);
}

static void note_fork(void)
{
    in_child = true;
}

void kiln_driver_watch_forks(void)
{
    kiln_at_fork(NULL, NULL, note_fork);
}

bool kiln_driver_in_child(void)
{
    return in_child;
}

bool kiln_driver_explain_node(const char *path, int error, struct kiln_reason *reason)
{
    if (error == ENOENT)
        return kiln_refuse(
            reason, "%s does not exist: load the amdgpu kernel driver, or pass the device to the container", path);
    if (error == EACCES || error == EPERM)
        return kiln_refuse(reason, "no permission to open %s: join the group that owns it, usually `render`", path);
    return kiln_refuse(reason, "cannot open %s: %s", path, strerror(error));
}
