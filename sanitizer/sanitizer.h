/*
 * Watches emulated kernels for mistakes, and counts what they do. This is all that the backend sees of it. A build
 * without the sanitizer has absent.c in its place.
 */
#pragma once

#include "backends/backend.h"
#include "emulator/emulator.h"

struct kiln_watched_buffer;

/* Whether the settings ask for any detector. The answer never changes, and the rest may be called only if it is yes. */
bool kiln_sanitizer_start(void);
void kiln_sanitizer_stop(void);
/* Those that the detectors want a build to leave: see amdgpu/clues.h. */
unsigned kiln_sanitizer_clues(void);

enum kiln_buffer_role {
    KILN_BUFFER_PLAIN,    /* the host reaches it only by commands, which kiln_sanitizer_note_move() tells of */
    KILN_BUFFER_OPEN,     /* SVM, or the application's own memory: the host may write it unseen */
    KILN_BUFFER_PROGRAM,  /* code, constants and program-scope variables */
    KILN_BUFFER_INTERNAL, /* a launch's packet and arguments */
};

/* For `mapping->watched`. NULL if memory ran out. */
struct kiln_watched_buffer *kiln_sanitizer_add_buffer(const struct kiln_emu_mapping *mapping,
                                                      enum kiln_buffer_role role);
void kiln_sanitizer_remove_buffer(struct kiln_watched_buffer *buffer);

/* The host is about to copy bytes. A NULL buffer is the host's own memory, or the pattern of a fill. */
struct kiln_buffer_move {
    struct kiln_watched_buffer *to, *from;
    size_t to_offset, from_offset, size;
};
void kiln_sanitizer_note_move(const struct kiln_buffer_move *move);

/* As the backend's hook of that name. */
void kiln_sanitizer_note_hazard(const char *kernel, const char *message);

/* kiln_emu_launch(), watched. `request` is `launch` as the emulator takes it. */
bool kiln_sanitizer_launch(struct kiln_emu *emu, const struct kiln_launch *launch, struct kiln_emu_launch request,
                           struct kiln_emu_fault *out_fault);
