#include "os/job_server.h"

#include <windows.h>

static HANDLE semaphore_of(const struct kiln_job_server *server)
{
    return LongToHandle((long)server->handle);
}

bool kiln_job_server_open(const char *address, struct kiln_job_server *out_server)
{
    out_server->handle = HandleToLong(OpenSemaphoreA(SYNCHRONIZE | SEMAPHORE_MODIFY_STATE, FALSE, address));
    return out_server->handle != 0;
}

void kiln_job_server_close(struct kiln_job_server *server)
{
    CloseHandle(semaphore_of(server));
}

int kiln_job_server_take(const struct kiln_job_server *server, int milliseconds)
{
    return WaitForSingleObject(semaphore_of(server), (DWORD)milliseconds) == WAIT_OBJECT_0 ? 0 : -1;
}

void kiln_job_server_give(const struct kiln_job_server *server, int token)
{
    (void)token;
    ReleaseSemaphore(semaphore_of(server), 1, NULL);
}
