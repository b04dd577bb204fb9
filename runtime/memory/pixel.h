/* Image formats: which are valid, which Kiln supports, and what a colour looks like in each. */
#pragma once

#include <CL/cl.h>

#include "amdgpu/descriptors/image.h"

enum { KILN_MAX_PIXEL_BYTES = 16, KILN_MAX_IMAGE_FORMATS = 128 };

/* 0 if the specification has no such format. */
size_t kiln_pixel_bytes(cl_image_format format);
bool kiln_format_is_supported(cl_image_format format, cl_mem_object_type type);
/* Whether kernels can write a supported format, as well as read it. */
bool kiln_format_is_writable(cl_image_format format);
/* Returns how many it wrote. */
size_t kiln_supported_formats(cl_mem_object_type type, bool for_writing,
                              cl_image_format out_formats[KILN_MAX_IMAGE_FORMATS]);

/* These take supported formats only. */
enum kiln_channel_order kiln_channel_order_of(cl_image_format format);
enum kiln_channel_type kiln_channel_type_of(cl_image_format format);
/* `color` is as clEnqueueFillImage takes it: four floats or integers, or one float for a depth image. */
void kiln_pixel_pack(cl_image_format format, const void *color, void *out_pixel);
