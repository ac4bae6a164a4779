/* hbip-filter: read, run a filter, write. Whatever can be refused is refused before the run. */
#include "arguments.h"
#include "console.h"
#include "hbip/tiff.h"
#include "help.h"
#include "interrupt.h"
#include "results.h"

#include <stdlib.h>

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

/* Options are checked before the count of files, as a mistyped flag swallows a file's name. */
static hbip_status configure(job *work, hbip_error *error)
{
    const arguments *command = &work->command;
    hbip_status status = hbip_filter_create(command->own[OPTION_OP], &work->filter, error);
    if (!status)
        status = arguments_apply(command, work->filter, error);
    return status ? status : arguments_check_files(command, error);
}

static result_set results_of(const job *work)
{
    return (result_set){
        {result_image("output", work->command.output, &work->output),
         result_report(work->command.own[OPTION_REPORT], hbip_filter_report(work->filter))}};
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
    work->screen = console_open(filter_program.name, work->command.own[OPTION_QUIET] != NULL);
    hbip_filter_set_callbacks(work->filter, console_callbacks(&work->screen));
    interrupt_install(filter_program.name, work->screen.shows_bar);

    hbip_status status = results_check(results_of(work), error);
    if (!status)
        status = read_option_images(work, error);
    if (!status)
        status = read_image(work, "input", work->command.input, &work->input, error);
    if (!status)
        status = hbip_filter_run(work->filter, &work->input, &work->output, error);
    console_clear(&work->screen);
    return status ? status : results_write(results_of(work), error);
}

/* Returns the exit status. */
static int dispatch(job *work, hbip_error *error)
{
    const char *const *own = work->command.own;
    if (own[OPTION_HELP])
        return help_print(own[OPTION_OP], error) ? EXIT_USAGE : program_finish_printing(error);
    if (own[OPTION_VERSION])
        return program_print_version(&filter_program, error);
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
        arguments_parse(&filter_program, NULL, argv, argc, &work.command, &error)
            ? EXIT_USAGE
            : dispatch(&work, &error);
    program_explain(&filter_program, exit_status, &error);
    release(&work);
    return exit_status;
}
