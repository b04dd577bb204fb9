/* The host's side of saxpy.cl, shared by the examples. It is plain OpenCL, and runs on any driver. */
#pragma once

#include <CL/cl.h>

/* Ends the program, naming the call, unless `error` is CL_SUCCESS. */
void expect_success(cl_int error, const char *call);

/* A context for the first GPU of any platform. */
cl_context open_first_gpu(cl_device_id *out_device);

/* Runs the kernel of a built program and checks every result. Returns the exit status. */
int run_saxpy(cl_context context, cl_device_id device, cl_program program);
