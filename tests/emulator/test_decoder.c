/* The decoder against LLVM's: on random bits for every opcode, and on real programs, of which it must know all. */
#include <stdio.h>
#include <stdlib.h>

#include "amdgpu/descriptors/kernel.h"
#include "compiler/compiler.h"
#include "emulator/isa/layout.h"
#include "tests/jobs/corpus.h"
#include "tests/support/support.h"

enum { SAMPLES_PER_OPCODE = 36, SLICE_STRIDE = 23, MISMATCHES_SHOWN = 20, MAX_SETS = 32 };

/* The first GPU to have each set of instructions. */
static const struct kiln_target *sets[MAX_SETS];
static size_t set_count;

static struct corpus corpus;
static size_t piglit_count;

struct tally {
    const struct kiln_target *target;
    struct kiln_isa isa;
    size_t compared, mismatched;
    struct kiln_text report;
};

static void begin(struct tally *tally, const struct kiln_target *target)
{
    *tally = (struct tally){.target = target};
    kiln_isa_init(&tally->isa, target);
}

static bool decode(const struct tally *tally, const uint32_t *words, struct kiln_instruction out[2])
{
    return kiln_decode(&tally->isa, tally->target->generation->wave_size, words, 0, out);
}

/* LLVM spells the halves of registers only if asked to. */
static const char *llvm_features(const struct tally *tally)
{
    return tally->isa.layout->has_true16 ? "--mattr=+real-true16" : "--mattr=";
}

/* Whether LLVM names a register's low half, and how many spaces it leaves, depends on which of its tables matched. */
static struct kiln_instruction_text normalised(struct kiln_span text)
{
    struct kiln_instruction_text out = {{0}};
    const char *in = text.data;
    for (size_t i = 0, size = 0; i < text.size && size + 1 < sizeof out.text; i++) {
        if (i + 1 < text.size && in[i] == '.' && in[i + 1] == 'l')
            i++;
        else if (in[i] != ' ' || !i || in[i - 1] != ' ')
            out.text[size++] = in[i];
    }
    return out;
}

static void compare(struct tally *tally, struct kiln_span expected, const uint32_t *words, size_t size)
{
    struct kiln_instruction instruction[2];
    bool is_known = decode(tally, words, instruction);
    struct kiln_instruction_text ours =
        is_known ? kiln_instruction_text(instruction) : (struct kiln_instruction_text){"(unknown)"};
    expected = kiln_span_trim(expected);
    tally->compared++;
    bool agrees =
        is_known && instruction->size == size &&
        strcmp(normalised((struct kiln_span){ours.text, strlen(ours.text)}).text, normalised(expected).text) == 0;
    if (!agrees && tally->mismatched++ < MISMATCHES_SHOWN)
        kiln_text_printf(&tally->report, "%08x %08x %08x\n  LLVM: %.*s\n  Kiln: %s\n", words[0], words[1], words[2],
                         (int)expected.size, (const char *)expected.data, ours.text);
}

static void conclude(struct tally *tally, const char *subject)
{
    ck_assert_msg(!tally->mismatched, "%s for %s: %zu of %zu differ\n%.3500s", subject, tally->target->name,
                  tally->mismatched, tally->compared, kiln_text_string(&tally->report));
}

/* The fixed bits of a format's first word, and where its opcode lies. */
struct format {
    uint32_t bits, mask;
    struct kiln_bit_field opcode;
    struct kiln_bit_field base; /* of a flat instruction, which often has to say "none" */
};

/* Most formats insist on zeros in the fields that an opcode leaves unused. */
static void random_operands(uint64_t *seed, uint32_t words[KILN_MAX_INSTRUCTION_WORDS])
{
    const uint32_t vop3_vgpr_sources = 0x04020100;
    uint64_t choices = test_random(seed);
    for (unsigned i = 0; i < KILN_MAX_INSTRUCTION_WORDS; i++) {
        words[i] = 0;
        for (unsigned at = 0; at < 32; at += 8, choices >>= 1)
            words[i] |= choices & 1 ? (uint32_t)test_random(seed) & 0xffU << at : 0;
    }
    words[1] |= choices & 4 ? vop3_vgpr_sources : 0;
    words[1] &= (uint32_t[]){UINT32_MAX, UINT32_MAX >> 5, UINT32_MAX >> 14, UINT32_MAX >> 23}[choices & 3];
}

