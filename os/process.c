#include "os/process.h"

#include <stdlib.h>

void kiln_process_result_finish(struct kiln_process_result *result)
{
    free(result->output);
    free(result->errors);
    result->output = result->errors = NULL;
}
