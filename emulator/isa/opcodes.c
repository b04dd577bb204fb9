#include <string.h>

#include "base/macros.h"
#include "emulator/isa/layout.h"

enum {
#define OP(kind, mnemonic, ...) ROW_##mnemonic,
#include "emulator/isa/instructions.def"
#undef OP
};

#define PADDED_TYPES(d, a, b, c, ...) .result = KILN_##d, .sources = {KILN_##a, KILN_##b, KILN_##c}
#define TYPES(...) PADDED_TYPES(__VA_ARGS__, NO, NO, NO, NO)

static const struct kiln_opcode rows[] = {
#define OP(kind, mnemonic, what, types, ...)                                                                           \
    {.operation = KILN_OP_##what, .encoding = KILN_##kind, TYPES types, __VA_ARGS__},
#include "emulator/isa/instructions.def"
#undef OP
};

#define GPUS(...) static const char gpus[] = #__VA_ARGS__ ",";
#define NUMBERS(...)
#include "emulator/isa/numbers.def"
#undef GPUS
#undef NUMBERS

enum { MAX_GPUS = 14, _ = -1 };

static const struct {
    char name[39];
    enum kiln_encoding encoding;
    uint16_t row;
    int16_t numbers[MAX_GPUS];
} spellings[] = {
#define GPUS(...)
#define NUMBERS(kind, mnemonic, row, ...) {#mnemonic, KILN_##kind, ROW_##row, {__VA_ARGS__}},
#include "emulator/isa/numbers.def"
};

/* -1 unless numbers.def has a column for that very GPU. */
static int column_of(const char *gpu)
{
    const char *wanted = gpu ? gpu + strlen("gfx") : "", *name = gpus;
    for (int column = 0; *name; column++) {
        size_t size = strcspn(name, ",");
        if (size == strlen(wanted) && memcmp(name, wanted, size) == 0)
            return column;
        name += size + strspn(name + size, ", ");
    }
    return -1;
}

void kiln_isa_init(struct kiln_isa *isa, const struct kiln_target *target)
{
    int column = column_of(target->instructions ? target->instructions : target->generation->instructions);
    *isa = (struct kiln_isa){.layout = kiln_layout_of(target->generation)};
    for (size_t i = 0; i < KILN_COUNT(spellings) && column >= 0; i++) {
        if (spellings[i].numbers[column] != _)
            isa->places[spellings[i].encoding][spellings[i].numbers[column]] = (uint16_t)(i + 1);
    }
}

struct kiln_mnemonic kiln_isa_find(const struct kiln_isa *isa, enum kiln_encoding encoding, unsigned number)
{
    unsigned place = number < KILN_OPCODE_LIMIT ? isa->places[encoding][number] : 0;
    if (!place)
        return (struct kiln_mnemonic){0};
    return (struct kiln_mnemonic){spellings[place - 1].name, &rows[spellings[place - 1].row]};
}