/* LLVM prints the unused half of a 16-bit operand's literal in several ways. */
static bool has_overlong_literal(const struct kiln_instruction *instruction)
{
    for (size_t i = 0; i < KILN_COUNT(instruction->sources); i++) {
        const struct kiln_operand *source = &instruction->sources[i];
        if (source->is_literal && kiln_type_bytes(source->type) == 2 && source->value > UINT16_MAX)
            return true;
    }
    return false;
}

/* Writes those that Kiln accepts, and gives their count. LLVM is not asked of the rest, as it crashes on some. */
static size_t write_samples(const struct tally *tally, struct format format, struct kiln_text *input)
{
    /* Some opcodes take only these: zeros, particular constants, VGPRs, or the bits that VOP3P has by default. */
    static const uint64_t plain_operands[] = {
        0, 0x80, 0xc1, 0xffff, 0x100, 1, 0x10000000000, 0x1800010000004000, 0x402010000000000, 0x8000,
        /* WMMA needs both of the last two kinds, and then takes a few modifiers. */
        0x1c02010000004000, 0x1c02010000004800, 0x7c0201000000c800, 0xbc02010000006600};
    uint64_t seed = format.bits + 1;
    size_t written = 0;
    for (uint32_t sample = 0; sample < (uint32_t)SAMPLES_PER_OPCODE << format.opcode.width; sample++) {
        uint32_t words[KILN_MAX_INSTRUCTION_WORDS] = {0};
        struct kiln_instruction instruction[2];
        if (sample % SAMPLES_PER_OPCODE < KILN_COUNT(plain_operands))
            memcpy(words, &plain_operands[sample % SAMPLES_PER_OPCODE], sizeof *plain_operands);
        else
            random_operands(&seed, words);
        if (format.base.width && sample % 4)
            words[format.base.first / 32] = kiln_with_bits(words[format.base.first / 32], format.base.first % 32,
                                                           format.base.width, tally->isa.layout->flat.no_base);
        words[0] = kiln_with_bits((words[0] & ~format.mask) | format.bits, format.opcode.first, format.opcode.width,
                                  sample / SAMPLES_PER_OPCODE);
        if (!decode(tally, words, instruction) || has_overlong_literal(instruction))
            continue;
        written++;
        for (unsigned i = 0; i < instruction->size; i++)
            kiln_text_printf(input, "%s%u", i ? "," : "[", words[i / 4] >> 8 * (i % 4) & 0xff);
        kiln_text_add(input, "]\n");
    }
    return written;
}

