/* Loads a binary that was built from saxpy.cl, or builds such a source. Then it runs that and checks the answer. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "saxpy.h"

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: run-saxpy BINARY | SOURCE.cl\n");
        return EXIT_FAILURE;
    }
    FILE *file = fopen(argv[1], "rb");
    if (!file) {
        perror(argv[1]);
        return EXIT_FAILURE;
    }
    static unsigned char content[1 << 20];
    const unsigned char *binary = content;
    const char *source = (const char *)content, *ending = strrchr(argv[1], '.');
    size_t size = fread(content, 1, sizeof content, file);
    int is_whole = feof(file);
    fclose(file);
    if (!is_whole) {
        fprintf(stderr, "%s: not a readable file of under 1 MiB\n", argv[1]);
        return EXIT_FAILURE;
    }

    cl_device_id device;
    cl_context context = open_first_gpu(&device);
    cl_int error;
    cl_program program = ending && strcmp(ending, ".cl") == 0
                             ? clCreateProgramWithSource(context, 1, &source, &size, &error)
                             : clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, &error);
    expect_success(error, "creating the program");
    expect_success(clBuildProgram(program, 1, &device, NULL, NULL, NULL), "clBuildProgram");

    int status = run_saxpy(context, device, program);
    clReleaseProgram(program);
    clReleaseContext(context);
    return status;
}
