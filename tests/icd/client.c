/*
 * icd_client LOADER ACTION... opens that loader and prints a line for each action, so that a test can look at any
 * loader in a process of its own, down to its exit.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/entry_points.h"
#include "base/macros.h"

static const char *loader_path;
static void *loader;
#define CALL(name, ...) ((__typeof__(&name))dlsym(loader, #name))(__VA_ARGS__)

static void print_name(cl_platform_id platform)
{
    char name[256];
    cl_int error = CALL(clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    if (error)
        printf("%d", error);
    else
        printf("%s", name);
}

static void list(void)
{
    cl_platform_id platforms[100];
    cl_uint count = 0;
    cl_int error = CALL(clGetPlatformIDs, KILN_COUNT(platforms), platforms, &count);
    if (error)
        printf("%d", error);
    for (cl_uint i = 0; i < count; i++) {
        printf("%s", i ? " " : "");
        print_name(platforms[i]);
    }
    putchar('\n');
}

static void name_default(void)
{
    print_name(NULL);
    putchar('\n');
}

/* The tests' vendor takes its platform for a queue. */
static void flush(void)
{
    cl_platform_id platform = NULL;
    CALL(clGetPlatformIDs, 1, &platform, NULL);
    cl_int flushed = CALL(clFlush, (cl_command_queue)platform);
    printf("%d %d\n", flushed, CALL(clFinish, (cl_command_queue)platform));
}

static void list_late(void)
{
    *(void (**)(void))dlsym(dlopen(TEST_LATE_LIBRARY, RTLD_NOW), "late_call") = list;
}

static void list_at_exit(void)
{
    atexit(list);
}

static void open_loader(void)
{
    loader = dlopen(loader_path, RTLD_NOW | RTLD_GLOBAL);
    if (!loader) {
        fprintf(stderr, "%s\n", dlerror());
        exit(EXIT_FAILURE);
    }
}

static void close_loader(void)
{
    dlclose(loader);
}

static void print_whether_loaded(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    puts(library ? "loaded" : "gone");
    if (library)
        dlclose(library);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } actions[] = {{"list", list},           {"default", name_default}, {"flush", flush},       {"late", list_late},
                   {"atexit", list_at_exit}, {"open", open_loader},     {"close", close_loader}};
    loader_path = argv[1];
    open_loader();
    for (int i = 2; i < argc; i++) {
        if (argv[i][0] == '/')
            print_whether_loaded(argv[i]);
        for (size_t j = 0; j < KILN_COUNT(actions); j++)
            if (strcmp(argv[i], actions[j].name) == 0)
                actions[j].run();
    }
    return EXIT_SUCCESS;
}
