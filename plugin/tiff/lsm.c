/* Zeiss LSM: channels are samples, and a private tag points to a record of the other axes. */
#include "dialect.h"
#include "units.h"

#include <string.h>

enum { INFO_TAG = 34412 };
/* Offsets in the record. Voxel sizes are doubles, in metres. */
enum { SIZE_Z = 16, SIZE_T = 24, VOXEL_X = 40, VOXEL_Y = 48, VOXEL_Z = 56 };

static double voxel_size(const hbip_tiff_file *file, uint64_t offset)
{
    const uint64_t bits = hbip_tiff_integer(file, offset, sizeof bits);
    double metres;
    memcpy(&metres, &bits, sizeof metres);
    return hbip_micrometres(metres, "m");
}

hbip_status hbip_describe_lsm(hbip_tiff_file *file, const char *text, hbip_layout *layout,
                              hbip_error *error)
{
    (void)text;
    hbip_raw_tag info;
    if (!hbip_tiff_find_tag(file, file->pages, INFO_TAG, &info))
        return HBIP_OK;
    if (file->size > UINT32_MAX) /* Its offsets have wrapped, and would give the wrong pixels. */
        return hbip_fail(error, HBIP_INVALID,
                         "LSM files past 4 GB are not supported; export it as OME-TIFF");
    layout->geometry.pixel_width = voxel_size(file, info.offset + VOXEL_X);
    layout->geometry.pixel_height = voxel_size(file, info.offset + VOXEL_Y);
    layout->geometry.z_step = voxel_size(file, info.offset + VOXEL_Z);
    hbip_grid grid = {0};
    hbip_grid_append(&grid, HBIP_AXIS_T, (double)hbip_tiff_integer(file, info.offset + SIZE_T, 4));
    hbip_grid_append(&grid, HBIP_AXIS_Z, (double)hbip_tiff_integer(file, info.offset + SIZE_Z, 4));
    hbip_grid_append(&grid, HBIP_AXIS_C, file->pages->samples);
    return hbip_layout_add_samples(layout, file, &grid, file->pages->samples, error);
}
