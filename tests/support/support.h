/* What the C tests share: cmocka, closeness and seeded random numbers. */
#ifndef HBIP_TEST_SUPPORT_H
#define HBIP_TEST_SUPPORT_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

#define assert_close(actual, expected, tolerance) \
    check_close(actual, expected, tolerance, #actual, __FILE__, __LINE__)

void check_close(double actual, double expected, double tolerance, const char *text,
                 const char *file, int line);

/* Each call advances `state`, whose first value is the seed. */
double random_uniform(uint64_t *state);
double random_normal(uint64_t *state);
double random_poisson(uint64_t *state, double mean);

#endif
