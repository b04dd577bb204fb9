/* Kiln's additions to OpenCL. Its platform lists each extension that is declared here. */
#ifndef CL_EXT_KILN_H
#define CL_EXT_KILN_H

#include <CL/cl.h>

#define cl_kiln_backend_info 1

/*
 * For clGetPlatformInfo: an array of cl_backend_info_kiln, one for each of `hsa`, `pal` and `emu`. Like clGetDeviceIDs,
 * it starts the backends that the settings choose.
 */
#define CL_PLATFORM_BACKENDS_KILN 0x4B4C0001

typedef cl_uint cl_backend_state_kiln;
#define CL_BACKEND_NOT_BUILT_KILN 0  /* this build of Kiln leaves it out */
#define CL_BACKEND_NOT_CHOSEN_KILN 1 /* the settings choose another */
#define CL_BACKEND_FAILED_KILN 2     /* it did not start, or found no GPU */
#define CL_BACKEND_STARTED_KILN 3

typedef struct _cl_backend_info_kiln {
    char name[16]; /* as KILN_BACKEND spells it */
    cl_backend_state_kiln state;
    cl_uint num_devices; /* how many of the platform's devices it gives */
    char reason[512];    /* why it gives none, or passed a GPU over; otherwise empty */
} cl_backend_info_kiln;

/* For clGetDeviceInfo, each a string that is empty if nothing stands in the way. */
#define CL_DEVICE_WHY_NO_EXECUTION_KILN 0x4B4C0002 /* why the device only compiles */
#define CL_DEVICE_WHY_NO_COMPILER_KILN 0x4B4C0003  /* what the toolchain lacks for it */

#endif
