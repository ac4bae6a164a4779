#include "dialect.h"

#include "memory.h"
#include "units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double MICROMETRES_PER_INCH = 25400;

void hbip_read_resolution(hbip_tiff_file *file, const char *x_unit, const char *y_unit,
                          hbip_geometry *geometry)
{
    float x = 0, y = 0;
    if (hbip_tiff_select(file, file->pages, NULL) != HBIP_OK)
        return;
    TIFFGetField(file->tiff, TIFFTAG_XRESOLUTION, &x);
    if (!TIFFGetField(file->tiff, TIFFTAG_YRESOLUTION, &y))
        y = x;
    geometry->pixel_width = x > 0 ? hbip_micrometres(1.0 / x, x_unit) : 0;
    geometry->pixel_height = y > 0 ? hbip_micrometres(1.0 / y, y_unit) : 0;
}

/* Programs that know no pixel size write that of a screen or a printer. */
static bool is_placeholder(double pixel_width, bool in_inches)
{
    static const double usual[] = {2.54, 72, 96, 150, 300, 600};
    const double dpi = MICROMETRES_PER_INCH / pixel_width;
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
        if (fabs(dpi / usual[i] - 1) < 2e-3)
            return true;
    return in_inches && dpi < 1201;
}

static void calibrate_from_tags(hbip_tiff_file *file, hbip_geometry *g)
{
    hbip_geometry tags = {0};
    uint16_t unit = RESUNIT_NONE;
    hbip_read_resolution(file, "cm", "cm", &tags);
    TIFFGetField(file->tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    const double centimetres = unit == RESUNIT_INCH ? 2.54 : 1;
    if (unit == RESUNIT_NONE || tags.pixel_width == 0 ||
        is_placeholder(tags.pixel_width * centimetres, unit == RESUNIT_INCH))
        return;
    g->pixel_width = tags.pixel_width * centimetres;
    g->pixel_height = tags.pixel_height * centimetres;
}

static bool is_half(uint32_t part, uint32_t whole)
{
    return part == whole / 2 || part == whole - whole / 2;
}

static bool is_pyramid(const hbip_page *pages, size_t count)
{
    for (size_t i = 1; i < count; i++)
        if (!is_half(pages[i].width, pages[i - 1].width) ||
            !is_half(pages[i].height, pages[i - 1].height))
            return false;
    return count > 1 && (pages[0].width > 1 || pages[0].height > 1);
}

static void drop_reduced_pages(hbip_tiff_file *file, hbip_layout *layout)
{
    size_t kept = 0;
    for (size_t i = 0; i < file->page_count; i++)
        if (!file->pages[i].reduced)
            file->pages[kept++] = file->pages[i];
    if (kept > 0)
        file->page_count = kept;
    if (is_pyramid(file->pages, file->page_count)) {
        hbip_note(&layout->note, "left out %zu smaller pages, as levels of a pyramid",
                  file->page_count - 1);
        file->page_count = 1;
    }
}

static bool has_private_axes(const hbip_tiff_file *file, const char *text)
{
    enum { FLUOVIEW_TAG = 34361 };
    hbip_raw_tag tag;
    return strstr(text, "frameNumbers") || strstr(text, "scanimage.") ||
           strstr(text, "state.acq") || hbip_tiff_find_tag(file, file->pages, FLUOVIEW_TAG, &tag);
}

static hbip_status describe_plain(hbip_tiff_file *file, const char *text, hbip_layout *layout,
                                  hbip_error *error)
{
    if (file->page_count > 1 && has_private_axes(file, text))
        hbip_note(&layout->note,
                  "took its %zu pages as depth, since the axes of ScanImage and FluoView "
                  "are not read; if they are channels or time, export it as OME-TIFF",
                  file->page_count);
    hbip_grid grid = {0};
    hbip_grid_append(&grid, HBIP_AXIS_Z, (double)file->page_count);
    return hbip_layout_add_pages(layout, file, grid, error);
}

/* Tries each dialect of a list that ends with NULL, until one has added planes. */
static hbip_status try_dialects(hbip_dialect *const *dialects, hbip_tiff_file *file,
                                hbip_layout *layout, hbip_error *error)
{
    hbip_status status = hbip_check_decodable(file, file->pages, error);
    if (status != HBIP_OK)
        return status;
    const char *stored = "";
    TIFFGetField(file->tiff, TIFFTAG_IMAGEDESCRIPTION, &stored);
    char *text = strdup(stored); /* libtiff frees its own at the next page. */
    if (!text)
        return hbip_out_of_memory(error);
    for (; status == HBIP_OK && *dialects && layout->plane_count == 0; dialects++)
        status = (*dialects)(file, text, layout, error);
    free(text);
    return status;
}

hbip_status hbip_describe_file(hbip_tiff_file *file, hbip_layout *layout, hbip_error *error)
{
    /* OME numbers every page. The others pass over thumbnails. */
    static hbip_dialect *const on_all_pages[] = {hbip_describe_ome, NULL};
    static hbip_dialect *const on_full_pages[] = {hbip_describe_imagej,
                                                  hbip_describe_shaped,
                                                  hbip_describe_lsm,
                                                  hbip_describe_metamorph,
                                                  hbip_describe_micromanager,
                                                  describe_plain,
                                                  NULL};
    hbip_status status = hbip_tiff_list_pages(file, error);
    if (status == HBIP_OK)
        status = try_dialects(on_all_pages, file, layout, error);
    if (status == HBIP_OK && layout->plane_count == 0) {
        drop_reduced_pages(file, layout);
        status = try_dialects(on_full_pages, file, layout, error);
    }
    if (status != HBIP_OK)
        return status;
    if (layout->geometry.pixel_width == 0)
        calibrate_from_tags(file, &layout->geometry);
    return hbip_layout_finish(layout, error);
}
