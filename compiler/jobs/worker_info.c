/* The build defines KILN_LLVM_* when it makes a worker, so nothing need be started to learn about it. */
#include "compiler/jobs/job.h"

#ifdef KILN_LLVM_MAJOR

#include <stdlib.h>

#include "base/layout.h"
#include "os/file.h"
#include "os/thread.h"

static char *worker_path;
static struct kiln_worker_info worker = {
    .llvm_major = KILN_LLVM_MAJOR,
    .llvm_version = KILN_LLVM_VERSION,
    .resource_folder = KILN_LLVM_RESOURCE_DIR,
    .program_folder = KILN_LLVM_PROGRAM_DIR,
};

static void locate_worker(void)
{
    worker.path = worker_path = kiln_layout_helper("kiln-worker");
}

__attribute__((destructor)) static void forget_worker(void)
{
    worker.path = NULL;
    free(worker_path);
}

const struct kiln_worker_info *kiln_worker_find(void)
{
    static struct kiln_once once;
    kiln_once(&once, locate_worker);

    struct kiln_file_info program, header;
    bool usable = worker.path && kiln_file_inspect(worker.path, &program) == 0 && program.executable &&
                  kiln_file_inspect(KILN_LLVM_RESOURCE_DIR "/include/opencl-c-base.h", &header) == 0;
    return usable ? &worker : NULL;
}

#else

const struct kiln_worker_info *kiln_worker_find(void)
{
    return NULL;
}

#endif
