#include "ome_optics.h"

#include "units.h"

#include <math.h>
#include <string.h>

static const char *const MODES[] = {[HBIP_MICROSCOPE_UNKNOWN] = "",
                                    [HBIP_MICROSCOPE_WIDEFIELD] = "WideField",
                                    [HBIP_MICROSCOPE_CONFOCAL] = "LaserScanningConfocalMicroscopy",
                                    [HBIP_MICROSCOPE_SPINNING_DISK] = "SpinningDiskConfocal",
                                    [HBIP_MICROSCOPE_TWO_PHOTON] = "MultiPhotonMicroscopy",
                                    [HBIP_MICROSCOPE_LIGHT_SHEET] = "SPIM",
                                    [HBIP_MICROSCOPE_OTHER] = "Other"};

const char *hbip_ome_acquisition_mode(hbip_microscope modality)
{
    return (size_t)modality < sizeof MODES / sizeof *MODES ? MODES[modality] : "";
}

static hbip_microscope modality_of(const xmlNode *channel)
{
    const char *mode = hbip_xml_attribute(channel, "AcquisitionMode", "");
    hbip_microscope modality = HBIP_MICROSCOPE_UNKNOWN;
    while (modality < HBIP_MICROSCOPE_OTHER && strcmp(mode, MODES[modality]) != 0)
        modality++;
    return modality;
}

static double positive(const xmlNode *node, const char *name)
{
    const double value = hbip_xml_number(node, name, 0);
    return value > 0 && isfinite(value) ? value : 0;
}

static const xmlNode *next_objective(const xmlNode *instrument, const xmlNode *objective)
{
    return hbip_xml_find(objective ? objective->next : instrument->children, "Objective");
}

/* The one that the settings name. Without settings, the file's only one. */
static const xmlNode *find_objective(const xmlNode *image, const xmlNode *settings)
{
    const char *id = hbip_xml_attribute(settings, "ID", NULL);
    const xmlNode *found = NULL;
    size_t count = 0;
    for (const xmlNode *instrument = hbip_xml_find(image->parent->children, "Instrument");
         instrument; instrument = hbip_xml_find(instrument->next, "Instrument"))
        for (const xmlNode *lens = NULL; (lens = next_objective(instrument, lens));)
            if (!id || strcmp(id, hbip_xml_attribute(lens, "ID", "")) == 0)
                found = lens, count++;
    return count == 1 ? found : NULL;
}

static double index_of_medium(const char *medium)
{
    static const struct {
        const char *name;
        double index;
    } media[] = {
        {"Air", 1}, {"Water", 1.333}, {"WaterDipping", 1.333}, {"Glycerol", 1.456}, {"Oil", 1.515}};
    for (size_t i = 0; i < sizeof media / sizeof *media; i++)
        if (strcmp(medium, media[i].name) == 0)
            return media[i].index;
    return 0;
}

static void read_objective(const xmlNode *image, hbip_geometry *g)
{
    const xmlNode *settings = hbip_xml_find(image->children, "ObjectiveSettings");
    const xmlNode *objective = find_objective(image, settings);
    g->na = positive(objective, "LensNA");
    g->magnification = positive(objective, "CalibratedMagnification");
    if (g->magnification == 0)
        g->magnification = positive(objective, "NominalMagnification");
    g->immersion_index = positive(settings, "RefractiveIndex");
    if (g->immersion_index == 0)
        g->immersion_index = index_of_medium(hbip_xml_attribute(settings, "Medium", ""));
    if (g->immersion_index == 0)
        g->immersion_index = index_of_medium(hbip_xml_attribute(objective, "Immersion", ""));
}

/* Scaled before it is converted, which keeps a whole number of nanometres exact. */
static double wavelength(const xmlNode *channel, const char *name, const char *unit_name)
{
    return hbip_micrometres(1000 * positive(channel, name),
                            hbip_xml_attribute(channel, unit_name, "nm"));
}

static void read_channel(const xmlNode *channel, size_t index, hbip_layout *layout)
{
    const hbip_channel_info stated = {
        .emission = wavelength(channel, "EmissionWavelength", "EmissionWavelengthUnit"),
        .excitation = wavelength(channel, "ExcitationWavelength", "ExcitationWavelengthUnit"),
        .pinhole = hbip_micrometres(positive(channel, "PinholeSize"),
                                    hbip_xml_attribute(channel, "PinholeSizeUnit", "um")),
        .modality = modality_of(channel)};
    hbip_layout_describe_channel(layout, index, &stated);
    hbip_layout_name_channel(layout, index, hbip_xml_attribute(channel, "Name", ""));
}

/* A Channel stands for all the samples of a page, unless there is one for each sample. */
static int64_t samples_per_element(const xmlNode *pixels, const hbip_layout *layout)
{
    double elements = 0;
    for (const xmlNode *channel = hbip_xml_find(pixels->children, "Channel"); channel;
         channel = hbip_xml_find(channel->next, "Channel"))
        elements++;
    return elements < hbip_xml_number(pixels, "SizeC", 1) ? layout->planes->source.page.samples : 1;
}

void hbip_read_ome_optics(const xmlNode *pixels, hbip_layout *layout)
{
    read_objective(pixels->parent, &layout->geometry);
    /* One file of several may hold only some of the channels. */
    const hbip_extent held = hbip_layout_extent(layout, HBIP_AXIS_C);
    const int64_t samples = samples_per_element(pixels, layout);
    const xmlNode *channel = hbip_xml_find(pixels->children, "Channel");
    for (int64_t index = 0; channel && index <= held.high; index++) {
        if (index >= held.low)
            read_channel(channel, (size_t)(index - held.low), layout);
        if ((index + 1) % samples == 0)
            channel = hbip_xml_find(channel->next, "Channel");
    }
}
