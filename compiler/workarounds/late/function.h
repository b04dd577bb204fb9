/* The instructions of one function, read from IR text as LLVM prints it. All spans point into that text. */
#pragma once

#include "compiler/ir.h"

struct kiln_instruction {
    struct kiln_span line;     /* without its indentation and end */
    struct kiln_span result;   /* empty if there is none */
    struct kiln_span opcode;   /* "call" for a tail call too */
    struct kiln_span operands; /* all that follows the opcode and its flags */
    unsigned block;            /* counted from 0 */
    bool ignores_zero_signs;
    /* For the repair that is running. */
    bool marked;
    unsigned uses;
    struct kiln_span note;
};

struct kiln_function {
    struct kiln_instruction *instructions; /* one for each line, labels too */
    struct kiln_instruction **by_result;
    size_t count;
};

struct kiln_type {
    struct kiln_span text, element;
    unsigned lanes; /* 0 for a scalar */
    unsigned bits;  /* of an element; 0 unless that is a number */
    bool is_float;
};

struct kiln_operand {
    struct kiln_type type;
    struct kiln_span value;
    bool keeps_high_word; /* when it is hidden */
};

struct kiln_type kiln_type_read(struct kiln_span text);
struct kiln_instruction kiln_instruction_read(struct kiln_span line);
/* `opcodes` are separated by spaces. False for NULL, which stands for an argument or a constant. */
bool kiln_instruction_is(const struct kiln_instruction *instruction, const char *opcodes);
/* For arithmetic, whose operands have the first one's type, and for vector instructions, which name each. */
struct kiln_operand kiln_instruction_operand(const struct kiln_instruction *instruction, unsigned index);
/* Whether the callee's name begins with `prefix`. If so, `out_arguments` is what lies between the parentheses. */
bool kiln_instruction_calls(const struct kiln_instruction *instruction, const char *prefix,
                            struct kiln_span *out_arguments);
/* Takes the next of a call's arguments, which must be a number or a vector. */
struct kiln_operand kiln_take_argument(struct kiln_span *rest);

/* A phi's operands are its type, and then a list of [ value, block ]. These take them in turn. */
struct kiln_span kiln_phi_take_type(struct kiln_span *rest);
bool kiln_phi_take_value(struct kiln_span *rest, struct kiln_span *out_value, struct kiln_span *out_block);

/* False if memory runs out. */
bool kiln_function_init(struct kiln_function *function, struct kiln_span body);
void kiln_function_finish(struct kiln_function *function);
/* NULL for an argument or a constant. */
struct kiln_instruction *kiln_function_definition(const struct kiln_function *function, struct kiln_span value);
/* The same for an instruction's operand. */
struct kiln_instruction *kiln_function_source(const struct kiln_function *function,
                                              const struct kiln_instruction *instruction, unsigned operand);

/* False unless it is a decimal integer. A negative one wraps. */
bool kiln_literal_read(struct kiln_span word, unsigned long long *out_value);
