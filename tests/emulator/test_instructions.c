/*
 * Runs the files under cases/, each on the GPU that it is named after, or else on gfx906. A line is
 *
 *     INSTRUCTION [| INSTRUCTION]... : INPUT... -> NAME=VALUE...
 *
 * Up to three inputs arrive in s[4:5], s[6:7] and s[8:9], and in v[0:1], v[2:3] and v[4:5] of every lane. A number
 * that ends in h, f or d is a half, float or double; in hexadecimal it needs an exponent. The names are `v` for v[6:7],
 * which starts as 0xdeadbeef; `s` for s[10:11], which starts as 0; `vcc` for each lane's bit of it; and `scc`. v8 is
 * 16 times the lane's number, and s[2:3] the address of zeroed memory.
 */
#include <CL/cl_half.h>
#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "tests/emulator/machine.h"

enum { CASE_BYTES = 512, MAX_CASES = 512, FIRST_INPUT_SGPR = 4, MEMORY_OFFSET = 4096 };
#define UNTOUCHED 0xdeadbeef

static glob_t files;

struct outcome {
    uint64_t s, v;
    uint32_t vcc, scc, unused[2];
};

static const char macros[] =
    ".macro flush_denormals\n s_setreg_imm32_b32 hwreg(1, 4, 4), 0\n .endm\n"
    ".macro round direction\n s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 4), 5 * \\direction\n .endm\n"
    ".macro no_ieee\n s_setreg_imm32_b32 hwreg(HW_REG_MODE, 9, 1), 0\n .endm\n"
    ".macro saturate\n s_setreg_imm32_b32 hwreg(1, 23, 1), 1\n .endm\n"
    ".macro set_scc\n s_cmp_eq_u32 0, 0\n .endm\n"
    /* For a matrix instruction: in all lanes, v[16:23] get the first input, v[24:31] the second, v[32:39] the third. */
    ".macro fill\n s_mov_b64 exec, -1\n .irp i,16,18,20,22\n .irp j,0,1,2\n v_mov_b32 v[\\i+8*\\j], s[4+2*\\j]\n"
    "v_mov_b32 v[\\i+8*\\j+1], s[5+2*\\j]\n .endr\n .endr\n s_mov_b64 exec, s[12:13]\n .endm\n"
    ".set up, 1\n .set down, 2\n .set to_zero, 3\n";

/* s[12:13] has the lanes to run on, and s14 the number of a wave's last. */
static const char prologue[] =
    ".p2align 9\n v_lshlrev_b32 v9, 5, v0\n v_and_b32 v0, s14, v0\n v_lshlrev_b32 v8, 4, v0\n"
    "v_mov_b32 v0, s4\n v_mov_b32 v1, s5\n v_mov_b32 v2, s6\n v_mov_b32 v3, s7\n"
    "v_mov_b32 v4, s8\n v_mov_b32 v5, s9\n v_mov_b32 v6, 0xdeadbeef\n v_mov_b32 v7, 0\n"
    "s_mov_b64 vcc, 0\n s_mov_b64 exec, s[12:13]\n";
/* In instructions that every GPU has. The macro `report` takes the name of VCC. */
static const char epilogue[] = ".macro report vcc\n s_mov_b64 exec, -1\n v_cndmask_b32 v0, 0, 1, \\vcc\n s_cselect_b32 "
                               "s20, 1, 0\n v_mov_b32 v1, s20\n"
                               "v_mov_b32 v2, s10\n v_mov_b32 v3, s11\n v_mov_b32 v4, v6\n v_mov_b32 v5, v7\n"
                               "v_mad_u64_u32 v[14:15], \\vcc, v9, 1, s[0:1]\n flat_store_dwordx4 v[14:15], v[2:5]\n"
                               "v_or_b32 v14, 16, v14\n flat_store_dwordx2 v[14:15], v[0:1]\n s_endpgm\n .endm\n";

static uint64_t read_value(char **cursor)
{
    char *integer_end, *real_end;
    uint64_t integer = strtoull(*cursor, &integer_end, 0);
    double real = strtod(*cursor, &real_end);
    if (!*real_end || !strchr("hfd", *real_end)) {
        *cursor = integer_end;
        return integer;
    }
    *cursor = real_end + 1;
    if (*real_end == 'h')
        return cl_half_from_double(real, CL_HALF_RTE);
    return *real_end == 'f' ? kiln_f32_bits((float)real) : kiln_f64_bits(real);
}

