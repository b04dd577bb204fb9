#include "tools/kiln/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "os/console.h"
#include "os/file.h"
#include "os/path.h"
#include "tools/kiln/cli.h"

const char *cli_input_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "<stdin>" : path;
}

static int read_stream(FILE *stream, size_t limit, struct kiln_text *content)
{
    char chunk[65536];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, stream)) > 0;) {
        if (size > limit - content->size)
            return EFBIG;
        kiln_text_append(content, chunk, size);
        if (content->failed)
            return ENOMEM;
    }
    return ferror(stream) ? errno : 0;
}

static int read_path(const char *path, size_t limit, struct kiln_text *content)
{
    if (strcmp(path, "-") == 0)
        return read_stream(stdin, limit, content);
    struct kiln_file_info info;
    int error = kiln_file_inspect(path, &info);
    if (error)
        return error;
    if (info.kind == KILN_FILE_FOLDER)
        return EISDIR;
    if (info.size > limit)
        return EFBIG;
    FILE *stream = kiln_stream_open(path, "rb");
    if (!stream)
        return errno;
    error = read_stream(stream, limit, content);
    fclose(stream);
    return error;
}

bool cli_read(const char *path, size_t limit, struct kiln_text *out_content)
{
    *out_content = (struct kiln_text){0};
    int error = read_path(path, limit, out_content);
    if (!error)
        return true;
    kiln_text_finish(out_content);
    if (error == EFBIG)
        cli_error(CLI_EXIT_FILE_ERROR, "cannot read %s: it is over the limit of %zu MiB", cli_input_name(path),
                  limit >> 20);
    else
        cli_error(CLI_EXIT_FILE_ERROR, "cannot read %s: %s", cli_input_name(path), strerror(error));
    return false;
}

static bool is_text(const struct kiln_text *content)
{
    size_t controls = 0;
    for (size_t i = 0; i < content->size; i++) {
        unsigned char byte = (unsigned char)content->data[i];
        if (!byte)
            return false;
        controls += byte < ' ' && (byte < '\t' || byte > '\r');
    }
    return controls <= 1 + content->size / 32;
}

bool cli_read_text(const char *path, size_t limit, struct kiln_text *out_content)
{
    if (!cli_read(path, limit, out_content))
        return false;
    if (is_text(out_content))
        return true;
    bool is_utf16 = kiln_starts_with(out_content->data, "\xff\xfe") || kiln_starts_with(out_content->data, "\xfe\xff");
    cli_error(CLI_EXIT_FILE_ERROR, "cannot read %s: %s", cli_input_name(path),
              is_utf16 ? "it is saved as UTF-16; save it as UTF-8" : "it is a binary file, not text");
    kiln_text_finish(out_content);
    return false;
}

/* A device or a pipe, such as /dev/null, must be written to and not replaced. */
static int write_in_place(const char *path, struct kiln_span content)
{
    FILE *stream = kiln_stream_open(path, "wb");
    if (!stream)
        return errno;
    bool written = fwrite(content.data, 1, content.size, stream) == content.size;
    return fclose(stream) == 0 && written ? 0 : errno;
}

/* These two names are links to whatever the shell has redirected to, which must not be replaced. */
static FILE *stream_named(const char *path)
{
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0)
        return stdout;
    return strcmp(path, "/dev/stderr") == 0 ? stderr : NULL;
}

/* A trial writes an empty file beside `path`, and removes it. */
static int write_path(const char *path, struct kiln_span content, bool is_trial)
{
    struct kiln_file_info info;
    if (kiln_file_inspect(path, &info) == 0 && info.kind != KILN_FILE_REGULAR)
        return info.kind == KILN_FILE_FOLDER ? EISDIR : is_trial ? 0 : write_in_place(path, content);

    char *behind_links = kiln_path_resolve(path);
    const char *name = behind_links ? behind_links : path;
    char *trial = is_trial ? cli_need(kiln_format("%s" KILN_DRAFT_PREFIX, name)) : NULL;
    kiln_interrupts_hold();
    int error = kiln_file_write(trial ? trial : name, content.data, content.size);
    if (trial && !error)
        kiln_file_remove(trial);
    kiln_interrupts_release();
    free(trial);
    free(behind_links);
    return error;
}

static bool judge_write(const char *path, int error)
{
    if (error)
        cli_error(CLI_EXIT_FILE_ERROR, "cannot write %s: %s", path, strerror(error));
    return !error;
}

bool cli_write(const char *path, struct kiln_span content)
{
    FILE *stream = stream_named(path);
    if (stream)
        fwrite(content.data, 1, content.size, stream); /* main() reports a failure of standard output */
    return stream || judge_write(path, write_path(path, content, false));
}

bool cli_check_writable(const char *path)
{
    return stream_named(path) || judge_write(path, write_path(path, kiln_span_of(""), true));
}
