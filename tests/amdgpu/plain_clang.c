#include "base/strings.h"
#include "tests/amdgpu/cases.h"

struct clang_output plain_clang(const char *source, const char *flags)
{
    struct kiln_strings argv = {0};
    const char *const lists[] = {"clang-19 -target amdgcn-amd-amdhsa -nogpulib -O3 -cl-std=CL2.0 -cl-kernel-arg-info",
                                 flags};
    for (size_t i = 0; i < KILN_COUNT(lists); i++) {
        const char *cursor = lists[i];
        for (struct kiln_span word; kiln_next_item(&cursor, " ", &word);)
            kiln_strings_add_span(&argv, word);
    }
    kiln_strings_printf(&argv, "-o%s", test_path("plain.co"));
    kiln_strings_add(&argv, test_write("plain.cl", source));
    const struct kiln_process_result *result = test_run_argv((const char *const *)argv.items);
    ck_assert_msg(result->exit_code == 0, "%.3000s", result->errors);
    kiln_strings_finish(&argv);

    struct clang_output output = {.log = result->errors};
    output.binary.data = test_read(test_path("plain.co"), &output.binary.size);
    return output;
}

struct kiln_span objcopy(struct kiln_span binary, const char *option)
{
    const char *path = test_write_bytes("copied.co", binary.data, binary.size);
    test_expect_exit(0, test_run("llvm-objcopy-19", option, path));
    binary.data = test_read(path, &binary.size);
    return binary;
}
