/* The decoder against LLVM's: on random bits for every opcode, and on real programs, of which it must know all. */
#include <stdio.h>
#include <stdlib.h>

#include "compiler/compiler.h"
#include "emulator/isa/instruction.h"
#include "tests/jobs/corpus.h"
#include "tests/support/support.h"

static const char *const target_names[] = {"gfx906", "gfx900"};
enum { SAMPLES_PER_OPCODE = 96, SLICE_STRIDE = 23, MISMATCHES_SHOWN = 20 };

static struct corpus corpus;
static size_t piglit_count;

struct tally {
    const struct kiln_target *target;
    size_t compared, mismatched;
    struct kiln_text report;
};

/* Gives the opcode, or NULL and a mismatch if the decoder does not know it. */
static const struct kiln_opcode *compare(struct tally *tally, struct kiln_span expected, const uint32_t words[2],
                                         size_t size)
{
    struct kiln_instruction instruction;
    bool is_known = kiln_gfx9_decode(tally->target, words, 0, &instruction);
    struct kiln_instruction_text ours =
        is_known ? kiln_instruction_text(&instruction) : (struct kiln_instruction_text){"(unknown)"};
    expected = kiln_span_trim(expected);
    tally->compared++;
    bool agrees = is_known && instruction.size == size && strlen(ours.text) == expected.size &&
                  memcmp(ours.text, expected.data, expected.size) == 0;
    if (!agrees && tally->mismatched++ < MISMATCHES_SHOWN)
        kiln_text_printf(&tally->report, "%08x %08x\n  LLVM: %.*s\n  Kiln: %s\n", words[0], words[1],
                         (int)expected.size, (const char *)expected.data, ours.text);
    return is_known ? instruction.opcode : NULL;
}

static void conclude(struct tally *tally, const char *subject)
{
    ck_assert_msg(!tally->mismatched, "%s for %s: %zu of %zu differ\n%.3500s", subject, tally->target->name,
                  tally->mismatched, tally->compared, kiln_text_string(&tally->report));
}

/* Why random samples were not compared. */
struct fates {
    size_t refused;     /* by Kiln. LLVM is not asked, since it crashes on some reserved values. */
    size_t invalid;     /* to LLVM alone */
    size_t meaningless; /* see is_meaningless() */
    size_t misencoded;  /* by LLVM, which turns a float constant for a 16-bit integer into a literal that cannot be */
};

static const struct fates known_fates[KILN_COUNT(target_names)] = {{138088, 36767, 371, 14}, {139404, 36548, 368, 14}};

