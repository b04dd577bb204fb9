/*
 * play wrong|mended FILE...
 *
 * Builds each file with MENDED as 0 or 1, on the first device of any platform, and obeys its comments that begin with
 * "//!". A command that follows "wrong:" or "mended:" is for that twin alone.
 *
 *   options WORD...                   for the build
 *   buffer NAME TYPE COUNT [HOW]...   HOW: =NUMBER, =index, read-only or write-only. Without = it is never set.
 *   part NAME PARENT FIRST COUNT      a sub-buffer, in elements
 *   image NAME WIDTH HEIGHT [HOW]...  of one float for each pixel; it can only be an argument
 *   launch KERNEL GLOBAL[/LOCAL] ARGUMENT...
 *                                     sizes as 64 or 16x16
 *                                     ARGUMENT: a NAME, null, local:BYTES, an int, or 1.5 (a float)
 *   read NAME, write NAME, copy FROM TO, map NAME read|write, unmap NAME
 *   queue 0|1|out-of-order            where the commands that follow go
 *   after                             the next command waits for the event of the last
 *   barrier, finish
 *
 * Only reads, maps and `finish` block.
 */
#include <CL/cl.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "os/file.h"

enum { MOST_BUFFERS = 16, LARGEST_FILE = 1 << 20, OUT_OF_ORDER = 2, QUEUE_COUNT };

struct buffer {
    const char *name;
    cl_mem mem;
    size_t element_size, count;
    void *host, *mapped;
};

static cl_device_id device;
static bool is_mended;
static jmp_buf on_failure;

/* Of the file being played. */
static struct play {
    const char *path;
    char *script, *rest_of_line;
    struct kiln_text source, options;
    cl_context context;
    cl_command_queue queues[QUEUE_COUNT];
    size_t queue;
    cl_program program;
    struct buffer buffers[MOST_BUFFERS];
    size_t buffer_count;
    cl_event last;
    cl_uint wait_count;
} play;

static _Noreturn void fail(const char *what, const char *detail)
{
    printf("%s: %s: %s\n", play.path, what, detail);
    longjmp(on_failure, 1);
}

static void check(cl_int error, const char *what)
{
    char code[32];
    snprintf(code, sizeof code, "error %d", error);
    if (error)
        fail(what, code);
}

static char *next_word(void)
{
    return strtok_r(NULL, " \r", &play.rest_of_line);
}

static char *word(void)
{
    char *next = next_word();
    if (!next)
        fail("script", "a command is cut short");
    return next;
}

static size_t number(void)
{
    return strtoul(word(), NULL, 0);
}

static struct buffer *buffer_named(const char *name)
{
    for (size_t i = 0; i < play.buffer_count; i++)
        if (strcmp(play.buffers[i].name, name) == 0)
            return &play.buffers[i];
    fail("no such buffer", name);
}

static size_t size_of(const struct buffer *buffer)
{
    return buffer->count * buffer->element_size;
}

static struct buffer *add_buffer(const char *name, size_t element_size, size_t count)
{
    if (play.buffer_count == MOST_BUFFERS)
        fail("too many buffers", name);
    play.buffers[play.buffer_count] = (struct buffer){
        .name = name, .element_size = element_size, .count = count, .host = calloc(count, element_size)};
    return &play.buffers[play.buffer_count++];
}

static void set_element(struct buffer *buffer, const char *type, size_t index, double value)
{
    cl_long integer = (cl_long)value;
    if (strcmp(type, "float") == 0)
        ((float *)buffer->host)[index] = (float)value;
    else if (strcmp(type, "double") == 0)
        ((double *)buffer->host)[index] = value;
    else
        memcpy((char *)buffer->host + index * buffer->element_size, &integer, buffer->element_size);
}

static cl_mem_flags take_flags(struct buffer *buffer, const char *type)
{
    cl_mem_flags flags = 0;
    for (const char *how; (how = next_word());) {
        if (*how == '=')
            flags |= CL_MEM_COPY_HOST_PTR;
        else if (strcmp(how, "read-only") == 0)
            flags |= CL_MEM_READ_ONLY;
        else if (strcmp(how, "write-only") == 0)
            flags |= CL_MEM_WRITE_ONLY;
        else
            fail("no such property", how);
        for (size_t i = 0; *how == '=' && i < buffer->count; i++)
            set_element(buffer, type, i, strcmp(how, "=index") ? strtod(how + 1, NULL) : (double)i);
    }
    return flags;
}

static size_t size_of_type(const char *type)
{
    static const struct {
        const char *name;
        size_t size;
    } types[] = {{"char", 1}, {"short", 2}, {"int", 4}, {"long", 8}, {"float", 4}, {"double", 8}};
    for (size_t i = 0; i < KILN_COUNT(types); i++)
        if (strcmp(type + (*type == 'u'), types[i].name) == 0)
            return types[i].size;
    fail("no such type", type);
}

