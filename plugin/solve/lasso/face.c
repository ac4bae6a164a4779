#include "face.h"

#include "columns.h"
#include "memory.h"

#include <lapacke.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_FACE = 2000 };

/* Where the columns are dependent, this gives a long step along the null space, up to a zero. */
static const double ridge = 1e-12;

typedef struct {
    size_t count;
    size_t *groups;
    double *gram, *factor; /* Upper triangles, packed by column. */
} face;

static size_t column_of(const hbip_descent *self, size_t group)
{
    return self->problem.members[self->problem.starts[group]];
}

static size_t packed_size(size_t count)
{
    return count * (count + 1) / 2;
}

/* Returns the number of the columns' entries. */
static double list_face(const hbip_descent *self, face *f)
{
    const hbip_separable_problem *p = &self->problem;
    double entries = 0;
    for (size_t s = 0; s < self->size; s++) {
        const size_t group = self->set[s];
        const size_t column = column_of(self, group);
        if (p->starts[group + 1] - p->starts[group] == 1 && self->u[column] != 0) {
            f->groups[f->count++] = group;
            entries += (double)hbip_column_entries(&p->matrix, column);
        }
    }
    return entries;
}

static void fill_gram(hbip_descent *self, const face *f)
{
    const hbip_matrix *matrix = &self->problem.matrix;
    double *entry = f->gram;
    for (size_t j = 0; j < f->count; j++) {
        memset(self->trial_residual, 0, matrix->rows * sizeof(double));
        hbip_column_subtract(matrix, column_of(self, f->groups[j]), -1, self->trial_residual);
        for (size_t i = 0; i <= j; i++)
            *entry++ = hbip_column_dot(matrix, column_of(self, f->groups[i]), self->trial_residual);
        entry[-1] *= 1 + ridge;
    }
}

static void drop_zeros(const hbip_descent *self, face *f)
{
    const double *from = f->gram;
    double *to = f->gram;
    for (size_t j = 0; j < f->count; j++)
        for (size_t i = 0; i <= j; i++, from++)
            if (self->u[column_of(self, f->groups[i])] != 0 &&
                self->u[column_of(self, f->groups[j])] != 0)
                *to++ = *from;
    size_t kept = 0;
    for (size_t j = 0; j < f->count; j++)
        if (self->u[column_of(self, f->groups[j])] != 0)
            f->groups[kept++] = f->groups[j];
    f->count = kept;
}

/* Returns whether the step was cut short by a zero. */
static bool step_on(hbip_descent *self, const face *f)
{
    const hbip_separable_problem *p = &self->problem;
    double *step = self->trial;
    for (size_t j = 0; j < f->count; j++) {
        const size_t column = column_of(self, f->groups[j]);
        step[j] = hbip_column_dot(&p->matrix, column, self->residual) -
                  copysign(self->strength * p->scales[f->groups[j]], self->u[column]);
    }
    /* Unlike the blocked one, the packed factorisation does not depend on BLAS's threads. */
    const lapack_int order = (lapack_int)f->count;
    memcpy(f->factor, f->gram, packed_size(f->count) * sizeof *f->gram);
    if (LAPACKE_dppsv_work(LAPACK_COL_MAJOR, 'U', order, 1, f->factor, step, order) != 0)
        return false;

    double length = 1;
    for (size_t j = 0; j < f->count; j++) {
        const double to_zero = -self->u[column_of(self, f->groups[j])] / step[j];
        length = to_zero > 0 ? fmin(length, to_zero) : length;
    }
    for (size_t j = 0; j < f->count; j++) {
        const size_t column = column_of(self, f->groups[j]);
        const double to_zero = -self->u[column] / step[j];
        const double change = to_zero == length ? -self->u[column] : length * step[j];
        hbip_column_subtract(&p->matrix, column, change, self->residual);
        self->u[column] += change;
    }
    return length < 1;
}

static double factoring_cost(const face *f)
{
    return pow((double)f->count, 3) / 3;
}

void hbip_descend_face(hbip_descent *self, double sweeps)
{
    face f = {.groups = hbip_allocate(self->size, sizeof *f.groups)};
    const double entries = f.groups ? list_face(self, &f) : 0;
    /* In floating-point operations: a sweep takes four an entry. */
    double budget = (4 * sweeps - (double)f.count) * entries;
    if (f.count > 0 && f.count <= LARGEST_FACE && budget > factoring_cost(&f))
        f.gram = hbip_allocate(2 * packed_size(f.count), sizeof *f.gram);
    if (f.gram) {
        f.factor = f.gram + packed_size(f.count);
        fill_gram(self, &f);
        while (f.count > 0 && budget > 0 && step_on(self, &f)) {
            budget -= factoring_cost(&f) + 4 * entries;
            drop_zeros(self, &f);
        }
    }
    free(f.gram);
    free(f.groups);
}
