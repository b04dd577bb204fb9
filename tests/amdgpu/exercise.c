#include "tests/amdgpu/exercise.h"

#include <stdlib.h>

#include "amdgpu/drivers/drivers.h"
#include "amdgpu/object/bundle.h"
#include "amdgpu/object/occupancy.h"

static void use(const struct kiln_code_object *object)
{
    for (size_t i = 0; i < object->kernel_count; i++) {
        struct kiln_occupancy occupancy = kiln_occupancy_of(object->target.target, &object->kernels[i]);
        if (occupancy.waves < 1 || occupancy.waves > occupancy.most_waves)
            abort();
    }
    size_t size = kiln_code_object_image_size(object);
    void *image = size <= 1 << 20 ? malloc(size) : NULL;
    if (image && !kiln_code_object_place(object, 1 << 30, image, NULL))
        abort();
    free(image);
}

static bool exercise_object(struct kiln_span file, struct kiln_target_id device)
{
    struct kiln_verdict verdict;
    kiln_driver_judge(kiln_drivers[0], (struct kiln_target_id){0}, file, false, &verdict);
    kiln_driver_judge(kiln_drivers[kiln_driver_count - 1], device, file, false, &verdict);

    struct kiln_reason reason = {""};
    struct kiln_code_object *object = kiln_code_object_read(file, &reason);
    bool was_read = object != NULL;
    if (was_read)
        use(object);
    else if (!*reason.text)
        abort();
    kiln_code_object_free(object);
    return was_read;
}

bool exercise_binary(struct kiln_span file)
{
    struct kiln_reason reason = {""};
    struct kiln_target_id device = {kiln_target_find("gfx906"), KILN_MODE_ON, KILN_MODE_OFF};
    struct kiln_bundle bundle;
    bool found = kiln_bundle_read(file, &bundle, &reason) && kiln_bundle_pick(&bundle, device, &file, &reason);
    if (!found && !*reason.text)
        abort();
    bool was_read = exercise_object(file, device);
    kiln_bundle_finish(&bundle);
    return was_read;
}