/* Returns how many it wrote. */
static size_t write_samples(const struct kiln_target *target, struct kiln_text *input, struct fates *fates)
{
    /* The fixed bits of each format, and where its opcode lies. VOP2, VOP1 and VOPC also come as SDWA and DPP. */
    static const struct {
        uint32_t bits, mask;
        unsigned position, count;
    } formats[] = {
        {0x80000000, 0xff800000, 23, 64},  {0xb0000000, 0xff800000, 23, 29},  {0xbe800000, 0xff80ff00, 8, 64},
        {0xbf000000, 0xffff0000, 16, 32},  {0xbf800000, 0xffff0000, 16, 32},  {0xc0000000, 0xfffc0000, 18, 64},
        {0x00000000, 0xfe000000, 25, 62},  {0x7e000000, 0xfe01fe00, 9, 96},   {0x7c000000, 0xfffe0000, 17, 256},
        {0x000000f9, 0xfe0001ff, 25, 62},  {0x7e0000f9, 0xfe01ffff, 9, 96},   {0x7c0000f9, 0xfffe01ff, 17, 256},
        {0x000000fa, 0xfe0001ff, 25, 62},  {0x7e0000fa, 0xfe01ffff, 9, 96},   {0xd0000000, 0xffff0000, 16, 944},
        {0xd8000000, 0xffff0000, 17, 256}, {0xdc000000, 0xfffce000, 18, 112}, {0xdc004000, 0xfffce000, 18, 40},
        {0xdc008000, 0xfffce000, 18, 112}, {0xe0000000, 0xfffd0000, 18, 112}, {0xf0000000, 0xfdff0000, 18, 40},
    };
    const uint64_t vop3_vgpr_sources = UINT64_C(0x04020100) << 32;
    uint64_t seed = 1;
    size_t written = 0;
    for (size_t i = 0; i < KILN_COUNT(formats); i++) {
        for (unsigned sample = 0; sample < formats[i].count * SAMPLES_PER_OPCODE; sample++) {
            /* Most formats insist on zeros in the fields that an opcode leaves unused. */
            uint64_t bits = test_random(&seed), kept = test_random(&seed);
            for (unsigned at = 0; at < 64; at += 8)
                bits &= kept >> at & 1 ? UINT64_MAX : ~(UINT64_C(0xff) << at);
            bits |= kept & 8 ? vop3_vgpr_sources : 0;
            bits &= (uint64_t[]){UINT64_MAX, UINT64_MAX >> 5, UINT64_MAX >> 14, UINT64_MAX >> 23}[kept >> 1 & 3];
            bits &= ~(uint64_t)formats[i].mask;
            bits |= formats[i].bits | sample / SAMPLES_PER_OPCODE << formats[i].position;
            struct kiln_instruction instruction;
            if (!kiln_gfx9_decode(target, (uint32_t[]){(uint32_t)bits, (uint32_t)(bits >> 32)}, 0, &instruction)) {
                fates->refused++;
                continue;
            }
            written++;
            for (unsigned at = 0; at < 8U * instruction.size; at += 8)
                kiln_text_printf(input, "%s%u", at ? "," : "[", (unsigned)(bits >> at & 0xff));
            kiln_text_add(input, "]\n");
        }
    }
    return written;
}

/* LLVM prints some encodings that no assembler gives, and has no settled way of doing so. */
static bool is_meaningless(const char *line)
{
    bool negates_integer = strstr(line, "sext(") && !strstr(line, "_sdwa");
    return negates_integer || strstr(line, "/*") || strstr(line, "null") || strstr(line, "<") ||
           strstr(line, "src_pops");
}

START_TEST(every_opcode_reads_as_llvm_reads_it)
{
    struct tally tally = {.target = kiln_target_find(target_names[_i])};
    struct kiln_text input = {0};
    struct fates fates = {0};
    size_t written = write_samples(tally.target, &input, &fates);
    const struct kiln_process_result *run =
        test_run(TEST_MC, "-triple=amdgcn", "-mcpu", tally.target->name, "-disassemble", "-show-encoding",
                 test_write("samples.txt", kiln_text_string(&input)));
    ck_assert_int_eq(run->signal, 0);
    kiln_text_finish(&input);

    static const struct kiln_opcode *seen[1 << 14];
    for (char *line = strtok(run->output, "\n"); line; line = strtok(NULL, "\n")) {
        char *comment = strstr(line, "; encoding: [");
        if (!comment)
            continue;
        if (is_meaningless(line)) {
            fates.meaningless++;
            continue;
        }
        uint32_t words[2] = {0};
        size_t size = 0;
        for (char *cursor = strchr(comment, '['); *cursor != ']' && size < sizeof words; size++)
            words[size / 4] |= (uint32_t)strtoul(cursor + 1, &cursor, 16) << 8 * (size % 4);
        if (!kiln_gfx9_decode(tally.target, words, 0, &(struct kiln_instruction){0})) {
            fates.misencoded++;
            continue;
        }
        const struct kiln_opcode *opcode =
            compare(&tally, (struct kiln_span){line, (size_t)(comment - line)}, words, size);
        seen[(uintptr_t)opcode / sizeof *opcode % KILN_COUNT(seen)] = opcode;
    }
    conclude(&tally, "random bits");

    /* The samples are seeded, so one more that goes uncompared is a change in the decoder. */
    fates.invalid = written - tally.compared - fates.meaningless - fates.misencoded;
    ck_assert_msg(memcmp(&fates, &known_fates[_i], sizeof fates) == 0,
                  "%zu compared; but %zu refused, %zu invalid, %zu meaningless and %zu misencoded are not known_fates",
                  tally.compared, fates.refused, fates.invalid, fates.meaningless, fates.misencoded);

    for (int encoding = KILN_SOP2; encoding <= KILN_MIMG; encoding++) {
        for (unsigned number = 0; number < 1024; number++) {
            const struct kiln_opcode *opcode = kiln_gfx9_opcode(tally.target, (enum kiln_encoding)encoding, number);
            if (opcode && seen[(uintptr_t)opcode / sizeof *opcode % KILN_COUNT(seen)] != opcode)
                ck_abort_msg("LLVM never gave %s", opcode->name);
        }
    }
}
END_TEST

