#include "split.h"

#include "random.h"

/* The share of the data that is held out, or that guards take. */
enum { HOLD_ONE_IN = 8, GUARD_ONE_IN = 5 };

/* Relative to the data's noise. Less disturbs the fit less, and the score more. */
static const double added_noise = 0.4;

static void drop_box(hbip_shape shape, hbip_shape centre, hbip_shape guard, real *values)
{
    hbip_shape low;
    hbip_shape high;
    for (int axis = 0; axis < HBIP_AXES; axis++) {
        low.along[axis] = centre.along[axis] - hbip_smaller(guard.along[axis], centre.along[axis]);
        high.along[axis] =
            hbip_smaller(centre.along[axis] + guard.along[axis] + 1, shape.along[axis]);
    }
    for (size_t z = low.z; z < high.z; z++)
        for (size_t y = low.y; y < high.y; y++)
            for (size_t x = low.x; x < high.x; x++)
                values[hbip_index(shape, z, y, x)] = NAN;
}

size_t hbip_hold_out(hbip_shape shape, hbip_shape guard, real *fitted, real *held_out)
{
    const size_t box = (2 * guard.z + 1) * (2 * guard.y + 1) * (2 * guard.x + 1);
    const size_t one_in = box == 1 ? HOLD_ONE_IN : GUARD_ONE_IN * box;
    const size_t n = hbip_voxels(shape);
    size_t count = 0;
    for (size_t i = 0; i < n; i++) {
        const bool held = hbip_random_bits(i) % one_in == 0 && isfinite(fitted[i]);
        held_out[i] = held ? fitted[i] : NAN;
        count += held;
    }
    for (size_t i = 0; i < n; i++)
        if (isfinite(held_out[i])) {
            const hbip_shape at = {{i / shape.x / shape.y, i / shape.x % shape.y, i % shape.x}};
            drop_box(shape, at, guard, fitted);
        }
    return count;
}

double hbip_recorrupt(const hbip_data_term *data, size_t count, real *fitted, real *held_out)
{
    for (size_t i = 0; i < count; i++) {
        const double y = (data->values[i] - data->offset) / data->unit;
        const double variance = data->likelihood == HBIP_GAUSSIAN ? 1 : fmax(y + data->shift, 0);
        const double weight = data->weights ? data->weights[i] : 1;
        const double sign = hbip_random_bits(i) % 2 ? 1 : -1;
        const double noise = weight > 0 ? sign * data->unit * sqrt(variance / weight) : 0;
        fitted[i] = (real)(data->values[i] + noise * added_noise);
        held_out[i] = (real)(data->values[i] - noise / added_noise);
    }
    return 1 + added_noise * added_noise;
}
