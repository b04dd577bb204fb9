/* The build defines KILN_LLVM_* when it makes a worker, so nothing need be started to learn about it. */
#include "compiler/jobs/job.h"

#ifdef KILN_LLVM_MAJOR

#include "base/layout.h"
#include "os/file.h"
#include "os/thread.h"

static struct kiln_worker_info worker = {
    .llvm_major = KILN_LLVM_MAJOR,
    .resource_folder = KILN_LLVM_RESOURCE_DIR,
    .program_folder = KILN_LLVM_PROGRAM_DIR,
};

/* The path is never freed: other threads may still be building while the process exits. */
static void locate_worker(void)
{
    worker.path = kiln_layout_helper("kiln-worker");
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