/* A line of llvm-objdump's is "\tTEXT // ADDRESS: WORD [WORD] [<LABEL>]". */
static void compare_listing(struct tally *tally, char *listing)
{
    for (char *line = strtok(listing, "\n"); line; line = strtok(NULL, "\n")) {
        char *comment = strstr(line, "// "), *cursor = comment ? strchr(comment, ':') : NULL;
        if (!cursor)
            continue;
        uint32_t words[2] = {0};
        size_t count = 0;
        for (cursor++; count < 2 && cursor[0] == ' ' && cursor[1] != '<'; count++)
            words[count] = (uint32_t)strtoul(cursor, &cursor, 16);
        compare(tally, (struct kiln_span){line, (size_t)(comment - line)}, words, 4 * count);
    }
}

static void check_program(const struct corpus_program *program, const char *target_name)
{
    struct tally tally = {.target = kiln_target_find(target_name)};
    char *options = corpus_option_string(program);
    struct kiln_build_request request = {.target = {.target = tally.target},
                                         .options = options,
                                         .source = {program->source.data, program->source.size},
                                         .source_path = program->path};
    struct kiln_build_result result;
    kiln_build(&request, 0, &result);
    ck_assert_msg(result.status == KILN_BUILD_OK, "%s: %.2000s", program->path, kiln_text_string(&result.log));

    const struct kiln_process_result *dump =
        test_run(TEST_OBJDUMP, "-d", test_write_bytes("program.co", result.binary.data, result.binary.size));
    ck_assert_int_eq(dump->exit_code, 0);
    bool has_code = strstr(dump->output, "s_endpgm");
    compare_listing(&tally, dump->output);
    conclude(&tally, program->path);
    ck_assert(tally.compared || !has_code);
    kiln_build_result_finish(&result);
    free(options);
}

START_TEST(a_slice_of_real_programs)
{
    for (size_t i = 0; i < piglit_count; i += SLICE_STRIDE)
        check_program(&corpus.programs[i], target_names[i % 2]);
    check_program(&corpus.programs[piglit_count], target_names[0]);
}
END_TEST

START_TEST(every_real_program)
{
    check_program(&corpus.programs[(size_t)_i % corpus.count], target_names[(size_t)_i / corpus.count]);
}
END_TEST

Suite *test_suite(void)
{
    if (strstr(TEST_OBJDUMP TEST_MC, "NOTFOUND"))
        test_skip("llvm-objdump-19 and llvm-mc-19");
    if (!corpus_add_piglit(&corpus))
        test_skip("piglit");
    piglit_count = corpus.count;
    if (!corpus_add_hashcat(&corpus))
        test_skip("hashcat-data");

    Suite *suite = suite_create("decoder");
    TCase *quick = tcase_create("quick"), *whole = tcase_create("whole");
    tcase_add_loop_test(quick, every_opcode_reads_as_llvm_reads_it, 0, KILN_COUNT(target_names));
    tcase_add_test(quick, a_slice_of_real_programs);
    tcase_add_loop_test(whole, every_real_program, 0, (int)(KILN_COUNT(target_names) * corpus.count));
    tcase_set_timeout(whole, 1200);
    suite_add_tcase(suite, quick);
    suite_add_tcase(suite, whole);
    return suite;
}
