#include "settings.h"

static const char *const angle_units[] = {
    [HBIP_DEGREES] = "degrees", [HBIP_RADIANS] = "radians", NULL};
static const char *const beams[] = {
    [HBIP_PARALLEL_BEAM] = "parallel", [HBIP_FAN_BEAM] = "fan", [HBIP_CONE_BEAM] = "cone", NULL};

const hbip_parameter hbip_scan_parameters[] = {
    {"angles", HBIP_LIST, offsetof(hbip_scan_settings, angles), .minimum = -1e9, .maximum = 1e9,
     .help = "The angle of each view, in any order. Required."},
    {"angle-unit", HBIP_CHOICE, offsetof(hbip_scan_settings, angle_unit), .default_text = "auto",
     .choices = angle_units, .help = "Auto is degrees, but refuses angles that look like radians."},
    {"geometry", HBIP_CHOICE, offsetof(hbip_scan_settings, beam), .default_text = "parallel",
     .choices = beams, .help = "The shape of the beam. The detector is flat."},
    {"center", HBIP_NUMBER, offsetof(hbip_scan_settings, center), .default_text = "auto",
     .minimum = 0, .maximum = 1e6,
     .help = "The detector column that the axis falls on, from 0. The middle of D columns is "
             "(D - 1) / 2."},
    {"center-row", HBIP_NUMBER, offsetof(hbip_scan_settings, center_row), .default_text = "auto",
     .minimum = -1e6, .maximum = 1e6,
     .help = "The detector row at the height of a cone beam's source. Auto is the middle."},
    {"source-axis", HBIP_NUMBER, offsetof(hbip_scan_settings, source_axis), .minimum = 0,
     .excludes_minimum = true, .maximum = 1e12,
     .help = "The distance from the source to the axis, for a fan or a cone."},
    {"source-detector", HBIP_NUMBER, offsetof(hbip_scan_settings, source_detector), .minimum = 0,
     .excludes_minimum = true, .maximum = 1e12,
     .help = "The distance from the source to the detector, for a fan or a cone."},
    {"detector-pitch", HBIP_NUMBER, offsetof(hbip_scan_settings, pitch), .default_text = "1",
     .minimum = 1e-12, .maximum = 1e12,
     .help = "The width of a detector pixel, in the unit of the distances. The output is "
             "attenuation per that unit."},
    {0}};

static const char *const inputs[] = {[HBIP_INTEGRALS] = "integrals",
                                     [HBIP_TRANSMISSION] = "transmission",
                                     [HBIP_COUNTS] = "counts",
                                     [HBIP_EMISSION] = "emission",
                                     NULL};
static const char *const pages[] = {
    [HBIP_PROJECTIONS] = "projections", [HBIP_SINOGRAMS] = "sinograms", NULL};
static const char *const rings[] = {
    [HBIP_REMOVE_RINGS] = "remove", [HBIP_KEEP_RINGS] = "keep", NULL};

const hbip_parameter hbip_ray_parameters[] = {
    {"input", HBIP_CHOICE, offsetof(hbip_ray_settings, input), .default_text = "auto",
     .choices = inputs,
     .help = "What the projections hold. Auto is counts with a flat or for whole numbers in "
             "bright air, and otherwise line integrals."},
    {"pages", HBIP_CHOICE, offsetof(hbip_ray_settings, pages), .default_text = "projections",
     .choices = pages, .help = "What each page of a stack is. A single page is a sinogram."},
    {"flat", HBIP_IMAGE, offsetof(hbip_ray_settings, flat),
     .help = "Exposures of the beam without the object. They are averaged."},
    {"dark", HBIP_IMAGE, offsetof(hbip_ray_settings, dark),
     .help = "Exposures without the beam. They are averaged."},
    {"open-beam", HBIP_NUMBER, offsetof(hbip_ray_settings, open_beam), .default_text = "auto",
     .minimum = 0, .excludes_minimum = true, .maximum = 1e30,
     .help = "The value of air above the dark, where there is no flat. Auto is 1 for transmission, "
             "and for counts is read beside the object."},
    {"rings", HBIP_CHOICE, offsetof(hbip_ray_settings, rings), .default_text = "remove",
     .choices = rings, .help = "What to do about the stripes of uneven detector pixels."},
    {"noise", HBIP_NUMBER, offsetof(hbip_ray_settings, noise), .default_text = "auto", .minimum = 0,
     .maximum = 1e30, .help = "The standard deviation of a line integral through air."},
    {"noise-growth", HBIP_NUMBER, offsetof(hbip_ray_settings, noise_growth), .default_text = "auto",
     .minimum = 0, .maximum = 1e30,
     .help = "The variance of a line integral y grows as exp(growth y), or for emission as "
             "1 + growth y. Photon counts have 1, and even noise has 0."},
    {0}};

static const char *const methods[] = {[HBIP_WITH_PRIOR] = "prior", [HBIP_BY_FBP] = "fbp", NULL};
static const char *const signs[] = {
    [HBIP_NO_NEGATIVES] = "nonnegative", [HBIP_ANY_SIGN] = "any", NULL};
static const char *const edges[] = {
    [HBIP_FOLLOW_EDGES] = "follow", [HBIP_IGNORE_EDGES] = "ignore", NULL};

const hbip_parameter hbip_slice_parameters[] = {
    {"method", HBIP_CHOICE, offsetof(hbip_slice_settings, method), .default_text = "prior",
     .choices = methods,
     .help = "Solve with the prior, or preview by filtered back projection (FDK for a cone)."},
    {"size", HBIP_INTEGER, offsetof(hbip_slice_settings, size), .default_text = "auto",
     .minimum = 1, .maximum = 32768,
     .help = "The width of an output slice, in pixels. Auto is the detector's."},
    {"grid", HBIP_INTEGER, offsetof(hbip_slice_settings, grid), .default_text = "auto",
     .minimum = 1, .maximum = 131072,
     .help = "The width that is solved for, from which the output is cropped. Auto holds all that "
             "the detector sees, and more where the object is wider."},
    {"slices", HBIP_INTEGER, offsetof(hbip_slice_settings, slices), .default_text = "auto",
     .minimum = 1, .maximum = 1e6, .help = "How many slices to reconstruct. Auto is all."},
    {"first-slice", HBIP_INTEGER, offsetof(hbip_slice_settings, first_slice),
     .default_text = "auto", .minimum = 0, .maximum = 1e6,
     .help = "The detector row of the first slice, from 0. Auto centres the slices."},
    {"sign", HBIP_CHOICE, offsetof(hbip_slice_settings, sign), .default_text = "auto",
     .choices = signs,
     .help = "What values a voxel may take. Auto allows negative ones only if the line integrals "
             "are clearly negative somewhere."},
    {"edges", HBIP_CHOICE, offsetof(hbip_slice_settings, edges), .default_text = "follow",
     .choices = edges,
     .help = "Whether the prior learns the direction of edges from a first estimate, or is the "
             "same everywhere."},
    {0}};