static size_t write_every_format(const struct tally *tally, struct kiln_text *input)
{
    static const struct format scalars[] = {{0x80000000, 0xc0000000, {23, 7}, {0}},
                                            {0xbe800000, 0xff800000, {8, 8}, {0}},
                                            {0xbf000000, 0xff800000, {16, 7}, {0}},
                                            {0xbf800000, 0xff800000, {16, 7}, {0}}};
    static const struct format vectors[] = {
        {0, 0x80000000, {25, 6}, {0}}, {0x7e000000, 0xfe000000, {9, 8}, {0}}, {0x7c000000, 0xfe000000, {17, 8}, {0}}};
    const uint32_t extensions[] = {0, 233, 249, 250}; /* none, DPP8, SDWA and DPP16 */
    const struct kiln_layout *layout = tally->isa.layout;
    const struct kiln_bit_field opcodes[] = {[KILN_FORMAT_SMEM] = layout->smem.opcode,
                                             [KILN_FORMAT_VOP3] = {16, 10},
                                             [KILN_FORMAT_VOP3P] = {16, 7},
                                             [KILN_FORMAT_VOPD] = {17, 9},
                                             [KILN_FORMAT_DS] = layout->ds.opcode,
                                             [KILN_FORMAT_FLAT] = layout->flat.opcode,
                                             [KILN_FORMAT_BUFFER] = layout->buffer.opcode,
                                             [KILN_FORMAT_IMAGE] = layout->image.opcode,
                                             [KILN_FORMAT_SAMPLE] = layout->sample.opcode};
    size_t written = 0;
    for (size_t i = 0; i < KILN_COUNT(scalars); i++)
        written += write_samples(tally, scalars[i], input);
    for (size_t i = 0; i < KILN_COUNT(vectors) * KILN_COUNT(extensions); i++) {
        struct format format = vectors[i % KILN_COUNT(vectors)];
        format.bits |= extensions[i / KILN_COUNT(vectors)];
        format.mask |= extensions[i / KILN_COUNT(vectors)] ? 0x1ff : 0;
        written += write_samples(tally, format, input);
    }
    for (uint32_t i = 0; i < KILN_COUNT(layout->formats); i++) {
        const bool is_flat = layout->formats[i] == KILN_FORMAT_FLAT;
        const struct kiln_bit_field none = {0}, segment = is_flat ? layout->flat.segment : none;
        for (uint32_t value = 0; layout->formats[i] && value < 1U << segment.width; value++) {
            struct format format = {0xc0000000 | i << 26 | value << segment.first,
                                    0xfc000000 | ((1U << segment.width) - 1) << segment.first,
                                    opcodes[layout->formats[i]], is_flat ? layout->flat.base : none};
            written += write_samples(tally, format, input);
        }
    }
    return written;
}

/* LLVM prints some encodings that no assembler gives, and has no settled way of doing so. */
static bool is_meaningless(const struct tally *tally, const char *line)
{
    bool negates_integer = strstr(line, "sext(") && !strstr(line, "_sdwa");
    return negates_integer || strstr(line, "/*") || (strstr(line, "null") && !tally->isa.layout->null) ||
           strstr(line, "<") || strstr(line, "src_pops") || strstr(line, " nv") || strstr(line, " scale_offset") ||
           strstr(line, ", vcc_lo|");
}

static void check_coverage(const struct tally *tally, const char *const *seen, size_t seen_count)
{
    for (int encoding = 0; encoding < KILN_ENCODING_COUNT; encoding++) {
        for (unsigned number = 0; number < KILN_OPCODE_LIMIT; number++) {
            const char *name = kiln_isa_find(&tally->isa, (enum kiln_encoding)encoding, number).name;
            if (name && seen[(uintptr_t)name / 32 % seen_count] != name)
                ck_abort_msg("LLVM never gave %s for %s", name, tally->target->name);
        }
    }
}

START_TEST(every_opcode_reads_as_llvm_reads_it)
{
    struct tally tally;
    struct kiln_text input = {0};
    begin(&tally, sets[_i]);
    size_t written = write_every_format(&tally, &input);
    const struct kiln_process_result *run =
        test_run(TEST_MC, "-triple=amdgcn", "-mcpu", tally.target->name, llvm_features(&tally), "-disassemble",
                 "-show-encoding", test_write("samples.txt", kiln_text_string(&input)));
    ck_assert_int_eq(run->signal, 0);
    kiln_text_finish(&input);

    static const char *seen[1 << 14];
    for (char *line = strtok(run->output, "\n"); line; line = strtok(NULL, "\n")) {
        char *comment = strstr(line, "; encoding: [");
        if (!comment || is_meaningless(&tally, line))
            continue;
        uint32_t words[KILN_MAX_INSTRUCTION_WORDS] = {0};
        size_t size = 0;
        for (char *cursor = strchr(comment, '['); *cursor != ']' && size < sizeof words; size++)
            words[size / 4] |= (uint32_t)strtoul(cursor + 1, &cursor, 16) << 8 * (size % 4);
        /* LLVM encodes a few constants again as literals, where there can be none. */
        struct kiln_instruction instruction[2];
        if (!decode(&tally, words, instruction) || has_overlong_literal(instruction))
            continue;
        compare(&tally, (struct kiln_span){line, (size_t)(comment - line)}, words, size);
        for (int i = 0; i <= instruction->has_partner; i++)
            seen[(uintptr_t)instruction[i].name / 32 % KILN_COUNT(seen)] = instruction[i].name;
    }
    check_coverage(&tally, seen, KILN_COUNT(seen));
    conclude(&tally, "random bits");
    ck_assert_msg(tally.compared > written / 2, "only %zu of %zu samples were compared", tally.compared, written);
}
END_TEST

