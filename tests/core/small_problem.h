/* A problem small enough for dense algebra: a random matrix, and a frame on a 3 x 4 image. */
#ifndef HBIP_TEST_SMALL_PROBLEM_H
#define HBIP_TEST_SMALL_PROBLEM_H

#include "dense.h"
#include "frames.h"
#include "problem.h"

enum { ROWS = 30, UNKNOWNS = 12 };

/* The data are a noisy image of a specimen that is dark in its first half. */
static inline hbip_problem small_problem(hbip_likelihood likelihood, hbip_unknown unknown,
                                         hbip_frame_kind kind)
{
    hbip_problem p = {.model = &dense_create(ROWS, UNKNOWNS, 0)->base, .unknown = unknown};
    assert_ok(hbip_frame_create(kind, (hbip_shape){{1, 3, 4}}, 2, &p.frame, NULL));
    assert_ok(hbip_operator_prepare(p.model, NULL));
    real *specimen = random_vector(UNKNOWNS, 2, 8, 1);
    memset(specimen, 0, UNKNOWNS / 2 * sizeof *specimen);
    real *y = forward_of(p.model, specimen);
    free(specimen);
    uint64_t seed = 2;
    for (size_t i = 0; i < ROWS; i++)
        y[i] += (real)random_normal(&seed);
    p.data = (hbip_data_term){likelihood, y, .unit = 1, .shift = 0.5};
    p.penalty = (hbip_penalty){0.7, 0.1, HBIP_GROUP_SITES,
                               .precision = random_vector(p.frame->bands, 0.2, 2, 3)};
    return p;
}

static inline void release_problem(hbip_problem *p)
{
    hbip_operator_destroy(p->model);
    hbip_operator_destroy(p->frame);
    free((void *)p->data.values);
    free((void *)p->data.weights);
    free((void *)p->penalty.precision);
}

#endif
