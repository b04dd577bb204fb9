/* About a third of a small job's time goes to page faults. A runner can take them while it waits for its job. */
#pragma once

#include <stdbool.h>

/* Call first. Makes malloc use huge pages and keep what it has been given, so that touched pages stay touched. */
void kiln_tune_memory(void);
/* Touches a few more pages. False once there are none left. */
bool kiln_touch_pages(void);
/* After a job: lets later runners know which pages to copy ahead of theirs. */
void kiln_note_written_pages(void);

/* In the supervisor: has a short-lived child gather the pages of the worker's file into huge ones. */
void kiln_gather_code(void);
/* In the supervisor: unmaps the code that it has run, most of which only its children will need again. */
void kiln_release_code(void);
