/* Buffers, sub-buffers, images and pipes. One that is made from another shares its storage. */
#pragma once

#include "runtime/list.h"
#include "runtime/memory/storage.h"

#define KILN_MEM_DEVICE_ACCESS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define KILN_MEM_HOST_ACCESS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define KILN_MEM_HOST_POINTER (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

struct kiln_image {
    cl_image_format format;
    size_t pixel_bytes;
    size_t width, height, depth; /* 1 where unused; `depth` counts the layers of an array */
};

struct kiln_pipe {
    cl_uint packet_bytes, capacity;
};

/* All that is fixed when a memory object is made. */
struct kiln_mem_settings {
    struct kiln_context *context;
    cl_mem_object_type type;
    cl_mem_flags flags;
    bool has_property_list; /* it can only be the empty one */
    bool is_svm;            /* see svm.h */
    struct kiln_mem *parent;
    struct kiln_mem *svm; /* that which holds a buffer's host pointer, if any */
    size_t origin, size;
    struct kiln_image image;
    struct kiln_pipe pipe;
    /* The pitches of the application's copy of an image. */
    struct kiln_window host_layout;
};

/* An object's open maps, hashed by their address. Each link begins a block from malloc. Zero is the empty table. */
struct kiln_mappings {
    struct kiln_link *buckets;
    size_t bucket_count, count;
};

struct kiln_mem {
    struct kiln_object object;
    struct kiln_mem_settings settings;
    struct kiln_storage *storage; /* owned unless it is that of the parent or the SVM */
    struct kiln_window layout;    /* within the storage */
    void *host_pointer;           /* with CL_MEM_USE_HOST_PTR. An image's own storage is a cache, which maps update. */

    struct kiln_mutex lock;
    struct kiln_mappings mappings;
};

KILN_DEFINE_HANDLE(mem, cl_mem, KILN_TAG_MEM)

/* `host` is as clCreateBuffer takes it. */
cl_int kiln_mem_create(const struct kiln_mem_settings *settings, void *host, struct kiln_mem **out_mem);
void kiln_mem_release(struct kiln_mem *mem);
/* Gives the start of a new object its content, which lies at `host` as `host_layout` says. */
cl_int kiln_mem_preset(struct kiln_mem *mem, void *host, struct kiln_extent extent);

enum kiln_mem_kind { KILN_ANY_MEM, KILN_A_BUFFER, KILN_AN_IMAGE, KILN_A_PIPE };

static inline enum kiln_mem_kind kiln_mem_kind_of(const struct kiln_mem *mem)
{
    cl_mem_object_type type = mem->settings.type;
    return type == CL_MEM_OBJECT_BUFFER ? KILN_A_BUFFER : type == CL_MEM_OBJECT_PIPE ? KILN_A_PIPE : KILN_AN_IMAGE;
}

/* What an argument takes, if it takes a memory object. */
static inline enum kiln_mem_kind kiln_mem_kind_for(const struct kiln_argument_info *argument)
{
    enum kiln_argument_kind kind = argument->kind;
    return kind == KILN_ARGUMENT_IMAGE ? KILN_AN_IMAGE : kind == KILN_ARGUMENT_PIPE ? KILN_A_PIPE : KILN_A_BUFFER;
}

static inline bool kiln_mem_is_image(const struct kiln_mem *mem)
{
    return kiln_mem_kind_of(mem) == KILN_AN_IMAGE;
}

/* The layers of an array count as slices. */
static inline bool kiln_type_has_slices(cl_mem_object_type type)
{
    return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
}

/* The box that it takes in its `layout`. */
struct kiln_extent kiln_mem_extent(const struct kiln_mem *mem);
/* Makes all of it current on a device for which its storage has been reserved. */
cl_int kiln_mem_acquire(struct kiln_mem *mem, struct kiln_device *device, enum kiln_use use);
/* A launch that may have written it has ended. */
void kiln_mem_settle(struct kiln_mem *mem);

cl_uint kiln_mappings_count(struct kiln_mem *mem);
