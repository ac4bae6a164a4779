#include "preconditioner.h"

#include "parallel.h"

/* The penalty's curvature at a typical coefficient, relative to that at 0. */
static const double typical_slope = 0.5;
/* Both are relative to the data's typical curvature. The first bounds the boost of voxels that
   the data hardly see, and the second that of frequencies which neither term determines. */
static const double least_visibility = 0.25, least_curvature = 2e-3;

typedef struct {
    const real *u, *information;
    hbip_brief *scale;
    real factor, floor;
} fit_pass;

static void fill_ones(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    for (size_t i = first; i < first + count; i++)
        ((real *)context)[i] = 1;
}

enum { IMAGE_SUM, INFORMATION_SUM, INFORMATION_SQUARES, MOMENTS };

static void add_moments(void *context, size_t first, size_t count, double *sums)
{
    const fit_pass *pass = context;
    real image = 0;
    real information = 0;
    real squares = 0;
#pragma omp simd reduction(+ : image, information, squares)
    for (size_t i = first; i < first + count; i++) {
        image += pass->u[i];
        information += pass->information[i];
        squares += pass->information[i] * pass->information[i];
    }
    sums[IMAGE_SUM] += image;
    sums[INFORMATION_SUM] += information;
    sums[INFORMATION_SQUARES] += squares;
}

HBIP_KERNEL static void keep_visibility(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const fit_pass pass = *(const fit_pass *)context;
    for (size_t i = first; i < first + count; i++)
        pass.scale[i] =
            hbip_shorten(pass.information[i] > 0 ? pass.factor * pass.information[i] : 0);
}

HBIP_KERNEL static void invert_visibility(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const fit_pass pass = *(const fit_pass *)context;
    for (size_t i = first; i < first + count; i++)
        pass.scale[i] =
            hbip_shorten(1 / hbip_sqrt(pass.factor * (hbip_widen(pass.scale[i]) + pass.floor)));
}

/* The response of the penalty's Hessian at 0, times `factor`, to an impulse at `centre`. */
static hbip_status penalty_response(const hbip_problem *problem, double factor, size_t centre,
                                    real *impulse, real *response, hbip_error *error)
{
    /* Far below eta, the penalty is quadratic. */
    const double eta = 1e6;
    hbip_penalty quadratic = problem->penalty;
    quadratic.lambda *= factor * eta / quadratic.eta;
    quadratic.eta = eta;
    hbip_clear(impulse, hbip_operator_inputs(problem->frame) * sizeof *impulse);
    impulse[centre] = 1;
    double unused = 0;
    return hbip_operator_stream(problem->frame, impulse, hbip_penalty_gradient(&quadratic),
                                HBIP_REPLACE, response, &unused, error);
}

hbip_status hbip_preconditioner_fit(hbip_preconditioner *self, const hbip_problem *problem, real *u,
                                    real *scratch, hbip_error *error)
{
    hbip_operator *model = problem->model;
    const size_t n = hbip_operator_inputs(model);
    /* For A >= 0, diag(A' C A u) / u bounds A' C A, and u = x^2 multiplies that by 4 u. */
    const double chain = problem->unknown == HBIP_SIGNED ? 1 : 4;
    if (problem->unknown == HBIP_SIGNED)
        hbip_for_blocks(n, fill_ones, u, 0, NULL);
    double present = 0;
    hbip_status status = hbip_operator_stream(model, u, hbip_data_information(&problem->data),
                                              HBIP_REPLACE, scratch, &present, error);
    if (status != HBIP_OK)
        return status;
    self->data_count = (size_t)present;

    fit_pass pass = {.u = u, .information = scratch, .scale = self->scale};
    double sums[MOMENTS];
    hbip_for_blocks(n, add_moments, &pass, MOMENTS, sums);
    const double typical = sums[INFORMATION_SUM] > 0 && sums[INFORMATION_SQUARES] > 0
                               ? chain * sums[INFORMATION_SQUARES] / sums[INFORMATION_SUM]
                               : 1;
    pass.factor = (real)(chain / typical);
    hbip_for_blocks(n, keep_visibility, &pass, 0, NULL);

    const hbip_shape grid = model->grid;
    const size_t centre = hbip_index(grid, grid.z / 2, grid.y / 2, grid.x / 2);
    const double penalty_chain =
        problem->unknown == HBIP_AMPLITUDE ? 1 : chain * sums[IMAGE_SUM] / (double)n;
    status = penalty_response(problem, typical_slope * penalty_chain / typical, centre, u, scratch,
                              error);
    if (status != HBIP_OK)
        return status;
    scratch[centre] += (real)least_curvature;

    /* Without a filter, the diagonal alone must stand for the penalty. */
    const bool filtered = model->slots->set_preconditioner != NULL;
    pass.factor = (real)typical;
    pass.floor = filtered ? (real)least_visibility : scratch[centre];
    hbip_for_blocks(n, invert_visibility, &pass, 0, NULL);
    return filtered ? model->slots->set_preconditioner(model, scratch, error) : HBIP_OK;
}

typedef struct {
    const hbip_brief *scale;
    const real *vector;
    real *result;
} scale_pass;

HBIP_KERNEL static void scale_block(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const scale_pass pass = *(const scale_pass *)context;
#pragma omp simd
    for (size_t i = first; i < first + count; i++)
        pass.result[i] = hbip_widen(pass.scale[i]) * pass.vector[i];
}

void hbip_preconditioner_begin(const hbip_preconditioner *self, const hbip_problem *problem,
                               const real *vector, real *result)
{
    hbip_operator *model = problem->model;
    scale_pass pass = {self->scale, vector, result};
    hbip_for_blocks(hbip_operator_inputs(model), scale_block, &pass, 0, NULL);
    if (model->slots->precondition)
        model->slots->precondition(model, result);
}
