/* Which stored plane belongs where in an image. A dialect adds planes in any order, and
   hbip_layout_finish checks that they make a whole image. */
#ifndef HBIP_LAYOUT_H
#define HBIP_LAYOUT_H

#include "decode.h"
#include "hbip/image.h"
#include "note.h"

/* Slowest first, as in hbip_image. */
typedef enum { HBIP_AXIS_T, HBIP_AXIS_C, HBIP_AXIS_Z, HBIP_AXES } hbip_axis;

typedef struct {
    int64_t at[HBIP_AXES];
    size_t file; /* Its index in a folder. */
    hbip_plane_source source;
} hbip_plane;

typedef struct {
    hbip_geometry geometry;
    hbip_plane *planes;
    size_t plane_count;
    hbip_error note;
} hbip_layout;

enum { HBIP_MAX_GRID_AXES = 16 };

/* Planes stored in a regular order, slowest axis first. An axis may come more than once. Lengths
   are double, so that no header can make their product wrap. */
typedef struct {
    hbip_axis axes[HBIP_MAX_GRID_AXES];
    double lengths[HBIP_MAX_GRID_AXES];
    size_t rank;
} hbip_grid;

/* The axis of T, C or Z in either case, or else HBIP_AXES. */
hbip_axis hbip_axis_named(char letter);

/* Appends a faster axis. The caller keeps within HBIP_MAX_GRID_AXES. */
void hbip_grid_append(hbip_grid *grid, hbip_axis axis, double length);

double hbip_grid_size(const hbip_grid *grid);

/* Where the plane that is stored at `index` belongs. */
void hbip_grid_locate(const hbip_grid *grid, size_t index, int64_t at[HBIP_AXES]);

/* Refuses a plane whose page differs in size or type from the first one's. */
hbip_status hbip_layout_add(hbip_layout *layout, const hbip_plane *plane, hbip_error *error);

/* Adds `samples` channels from one page, whose channel `at` counts in pages. */
hbip_status hbip_layout_add_page(hbip_layout *layout, const hbip_page *page, size_t samples,
                                 const int64_t at[HBIP_AXES], hbip_error *error);

/* Adds the file's pages in order, `samples` planes from each, until the grid is full. In a file of
   one directory, the other pages follow the first one's pixels. */
hbip_status hbip_layout_add_samples(hbip_layout *layout, hbip_tiff_file *file,
                                    const hbip_grid *grid, size_t samples, hbip_error *error);

/* As above for a grid of pages, whose samples become channels, except for alpha. */
hbip_status hbip_layout_add_pages(hbip_layout *layout, hbip_tiff_file *file, hbip_grid grid,
                                  hbip_error *error);

/* Sorts the planes into the order of hbip_image, counts them from 0, and sets the geometry's
   sizes. Refuses gaps and repeats. */
hbip_status hbip_layout_finish(hbip_layout *layout, hbip_error *error);

typedef struct {
    int64_t low, high; /* Both included. */
} hbip_extent;

hbip_extent hbip_layout_extent(const hbip_layout *layout, hbip_axis axis);

/* The first description that says anything stands. One that finds no room gives a note. */
void hbip_layout_describe_channel(hbip_layout *layout, size_t channel,
                                  const hbip_channel_info *info);

/* Takes UTF-8. A name that is too long is shortened, with a note. */
void hbip_layout_name_channel(hbip_layout *layout, size_t channel, const char *name);

void hbip_layout_release(hbip_layout *layout);

#endif
