/* A small whole use of a GPU through OpenCL, which gives its first error back instead of failing the test. */
#pragma once

#include <CL/cl_ext_kiln.h>

#include "fake-gpu/fake_gpu.h"
#include "tests/support/support.h"

enum {
    WORKLOAD_ITEMS = 192, /* one group of three wavefronts, a number that divides none of the hardware's */
    MAX_GPUS = 4,
};

/* Its kernel adds each work-item's id, by way of private memory, to that item's word of the buffer. */
struct workload {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem buffer;
    cl_uint launches;
    char notice[512]; /* the first thing that the context's callback was told */
};

cl_platform_id kiln_platform(void);
/* Returns how many there are. */
cl_uint find_gpus(cl_device_id out_gpus[MAX_GPUS]);
cl_device_id first_gpu(void);
/* The result lives as long as the test. */
const char *device_text(cl_device_id device, cl_device_info name);

/* Must come before the first OpenCL call, so that the check runs after Kiln's exit handlers. */
void expect_all_given_back_at_exit(void);

/* Call workload_close after a failure too. The first makes only the context and the queue. */
cl_int workload_connect(struct workload *workload, cl_device_id device, cl_command_queue_properties properties);
cl_int workload_open(struct workload *workload, cl_device_id device);
cl_int workload_launch(struct workload *workload, cl_event *out_event);
/* Reads the buffer. Wrong contents fail the test. */
cl_int workload_check(struct workload *workload);
void workload_close(struct workload *workload);
/* All four. */
cl_int workload_run(cl_device_id device);
