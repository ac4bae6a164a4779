/* hbip-filter: read, run a filter, write. Whatever can be refused is refused before the run. */
#include "arguments.h"
#include "console.h"
#include "hbip/tiff.h"
#include "help.h"
#include "interrupt.h"
#include "results.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

typedef struct {
    arguments command;
    console screen;
    hbip_filter *filter;
    hbip_image *option_images; /* One for each of command.options; most stay empty. */
    hbip_image input, output;
} job;

static bool takes_image(const hbip_filter *filter, const char *name)
{
    const hbip_parameter *row = NULL;
    return hbip_filter_find(filter, name, &row, NULL) == HBIP_OK && row->type == HBIP_IMAGE;
}

static hbip_status set_option(hbip_filter *filter, filter_argument option, hbip_error *error)
{
    const hbip_parameter *row = NULL;
    const hbip_status status = hbip_filter_find(filter, option.name, &row, error);
    if (status)
        return status;
    if (!option.value)
        return missing_value(option.name, error);
    return row->type == HBIP_IMAGE ? HBIP_OK
                                   : hbip_filter_set(filter, option.name, option.value, error);
}

/* Options are checked before the count of files, as a mistyped flag swallows a file's name. */
static hbip_status configure(job *work, hbip_error *error)
{
    const arguments *command = &work->command;
    hbip_status status = hbip_filter_create(command->own[OPTION_OP], &work->filter, error);
    for (size_t i = 0; !status && i < command->option_count; i++)
        status = set_option(work->filter, command->options[i], error);
    return status ? status : arguments_check_files(command, error);
}

static result_paths results_of(const job *work)
{
    return (result_paths){work->command.output, work->command.own[OPTION_REPORT]};
}

static hbip_status read_image(job *work, const char *role, const char *path, hbip_image *image,
                              hbip_error *error)
{
    hbip_error note = {""};
    hbip_status status = results_protect(results_of(work), role, path, error);
    if (!status)
        status = hbip_tiff_read(path, image, &note, error);
    if (!status && *note.message)
        console_notice(&work->screen, path, note.message);
    return status;
}

static hbip_status read_option_images(job *work, hbip_error *error)
{
    work->option_images = calloc(work->command.option_count + 1, sizeof *work->option_images);
    if (!work->option_images)
        return hbip_fail(error, HBIP_NO_MEMORY, "out of memory");
    hbip_status status = HBIP_OK;
    for (size_t i = 0; !status && i < work->command.option_count; i++) {
        const filter_argument option = work->command.options[i];
        hbip_image *image = &work->option_images[i];
        if (!takes_image(work->filter, option.name))
            continue;
        status = read_image(work, option.name, option.value, image, error);
        if (!status)
            status = hbip_filter_set_image(work->filter, option.name, image, option.value, error);
    }
    return status;
}

static hbip_status execute(job *work, hbip_error *error)
{
    work->screen = console_open(work->command.own[OPTION_QUIET] != NULL);
    hbip_filter_set_callbacks(work->filter, console_callbacks(&work->screen));
    interrupt_install(work->screen.shows_bar);

    hbip_status status = results_check(results_of(work), error);
    if (!status)
        status = read_option_images(work, error);
    if (!status)
        status = read_image(work, "input", work->command.input, &work->input, error);
    if (!status)
        status = hbip_filter_run(work->filter, &work->input, &work->output, error);
    console_clear(&work->screen);
    if (status)
        return status;
    return results_write(results_of(work), &work->output, hbip_filter_report(work->filter), error);
}

static int finish_printing(hbip_error *error)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    hbip_fail(error, HBIP_IO, "cannot write to standard output: %s", strerror(errno));
    return EXIT_FAILURE;
}

/* Returns the exit status. */
static int dispatch(job *work, hbip_error *error)
{
    const char *const *own = work->command.own;
    if (own[OPTION_HELP])
        return help_print(own[OPTION_OP], error) ? EXIT_USAGE : finish_printing(error);
    if (own[OPTION_VERSION]) {
        printf(PROGRAM " %s\n", hbip_version());
        return finish_printing(error);
    }
    if (configure(work, error))
        return EXIT_USAGE;
    return execute(work, error) ? EXIT_FAILURE : EXIT_SUCCESS;
}

static void release(job *work)
{
    hbip_filter_destroy(work->filter);
    for (size_t i = 0; work->option_images && i < work->command.option_count; i++)
        hbip_image_release(&work->option_images[i]);
    free(work->option_images);
    hbip_image_release(&work->input);
    hbip_image_release(&work->output);
    arguments_release(&work->command);
}

int main(int argc, char **argv)
{
    job work = {0};
    hbip_error error = {""};
    const int exit_status =
        arguments_parse(argv, argc, &work.command, &error) ? EXIT_USAGE : dispatch(&work, &error);
    if (exit_status != EXIT_SUCCESS)
        fprintf(stderr, PROGRAM ": %s%s\n", error.message,
                exit_status == EXIT_USAGE ? " (see --help)" : "");
    release(&work);
    return exit_status;
}
