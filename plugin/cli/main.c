/* hbip-filter: read, run a filter, write. Whatever can be refused is refused before the run. */
#include "arguments.h"
#include "console.h"
#include "hbip/tiff.h"
#include "help.h"
#include "interrupt.h"
#include "results.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    arguments command;
    console screen;
    hbip_filter *filter;
    hbip_image *option_images; /* One for each of command.options; most stay empty. */
    hbip_image input, output;
    result_set results;
    typed_image stored; /* The output, as it goes to its file. */
} job;

/* NULL unless the option names a file. */
static const hbip_parameter *file_option(const job *work, size_t index)
{
    const filter_argument option = work->command.options[index];
    const hbip_parameter *row = NULL;
    (void)hbip_filter_find(work->filter, option.name, &row, NULL);
    return argument_names_file(row, option.value) ? row : NULL;
}

static hbip_status choose_type(const char *name, hbip_sample_type *type, hbip_error *error)
{
    *type = name && strcmp(name, "uint16") == 0 ? HBIP_UINT16 : HBIP_FLOAT32;
    if (!name || *type == HBIP_UINT16 || strcmp(name, "float32") == 0)
        return HBIP_OK;
    return hbip_fail(error, HBIP_INVALID, "type must be float32 or uint16, not \"%s\"", name);
}

/* Options are checked before the count of files, as a mistyped flag swallows a file's name. */
static hbip_status configure(job *work, hbip_error *error)
{
    const arguments *command = &work->command;
    hbip_status status = hbip_filter_create(command->own[OPTION_OP], &work->filter, error);
    if (!status)
        status = arguments_apply(command, work->filter, error);
    if (!status)
        status = choose_type(command->own[OPTION_TYPE], &work->stored.type, error);
    return status ? status : arguments_check_files(command, error);
}

enum { OUTPUT_RESULT, REPORT_RESULT, FURTHER_RESULTS };

static hbip_status list_results(job *work, hbip_error *error)
{
    const arguments *command = &work->command;
    work->option_images = calloc(command->option_count + 1, sizeof *work->option_images);
    if (!work->option_images)
        return hbip_fail(error, HBIP_NO_MEMORY, "out of memory");
    result_file *files = work->results.file;
    work->stored.image = &work->output;
    work->stored.screen = &work->screen;
    files[OUTPUT_RESULT] = result_typed_image("output", command->output, &work->stored);
    files[REPORT_RESULT] = result_report(command->own[OPTION_REPORT], NULL);
    hbip_status status = HBIP_OK;
    for (size_t i = 0, next = FURTHER_RESULTS; !status && i < command->option_count; i++) {
        const hbip_parameter *row = file_option(work, i);
        if (!row || row->type != HBIP_OUTPUT)
            continue;
        for (size_t earlier = FURTHER_RESULTS; earlier < next; earlier++)
            if (files[earlier].role == row->name)
                return hbip_fail(error, HBIP_INVALID, "--%s is given twice", row->name);
        const char *path = command->options[i].value;
        files[next++] = result_image(row->name, path, &work->option_images[i]);
        status =
            hbip_filter_set_output(work->filter, row->name, &work->option_images[i], path, error);
    }
    return status;
}

static hbip_status read_image(job *work, const char *role, const char *path, hbip_image *image,
                              hbip_error *error)
{
    hbip_error note = {""};
    hbip_status status = results_protect(work->results, role, path, error);
    if (!status)
        status = hbip_tiff_read(path, image, &note, error);
    if (!status && *note.message)
        console_notice(&work->screen, path, note.message);
    return status;
}

static hbip_status read_option_images(job *work, hbip_error *error)
{
    hbip_status status = HBIP_OK;
    for (size_t i = 0; !status && i < work->command.option_count; i++) {
        const filter_argument option = work->command.options[i];
        const hbip_parameter *row = file_option(work, i);
        hbip_image *image = &work->option_images[i];
        if (!row || row->type != HBIP_IMAGE)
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

    hbip_status status = list_results(work, error);
    if (!status)
        status = results_check(work->results, error);
    if (!status)
        status = arguments_read_lists(&work->command, work->results, work->filter, error);
    if (!status)
        status = read_option_images(work, error);
    if (!status)
        status = read_image(work, "input", work->command.input, &work->input, error);
    if (!status)
        status = hbip_filter_run(work->filter, &work->input, &work->output, error);
    console_clear(&work->screen);
    work->results.file[REPORT_RESULT].content = hbip_filter_report(work->filter);
    return status ? status : results_write(work->results, error);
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