/* A line of llvm-objdump's is "\tTEXT // ADDRESS: WORD... [<LABEL>]". */
static void compare_listing(struct tally *tally, char *listing)
{
    for (char *line = strtok(listing, "\n"); line; line = strtok(NULL, "\n")) {
        char *comment = strstr(line, "// "), *cursor = comment ? strchr(comment, ':') : NULL;
        if (!cursor)
            continue;
        uint32_t words[KILN_MAX_INSTRUCTION_WORDS] = {0};
        size_t count = 0;
        for (cursor++; count < KILN_COUNT(words) && cursor[0] == ' ' && cursor[1] != '<'; count++)
            words[count] = (uint32_t)strtoul(cursor, &cursor, 16);
        compare(tally, (struct kiln_span){line, (size_t)(comment - line)}, words, 4 * count);
    }
}

static void check_program(const struct corpus_program *program, const struct kiln_target *target)
{
    if (!(target->flags & KILN_TARGET_IMAGES) && strstr(kiln_text_string(&program->source), "image2d_t"))
        return; /* it rightly fails to build */
    struct tally tally;
    begin(&tally, target);
    char *options = corpus_option_string(program);
    struct kiln_build_request request = {.target = {.target = tally.target},
                                         .options = options,
                                         .source = {program->source.data, program->source.size},
                                         .source_path = program->path};
    struct kiln_build_result result;
    kiln_build(&request, 0, &result);
    ck_assert_msg(result.status == KILN_BUILD_OK, "%s: %.2000s", program->path, kiln_text_string(&result.log));

    const struct kiln_process_result *dump =
        test_run(TEST_OBJDUMP, "-d", llvm_features(&tally),
                 test_write_bytes("program.co", result.binary.data, result.binary.size));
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
        check_program(&corpus.programs[i], sets[i % set_count]);
    check_program(&corpus.programs[piglit_count], kiln_target_find("gfx1100"));
}
END_TEST

START_TEST(every_real_program)
{
    check_program(&corpus.programs[(size_t)_i % corpus.count], sets[(size_t)_i / corpus.count]);
}
END_TEST

static void find_sets(void)
{
    static struct kiln_isa isas[MAX_SETS];
    for (const struct kiln_target *gpu = kiln_targets; gpu < kiln_targets + kiln_target_count; gpu++) {
        kiln_isa_init(&isas[set_count], gpu);
        size_t first = 0;
        while (memcmp(&isas[first], &isas[set_count], sizeof *isas) != 0)
            first++;
        if (first == set_count && !(gpu->flags & KILN_TARGET_PROTOTYPE))
            sets[set_count++] = gpu;
    }
}

Suite *test_suite(void)
{
    if (strstr(TEST_OBJDUMP TEST_MC, "NOTFOUND"))
        test_skip("llvm-objdump-22 and llvm-mc-22");
    if (!corpus_add_piglit(&corpus))
        test_skip("piglit");
    piglit_count = corpus.count;
    if (!corpus_add_hashcat(&corpus))
        test_skip("hashcat-data");

    find_sets();
    Suite *suite = suite_create("decoder");
    TCase *quick = tcase_create("quick"), *whole = tcase_create("whole");
    tcase_add_loop_test(quick, every_opcode_reads_as_llvm_reads_it, 0, (int)set_count);
    tcase_add_test(quick, a_slice_of_real_programs);
    tcase_add_loop_test(whole, every_real_program, 0, (int)(set_count * corpus.count));
    tcase_set_timeout(quick, 300);
    tcase_set_timeout(whole, 1200);
    suite_add_tcase(suite, quick);
    suite_add_tcase(suite, whole);
    return suite;
}
