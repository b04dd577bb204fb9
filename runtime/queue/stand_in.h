/*
 * A GPU cannot describe every image where it lies: not a 2D image on a buffer whose pitch its descriptors cannot hold,
 * nor one laid out for another generation in the context. The kernel is then given a copy, which stands in for the
 * image during that launch. No other launch is on the ring in the meantime.
 */
#pragma once

#include "runtime/queue/launch.h"

/* Fills them, describes them, and adds them to the launch's allocations. The images are current on the device. */
enum kiln_status kiln_stand_ins_make(struct kiln_launch_command *launch, struct kiln_device *device,
                                     struct kiln_reason *reason);
/* Once the launch has finished, gives the images what it wrote. */
enum kiln_status kiln_stand_ins_copy_back(const struct kiln_launch_command *launch, struct kiln_device *device,
                                          struct kiln_reason *reason);
/* Those that were made, if any. */
void kiln_stand_ins_free(struct kiln_launch_command *launch);
