/* Follows faults through the commands that meet them, to the calls that must fail. All need the scheduler's lock. */
#pragma once

#include "runtime/queue/queue.h"

/* Call it as a command ends, while it still holds its memory. Gives the error with which its event must end. */
cl_int kiln_damage_trace(struct kiln_command *command, cl_int error);
/* A command will not run because `cause`, in its wait list, has failed. */
void kiln_damage_inherit(struct kiln_event *event, const struct kiln_event *cause);

/* The application is about to learn how the event ended. */
void kiln_damage_disclose(struct kiln_event *event);
/* The error that a wait for one command of the queue must give even if that command went well, or 0. */
cl_int kiln_damage_tell_owed(struct kiln_queue *queue);
/* The error that clFinish must give, or 0. */
cl_int kiln_damage_tell_all(struct kiln_queue *queue);
