#include "descent.h"

#include "columns.h"
#include "face.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { SWEEPS_PER_GUESS = 3, MAX_SWEEPS = 200, MAX_ROOT_STEPS = 30 };

/* A step descends while the curvature that it meets is below twice the one assumed. */
static const double curvature_slack = 1.3;

/* The work that Newton's method may do, relative to that of the sweeps which did not suffice. */
static const double face_effort = 20;

static double admissible(const hbip_descent *self, double value)
{
    return self->problem.nonnegative && value < 0 ? 0 : value;
}

static void step_single(hbip_descent *self, size_t member, double threshold)
{
    const hbip_matrix *matrix = &self->problem.matrix;
    const size_t column = self->problem.members[member];
    const double square = self->squares[member];
    const double force = admissible(self, square * self->u[column] +
                                              hbip_column_dot(matrix, column, self->residual));
    const double value =
        fabs(force) > threshold ? (force - copysign(threshold, force)) / square : 0;
    if (value != self->u[column])
        hbip_column_subtract(matrix, column, value - self->u[column], self->residual);
    self->u[column] = value;
}

/* Replaces f by the v that minimises sum (h v^2 / 2 - f v) + threshold |v|, with h = curvature *
   squares. That is v = f t / (h t + threshold), where t = |v| gives f / (h t + threshold) length 1.
   The inverse of that length is concave in t, so Newton's method rises to the root from 0. */
static void shrink_group(size_t count, const double *squares, double curvature, double threshold,
                         double *f)
{
    double t = 0;
    for (int step = 0; step < MAX_ROOT_STEPS; step++) {
        double square = 0;
        double slope = 0;
        for (size_t i = 0; i < count; i++) {
            const double inverse = 1 / (curvature * squares[i] * t + threshold);
            const double share = f[i] * inverse * f[i] * inverse;
            square += share;
            slope += share * curvature * squares[i] * inverse;
        }
        if (square <= 1)
            break;
        const double rise = square * (sqrt(square) - 1) / slope;
        t += rise;
        if (rise <= sqrt(DBL_EPSILON) * t)
            break;
    }
    for (size_t i = 0; i < count; i++)
        f[i] *= t / (curvature * squares[i] * t + threshold);
}

/* Returns the curvature that the step met, |A step|^2 over the same for orthogonal columns. */
static double step_group(hbip_descent *self, size_t group, double threshold)
{
    const hbip_separable_problem *p = &self->problem;
    const size_t count = p->starts[group + 1] - p->starts[group];
    const size_t *columns = p->members + p->starts[group];
    const double *squares = self->squares + p->starts[group];
    const double curvature = self->curvature[group];
    for (size_t i = 0; i < count; i++) {
        self->pulls[i] = hbip_column_dot(&p->matrix, columns[i], self->residual);
        self->trial[i] =
            admissible(self, curvature * squares[i] * self->u[columns[i]] + self->pulls[i]);
    }
    shrink_group(count, squares, curvature, threshold, self->trial);

    double own = 0;
    double mutual = 0;
    for (size_t i = 0; i < count; i++) {
        const double step = self->trial[i] - self->u[columns[i]];
        if (step == 0)
            continue;
        const double pull = hbip_column_subtract(&p->matrix, columns[i], step, self->residual);
        own += squares[i] * step * step;
        mutual += 2 * step * (self->pulls[i] - pull);
        self->u[columns[i]] = self->trial[i];
    }
    return own > 0 ? fmin(1 + mutual / own, (double)count) : 0;
}

static void update(hbip_descent *self, size_t group)
{
    const hbip_separable_problem *p = &self->problem;
    const double threshold = self->strength * p->scales[group];
    if (p->starts[group + 1] - p->starts[group] == 1) {
        step_single(self, p->starts[group], threshold);
        return;
    }
    for (;;) {
        const double met = step_group(self, group, threshold);
        if (!(met > curvature_slack * self->curvature[group]))
            return;
        self->curvature[group] = met;
    }
}

