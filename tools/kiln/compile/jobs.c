/* Under `make -j`, the builds beyond the first take their turns among make's own jobs. */
#include <stdlib.h>
#include <string.h>

#include "os/environment.h"
#include "os/job_server.h"
#include "tools/kiln/compile/unit.h"

#define OPTION "--jobserver-auth="

/* The last one counts. The caller frees it; NULL if there is none. */
static char *server_address(void)
{
    const char *flags = kiln_environment_get("MAKEFLAGS");
    char *address = NULL;
    for (struct kiln_span word; flags && kiln_next_item(&flags, " ", &word);) {
        if (kiln_starts_with(word.data, OPTION)) {
            free(address);
            address = cli_need(kiln_span_copy(kiln_span_after(word, strlen(OPTION))));
        }
    }
    return address;
}

void compile_build_all(const struct compile_request *request, struct kiln_build_batch batch)
{
    char *address = server_address();
    struct kiln_job_server server;
    batch.jobs = request->jobs;
    if (address && kiln_job_server_open(address, &server))
        batch.server = &server;
    else if (address && !request->jobs)
        batch.jobs = 1; /* make shares its server only with a recipe that begins with + */
    kiln_build_all(&batch);
    if (batch.server)
        kiln_job_server_close(&server);
    free(address);
}
