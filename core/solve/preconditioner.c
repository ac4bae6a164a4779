#include "preconditioner.h"

#include "objective.h"

/* The penalty's curvature at a typical coefficient, relative to that at 0. */
static const double typical_slope = 0.25;
/* Both are relative to the data's typical curvature. The first bounds the boost of voxels that
   the data hardly see, and the second that of frequencies which neither term determines. */
static const double least_visibility = 0.15, least_curvature = 5e-4;

typedef struct {
    const hbip_problem *problem;
    const real *u;
    real *work, *scratch;
    hbip_brief *scale;
    double typical, mean; /* The data's curvature, and u. */
    real floor, penalty;  /* 1 / S^2 = typical (visibility + floor + penalty * stiffness) */
} fit_pass;

/* For A >= 0, diag(A' C A u) / u bounds A' C A, and u = x^2 multiplies that by 4 u. */
static double chain_of(const hbip_problem *problem)
{
    return problem->unknown == HBIP_SIGNED ? 1 : 4;
}

static void fill_ones(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    for (size_t i = first; i < first + count; i++)
        ((real *)context)[i] = 1;
}

enum { IMAGE_SUM, INFORMATION_SUM, INFORMATION_SQUARES, MOMENTS };

HBIP_KERNEL static void add_moments(void *context, size_t first, size_t count, double *sums)
{
    const fit_pass *pass = context;
    const real *seen = pass->scratch;
    real image = 0;
    real information = 0;
    real squares = 0;
#pragma omp simd reduction(+ : image, information, squares)
    for (size_t i = first; i < first + count; i++) {
        image += pass->u[i];
        information += seen[i];
        squares += seen[i] * seen[i];
    }
    sums[IMAGE_SUM] += image;
    sums[INFORMATION_SUM] += information;
    sums[INFORMATION_SQUARES] += squares;
}

HBIP_KERNEL static void keep_visibility(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const fit_pass pass = *(const fit_pass *)context;
    const real factor = (real)(chain_of(pass.problem) / pass.typical);
    for (size_t i = first; i < first + count; i++)
        pass.scale[i] = hbip_shorten(pass.scratch[i] > 0 ? factor * pass.scratch[i] : 0);
}

/* Leaves in `scale` how well the data see each voxel, relative to a typical one. */
static hbip_status find_visibility(fit_pass *pass, size_t *data_count, hbip_error *error)
{
    const hbip_problem *problem = pass->problem;
    const size_t n = hbip_operator_inputs(problem->model);
    const bool any_sign = problem->unknown == HBIP_SIGNED;
    if (any_sign)
        hbip_for_blocks(n, fill_ones, pass->work, 0, NULL);
    double present = 0;
    const hbip_status status = hbip_operator_stream(problem->model, any_sign ? pass->work : pass->u,
                                                    hbip_data_information(&problem->data),
                                                    HBIP_REPLACE, pass->scratch, &present, error);
    if (status != HBIP_OK)
        return status;
    *data_count = (size_t)present;
    double sums[MOMENTS];
    hbip_for_blocks(n, add_moments, pass, MOMENTS, sums);
    pass->mean = sums[IMAGE_SUM] / (double)n;
    pass->typical = sums[INFORMATION_SUM] > 0 && sums[INFORMATION_SQUARES] > 0
                        ? chain_of(problem) * sums[INFORMATION_SQUARES] / sums[INFORMATION_SUM]
                        : 1;
    hbip_for_blocks(n, keep_visibility, pass, 0, NULL);
    return HBIP_OK;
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
    quadratic.steering = NULL;
    hbip_clear(impulse, hbip_operator_inputs(problem->frame) * sizeof *impulse);
    impulse[centre] = 1;
    double unused = 0;
    return hbip_operator_stream(problem->frame, impulse, hbip_penalty_gradient(&quadratic),
                                HBIP_REPLACE, response, &unused, error);
}