static void make_buffer(void)
{
    const char *name = word(), *type = word();
    struct buffer *buffer = add_buffer(name, size_of_type(type), number());
    cl_mem_flags flags = take_flags(buffer, type);
    cl_int error;
    buffer->mem = clCreateBuffer(play.context, flags, size_of(buffer),
                                 flags & CL_MEM_COPY_HOST_PTR ? buffer->host : NULL, &error);
    check(error, name);
}

static void make_part(void)
{
    const char *name = word();
    const struct buffer *parent = buffer_named(word());
    cl_buffer_region region = {.origin = number() * parent->element_size};
    struct buffer *part = add_buffer(name, parent->element_size, number());
    region.size = size_of(part);
    cl_int error;
    part->mem = clCreateSubBuffer(parent->mem, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &error);
    check(error, name);
}

static void make_image(void)
{
    const char *name = word();
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = number()};
    shape.image_height = number();
    struct buffer *image = add_buffer(name, sizeof(float), shape.image_width * shape.image_height);
    cl_mem_flags flags = take_flags(image, "float");
    cl_int error;
    image->mem = clCreateImage(play.context, flags, &(cl_image_format){CL_R, CL_FLOAT}, &shape,
                               flags & CL_MEM_COPY_HOST_PTR ? image->host : NULL, &error);
    check(error, name);
}

static cl_command_queue queue(void)
{
    cl_int error = CL_SUCCESS;
    if (!play.queues[play.queue])
        play.queues[play.queue] = clCreateCommandQueue(
            play.context, device, play.queue == OUT_OF_ORDER ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0, &error);
    check(error, "queue");
    return play.queues[play.queue];
}

static cl_event newest;
#define EVENTS play.wait_count, play.wait_count ? &play.last : NULL, &newest

static void enqueued(cl_int error, const char *what)
{
    check(error, what);
    if (play.last)
        clReleaseEvent(play.last);
    play.last = newest;
    play.wait_count = 0;
    clFlush(queue());
}

static void build(void)
{
    const char *source = kiln_text_string(&play.source);
    cl_int error;
    play.program = clCreateProgramWithSource(play.context, 1, &source, NULL, &error);
    check(error, "program");
    if (clBuildProgram(play.program, 0, NULL, kiln_text_string(&play.options), NULL, NULL)) {
        static char log[1 << 16];
        clGetProgramBuildInfo(play.program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
        fail("build", log);
    }
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const char *text)
{
    if (kiln_starts_with(text, "local:"))
        return clSetKernelArg(kernel, index, strtoul(text + strlen("local:"), NULL, 0), NULL);
    if (strchr(text, '.'))
        return clSetKernelArg(kernel, index, sizeof(float), &(float){strtof(text, NULL)});
    if (strchr("-0123456789", *text))
        return clSetKernelArg(kernel, index, sizeof(cl_int), &(cl_int){(cl_int)strtol(text, NULL, 0)});
    return clSetKernelArg(kernel, index, sizeof(cl_mem), strcmp(text, "null") ? &buffer_named(text)->mem : NULL);
}

static cl_uint take_sizes(char **text, size_t sizes[3])
{
    cl_uint count = 0;
    for (bool has_more = **text; has_more && count < 3; *text += **text != '\0') {
        sizes[count++] = strtoul(*text, text, 10);
        has_more = **text == 'x';
    }
    return count;
}

static void launch(void)
{
    if (!play.program)
        build();
    const char *name = word();
    char *sizes = word();
    size_t global[3], local[3];
    cl_uint dimensions = take_sizes(&sizes, global), has_local = take_sizes(&sizes, local), index = 0;
    cl_int error;
    cl_kernel kernel = clCreateKernel(play.program, name, &error);
    for (const char *argument; !error && (argument = next_word());)
        error = set_argument(kernel, index++, argument);
    if (!error)
        error = clEnqueueNDRangeKernel(queue(), kernel, dimensions, NULL, global, has_local ? local : NULL, EVENTS);
    if (kernel)
        clReleaseKernel(kernel);
    enqueued(error, name);
}

static void read_buffer(void)
{
    const struct buffer *buffer = buffer_named(word());
    enqueued(clEnqueueReadBuffer(queue(), buffer->mem, CL_TRUE, 0, size_of(buffer), buffer->host, EVENTS), "read");
}

static void write_buffer(void)
{
    const struct buffer *buffer = buffer_named(word());
    enqueued(clEnqueueWriteBuffer(queue(), buffer->mem, CL_FALSE, 0, size_of(buffer), buffer->host, EVENTS), "write");
}

static void copy(void)
{
    const struct buffer *from = buffer_named(word()), *to = buffer_named(word());
    enqueued(clEnqueueCopyBuffer(queue(), from->mem, to->mem, 0, 0, KILN_MIN(size_of(from), size_of(to)), EVENTS),
             "copy");
}

static void map(void)
{
    struct buffer *buffer = buffer_named(word());
    cl_map_flags flags = strcmp(word(), "read") ? CL_MAP_WRITE : CL_MAP_READ;
    cl_int error;
    buffer->mapped = clEnqueueMapBuffer(queue(), buffer->mem, CL_TRUE, flags, 0, size_of(buffer), EVENTS, &error);
    enqueued(error, "map");
}

static void unmap(void)
{
    const struct buffer *buffer = buffer_named(word());
    enqueued(clEnqueueUnmapMemObject(queue(), buffer->mem, buffer->mapped, EVENTS), "unmap");
}

static void add_options(void)
{
    for (const char *option; (option = next_word());)
        kiln_text_printf(&play.options, " %s", option);
}

static void choose_queue(void)
{
    const char *name = word();
    play.queue = strcmp(name, "out-of-order") == 0 ? OUT_OF_ORDER : strcmp(name, "1") == 0;
}

static void wait_for_last(void)
{
    play.wait_count = 1;
}

static void barrier(void)
{
    enqueued(clEnqueueBarrierWithWaitList(queue(), EVENTS), "barrier");
}

static void finish(void)
{
    check(clFinish(queue()), "finish");
}

static void obey(char *line)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } commands[] = {{"options", add_options}, {"buffer", make_buffer}, {"part", make_part},
                    {"image", make_image},    {"launch", launch},      {"read", read_buffer},
                    {"write", write_buffer},  {"copy", copy},          {"map", map},
                    {"unmap", unmap},         {"queue", choose_queue}, {"after", wait_for_last},
                    {"barrier", barrier},     {"finish", finish}};
    strtok_r(line, " ", &play.rest_of_line);
    const char *name = word();
    if (strcmp(name, is_mended ? "wrong:" : "mended:") == 0)
        return;
    if (strcmp(name, is_mended ? "mended:" : "wrong:") == 0)
        name = word();
    for (size_t i = 0; i < KILN_COUNT(commands); i++) {
        if (strcmp(name, commands[i].name) == 0) {
            commands[i].run();
            return;
        }
    }
    fail("no such command", name);
}

