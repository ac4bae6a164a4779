#include "likeness.h"

#include <float.h>

hbip_likeness hbip_compare(const hbip_window *field, const float *u, const float *reference)
{
    const hbip_shape shape = field->inner;
    const hbip_summary truth = hbip_summarise((hbip_volume){reference, shape});
    double sum = 0, squares = 0, products = 0, truth_squares = 0, low = INFINITY, high = -INFINITY;
    for (size_t row = 0; row < shape.z * shape.y; row++) {
        const float *estimate = u + hbip_window_row(field, row / shape.y, row % shape.y);
        for (size_t x = 0; x < shape.x; x++) {
            const double value = estimate[x], wanted = reference[row * shape.x + x] - truth.mean;
            if (!isfinite(wanted))
                continue;
            sum += value;
            squares += value * value;
            products += value * wanted;
            truth_squares += wanted * wanted;
            low = wanted < low ? wanted : low;
            high = wanted > high ? wanted : high;
        }
    }
    const double count = (double)truth.count, spread = squares - sum * sum / count;
    const double gain = spread > 0 ? products / spread : 0;
    const double left = fmax(truth_squares - gain * products, DBL_EPSILON * truth_squares);
    return (hbip_likeness){gain, truth.mean - gain * sum / count,
                           10 * log10((high - low) * (high - low) * count / left)};
}