/* Sets the model's filter, if it has one, and what the diagonal must make up for. */
static hbip_status fit_filter(fit_pass *pass, hbip_error *error)
{
    const hbip_problem *problem = pass->problem;
    hbip_operator *model = problem->model;
    const hbip_shape grid = model->grid;
    const size_t centre = hbip_index(grid, grid.z / 2, grid.y / 2, grid.x / 2);
    const double chain = problem->unknown == HBIP_NONNEGATIVE ? chain_of(problem) * pass->mean : 1;
    const hbip_status status = penalty_response(problem, typical_slope * chain / pass->typical,
                                                centre, pass->work, pass->scratch, error);
    if (status != HBIP_OK)
        return status;
    pass->penalty = (real)(pass->scratch[centre] / typical_slope);
    pass->floor = (real)least_curvature;
    if (!model->slots->set_preconditioner)
        return HBIP_OK;
    /* The filter takes care of the root of the typical curvature. */
    pass->scratch[centre] += (real)least_curvature;
    pass->penalty /= hbip_sqrt(pass->scratch[centre]);
    pass->floor = (real)least_visibility;
    return model->slots->set_preconditioner(model, pass->scratch, error);
}

static void copy_analysed(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const fit_pass *pass = context;
    memcpy(pass->work + first, pass->u + first, count * sizeof *pass->work);
    if (pass->problem->unknown == HBIP_AMPLITUDE)
        hbip_variable_of(HBIP_AMPLITUDE, count, pass->work + first);
}

/* Leaves in `scratch` how stiff the penalty is around each voxel. */
static hbip_status find_stiffness(fit_pass *pass, hbip_error *error)
{
    hbip_operator *frame = pass->problem->frame;
    const size_t n = hbip_operator_inputs(frame);
    /* On the intensity, the stiffness moves too far during a solve for the start's to serve, unless
       a steering makes most of it. */
    const bool fleeting =
        pass->problem->unknown == HBIP_NONNEGATIVE && !pass->problem->penalty.steering;
    if (fleeting || !frame->band || frame->sites != n) {
        hbip_for_blocks(n, fill_ones, pass->scratch, 0, NULL);
        pass->penalty *= (real)(2 * typical_slope);
        pass->mean = 0;
        return HBIP_OK;
    }
    hbip_for_blocks(n, copy_analysed, pass, 0, NULL);
    const hbip_penalty_survey survey = {&pass->problem->penalty, frame, pass->scratch};
    return hbip_operator_inspect(frame, pass->work, hbip_penalty_stiffness(&survey), error);
}

/* A voxel takes part in the coefficients of its neighbours, so their stiffness counts. */
HBIP_KERNEL static void invert_curvature(void *context, size_t first, size_t count, double *sums)
{
    (void)sums;
    const fit_pass pass = *(const fit_pass *)context;
    const hbip_shape grid = pass.problem->model->grid;
    const size_t steps[] = {0, 1, grid.x, grid.x * grid.y};
    _Alignas(HBIP_ALIGNMENT) real around[HBIP_BLOCK] = {0};
    for (size_t k = 0; k < sizeof steps / sizeof *steps; k++) {
        const bool room_after = first + count + steps[k] <= hbip_voxels(grid);
        const real *before = pass.scratch + first - (first >= steps[k] ? steps[k] : 0);
        const real *after = pass.scratch + first + (room_after ? steps[k] : 0);
        for (size_t i = 0; i < count; i++)
            around[i] += (before[i] + after[i]) / 8;
    }
    const real per_level = pass.mean > 0 ? (real)(1 / pass.mean) : 0;
    for (size_t i = 0; pass.problem->unknown == HBIP_NONNEGATIVE && per_level > 0 && i < count; i++)
        around[i] *= (1 + per_level * pass.u[first + i]) / 2;
    const real typical = (real)pass.typical;
    hbip_brief *restrict scale = pass.scale + first;
    for (size_t i = 0; i < count; i++) {
        const real relative = hbip_widen(scale[i]) + pass.floor + pass.penalty * around[i];
        scale[i] = hbip_shorten(1 / hbip_sqrt(typical * relative));
    }
}

hbip_status hbip_preconditioner_fit(hbip_preconditioner *self, const hbip_problem *problem,
                                    const real *u, real *work, real *scratch, hbip_error *error)
{
    fit_pass pass = {problem, u, work, scratch, .scale = self->scale};
    hbip_status status = find_visibility(&pass, &self->data_count, error);
    if (status == HBIP_OK)
        status = fit_filter(&pass, error);
    if (status == HBIP_OK)
        status = find_stiffness(&pass, error);
    if (status == HBIP_OK)
        hbip_for_blocks(hbip_operator_inputs(problem->model), invert_curvature, &pass, 0, NULL);
    return status;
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
