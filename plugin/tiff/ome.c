/* OME-TIFF: XML in the first page's description. */
#include "dialect.h"
#include "ome_optics.h"
#include "units.h"
#include "xml.h"

#include <libxml/parser.h>
#include <limits.h>
#include <string.h>

/* The UUID outlives a renaming, but not every writer puts one on the root. */
static bool is_in_file(const xmlNode *block, const hbip_tiff_file *file)
{
    const xmlNode *uuid = hbip_xml_find(block->children, "UUID"),
                  *root = xmlDocGetRootElement(block->doc);
    return !uuid ||
           strcmp(hbip_xml_text(uuid->children, ""), hbip_xml_attribute(root, "UUID", "none")) ==
               0 ||
           strcmp(hbip_xml_attribute(uuid, "FileName", ""), basename(file->path)) == 0;
}

static bool has_planes_in_file(const xmlNode *pixels, const hbip_tiff_file *file)
{
    const xmlNode *block = hbip_xml_find(pixels->children, "TiffData");
    if (!block)
        return true;
    while (block && !is_in_file(block, file))
        block = hbip_xml_find(block->next, "TiffData");
    return block != NULL;
}

/* The grid of pages. SizeC counts samples, and DimensionOrder has the fastest axis first. */
static bool find_grid(const xmlNode *pixels, double samples, hbip_grid *grid)
{
    static const char *const sizes[HBIP_AXES] = {"SizeT", "SizeC", "SizeZ"};
    const char *order = hbip_xml_attribute(pixels, "DimensionOrder", "");
    if (strlen(order) != 5 || !strchr(order + 2, 'T') || !strchr(order + 2, 'C') ||
        !strchr(order + 2, 'Z'))
        return false;
    for (size_t i = 5; i-- > 2;) {
        const hbip_axis axis = hbip_axis_named(order[i]);
        hbip_grid_append(grid, axis,
                         hbip_xml_number(pixels, sizes[axis], 1) /
                             (axis == HBIP_AXIS_C ? samples : 1));
    }
    return hbip_grid_size(grid) <= (double)HBIP_MAX_PIXELS;
}

/* One TiffData element: a run of pages, and the plane that the first one holds. */
static hbip_status add_block(const hbip_tiff_file *file, const xmlNode *block,
                             const hbip_grid *grid, hbip_layout *layout, hbip_error *error)
{
    static const char *const firsts[HBIP_AXES] = {"FirstT", "FirstC", "FirstZ"};
    double first = 0;
    for (size_t i = 0; i < grid->rank; i++)
        first = first * grid->lengths[i] + hbip_xml_number(block, firsts[grid->axes[i]], 0);
    const double page = hbip_xml_number(block, "IFD", 0), rest = hbip_grid_size(grid) - first;
    const double count = hbip_xml_number(
        block, "PlaneCount",
        hbip_xml_number(block, "NumPlanes", hbip_xml_attribute(block, "IFD", NULL) ? 1 : rest));
    const size_t samples = file->pages->samples;
    if (!(first >= 0 && page >= 0 && count >= 0 && count <= rest) ||
        layout->plane_count > file->page_count * samples)
        return hbip_fail(error, HBIP_INVALID, "its OME-XML has TiffData outside the image");
    if (page + count > (double)file->page_count)
        return hbip_fail(error, HBIP_INVALID,
                         "the file is truncated: its OME-XML needs %.15g pages, and it holds %zu",
                         page + count, file->page_count);
    hbip_status status = HBIP_OK;
    for (size_t i = 0; status == HBIP_OK && i < (size_t)count; i++) {
        int64_t at[HBIP_AXES];
        hbip_grid_locate(grid, (size_t)first + i, at);
        status = hbip_layout_add_page(layout, &file->pages[(size_t)page + i], samples, at, error);
    }
    return status;
}

