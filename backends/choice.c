#include "backends/choice.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/settings.h"
#include "base/text.h"

/* The values of KILN_BACKEND, in the order of base/settings.def. */
enum request { AUTO, HSA, PAL, EMU };

static const struct route {
    const char *name, *build_switch;
    const struct kiln_backend *backend; /* NULL if this build leaves it out */
} routes[KILN_ROUTE_COUNT] = {
    [KILN_ROUTE_HSA] = {"hsa", "KILN_ENABLE_HSA", KILN_BACKEND_HSA},
    [KILN_ROUTE_PAL] = {"pal", "KILN_ENABLE_PAL", KILN_BACKEND_PAL},
    [KILN_ROUTE_EMU] = {"emu", "KILN_ENABLE_EMU", KILN_BACKEND_EMU},
};

static enum request read_request(void)
{
    static const enum request by_amd_switch[] = {HSA, PAL, AUTO};
    if (kiln_setting_text(KILN_SETTING_BACKEND))
        return (enum request)kiln_setting_value(KILN_SETTING_BACKEND);
    if (kiln_setting_text(KILN_SETTING_GPU_ENABLE_PAL))
        return by_amd_switch[kiln_setting_value(KILN_SETTING_GPU_ENABLE_PAL)];
    return KILN_DEFAULT_REQUEST;
}

static bool is_chosen(enum kiln_route route, enum request request)
{
    static const enum request by_name[] = {[KILN_ROUTE_HSA] = HSA, [KILN_ROUTE_PAL] = PAL, [KILN_ROUTE_EMU] = EMU};
    return request == by_name[route] || (request == AUTO && route != KILN_ROUTE_EMU);
}

/* Whether another backend has already given the GPU at that PCI address. */
static bool is_listed(const struct kiln_choice *choice, const struct kiln_gpu *gpu)
{
    for (size_t i = 0; i < choice->gpu_count; i++) {
        const struct kiln_gpu *other = choice->gpus[i];
        if (other->backend != gpu->backend && other->pci.domain == gpu->pci.domain && other->pci.bus == gpu->pci.bus &&
            other->pci.device == gpu->pci.device && other->pci.function == gpu->pci.function)
            return true;
    }
    return false;
}

static void start_route(struct kiln_choice *choice, enum kiln_route route, enum request request)
{
    struct kiln_backend_report *report = &choice->reports[route];
    struct kiln_gpu *const *gpus = NULL;
    size_t count = 0;
    if (!routes[route].backend->start(&gpus, &count, &report->reason)) {
        report->state = KILN_BACKEND_FAILED;
        return;
    }
    report->state = KILN_BACKEND_STARTED;

    size_t before = choice->gpu_count;
    for (size_t i = 0; i < count && choice->gpu_count < KILN_MAX_GPUS; i++) {
        if (is_listed(choice, gpus[i]))
            continue;
        /* A wrong packet can reset a desktop's GPU, so this route runs kernels only for those who ask for it. */
        if (route == KILN_ROUTE_PAL && request == AUTO && !gpus[i]->cannot_run.text[0])
            kiln_refuse(&gpus[i]->cannot_run, "only the PAL backend sees this GPU; set KILN_BACKEND=pal to run on it");
        choice->gpus[choice->gpu_count++] = gpus[i];
    }
    if (choice->gpu_count == before && !report->reason.text[0])
        kiln_refuse(&report->reason, "the hsa backend already gives each of its GPUs");
}

static bool read_index(struct kiln_span item, size_t limit, size_t *out_index)
{
    *out_index = strtoul(item.data, NULL, 10);
    return strspn(item.data, "0123456789") == item.size && *out_index < limit;
}

/* As in AMD's runtime: the given order is kept, repeats are dropped, and the first bad entry ends the list. */
static void keep_ordinals(struct kiln_choice *choice, const char *ordinals)
{
    struct kiln_gpu *all[KILN_MAX_GPUS];
    size_t count = choice->gpu_count;
    memcpy(all, choice->gpus, sizeof all);
    choice->gpu_count = 0;

    struct kiln_span item;
    for (const char *cursor = ordinals; kiln_next_item(&cursor, ",", &item);) {
        size_t index;
        if (!read_index(item, count, &index)) {
            kiln_log(KILN_LOG_BACKEND, "GPU_DEVICE_ORDINAL ends at \"%.*s\", which is no index below %zu",
                     KILN_SPAN(item), count);
            break;
        }
        if (all[index])
            choice->gpus[choice->gpu_count++] = all[index];
        all[index] = NULL;
    }
}

static void finish_report(struct kiln_choice *choice, enum kiln_route route)
{
    struct kiln_backend_report *report = &choice->reports[route];
    for (size_t i = 0; i < choice->gpu_count; i++)
        report->gpu_count += choice->gpus[i]->backend == routes[route].backend;

    if (report->gpu_count) {
        kiln_log(KILN_LOG_BACKEND, "%s: GPUs: %u", report->name, report->gpu_count);
    } else if (report->state == KILN_BACKEND_STARTED) {
        routes[route].backend->stop();
        if (!report->reason.text[0])
            kiln_refuse(&report->reason, "GPU_DEVICE_ORDINAL hides each of its GPUs");
    }
    if (report->reason.text[0])
        kiln_log(KILN_LOG_BACKEND, "%s: %s", report->name, report->reason.text);
}

void kiln_backends_start(struct kiln_choice *out_choice)
{
    enum request request = read_request();
    out_choice->gpu_count = 0;
    out_choice->offline_flags = request == HSA ? KILN_TARGET_ROCR : request == PAL ? KILN_TARGET_PAL : 0;
    out_choice->emulated = request == EMU;

    for (enum kiln_route route = 0; route < KILN_ROUTE_COUNT; route++) {
        struct kiln_backend_report *report = &out_choice->reports[route];
        *report = (struct kiln_backend_report){.name = routes[route].name};
        if (!routes[route].backend) {
            report->state = KILN_BACKEND_NOT_BUILT;
            kiln_refuse(&report->reason, "this build of Kiln leaves it out (%s)", routes[route].build_switch);
        } else if (!is_chosen(route, request)) {
            report->state = KILN_BACKEND_NOT_CHOSEN;
            kiln_refuse(&report->reason, "KILN_BACKEND=%s would choose it", report->name);
        } else if (route == KILN_ROUTE_PAL && request == AUTO && kiln_setting_text(KILN_SETTING_ROCR_VISIBLE_DEVICES)) {
            report->state = KILN_BACKEND_NOT_CHOSEN;
            kiln_refuse(&report->reason, "it would show the GPUs that ROCR_VISIBLE_DEVICES hides");
        } else {
            start_route(out_choice, route, request);
        }
    }

    const char *ordinals = kiln_setting_text(KILN_SETTING_GPU_DEVICE_ORDINAL);
    if (ordinals && !out_choice->emulated)
        keep_ordinals(out_choice, ordinals);
    for (enum kiln_route route = 0; route < KILN_ROUTE_COUNT; route++)
        finish_report(out_choice, route);
}

void kiln_backends_stop(const struct kiln_choice *choice)
{
    for (enum kiln_route route = 0; route < KILN_ROUTE_COUNT; route++)
        if (choice->reports[route].gpu_count)
            routes[route].backend->stop();
}
