/* What the printers of scalar, vector and memory instructions share. Fault reports use them, so none allocates. */
#pragma once

#include "base/macros.h"
#include "emulator/isa/layout.h"

struct kiln_printer {
    const struct kiln_instruction *instruction;
    struct kiln_instruction_text out;
    unsigned operand_count;
};

KILN_PRINTF(2) void kiln_put(struct kiln_printer *printer, const char *format, ...);
void kiln_put_flag(struct kiln_printer *printer, bool is_set, const char *name);
/* "name:offset", unless it is 0. */
void kiln_put_offset(struct kiln_printer *printer, const char *name, int32_t offset);

/* The space or comma before an operand. */
void kiln_next_operand(struct kiln_printer *printer);
/* These differ only for an absent operand, which the first leaves out. */
void kiln_put_operand(struct kiln_printer *printer, const struct kiln_operand *operand);
void kiln_put_operand_or_off(struct kiln_printer *printer, const struct kiln_operand *operand);

/* Each puts what follows the mnemonic. */
void kiln_put_scalar(struct kiln_printer *printer);
void kiln_put_vector(struct kiln_printer *printer);
void kiln_put_scalar_memory(struct kiln_printer *printer);
void kiln_put_data_share(struct kiln_printer *printer);
void kiln_put_vector_memory(struct kiln_printer *printer);
void kiln_put_policy(struct kiln_printer *printer);
/* With the mnemonic, which scales change. */
void kiln_put_matrix(struct kiln_printer *printer);
