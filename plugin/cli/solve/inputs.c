#include "inputs.h"

#include "hbip/matrix_file.h"
#include "solve_program.h"

#include <math.h>
#include <stdlib.h>

typedef hbip_status matrix_reader(const char *, hbip_matrix *, hbip_error *, hbip_error *);

static hbip_status read_with(matrix_reader *read, console *screen, const char *path,
                             hbip_matrix *matrix, hbip_error *error)
{
    hbip_error note = {""};
    const hbip_status status = read(path, matrix, &note, error);
    if (*note.message)
        console_notice(screen, path, note.message);
    return status;
}

/* These leave their results alone if there is no path. */

static hbip_status read_matrix(console *screen, const char *path, hbip_matrix *matrix,
                               hbip_error *error)
{
    return path ? read_with(hbip_matrix_read, screen, path, matrix, error) : HBIP_OK;
}

static hbip_status read_rows(console *screen, const char *path, const double **values, size_t *rows,
                             size_t *columns, hbip_error *error)
{
    if (!path)
        return HBIP_OK;
    hbip_matrix table;
    const hbip_status status = read_with(hbip_matrix_read_dense, screen, path, &table, error);
    *values = table.values;
    *rows = table.rows;
    *columns = table.columns;
    return status;
}

static hbip_status take_labels(const char *path, const double *values, size_t count,
                               hbip_fit_input *input, hbip_error *error)
{
    int64_t *labels = calloc(count, sizeof *labels);
    if (!labels)
        return hbip_fail(error, HBIP_NO_MEMORY, "out of memory");
    input->groups = labels;
    input->group_count = count;
    for (size_t i = 0; i < count; i++) {
        if (values[i] != floor(values[i]) || fabs(values[i]) >= 1e15)
            return hbip_fail(
                error, HBIP_INVALID,
                "%s: label %zu is %.15g, but must be a whole number of at most 15 digits", path,
                i + 1, values[i]);
        labels[i] = (int64_t)values[i];
    }
    return HBIP_OK;
}

static hbip_status read_groups(console *screen, const char *path, hbip_fit_input *input,
                               hbip_error *error)
{
    const double *values = NULL;
    size_t rows = 0, columns = 0;
    hbip_status status = read_rows(screen, path, &values, &rows, &columns, error);
    if (rows > 1 && columns > 1)
        status = hbip_fail(error, HBIP_INVALID, "%s is %zu x %zu, but must be one column of labels",
                           path, rows, columns);
    if (!status && rows * columns > 0)
        status = take_labels(path, values, rows * columns, input, error);
    free((void *)values);
    return status;
}

/* A comes last, so that a mistake in a small file is not found only after the largest. */
hbip_status inputs_read(const arguments *command, console *screen, hbip_fit_input *input,
                        hbip_error *error)
{
    const char *const *paths = command->own;
    *input = (hbip_fit_input){.keeps_path = paths[OPTION_PATH] != NULL,
                              .skips_theta = !paths[OPTION_THETA]};
    size_t truth_columns = 0;
    hbip_status status = read_rows(screen, command->input, &input->data, &input->data_rows,
                                   &input->data_columns, error);
    if (!status)
        status = read_groups(screen, paths[OPTION_GROUPS], input, error);
    if (!status)
        status = read_rows(screen, paths[OPTION_EDGES], &input->edges, &input->edge_count,
                           &input->edge_columns, error);
    if (!status)
        status = read_rows(screen, paths[OPTION_TRUTH], &input->truth, &input->truth_count,
                           &truth_columns, error);
    input->truth_count *= truth_columns;
    if (!status)
        status = read_matrix(screen, paths[OPTION_COVARIANCE], &input->covariance, error);
    if (!status)
        status = read_matrix(screen, paths[OPTION_ANALYSIS], &input->analysis, error);
    return status ? status : read_matrix(screen, paths[OPTION_MATRIX], &input->matrix, error);
}

void inputs_release(hbip_fit_input *input)
{
    free((void *)input->data);
    free((void *)input->groups);
    free((void *)input->edges);
    free((void *)input->truth);
    hbip_matrix_release(&input->matrix);
    hbip_matrix_release(&input->analysis);
    hbip_matrix_release(&input->covariance);
}
