/* MetaMorph's STK: one directory, planes back to back, and the rest in private tags. */
#include "dialect.h"
#include "units.h"

#include <math.h>

/* UIC1 holds pairs of a key and a value or an offset. UIC2 has a record for each plane, which
   starts with its distance from the next. */
enum { UIC1_TAG = 33628, UIC2_TAG = 33629 };
enum { IS_CALIBRATED = 3, X_CALIBRATION, Y_CALIBRATION, CALIBRATION_UNIT, KEYS };
enum { MAX_SETTINGS = 4096 };

static double rational(const hbip_tiff_file *file, uint64_t offset)
{
    const uint64_t denominator = hbip_tiff_integer(file, offset + 4, 4);
    return denominator ? (int32_t)hbip_tiff_integer(file, offset, 4) / (double)denominator : 0;
}

static void calibrate(const hbip_tiff_file *file, hbip_raw_tag settings, hbip_geometry *g)
{
    uint64_t values[KEYS] = {0};
    for (uint64_t i = 0; i < settings.count && i < MAX_SETTINGS; i++) {
        const uint64_t key = hbip_tiff_integer(file, settings.offset + 8 * i, 4);
        if (key < KEYS)
            values[key] = hbip_tiff_integer(file, settings.offset + 8 * i + 4, 4);
    }
    char unit[16] = "";
    const uint64_t length = hbip_tiff_integer(file, values[CALIBRATION_UNIT], 4);
    if (!values[IS_CALIBRATED] || length >= sizeof unit ||
        !hbip_tiff_bytes(file, values[CALIBRATION_UNIT] + 4, unit, length))
        return;
    g->pixel_width = hbip_micrometres(rational(file, values[X_CALIBRATION]), unit);
    g->pixel_height = hbip_micrometres(rational(file, values[Y_CALIBRATION]), unit);
}

hbip_status hbip_describe_metamorph(hbip_tiff_file *file, const char *text, hbip_layout *layout,
                                    hbip_error *error)
{
    (void)text;
    hbip_raw_tag settings, planes;
    if (hbip_tiff_find_tag(file, file->pages, UIC1_TAG, &settings))
        calibrate(file, settings, &layout->geometry);
    if (!hbip_tiff_find_tag(file, file->pages, UIC2_TAG, &planes) || planes.count < 2)
        return HBIP_OK;
    layout->geometry.z_step = fabs(rational(file, planes.offset));
    hbip_grid grid = {0};
    hbip_grid_append(&grid, layout->geometry.z_step > 0 ? HBIP_AXIS_Z : HBIP_AXIS_T,
                     (double)planes.count);
    return hbip_layout_add_pages(layout, file, grid, error);
}
