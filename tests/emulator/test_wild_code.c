/* No sequence of instructions may harm the host. This says most under the sanitizers. */
#include "emulator/bits.h"
#include "emulator/isa/instruction.h"
#include "tests/emulator/wild_code.h"
#include "tests/support/support.h"

enum { PROGRAMS = 3000, PROGRAM_WORDS = 48, REGISTER_WORDS = WILD_REGISTER_BYTES / 4 };

/* Sparse bits name low registers and small offsets, and so often reach memory that is there. */
static uint32_t sparse_bits(uint64_t *seed)
{
    uint64_t bits = test_random(seed);
    return (uint32_t)(test_random(seed) % 4 ? bits & bits >> 32 & test_random(seed) : bits);
}

static unsigned random_instruction(const struct kiln_isa *isa, unsigned wave_size, uint64_t *seed, uint32_t *words)
{
    const uint32_t format_and_opcode = 0xfffc0000;
    struct kiln_instruction instruction[2];
    do {
        words[0] = ((uint32_t)test_random(seed) & format_and_opcode) | (sparse_bits(seed) & ~format_and_opcode);
        words[0] |=
            test_random(seed) % 2 ? 0xc0000000 : 0; /* the long formats are few, and have the most to get wrong */
        for (unsigned i = 1; i < KILN_MAX_INSTRUCTION_WORDS; i++)
            words[i] = sparse_bits(seed);
    } while (!kiln_decode(isa, wave_size, words, 0, instruction));
    ck_assert_uint_lt(strlen(kiln_instruction_text(instruction).text), sizeof(struct kiln_instruction_text) - 1);
    return instruction->size / 4;
}

START_TEST(random_instructions_stay_inside_their_memory)
{
    uint64_t seed = 11;
    for (int i = 0; i < PROGRAMS; i++) {
        uint32_t words[REGISTER_WORDS + PROGRAM_WORDS + KILN_MAX_INSTRUCTION_WORDS];
        unsigned count = 0;
        for (; count < REGISTER_WORDS; count++)
            words[count] = test_random(&seed) % 2 ? 0 : sparse_bits(&seed) >> test_random(&seed) % 32;
        struct kiln_isa isa;
        words[0] ^= (uint32_t)test_random(&seed) << 16;
        kiln_isa_init(&isa, wild_target((const uint8_t *)words));
        while (count < REGISTER_WORDS + PROGRAM_WORDS)
            count += random_instruction(&isa, wild_wave_size((const uint8_t *)words), &seed, &words[count]);
        ck_assert_msg(run_wild_code((const uint8_t *)words, count * sizeof *words), "program %d escaped", i);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("wild code");
    TCase *tests = tcase_create("random");
    tcase_add_test(tests, random_instructions_stay_inside_their_memory);
    suite_add_tcase(suite, tests);
    return suite;
}
