/* client.exe ACTION... is an application linked to OpenCL.dll. It fails unless that turns out to be Kiln's. */
#include "tests/windows/programs/client.h"

#include <CL/cl_ext.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "examples/saxpy.h"
#include "os/common_windows.h"
#include "os/console.h"
#include "os/file.h"
#include "tests/windows/fma_digest.h"

enum { MOST = 64, OFFLINE_DEVICES_AMD = 0x403F, BOARD_NAME_AMD = 0x4038 };

static void list_platforms(char **words)
{
    (void)words;
    cl_platform_id platforms[MOST];
    cl_uint count = 0;
    cl_int error = clGetPlatformIDs(MOST, platforms, &count);
    if (error)
        printf("%d", error);
    for (cl_uint i = 0; i < count; i++) {
        char name[MAX_PATH];
        expect_success(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL), "clGetPlatformInfo");
        printf("%s%s", i ? " " : "", name);
    }
    putchar('\n');
}

/* The first platform's devices, offline ones included. */
static void list_devices(char **words)
{
    (void)words;
    cl_platform_id platform;
    expect_success(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (intptr_t)platform, OFFLINE_DEVICES_AMD, 1, 0};
    cl_int error;
    cl_context context = clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, &error);
    expect_success(error, "clCreateContextFromType");
    cl_device_id devices[MOST];
    size_t size;
    expect_success(clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, &size), "clGetContextInfo");
    for (size_t i = 0; i < size / sizeof *devices; i++) {
        char name[MOST] = "", board[MOST] = "";
        cl_ulong memory = 0;
        clGetDeviceInfo(devices[i], CL_DEVICE_NAME, sizeof name, name, NULL);
        clGetDeviceInfo(devices[i], BOARD_NAME_AMD, sizeof board, board, NULL);
        clGetDeviceInfo(devices[i], CL_DEVICE_GLOBAL_MEM_SIZE, sizeof memory, &memory, NULL);
        printf("%s, %s, %llu GiB\n", name, board, memory >> 30);
    }
}

static char *read_whole(const char *path, size_t *out_size)
{
    char *data;
    expect_success(kiln_file_read(path, SIZE_MAX, &data, out_size), path);
    return data;
}

static void save_or_explain(cl_program program, cl_device_id device, cl_int error, const char *path)
{
    static char content[8 << 20], *binary = content;
    size_t size = 0;
    if (error) {
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof content, content, NULL);
        printf("%d\n%s", error, content);
        return;
    }
    expect_success(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL), "clGetProgramInfo");
    expect_success(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL), "clGetProgramInfo");
    expect_success(kiln_file_write(path, content, size), path);
}

static cl_program create_program(cl_context context, const char *source)
{
    cl_int error;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    expect_success(error, "clCreateProgramWithSource");
    return program;
}

/* build SOURCE-FILE OPTIONS-FILE BINARY-FILE */
static void build(char **words)
{
    cl_device_id device;
    size_t size;
    cl_program program = create_program(open_first_gpu(&device), read_whole(words[0], &size));
    cl_int error = clBuildProgram(program, 1, &device, read_whole(words[1], &size), NULL, NULL);
    save_or_explain(program, device, error, words[2]);
}

/* link SOURCE-FILE BINARY-FILE: the source is an embedded header of a program that is compiled and then linked. */
static void compile_and_link(char **words)
{
    cl_device_id device;
    cl_context context = open_first_gpu(&device);
    cl_program header = create_program(context, read_whole(words[0], &(size_t){0}));
    cl_program program = create_program(context, "#include \"parts/all.h\"\n");
    cl_int error = clCompileProgram(program, 1, &device, "", 1, &header, &(const char *){"parts/all.h"}, NULL, NULL);
    if (!error)
        program = clLinkProgram(context, 1, &device, "", 1, &program, NULL, NULL, &error);
    save_or_explain(program, device, error, words[1]);
}

/* saxpy BINARY-FILE */
static void saxpy(char **words)
{
    size_t size;
    const unsigned char *binary = (void *)read_whole(words[0], &size);
    cl_device_id device;
    cl_context context = open_first_gpu(&device);
    cl_int error;
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &error);
    expect_success(error ? error : clBuildProgram(program, 1, &device, NULL, NULL, NULL), "loading the binary");
    expect_success(run_saxpy(context, device, program), "saxpy");
}

static void say_whether_loaded(char **words)
{
    puts(GetModuleHandleA(words[0]) ? "loaded" : "not loaded");
}

static void echo(char **words)
{
    printf("[%s]\n", words[0]);
}

static void print_fma_digest(char **words)
{
    (void)words;
    printf("%llx\n", fma_digest());
}

/* As in a crash, no stream is flushed. */
static void die(char **words)
{
    (void)words;
    TerminateProcess(GetCurrentProcess(), EXIT_FAILURE);
}

static int check_loader(void)
{
    enum { LOADER_NAME = 3 };
    cl_int (*get_info)(cl_uint, size_t, void *, size_t *) = clGetExtensionFunctionAddress("clGetICDLoaderInfoOCLICD");
    char name[MOST] = "";
    if (get_info && get_info(LOADER_NAME, sizeof name, name, NULL) == CL_SUCCESS && strstr(name, "Kiln"))
        return EXIT_SUCCESS;
    fputs("another OpenCL.dll than Kiln's answered\n", stderr);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static const struct action {
        const char *name;
        int word_count;
        void (*run)(char **words);
    } actions[] = {
        {"platforms", 0, list_platforms},
        {"devices", 0, list_devices},
        {"build", 3, build},
        {"link", 2, compile_and_link},
        {"saxpy", 1, saxpy},
        {"loaded", 1, say_whether_loaded},
        {"echo", 1, echo},
        {"fma", 0, print_fma_digest},
        {"dispatch", 0, check_dispatch},
        {"not-elevated", 0, pretend_not_elevated},
        {"adapters", 1, pretend_adapters},
        {"watch-handles", 0, watch_handles},
        {"die", 0, die},
    };
    for (char **word = kiln_console_start(&argc, argv) + 1; *word;) {
        const struct action *action = actions;
        while (strcmp(action->name, *word) != 0)
            if (++action == actions + KILN_COUNT(actions))
                abort();
        action->run(word + 1);
        word += 1 + action->word_count;
    }
    return check_loader();
}
