/* The arithmetic of a vector instruction, in three stages. They apply its modifiers and the wave's mode. */
#pragma once

#include "emulator/translate/builder.h"

/* From a source's bits to the 32-bit or 64-bit number that the operation sees. */
struct kiln_value kiln_widen_source(struct kiln_builder *builder, struct kiln_value value,
                                    const struct kiln_operand *operand);
/* The step that does all three stages at once on the bits of halves, or NOTHING. */
enum kiln_operation kiln_half_operation(const struct kiln_builder *builder, const struct kiln_instruction *instruction);
/* The operation proper, for a result of `type`. It may rearrange `sources`. */
struct kiln_value kiln_operate(struct kiln_builder *builder, const struct kiln_instruction *instruction,
                               enum kiln_type type, struct kiln_value sources[3]);
/* From the operation's result to the bits of `type`. Those above a 16-bit integer are left unspecified. */
struct kiln_value kiln_narrow_result(struct kiln_builder *builder, const struct kiln_instruction *instruction,
                                     enum kiln_type type, struct kiln_value value);
