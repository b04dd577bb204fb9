/* A request is a series of numbers and of fields, each field being its size, its bytes and a NUL. */
#include "compiler/jobs/request.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "compiler/jobs/protocol.h"

#define REQUEST_FORMAT KILN_VERSION " request 2"

static void put_number(struct kiln_text *text, uint64_t number)
{
    kiln_text_append(text, &number, sizeof number);
}

static void put_field(struct kiln_text *text, struct kiln_span field)
{
    put_number(text, field.size);
    kiln_text_append(text, field.data, field.size);
    kiln_text_append(text, "", 1);
}

static void put_string(struct kiln_text *text, const char *string)
{
    put_field(text, kiln_span_of(string ? string : ""));
}

int kiln_request_write(const struct kiln_job *job)
{
    struct kiln_text text = {0};
    put_string(&text, REQUEST_FORMAT);
    put_number(&text, job->limits.seconds);
    put_number(&text, job->limits.memory);
    put_number(&text, job->preview);
    for (size_t i = 0; i < KILN_TOOL_COUNT; i++)
        put_string(&text, job->programs[i]);

    put_number(&text, job->output_count);
    for (size_t i = 0; i < job->output_count; i++)
        put_string(&text, job->outputs[i]);

    put_number(&text, job->step_count);
    for (size_t i = 0; i < job->step_count; i++) {
        const struct kiln_job_step *step = &job->steps[i];
        put_number(&text, step->tool);
        put_number(&text, step->arguments.count);
        for (size_t j = 0; j < step->arguments.count; j++)
            put_string(&text, step->arguments.items[j]);
    }

    put_number(&text, job->input_count);
    for (size_t i = 0; i < job->input_count; i++) {
        put_string(&text, job->inputs[i].name);
        put_field(&text, job->inputs[i].content);
    }

    int fd = text.failed ? -1 : kiln_memory_file(kiln_text_span(&text));
    int error = text.failed ? ENOMEM : errno;
    kiln_text_finish(&text);
    errno = error;
    return fd;
}

/* After a failure it gives zeros and empty fields, so a reader checks once, at the end. */
struct reader {
    const char *next;
    size_t left;
    bool failed;
};

static uint64_t take_number(struct reader *reader, uint64_t most)
{
    uint64_t number = 0;
    reader->failed = reader->failed || reader->left < sizeof number;
    if (reader->failed)
        return 0;
    memcpy(&number, reader->next, sizeof number);
    reader->next += sizeof number;
    reader->left -= sizeof number;
    reader->failed = number > most;
    return reader->failed ? 0 : number;
}

static struct kiln_span take_field(struct reader *reader)
{
    size_t size = take_number(reader, SIZE_MAX);
    reader->failed = reader->failed || size >= reader->left || reader->next[size] != '\0';
    if (reader->failed)
        return kiln_span_of("");
    struct kiln_span field = {reader->next, size};
    reader->next += size + 1;
    reader->left -= size + 1;
    return field;
}

static const char *take_string(struct reader *reader)
{
    return take_field(reader).data;
}

static bool decode(struct reader *reader, struct kiln_request *request)
{
    /* A package upgrade can replace the supervisor under an application that is running. */
    if (strcmp(take_string(reader), REQUEST_FORMAT) != 0)
        return false;

    struct kiln_job *job = &request->job;
    job->limits.seconds = take_number(reader, UINT64_MAX);
    job->limits.memory = take_number(reader, UINT64_MAX);
    job->preview = (enum kiln_job_preview)take_number(reader, KILN_PREVIEW_FUSABLE);
    for (size_t i = 0; i < KILN_TOOL_COUNT; i++)
        job->programs[i] = take_string(reader);

    job->outputs = request->outputs;
    job->output_count = take_number(reader, KILN_JOB_MAX_OUTPUTS);
    for (size_t i = 0; i < job->output_count; i++)
        request->outputs[i] = take_string(reader);

    job->steps = request->steps;
    job->step_count = take_number(reader, KILN_JOB_MAX_STEPS);
    for (size_t i = 0; i < job->step_count; i++) {
        struct kiln_job_step *step = &request->steps[i];
        step->tool = (enum kiln_job_tool)take_number(reader, KILN_TOOL_COUNT - 1);
        for (size_t left = take_number(reader, reader->left); left > 0; left--)
            kiln_strings_add(&step->arguments, take_string(reader));
        if (step->arguments.failed)
            return false;
    }

    job->input_count = take_number(reader, reader->left);
    job->inputs = request->inputs = calloc(job->input_count + 1, sizeof *request->inputs);
    for (size_t i = 0; request->inputs && i < job->input_count; i++) {
        request->inputs[i].name = take_string(reader);
        request->inputs[i].content = take_field(reader);
    }
    return request->inputs && !reader->failed;
}

bool kiln_request_read(int fd, struct kiln_request *out_request)
{
    *out_request = (struct kiln_request){0};
    struct stat file;
    void *mapping = fstat(fd, &file) == 0 ? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_SHARED, fd, 0) : MAP_FAILED;
    if (mapping == MAP_FAILED)
        return false;
    out_request->mapping = mapping;
    out_request->mapping_size = (size_t)file.st_size;
    return decode(&(struct reader){.next = mapping, .left = out_request->mapping_size}, out_request);
}

void kiln_request_finish(struct kiln_request *request)
{
    for (size_t i = 0; i < KILN_JOB_MAX_STEPS; i++)
        kiln_strings_finish(&request->steps[i].arguments);
    free(request->inputs);
    if (request->mapping)
        munmap(request->mapping, request->mapping_size);
}
