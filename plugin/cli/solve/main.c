/* hbip-solve: read, fit, write. */
#include "console.h"
#include "help.h"
#include "inputs.h"
#include "interrupt.h"
#include "outputs.h"
#include "solve_program.h"

#include <cblas.h>
#include <stdlib.h>

typedef struct {
    arguments command;
    console screen;
    hbip_filter *fit;
    hbip_fit_input input;
    hbip_fit_result result;
    hbip_matrix u, theta, path; /* Views of the result. */
} job;

static result_set results_of(const job *work)
{
    const char *const *own = work->command.own;
    return (result_set){{result_matrix("output", work->command.output, &work->u),
                         result_report(own[OPTION_REPORT], hbip_filter_report(work->fit)),
                         result_matrix("theta", own[OPTION_THETA], &work->theta),
                         result_matrix("path", own[OPTION_PATH], &work->path)}};
}

static hbip_status check_paths(const job *work, hbip_error *error)
{
    const result_set results = results_of(work);
    hbip_status status = results_check(results, error);
    if (!status)
        status = results_protect(results, "input", work->command.input, error);
    for (int i = FIRST_INPUT; !status && i <= LAST_INPUT; i++)
        status =
            results_protect(results, solve_program.options[i].name, work->command.own[i], error);
    return status;
}

/* Where y is a grid, u has its shape. */
static void view_result(job *work)
{
    const hbip_fit_result *result = &work->result;
    const bool grid = work->input.data_rows > 1 && work->input.data_columns > 1;
    const size_t columns = grid ? work->input.data_columns : 1;
    work->u =
        (hbip_matrix){HBIP_ROW_MAJOR, result->unknowns / columns, columns, .values = result->u};
    work->theta = (hbip_matrix){HBIP_ROW_MAJOR, result->groups, 1, .values = result->theta};
    work->path =
        (hbip_matrix){HBIP_COLUMN_MAJOR, result->unknowns, result->steps, .values = result->path};
}

static hbip_status execute(job *work, hbip_error *error)
{
    work->screen = console_open(solve_program.name, work->command.own[OPTION_QUIET] != NULL);
    hbip_filter_set_callbacks(work->fit, console_callbacks(&work->screen));
    interrupt_install(solve_program.name, work->screen.shows_bar);

    hbip_status status = check_paths(work, error);
    if (!status)
        status = arguments_read_lists(&work->command, results_of(work), work->fit, error);
    if (!status)
        status = inputs_read(&work->command, &work->screen, &work->input, error);
    if (!status)
        status = hbip_fit_run(work->fit, &work->input, &work->result, error);
    console_clear(&work->screen);
    if (status)
        return status;
    view_result(work);
    return results_write(results_of(work), error);
}

/* Returns the exit status. */
static int dispatch(job *work, int argc, char **argv, hbip_error *error)
{
    arguments *command = &work->command;
    if (arguments_parse(&solve_program, work->fit, argv, argc, command, error))
        return EXIT_USAGE;
    if (command->own[OPTION_HELP]) {
        help_print_program(&solve_program, work->fit);
        return program_finish_printing(error);
    }
    if (command->own[OPTION_VERSION])
        return program_print_version(&solve_program, error);
    if (arguments_apply(command, work->fit, error) || arguments_check_files(command, error))
        return EXIT_USAGE;
    return execute(work, error) ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Not in a serial OpenBLAS. */
__attribute__((weak)) int blas_thread_shutdown_(void);

/* OpenBLAS's own threads would ignore --threads, and change the last digits with their number. Even
   idle, they spin for their first tenth of a second, which holds up every parallel loop. */
static void stop_blas_threads(void)
{
    openblas_set_num_threads(1);
    if (blas_thread_shutdown_)
        blas_thread_shutdown_();
}

int main(int argc, char **argv)
{
    stop_blas_threads();
    job work = {0};
    hbip_error error = {""};
    const int exit_status =
        hbip_fit_create(&work.fit, &error) ? EXIT_FAILURE : dispatch(&work, argc, argv, &error);
    program_explain(&solve_program, exit_status, &error);
    hbip_fit_release(&work.result);
    inputs_release(&work.input);
    hbip_filter_destroy(work.fit);
    arguments_release(&work.command);
    return exit_status;
}
