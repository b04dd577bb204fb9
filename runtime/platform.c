#include "runtime/platform.h"

#include <stdlib.h>

#include "amdgpu/selection.h"
#include "base/log.h"
#include "base/settings.h"
#include "os/thread.h"

static const struct kiln_object platform = {.dispatch = &kiln_dispatch, .tag = KILN_TAG_PLATFORM};

/* Static, so that it outlasts every destructor that may still call OpenCL, and leaves nothing to free. */
static struct kiln_once found;
static struct kiln_choice choice;
static struct kiln_device devices[KILN_MAX_DEVICES];
static size_t device_count;
static atomic_size_t holders;

cl_platform_id kiln_platform_handle(void)
{
    return (cl_platform_id)&platform;
}

static bool has_device(struct kiln_target_id id)
{
    for (size_t i = 0; i < device_count; i++)
        if (kiln_target_ids_equal(devices[i].facts.id, id))
            return true;
    return false;
}

static bool is_offered(const struct kiln_target *target)
{
    return !choice.offline_flags || (target->flags & choice.offline_flags);
}

static void add_offline(struct kiln_target_id id, bool listed)
{
    if (has_device(id) || device_count == KILN_MAX_DEVICES)
        return;
    bool by_pal = choice.offline_flags == KILN_TARGET_PAL || !(id.target->flags & KILN_TARGET_ROCR);
    kiln_device_init_offline(&devices[device_count++], id, by_pal ? "PAL" : "HSA", listed);
}

static void log_valid_targets(const char *problem)
{
    struct kiln_text valid = {0};
    for (size_t i = 0; i < kiln_target_count; i++)
        if (is_offered(&kiln_targets[i]))
            kiln_text_printf(&valid, " %s", kiln_targets[i].name);
    kiln_log(KILN_LOG_API, "KILN_TARGETS: %s. Valid targets:%s", problem, kiln_text_string(&valid));
    kiln_text_finish(&valid);
}

static void add_named_targets(const char *names)
{
    struct kiln_selection selection = {0};
    struct kiln_reason problem;
    bool valid = kiln_selection_add(&selection, names, &problem);
    for (size_t i = 0; i < selection.count; i++) {
        struct kiln_target_id id = selection.items[i].id;
        if (is_offered(id.target))
            add_offline(id, true);
        else if (valid && !selection.items[i].by_group)
            valid = kiln_refuse(&problem, "the chosen backend has no %s", id.target->name);
    }
    if (!valid)
        log_valid_targets(problem.text);
}

/* Registered after the drivers started, so it runs before their own exit handlers have taken them apart. */
static void stop_drivers(void)
{
    if (atomic_load(&holders))
        return;
    for (size_t i = 0; i < choice.gpu_count; i++)
        kiln_refuse(&devices[i].facts.cannot_run, "the process is exiting, and the GPU's driver has been shut down");
    kiln_backends_stop(&choice);
}

static void find_devices(void)
{
    kiln_backends_start(&choice);
    for (size_t i = 0; i < choice.gpu_count; i++)
        kiln_device_init(&devices[device_count++], choice.gpus[i]);
    if (choice.gpu_count && !choice.emulated)
        atexit(stop_drivers);

    const char *names = kiln_setting_text(KILN_SETTING_TARGETS);
    if (names) {
        add_named_targets(names);
        return;
    }
    for (size_t i = 0; i < kiln_target_count; i++)
        if (is_offered(&kiln_targets[i]))
            add_offline((struct kiln_target_id){.target = &kiln_targets[i]}, false);
}

void kiln_platform_list_devices(cl_device_type type, bool with_offline, struct kiln_device_list *out_list)
{
    out_list->count = 0;
    if (!(type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_DEFAULT)))
        return;
    kiln_once(&found, find_devices);

    for (size_t i = 0; i < device_count; i++) {
        bool is_default = i == 0 && devices[i].listed;
        if (is_default || (type & CL_DEVICE_TYPE_GPU && (devices[i].listed || with_offline)))
            out_list->items[out_list->count++] = &devices[i];
    }
}

const struct kiln_backend_report *kiln_platform_backends(void)
{
    kiln_once(&found, find_devices);
    return choice.reports;
}

void kiln_platform_hold(void)
{
    atomic_fetch_add(&holders, 1);
}

void kiln_platform_let_go(void)
{
    atomic_fetch_sub(&holders, 1);
}
