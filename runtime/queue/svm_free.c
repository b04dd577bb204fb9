#include "runtime/queue/svm_free.h"

#include "runtime/error.h"
#include "runtime/memory/svm.h"

struct svm_free {
    struct kiln_command command;
    kiln_svm_free callback;
    void *user_data;
    cl_uint count;
    /* The callback's pointers; or else the allocations, retained so that none can pass its address on meanwhile. */
    void *items[];
};

static cl_int run_free(struct kiln_command *command, struct kiln_device *device)
{
    (void)device;
    struct svm_free *list = (struct svm_free *)command;
    if (list->callback)
        list->callback(kiln_queue_handle(command->event->queue), list->count, list->items, list->user_data);
    for (cl_uint i = 0; i < list->count && !list->callback; i++)
        if (list->items[i])
            kiln_svm_withdraw(list->items[i]);
    return CL_SUCCESS;
}

static void finish_free(struct kiln_command *command)
{
    struct svm_free *list = (struct svm_free *)command;
    for (cl_uint i = 0; i < list->count && !list->callback; i++)
        kiln_mem_release(list->items[i]);
}

cl_int kiln_enqueue_svm_free(const struct kiln_order *order, void *const *pointers, cl_uint count,
                             kiln_svm_free callback, void *user_data)
{
    static const struct kiln_command_kind kind = {.run = run_free, .finish = finish_free};
    struct svm_free *list = kiln_command_create(&kind, sizeof *list + count * sizeof *list->items);
    if (!list)
        return kiln_fail_memory();
    list->callback = callback;
    list->user_data = user_data;
    list->count = count;
    for (cl_uint i = 0; i < count; i++)
        list->items[i] = callback ? pointers[i] : kiln_svm_find(order->queue->context, pointers[i]);
    return kiln_enqueue(order, &list->command);
}
