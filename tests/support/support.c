#include "support.h"

#include "random.h"

void check_close(double actual, double expected, double tolerance, const char *text,
                 const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%s is %.12g, expected %.12g within %.3g\n", text, actual, expected, tolerance);
    _fail(file, line);
}

double random_uniform(uint64_t *state)
{
    *state = hbip_random_bits(*state);
    return ((double)(*state >> 11) + 0.5) * 0x1p-53;
}

double random_normal(uint64_t *state)
{
    const double radius = sqrt(-2 * log(random_uniform(state)));
    return radius * cos(2 * M_PI * random_uniform(state));
}

double random_poisson(uint64_t *state, double mean)
{
    if (mean > 100)
        return round(mean + sqrt(mean) * random_normal(state));
    double count = 0;
    double time = -log(random_uniform(state));
    while (time < mean) {
        time -= log(random_uniform(state));
        count++;
    }
    return count;
}
