/* hbip-filter: read, run a filter, write. Whatever can be refused is refused before the first run.
 */
#include "batch.h"
#include "help.h"
#include "interrupt.h"
#include "settings_file.h"
#include "stack_run.h"
#include "tuning_page.h"

#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

typedef struct {
    arguments command;
    batch files;
    console screen;
    hbip_filter *filter;
    hbip_image *images; /* One for each of command.options, then one for each of the filter's. */
    size_t image_count;
    result_set results;
    stack_draft draft;
    tuning_page tuning;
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
    hbip_status status = settings_file_load(command->own[OPTION_OP], command->own[OPTION_SETTINGS],
                                            &work->filter, error);
    if (!status)
        status = arguments_apply(command, work->filter, error);
    if (!status)
        status = tuning_page_open(&work->tuning, command, work->filter, error);
    if (!status)
        status = choose_type(command->own[OPTION_TYPE], &work->draft.type, error);
    return status ? status : batch_create(command, &work->files, error);
}

enum { OUTPUT_RESULT, REPORT_RESULT, PAGE_RESULT, FURTHER_RESULTS };

static hbip_status list_results(job *work, hbip_error *error)
{
    const arguments *command = &work->command;
    result_file *files = work->results.file;
    files[REPORT_RESULT] = result_report(command->own[OPTION_REPORT], NULL);
    files[PAGE_RESULT] = tuning_page_result(&work->tuning);
    hbip_status status = HBIP_OK;
    for (size_t i = 0, next = FURTHER_RESULTS; !status && i < command->option_count; i++) {
        const hbip_parameter *row = file_option(work, i);
        if (!row || row->type != HBIP_OUTPUT)
            continue;
        if (work->files.count > 1)
            return hbip_fail(error, HBIP_INVALID, "--%s takes only one input", row->name);
        for (size_t earlier = FURTHER_RESULTS; earlier < next; earlier++)
            if (files[earlier].role == row->name)
                return hbip_fail(error, HBIP_INVALID, "--%s is given twice", row->name);
        const char *path = command->options[i].value;
        files[next++] = result_image(row->name, path, &work->images[i]);
        status = hbip_filter_set_output(work->filter, row->name, &work->images[i], path, error);
    }
    return status;
}

static result_set results_of(const job *work, size_t file)
{
    result_set results = work->results;
    results.file[OUTPUT_RESULT] = result_stack(work->files.outputs[file], &work->draft);
    return results;
}

/* From the results of every input. */
static hbip_status protect(const job *work, const char *role, const char *path, hbip_error *error)
{
    hbip_status status = HBIP_OK;
    for (size_t i = 0; !status && i < work->files.count; i++)
        status = results_protect(results_of(work, i), role, path, error);
    return status;
}

static hbip_status check_paths(job *work, hbip_error *error)
{
    const arguments *command = &work->command;
    hbip_status status = batch_prepare(&work->files, error);
    for (size_t i = 0; !status && i < work->files.count; i++) {
        status = results_check(results_of(work, i), error);
        if (!status)
            status = results_protect(results_of(work, i), "input", work->files.inputs[i], error);
    }
    if (!status)
        status = batch_check_text_result("report", command->own[OPTION_REPORT], error);
    if (!status)
        status = batch_check_text_result("tune", command->own[OPTION_TUNE], error);
    if (!status)
        status = protect(work, "settings", command->own[OPTION_SETTINGS], error);
    for (size_t i = 0; !status && i < command->option_count; i++) {
        const hbip_parameter *row = file_option(work, i);
        if (row && row->type == HBIP_LIST)
            status = protect(work, row->name, command->options[i].value, error);
    }
    return status;
}

/* The report gets the whole path, so that it serves as settings from any folder. */
static hbip_status read_image(job *work, const char *name, const char *path, hbip_image *image,
                              hbip_error *error)
{
    hbip_error note = {""};
    hbip_status status = protect(work, name, path, error);
    if (!status)
        status = hbip_tiff_read(path, image, &note, error);
    if (status)
        return status;
    if (*note.message)
        console_notice(&work->screen, path, note.message);
    char *whole = realpath(path, NULL);
    status = hbip_filter_set_image(work->filter, name, image, whole ? whole : path, error);
    free(whole);
    return status;
}