static void check_outcome(const char *line, char *expectations, unsigned lane, bool is_active,
                          const struct outcome *outcome)
{
    for (char *equals; (equals = strchr(expectations, '='));) {
        struct kiln_span name = kiln_span_trim((struct kiln_span){expectations, (size_t)(equals - expectations)});
        expectations = equals + 1;
        uint64_t expected = read_value(&expectations), actual = outcome->s;
        if (kiln_span_is(name, "v")) {
            actual = outcome->v;
            expected = is_active ? expected : UNTOUCHED;
        } else if (kiln_span_is(name, "vcc")) {
            actual = outcome->vcc;
            expected = is_active ? expected : 0;
        } else if (kiln_span_is(name, "scc")) {
            actual = outcome->scc;
        } else if (!kiln_span_is(name, "s")) {
            ck_abort_msg("%s\nthere is no %.*s", line, (int)name.size, (const char *)name.data);
        }
        if (actual != expected)
            ck_abort_msg("%s\nlane %u has %.*s=0x%" PRIx64 ", not 0x%" PRIx64, line, lane, (int)name.size,
                         (const char *)name.data, actual, expected);
    }
}

static void run_case(struct machine *machine, size_t index, char *line, uint64_t lanes, unsigned wave_count)
{
    unsigned width = machine->dispatch.is_wave32 ? 32 : 64;
    uint64_t registers[8] = {DATA_ADDRESS, DATA_ADDRESS + MEMORY_OFFSET, [6] = lanes, width - 1};
    char *cursor = strstr(line, " : ") + 2, *arrow = strstr(line, " -> ");
    ck_assert_msg(arrow && strchr(arrow, '='), "nothing is expected of %s", line);
    for (unsigned i = 0; i < 3 && cursor < arrow; i++)
        registers[FIRST_INPUT_SGPR / 2 + i] = read_value(&cursor);
    memcpy(machine->dispatch.user_sgprs, registers, sizeof registers);
    memset(machine->data, 0, DATA_WORDS * sizeof *machine->data);
    machine->dispatch.entry = CODE_ADDRESS + index * CASE_BYTES;
    machine->dispatch.group_size[0] = wave_count * width;
    machine_run(machine);
    for (unsigned lane = 0; lane < machine->dispatch.group_size[0]; lane++)
        check_outcome(line, arrow + 4, lane, lanes >> lane % width & 1, (const struct outcome *)machine->data + lane);
}

START_TEST(cases_give_what_the_manual_says)
{
    const char *name = files.gl_pathv[_i] + strlen(CASE_FOLDER);
    const char *target = kiln_starts_with(name, "gfx") ? test_format("%.*s", (int)strcspn(name, "."), name) : "gfx906";
    char *text = strdup(test_read(files.gl_pathv[_i], NULL));
    char *lines[MAX_CASES];
    size_t count = 0;
    struct kiln_text source = {0};
    bool is_wave32 = kiln_target_find(target)->generation->wave_size == 32;
    kiln_text_add(&source, macros);
    kiln_text_add(&source, epilogue);
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) {
        if (line[0] == '#')
            continue;
        ck_assert_msg(strstr(line, " : ") && count < MAX_CASES, "%s", line);
        lines[count++] = line;
        kiln_text_add(&source, prologue);
        for (const char *at = line, *end = strstr(line, " : "); at < end; at++)
            kiln_text_append(&source, kiln_starts_with(at, "| ") && at[-1] == ' ' ? "\n" : at, 1);
        kiln_text_printf(&source, "\n report %s\n", is_wave32 ? "vcc_lo" : "vcc");
    }
    ck_assert_uint_gt(count, 0);

    struct machine machine = machine_open_as(target, kiln_text_string(&source));
    for (int pass = 0; pass < 3; pass++) {
        if (pass)
            (pass == 1 ? machine_use_portable_steps : machine_fuse_at_once)(&machine);
        for (size_t i = 0; i < count; i++) {
            /* Two waves make a team, and would disturb each other in memory and at barriers. */
            unsigned most_waves =
                strstr(lines[i], "s[2:3]") || strstr(lines[i], "ds_") || strstr(lines[i], "barrier") ? 1 : 2;
            for (unsigned waves = 1; waves <= most_waves; waves++) {
                run_case(&machine, i, lines[i], UINT64_MAX, waves);
                run_case(&machine, i, lines[i], 0x80ff00017ffffff6, waves);
            }
        }
    }
    machine_close(&machine);
    kiln_text_finish(&source);
    free(text);
}
END_TEST

Suite *test_suite(void)
{
    machine_require_assembler();
    Suite *suite = suite_create("instructions");
    TCase *cases = tcase_create("cases");
    if (glob(CASE_FOLDER "*.txt", 0, NULL, &files) != 0)
        abort();
    tcase_add_loop_test(cases, cases_give_what_the_manual_says, 0, (int)files.gl_pathc);
    suite_add_tcase(suite, cases);
    suite_add_tcase(suite, arithmetic_tests());
    suite_add_tcase(suite, lane_tests());
    suite_add_tcase(suite, image_tests());
    suite_add_tcase(suite, sharing_tests());
    return suite;
}
