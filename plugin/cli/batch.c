#include "batch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_folder(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

static bool ends_with(const char *text, size_t length, const char *end)
{
    return length >= strlen(end) && strncasecmp(text + length - strlen(end), end, strlen(end)) == 0;
}

static bool ends_as_tiff(const char *path, size_t length)
{
    return ends_with(path, length, ".tif") || ends_with(path, length, ".tiff");
}

hbip_status batch_check_text_result(const char *option, const char *path, hbip_error *error)
{
    if (path && ends_as_tiff(path, strlen(path)) && access(path, F_OK) == 0)
        return hbip_fail(error, HBIP_INVALID,
                         "--%s would replace the image %s; give it a name of its own", option,
                         path);
    return HBIP_OK;
}

/* The input's own name in `folder`, with .tif added to one that is no TIFF's. */
static char *output_in(const char *folder, const char *input)
{
    size_t end = strlen(input);
    while (end > 0 && input[end - 1] == '/')
        end--;
    size_t start = end;
    while (start > 0 && input[start - 1] != '/')
        start--;
    const bool tiff = ends_as_tiff(input, end);
    const size_t size = strlen(folder) + end + sizeof "/.tif";
    char *path = malloc(size);
    if (path)
        (void)snprintf(path, size, "%s%s%.*s%s", folder,
                       ends_with(folder, strlen(folder), "/") ? "" : "/", (int)(end - start),
                       input + start, tiff ? "" : ".tif");
    return path;
}

hbip_status batch_create(const arguments *command, batch *files, hbip_error *error)
{
    *files = (batch){.inputs = command->files};
    if (command->file_count <= 2 && arguments_check_files(command, error))
        return HBIP_INVALID;
    const size_t count = command->file_count - 1;
    const char *last = command->files[count];
    if (ends_with(last, strlen(last), "/") || (count > 1 && is_folder(last)))
        files->folder = last;
    else if (count > 1)
        return hbip_fail(error, HBIP_INVALID,
                         "after several inputs comes a folder for the outputs, but \"%s\" is none; "
                         "end it with / to have it made",
                         last);
    files->outputs = (char **)calloc(count, sizeof *files->outputs);
    for (; files->outputs && files->count < count; files->count++) {
        const size_t i = files->count;
        files->outputs[i] = files->folder ? output_in(last, files->inputs[i]) : strdup(last);
        if (!files->outputs[i])
            break;
    }
    return files->count == count ? HBIP_OK : hbip_fail(error, HBIP_NO_MEMORY, "out of memory");
}

/* Each path is looked up once, so that thousands of files are checked in a moment. */
typedef struct {
    struct stat input, output;
} identity;

static bool same(const struct stat *a, const struct stat *b)
{
    return a->st_nlink > 0 && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static hbip_status check_output(const batch *files, const identity *known, size_t index,
                                hbip_error *error)
{
    const char *path = files->outputs[index];
    const struct stat *output = &known[index].output;
    const result_set result = {{result_image("output", path, NULL)}};
    hbip_status status = HBIP_OK;
    for (size_t i = 0; !status && i < files->count; i++) {
        const struct stat *input = &known[i].input;
        if (same(output, input) || (output->st_nlink > 0 && S_ISDIR(input->st_mode)))
            status = results_protect(result, "input", files->inputs[i], error);
        /* Some file systems fold case. */
        else if (i < index &&
                 (strcasecmp(path, files->outputs[i]) == 0 || same(output, &known[i].output)))
            status = hbip_fail(error, HBIP_INVALID, "%s and %s would both be written to %s",
                               files->inputs[i], files->inputs[index], path);
    }
    return status;
}

hbip_status batch_prepare(batch *files, hbip_error *error)
{
    if (!files->folder)
        return HBIP_OK;
    files->made_folder = mkdir(files->folder, ACCESSPERMS) == 0;
    if (!files->made_folder && errno != EEXIST)
        return hbip_fail(error, HBIP_IO, "cannot make the folder %s: %s", files->folder,
                         strerror(errno));
    identity *known = calloc(files->count, sizeof *known);
    if (!known)
        return hbip_fail(error, HBIP_NO_MEMORY, "out of memory");
    for (size_t i = 0; i < files->count; i++) {
        (void)stat(files->inputs[i], &known[i].input);
        (void)stat(files->outputs[i], &known[i].output);
    }
    hbip_status status = HBIP_OK;
    for (size_t i = 0; !status && i < files->count; i++)
        status = check_output(files, known, i, error);
    free(known);
    return status;
}

void batch_release(batch *files)
{
    if (files->made_folder)
        (void)rmdir(files->folder);
    for (size_t i = 0; i < files->count; i++)
        free(files->outputs[i]);
    free((void *)files->outputs);
}