static hbip_status read_images(job *work, hbip_error *error)
{
    const size_t given = work->command.option_count;
    hbip_status status = HBIP_OK;
    for (size_t i = 0; !status && i < given; i++) {
        const hbip_parameter *row = file_option(work, i);
        if (row && row->type == HBIP_IMAGE)
            status = read_image(work, row->name, work->command.options[i].value, &work->images[i],
                                error);
    }
    for (size_t i = 0; !status && given + i < work->image_count; i++) {
        const char *name = hbip_filter_option(work->filter, i)->parameter.name;
        const char *path = hbip_filter_awaited_image(work->filter, i);
        hbip_error cause = {""};
        status = path ? read_image(work, name, path, &work->images[given + i], &cause) : HBIP_OK;
        if (status)
            hbip_fail(error, status, "%s; the settings name it as the %s, so give --%s instead",
                      cause.message, name, name);
    }
    return status;
}

static hbip_status inspect_inputs(const job *work, hbip_error *error)
{
    const char *const *inputs = work->files.inputs;
    hbip_geometry first, other;
    hbip_status status = stack_inspect(work->filter, inputs[0], &first, error);
    const bool shares_values = strcmp(hbip_filter_op(work->filter), "copy") != 0;
    for (size_t i = 1; !status && i < work->files.count; i++) {
        status = stack_inspect(work->filter, inputs[i], &other, error);
        if (!status && shares_values && other.channels != first.channels)
            status = hbip_fail(error, HBIP_INVALID,
                               "%s has %zu channels and %s has %zu, so they cannot share values",
                               inputs[0], first.channels, inputs[i], other.channels);
    }
    return status;
}

static hbip_status prepare(job *work, hbip_error *error)
{
    size_t rows = 0;
    while (hbip_filter_option(work->filter, rows))
        rows++;
    work->images = calloc(work->command.option_count + rows + 1, sizeof *work->images);
    if (!work->images)
        return hbip_fail(error, HBIP_NO_MEMORY, "out of memory");
    work->image_count = work->command.option_count + rows;
    hbip_status status = list_results(work, error);
    if (!status)
        status = check_paths(work, error);
    if (!status)
        status = arguments_read_lists(&work->command, work->results, work->filter, error);
    if (!status)
        status = read_images(work, error);
    return status || work->files.count == 1 ? status : inspect_inputs(work, error);
}

/* The report of each input is the settings of the next, and only the last is written. */
static hbip_status process(job *work, size_t file, hbip_error *error)
{
    const bool last = file + 1 == work->files.count;
    const char *input = work->files.inputs[file], *output = work->files.outputs[file];
    if (work->files.count > 1)
        console_notice(&work->screen, input, output);
    hbip_status status = stack_run(work->filter, input, output, &work->draft, error);
    console_clear(&work->screen);
    result_set results = results_of(work, file);
    const char *report = hbip_filter_report(work->filter);
    results.file[REPORT_RESULT] =
        result_report(last ? results.file[REPORT_RESULT].path : NULL, report);
    if (!status)
        status = results_write(results, error);
    hbip_tiff_writer_close(work->draft.writer);
    work->draft.writer = NULL;
    if (status || last)
        return status;
    interrupt_resume();
    return hbip_filter_load_settings(work->filter, report, error);
}

static hbip_status execute(job *work, hbip_error *error)
{
    work->screen = console_open(filter_program.name, work->command.own[OPTION_QUIET] != NULL);
    work->draft.screen = &work->screen;
    hbip_filter_set_callbacks(work->filter, console_callbacks(&work->screen));
    interrupt_install(filter_program.name, work->screen.shows_bar);
    hbip_status status = prepare(work, error);
    for (size_t i = 0; !status && i < work->files.count; i++) {
        status = process(work, i, error);
        const hbip_error cause = *error;
        if (status && work->files.count > 1)
            hbip_fail(error, status, "stopped at %s: %s", work->files.inputs[i], cause.message);
    }
    return status;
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
    hbip_page_destroy(work->tuning.page);
    for (size_t i = 0; i < work->image_count; i++)
        hbip_image_release(&work->images[i]);
    free(work->images);
    batch_release(&work->files);
    arguments_release(&work->command);
}

int main(int argc, char **argv)
{
#ifdef __GLIBC__
    /* Left to itself, glibc keeps freed blocks of up to 32 MB, and --memory would not hold. */
    (void)mallopt(M_MMAP_THRESHOLD, 128 << 10);
#endif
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