static hbip_status add_planes(hbip_tiff_file *file, const xmlNode *pixels, hbip_layout *layout,
                              hbip_error *error)
{
    hbip_grid grid = {0};
    const double samples = file->pages->samples;
    if (!find_grid(pixels, samples, &grid))
        return hbip_fail(error, HBIP_INVALID, "its OME-XML has no valid dimensions");
    const xmlNode *block = hbip_xml_find(pixels->children, "TiffData");
    if (!block)
        return hbip_layout_add_pages(layout, file, grid, error);
    hbip_status status = HBIP_OK;
    for (; status == HBIP_OK && block; block = hbip_xml_find(block->next, "TiffData"))
        if (is_in_file(block, file))
            status = add_block(file, block, &grid, layout, error);
    if (status == HBIP_OK && layout->plane_count == 0)
        return hbip_fail(error, HBIP_INVALID, "its OME-XML names none of its pages");
    if ((double)layout->plane_count < hbip_grid_size(&grid) * samples)
        hbip_note(&layout->note, "the file holds %zu of the %.15g planes of its OME image",
                  layout->plane_count, hbip_grid_size(&grid) * samples);
    return status;
}

static double length(const xmlNode *pixels, const char *name, const char *unit_name)
{
    return hbip_micrometres(hbip_xml_number(pixels, name, 0),
                            hbip_xml_attribute(pixels, unit_name, "um"));
}

static void calibrate(const xmlNode *pixels, hbip_geometry *g)
{
    g->pixel_width = length(pixels, "PhysicalSizeX", "PhysicalSizeXUnit");
    g->pixel_height = length(pixels, "PhysicalSizeY", "PhysicalSizeYUnit");
    g->z_step = length(pixels, "PhysicalSizeZ", "PhysicalSizeZUnit");
    g->frame_interval = hbip_seconds(hbip_xml_number(pixels, "TimeIncrement", 0),
                                     hbip_xml_attribute(pixels, "TimeIncrementUnit", "s"));
}

static hbip_status describe_first_image(hbip_tiff_file *file, const xmlNode *root,
                                        hbip_layout *layout, hbip_error *error)
{
    const xmlNode *chosen = NULL;
    size_t images = 0;
    for (const xmlNode *image = hbip_xml_find(root->children, "Image"); image;
         image = hbip_xml_find(image->next, "Image")) {
        const xmlNode *pixels = hbip_xml_find(image->children, "Pixels");
        if (pixels && has_planes_in_file(pixels, file) && images++ == 0)
            chosen = pixels;
    }
    if (!chosen && file->page_count == 1)
        return HBIP_OK;
    if (!chosen)
        return hbip_fail(error, HBIP_INVALID,
                         "its axes are stated in another file; export it as a single OME-TIFF");
    if (images > 1)
        hbip_note(&layout->note, "read only the first of its %zu series", images);
    if (hbip_xml_find(root->children, "ROI"))
        hbip_note(&layout->note, "left out its regions of interest");
    calibrate(chosen, &layout->geometry);
    const hbip_status status = add_planes(file, chosen, layout, error);
    if (status == HBIP_OK && layout->plane_count > 0)
        hbip_read_ome_optics(chosen, layout);
    return status;
}

hbip_status hbip_describe_ome(hbip_tiff_file *file, const char *text, hbip_layout *layout,
                              hbip_error *error)
{
    const size_t size = strlen(text);
    if (!(strstr(text, "<OME") || strstr(text, ":OME ")) || size > INT_MAX)
        return HBIP_OK;
    /* Entities and DTDs are loaded only on request. OME has no use for a DTD at all. */
    xmlDoc *document = xmlReadMemory(text, (int)size, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    const xmlNode *root =
        document && !document->intSubset ? hbip_xml_find(document->children, "OME") : NULL;
    const hbip_status status =
        root ? describe_first_image(file, root, layout, error)
             : hbip_fail(error, HBIP_INVALID, "its OME-XML is damaged, so its axes are unknown");
    xmlFreeDoc(document);
    return status;
}
