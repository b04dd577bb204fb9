/* All that Kiln does because a release of clang or of the device libraries would fail, or compute a wrong value. */
#pragma once

#include "compiler/module.h"
#include "compiler/options/options.h"
#include "compiler/toolchain/toolchain.h"

/* The end of a range of releases that is still open. */
#define NEWEST 1000

/* prelude.c */

/* Whether this clang lacks AMD's media operations, so that a prelude has to declare them. */
bool kiln_lacks_media_ops(const struct kiln_clang *clang);
/* With `own_names`, the prelude declares the media operations that are not in that set. */
void kiln_write_prelude(const struct kiln_target *target, const struct kiln_strings *own_names, struct kiln_text *text);
bool kiln_is_media_op(struct kiln_span name);

/* What the prelude's marks tell of a source. */
#define KILN_MARK_EXTERN "kiln-extern"
#define KILN_MARK_ASKS_FOR_FILES "kiln-asks"
bool kiln_module_has_mark(const struct kiln_module *module, const char *mark);
/* Whether the # operator has made a string of a mark, where the program meant its own word. */
bool kiln_module_quotes_mark(const struct kiln_module *module);
/* Clang warns of the pragma for an extension that came after the language, though the device has it. */
bool kiln_enables_later_extension(const char *preprocessed, unsigned language);

/* repairs.c */

void kiln_add_switches(const struct kiln_clang *clang, struct kiln_strings *arguments);
/*
 * The coalescer can join vectors of 16 longs into more scalar registers than there are, and the build then fails. Code
 * is much worse without it, so this is only for a second try.
 */
#define KILN_SWITCH_OF_LAST_RESORT "-join-liveintervals=0"

/* Whether the source may have had this function only as `inline`. */
bool kiln_is_shared_definition(const struct kiln_module *module, const struct kiln_global *global);
/* Lets units link that each have a copy of an `inline` function. `strict` is the same source under C99's rules. */
void kiln_repair_inline(struct kiln_module *module, const struct kiln_module *strict);
/* What any module needs. */
void kiln_repair_unit(struct kiln_module *module, const struct kiln_toolchain *toolchain);
/* What a whole program needs besides. If it cannot be built, `log` gains an error. */
void kiln_repair_program(struct kiln_module *module, const struct kiln_toolchain *toolchain,
                         const struct kiln_target *target, const struct kiln_code_settings *code,
                         struct kiln_text *log);
/* Whether the back end, given the module unrepaired, would fail only for faults of the program. */
bool kiln_back_end_takes(const struct kiln_module *module);
bool kiln_mangles_differently(const struct kiln_toolchain *toolchain);

/* barriers.c */

/* Who must see the stores: a group, those to local memory alone or all; or the device and beyond. */
enum kiln_reach { KILN_REACH_LDS, KILN_REACH_GROUP, KILN_REACH_DEVICE };
/* Assembly, as LLVM's text quotes it. */
const char *kiln_waits_for_release(const struct kiln_generation *generation, enum kiln_reach reach);
/* It puts a line of its own before each such call, so no repair that reads calls may follow. */
void kiln_seal_barriers(struct kiln_module *module, const struct kiln_generation *generation);

/* overflow.c */

/* It adds a line of its own after each conversion. */
void kiln_let_halves_overflow(struct kiln_module *module);

/* blocks.c */

void kiln_tie_blocks(struct kiln_module *module);

/* waves.c */

/* Changes what the steps after the front end are given, and with that takes the module off the direct route. */
void kiln_suit_options_to_waves(struct kiln_module *module, const struct kiln_clang *clang,
                                struct kiln_options *options);

/* cxx.c */

/* All releases: clang takes C++ for OpenCL C 1.2 here, and assumes whole work-groups. */
void kiln_allow_partial_groups(struct kiln_module *module, const struct kiln_code_settings *code);
/* For a compiled object. Clang lists an inline or a template's object with a pointer that LLVM cannot read back. */
void kiln_respell_constructors(struct kiln_module *module);
/* Calls the constructors of program-scope objects from one kernel, of the kind that runtimes run after loading. */
void kiln_gather_constructors(struct kiln_module *module);

/* pieces.c */

/* Lets a grid that is too large for one launch run in pieces, unless the program could tell. */
void kiln_prepare_for_pieces(struct kiln_module *module, uint32_t object_version);

/* builtins.c */

extern const char kiln_builtins[]; /* builtins.cl, pipes.cl and enqueue.cl */
/* Whether it calls a built-in whose name begins with one of those words. */
bool kiln_module_uses(const struct kiln_module *module, const char *beginnings);
/* Gives a -D for each section of builtins.cl that the module needs. */
void kiln_choose_builtins(const struct kiln_module *module, const struct kiln_device_libs *libs,
                          struct kiln_strings *out_defines);