/* Returns the length of the step, with each entry weighted by its column's norm. */
static double sweep(hbip_descent *self)
{
    const hbip_separable_problem *p = &self->problem;
    double *iterate = hbip_extrapolation_iterate(&self->history);
    double *step = hbip_extrapolation_step(&self->history);
    for (size_t s = 0; s < self->size; s++) {
        const size_t first = p->starts[self->set[s]];
        const size_t count = p->starts[self->set[s] + 1] - first;
        for (size_t i = 0; i < count; i++)
            step[i] = self->u[p->members[first + i]];
        update(self, self->set[s]);
        for (size_t i = 0; i < count; i++) {
            iterate[i] = self->u[p->members[first + i]];
            step[i] = (iterate[i] - step[i]) * sqrt(self->squares[first + i]);
        }
        iterate += count;
        step += count;
    }
    return hbip_extrapolation_record(&self->history);
}

/* Keeps a group's guess on the face that u is on, where the objective is smooth, and takes the
   change from the trial residual. Returns the rise of the group's norm. */
static double settle_guess(hbip_descent *self, const size_t *columns, size_t count, double *guess)
{
    double alignment = 0;
    for (size_t i = 0; i < count; i++)
        alignment += guess[i] * self->u[columns[i]];
    double before = 0;
    double after = 0;
    double rise = 0;
    for (size_t i = 0; i < count; i++) {
        const double value = self->u[columns[i]];
        guess[i] = alignment > 0 && value != 0 ? admissible(self, guess[i]) : 0;
        before += value * value;
        after += guess[i] * guess[i];
        rise += (guess[i] - value) * (guess[i] + value);
        if (guess[i] != value)
            hbip_column_subtract(&self->problem.matrix, columns[i], guess[i] - value,
                                 self->trial_residual);
    }
    return before > 0 ? rise / (sqrt(before) + sqrt(after)) : 0;
}

/* Moves to the extrapolated point if the objective is lower there. The comparison is made from
   the changes alone, since the objective itself has no digits left for it near the minimum. */
static void try_guess(hbip_descent *self)
{
    const hbip_separable_problem *p = &self->problem;
    const size_t rows = p->matrix.rows;
    double *change = self->trial_residual;
    memset(change, 0, rows * sizeof *change);
    double rise = 0;
    double *guess = self->trial;
    for (size_t s = 0; s < self->size; s++) {
        const size_t group = self->set[s];
        const size_t count = p->starts[group + 1] - p->starts[group];
        rise += self->strength * p->scales[group] *
                settle_guess(self, p->members + p->starts[group], count, guess);
        guess += count;
    }
    rise += hbip_dense_dot(rows, change, self->residual) + hbip_dense_dot(rows, change, change) / 2;
    if (!(rise < 0))
        return;

    guess = self->trial;
    for (size_t s = 0; s < self->size; s++)
        for (size_t k = p->starts[self->set[s]]; k < p->starts[self->set[s] + 1]; k++)
            self->u[p->members[k]] = *guess++;
    for (size_t i = 0; i < rows; i++)
        self->residual[i] += change[i];
}

void hbip_descent_refresh(hbip_descent *self)
{
    const hbip_matrix *matrix = &self->problem.matrix;
    memcpy(self->residual, self->problem.data, matrix->rows * sizeof *self->residual);
    for (size_t j = 0; j < matrix->columns; j++)
        if (self->u[j] != 0)
            hbip_column_subtract(matrix, j, self->u[j], self->residual);
}

bool hbip_descend(hbip_descent *self, double reduction)
{
    const hbip_separable_problem *p = &self->problem;
    size_t length = 0;
    double square = 0;
    for (size_t s = 0; s < self->size; s++)
        for (size_t k = p->starts[self->set[s]]; k < p->starts[self->set[s] + 1]; k++, length++)
            square += self->squares[k] * self->u[p->members[k]] * self->u[p->members[k]];
    if (!hbip_extrapolation_reset(&self->history, length))
        return false;

    const double rounding = DBL_EPSILON * sqrt(square);
    const double enough = fmax(reduction * sweep(self), rounding);
    for (int sweeps = 2; sweep(self) > enough; sweeps++) {
        if (sweeps == MAX_SWEEPS) {
            hbip_descend_face(self, face_effort * MAX_SWEEPS);
            break;
        }
        if (sweeps % SWEEPS_PER_GUESS == 0 && hbip_extrapolate(&self->history, self->trial))
            try_guess(self);
    }
    return true;
}
