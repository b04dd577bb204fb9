/* The HSA backend: kernels run on AQL queues of ROCr, over /dev/kfd. */
#include "backends/hsa/hsa.h"

static struct kiln_gpu_list list;

static bool start(struct kiln_gpu *const **out_gpus, size_t *out_count, struct kiln_reason *reason)
{
    if (!kiln_rocr_start(reason))
        return false;
    if (!kiln_hsa_find_gpus(&list, reason)) {
        kiln_gpu_list_finish(&list);
        kiln_rocr_stop();
        return false;
    }
    kiln_driver_watch_forks();
    kiln_hsa_faults_start(&list);
    *out_gpus = list.gpus;
    *out_count = list.count;
    return true;
}

static void stop(void)
{
    if (kiln_driver_in_child())
        return;
    for (size_t i = 0; i < list.count; i++) {
        kiln_hsa_finish_copies(kiln_hsa_gpu(list.gpus[i]));
        kiln_hsa_destroy_queues(kiln_hsa_gpu(list.gpus[i]));
    }
    kiln_hsa_faults_stop();
    if (kiln_hsa_may_have_a_stuck_queue())
        return; /* ROCr may still call back with the rings */
    kiln_rocr_stop();
    kiln_gpu_list_finish(&list);
}

const struct kiln_backend kiln_backend_hsa = {
    .name = "HSA",
    .start = start,
    .stop = stop,
    .alloc = kiln_hsa_alloc,
    .pin = kiln_hsa_pin,
    .free = kiln_hsa_free,
    .read = kiln_driver_read,
    .write = kiln_driver_write,
    .copy = kiln_driver_copy,
    .load = kiln_hsa_load,
    .unload = kiln_hsa_unload,
    .open_ring = kiln_hsa_open_ring,
    .close_ring = kiln_hsa_close_ring,
    .submit = kiln_hsa_submit,
    .wait = kiln_hsa_wait,
};