static void play_file(void)
{
    size_t size;
    int read_error = kiln_file_read(play.path, LARGEST_FILE, &play.script, &size);
    if (read_error)
        fail("cannot be read", strerror(read_error));
    kiln_text_printf(&play.source, "#line 1 \"%s\"\n%s", play.path, play.script);
    kiln_text_printf(&play.options, "-DMENDED=%d", is_mended);
    cl_int error;
    play.context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    check(error, "context");
    /* As in most programs, the queues come first. */
    for (play.queue = strstr(play.script, "queue 1") ? 1 : 0; queue() && play.queue;)
        play.queue--;
    char *rest;
    for (char *line = strtok_r(play.script, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
        if (kiln_starts_with(line, "//! "))
            obey(line);
    for (play.queue = 0; play.queue < QUEUE_COUNT; play.queue++)
        if (play.queues[play.queue])
            finish();
}

static void tidy(void)
{
    for (size_t i = 0; i < QUEUE_COUNT; i++) {
        if (play.queues[i]) {
            clFinish(play.queues[i]);
            clReleaseCommandQueue(play.queues[i]);
        }
    }
    while (play.buffer_count--) {
        if (play.buffers[play.buffer_count].mem)
            clReleaseMemObject(play.buffers[play.buffer_count].mem);
        free(play.buffers[play.buffer_count].host);
    }
    if (play.last)
        clReleaseEvent(play.last);
    if (play.program)
        clReleaseProgram(play.program);
    if (play.context)
        clReleaseContext(play.context);
    kiln_text_finish(&play.source);
    kiln_text_finish(&play.options);
    free(play.script);
}

static bool plays_well(const char *path)
{
    play = (struct play){.path = path};
    if (setjmp(on_failure)) {
        tidy();
        return false;
    }
    play_file();
    tidy();
    return true;
}

int main(int argc, char **argv)
{
    cl_platform_id platform;
    if (argc < 3 || clGetPlatformIDs(1, &platform, NULL) ||
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) {
        puts("usage: play wrong|mended FILE..., where there is an OpenCL device");
        return 2;
    }
    is_mended = strcmp(argv[1], "mended") == 0;
    int status = 0;
    for (int i = 2; i < argc; i++)
        status = plays_well(argv[i]) ? status : 3;
    return status;
}
