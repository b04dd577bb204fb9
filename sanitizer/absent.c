/* For a build without the sanitizer. */
#include <stdio.h>

#include "sanitizer/kinds.h"
#include "sanitizer/sanitizer.h"

bool kiln_sanitizer_start(void)
{
    if (kiln_sanitizer_kinds())
        fputs("kiln: KILN_SANITIZE is set, but this build has no sanitizer. Nothing is checked.\n", stderr);
    return false;
}

void kiln_sanitizer_stop(void)
{
}

unsigned kiln_sanitizer_clues(void)
{
    return 0;
}

struct kiln_watched_buffer *kiln_sanitizer_add_buffer(const struct kiln_emu_mapping *mapping,
                                                      enum kiln_buffer_role role)
{
    (void)mapping, (void)role;
    return NULL;
}

void kiln_sanitizer_remove_buffer(struct kiln_watched_buffer *buffer)
{
    (void)buffer;
}

void kiln_sanitizer_note_move(const struct kiln_buffer_move *move)
{
    (void)move;
}

void kiln_sanitizer_note_hazard(const char *kernel, const char *message)
{
    (void)kernel, (void)message;
}

bool kiln_sanitizer_launch(struct kiln_emu *emu, const struct kiln_launch *launch, struct kiln_emu_launch request,
                           struct kiln_emu_fault *out_fault)
{
    (void)launch;
    return kiln_emu_launch(emu, &request, out_fault);
}
