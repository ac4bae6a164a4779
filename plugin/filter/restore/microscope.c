#include "microscope.h"

/* Excitation over emission of the usual dyes. */
static const double usual_stokes_ratio = 0.94;
/* In Airy units. A file's pinhole beyond these lies behind optics that the file does not name. */
static const double least_credible_pinhole = 0.2, most_credible_pinhole = 10;

static const char *const modalities[] = {[HBIP_WIDEFIELD] = "widefield",
                                         [HBIP_CONFOCAL] = "confocal",
                                         [HBIP_TWO_PHOTON] = "two-photon",
                                         [HBIP_LIGHT_SHEET] = "light-sheet",
                                         NULL};

#define AUTO_FIELD(name) offsetof(hbip_microscope_settings, name), .default_text = "auto"

const hbip_parameter hbip_microscope_parameters[] = {
    {"na", HBIP_NUMBER, AUTO_FIELD(na), .minimum = 0, .excludes_minimum = true, .maximum = 2,
     .help = "The objective's numerical aperture. Here and below, auto is first of all what the "
             "file says."},
    {"wavelength", HBIP_LIST, AUTO_FIELD(wavelength), .minimum = 100, .maximum = 3000, .unit = "nm",
     .help = "The wavelength of the emission, for all channels or for each."},
    {"immersion-index", HBIP_NUMBER, AUTO_FIELD(immersion_index), .minimum = 1, .maximum = 2,
     .help = "The refractive index of the immersion medium. Auto takes air, water or oil, by the "
             "aperture."},
    {"modality", HBIP_CHOICE, AUTO_FIELD(modality), .choices = modalities,
     .help =
         "The kind of microscope. Auto tells widefield from confocal stacks by their spectrum."},
    {"excitation", HBIP_LIST, AUTO_FIELD(excitation), .minimum = 100, .maximum = 3000, .unit = "nm",
     .help = "The wavelength of a confocal or two-photon microscope's laser, for all channels or "
             "for each. For a confocal one, auto is 6% below the emission."},
    {"pinhole", HBIP_LIST, AUTO_FIELD(pinhole), .minimum = 0, .maximum = 10, .unit = "Airy units",
     .help = "The diameter of a confocal microscope's pinhole, for all channels or for each. Auto "
             "is 1."},
    {"sheet-thickness", HBIP_NUMBER, offsetof(hbip_microscope_settings, sheet_thickness),
     .minimum = 0.1, .maximum = 1000, .unit = "µm",
     .help = "The full width at half maximum of a light sheet."},
    {"sample-index", HBIP_NUMBER, offsetof(hbip_microscope_settings, sample_index), .minimum = 1,
     .maximum = 2,
     .help = "The refractive index of the mounting medium, if it is not that of the immersion."},
    {"depth", HBIP_NUMBER, AUTO_FIELD(depth), .minimum = -2000, .maximum = 2000, .unit = "µm",
     .help = "With a sample-index: how far the middle of the specimen lies past the coverslip. "
             "Negative if the slices run towards the objective. Auto is half the stack."},
    {0}};

bool hbip_microscope_is_given(const hbip_microscope_settings *s)
{
    return s->modality != HBIP_UNSET || !isnan(s->na) || !isnan(s->immersion_index) ||
           !isnan(s->sheet_thickness) || !isnan(s->sample_index) || !isnan(s->depth) ||
           s->wavelength || s->excitation || s->pinhole;
}

static double listed(const hbip_list *list, size_t channel)
{
    return list ? list->values[channel % list->count] : NAN;
}

static double given_or(double given, double other)
{
    return isnan(given) ? other : given;
}

/* Files write 0 for what they do not know. */
static double filed(double value)
{
    return value > 0 ? value : NAN;
}

static double filed_pinhole(const hbip_geometry *geometry, size_t channel,
                            const hbip_optics *optics)
{
    const double diameter =
        hbip_geometry_channel(geometry, channel)->pinhole / filed(geometry->magnification);
    const double units = diameter / (1.22 * optics->wavelength / 1000 / optics->na);
    return units >= least_credible_pinhole && units <= most_credible_pinhole ? units : NAN;
}

/* All but the modality. What neither the options nor the file state is NaN. */
static hbip_optics stated_optics(const hbip_microscope_settings *s, const hbip_geometry *geometry,
                                 size_t channel)
{
    const hbip_channel_info *info = hbip_geometry_channel(geometry, channel);
    hbip_optics optics = {
        .na = given_or(s->na, filed(geometry->na)),
        .wavelength = given_or(listed(s->wavelength, channel), filed(info->emission)),
        .immersion_index = given_or(s->immersion_index, filed(geometry->immersion_index)),
        .voxel = hbip_voxel_of(geometry),
        .excitation = given_or(listed(s->excitation, channel), filed(info->excitation)),
        .sheet = s->sheet_thickness,
        .sample_index = s->sample_index,
        .depth = s->depth};
    optics.pinhole =
        given_or(listed(s->pinhole, channel), filed_pinhole(geometry, channel, &optics));
    return optics;
}

/* An hbip_modality, or HBIP_UNSET. */
static int stated_modality(const hbip_microscope_settings *s, const hbip_geometry *geometry,
                           size_t channel)
{
    if (s->modality != HBIP_UNSET)
        return s->modality;
    if (!isnan(s->sheet_thickness))
        return HBIP_LIGHT_SHEET;
    const hbip_optics optics = stated_optics(s, geometry, channel);
    const bool infrared = optics.excitation > optics.wavelength;
    switch (hbip_geometry_channel(geometry, channel)->modality) {
    case HBIP_MICROSCOPE_WIDEFIELD:
        return HBIP_WIDEFIELD;
    case HBIP_MICROSCOPE_CONFOCAL:
    case HBIP_MICROSCOPE_SPINNING_DISK:
        return infrared ? HBIP_TWO_PHOTON : HBIP_CONFOCAL;
    case HBIP_MICROSCOPE_TWO_PHOTON:
        return HBIP_TWO_PHOTON;
    case HBIP_MICROSCOPE_LIGHT_SHEET:
        return HBIP_LIGHT_SHEET;
    default:
        return infrared ? HBIP_TWO_PHOTON : isnan(optics.pinhole) ? HBIP_UNSET : HBIP_CONFOCAL;
    }
}

static double usual_immersion_index(double na)
{
    return na < 1 ? 1 : na < 1.3 ? 1.333 : 1.515;
}

static hbip_optics completed(hbip_optics optics, int modality, const hbip_geometry *geometry)
{
    optics.modality = modality == HBIP_UNSET ? HBIP_WIDEFIELD : (hbip_modality)modality;
    optics.immersion_index = given_or(optics.immersion_index, usual_immersion_index(optics.na));
    optics.excitation = given_or(optics.excitation, round(usual_stokes_ratio * optics.wavelength));
    optics.pinhole = given_or(optics.pinhole, 1);
    optics.sample_index = given_or(optics.sample_index, 0);
    const double middle = (double)(geometry->depth - 1) * geometry->z_step / 2;
    optics.depth = optics.sample_index > 0 ? given_or(optics.depth, middle) : 0;
    return optics;
}

enum { LISTS = 3 };
static const char *const list_names[LISTS] = {"wavelength", "excitation", "pinhole"};

static const hbip_list *list_at(const hbip_microscope_settings *s, int index)
{
    return (const hbip_list *const[LISTS]){s->wavelength, s->excitation, s->pinhole}[index];
}

static hbip_status check_lists(const hbip_microscope_settings *s, size_t channels,
                               hbip_error *error)
{
    for (int i = 0; i < LISTS; i++) {
        const hbip_list *list = list_at(s, i);
        if (list && list->count != 1 && list->count != channels)
            return hbip_fail(error, HBIP_INVALID,
                             "%s has %zu values, but the image has %zu channel%s", list_names[i],
                             list->count, channels, channels > 1 ? "s" : "");
    }
    return HBIP_OK;
}

/* The options that would complete the optics, or NULL. */
static const char *lacking(const hbip_optics *stated, int modality, const hbip_geometry *g)
{
    const bool two_photon = modality == HBIP_TWO_PHOTON;
    const bool no_pixel = g->pixel_width == 0 || g->pixel_height == 0;
    const bool no_step = g->depth > 1 && g->z_step == 0;
    if (!two_photon && isnan(stated->wavelength))
        return isnan(stated->na) ? "na and the wavelength" : "the wavelength";
    if (isnan(stated->na))
        return "na";
    if (two_photon && isnan(stated->excitation))
        return "the excitation";
    if (modality == HBIP_LIGHT_SHEET && isnan(stated->sheet))
        return "the sheet-thickness";
    if (!isnan(stated->depth) && isnan(stated->sample_index))
        return "the sample-index";
    if (no_pixel)
        return no_step ? "the pixel-size and the z-step" : "the pixel-size";
    return no_step ? "the z-step" : NULL;
}

hbip_status hbip_microscope_check(const hbip_microscope_settings *settings,
                                  const hbip_geometry *geometry, size_t channel, hbip_error *error)
{
    const hbip_status status = check_lists(settings, geometry->channels, error);
    if (status != HBIP_OK)
        return status;
    if (!hbip_microscope_is_given(settings) &&
        hbip_geometry_channel(geometry, channel)->modality == HBIP_MICROSCOPE_OTHER)
        return hbip_fail(error, HBIP_INVALID, "there is no model of this kind of microscope");
    const hbip_optics stated = stated_optics(settings, geometry, channel);
    const int modality = stated_modality(settings, geometry, channel);
    const char *names = lacking(&stated, modality, geometry);
    if (names)
        return hbip_fail(error, HBIP_INVALID, "a PSF from the optics needs %s too", names);
    const hbip_optics optics = completed(stated, modality, geometry);
    return hbip_optics_check(&optics, hbip_volume_shape(geometry), error);
}

hbip_status hbip_microscope_resolve(const hbip_microscope_settings *settings,
                                    const hbip_geometry *geometry, hbip_volume volume,
                                    size_t channel, hbip_optics *optics, hbip_error *error)
{
    const int modality = stated_modality(settings, geometry, channel);
    *optics = completed(stated_optics(settings, geometry, channel), modality, geometry);
    if (modality != HBIP_UNSET)
        return HBIP_OK;
    return hbip_psf_guess_modality(volume.values, volume.shape, &optics->modality, error);
}

/* A value that the model uses. `stated` is NaN where it was assumed. */
typedef struct {
    const char *option;
    double value, stated;
} ingredient;

enum { MOST_INGREDIENTS = 8 };

static size_t list_ingredients(const hbip_optics *o, const hbip_optics *stated, ingredient *list)
{
    size_t count = 0;
    list[count++] = (ingredient){"na", o->na, stated->na};
    if (o->modality != HBIP_TWO_PHOTON)
        list[count++] = (ingredient){"wavelength", o->wavelength, stated->wavelength};
    list[count++] = (ingredient){"immersion-index", o->immersion_index, stated->immersion_index};
    if (o->modality == HBIP_CONFOCAL || o->modality == HBIP_TWO_PHOTON)
        list[count++] = (ingredient){"excitation", o->excitation, stated->excitation};
    if (o->modality == HBIP_CONFOCAL)
        list[count++] = (ingredient){"pinhole", o->pinhole, stated->pinhole};
    if (o->modality == HBIP_LIGHT_SHEET)
        list[count++] = (ingredient){"sheet-thickness", o->sheet, stated->sheet};
    if (o->sample_index > 0) {
        list[count++] = (ingredient){"sample-index", o->sample_index, stated->sample_index};
        list[count++] = (ingredient){"depth", o->depth, stated->depth};
    }
    return count;
}

hbip_psf_note hbip_microscope_describe(const hbip_microscope_settings *settings,
                                       const hbip_geometry *geometry, size_t channel,
                                       const hbip_optics *optics)
{
    hbip_psf_note note = {{0}};
    const bool guessed = stated_modality(settings, geometry, channel) == HBIP_UNSET;
    hbip_psf_remark(&note, "modality %s%s", modalities[optics->modality],
                    guessed ? " (assumed)" : "");
    const hbip_optics stated = stated_optics(settings, geometry, channel);
    ingredient list[MOST_INGREDIENTS];
    const size_t count = list_ingredients(optics, &stated, list);
    for (size_t i = 0; i < count; i++)
        hbip_psf_remark(&note, "%s %.4g%s", list[i].option, list[i].value,
                        isnan(list[i].stated) ? " (assumed)" : "");
    return note;
}

void hbip_microscope_record(const hbip_microscope_settings *settings, const hbip_optics *optics,
                            size_t channel, hbip_context *context)
{
    for (int i = 0; i < LISTS; i++)
        if (list_at(settings, i))
            hbip_record_number(context, channel, list_names[i],
                               listed(list_at(settings, i), channel));
    if (optics->na == 0)
        return;
    hbip_record_text(context, channel, "modality", modalities[optics->modality]);
    ingredient list[MOST_INGREDIENTS];
    const size_t count = list_ingredients(optics, optics, list);
    for (size_t i = 0; i < count; i++)
        hbip_record_number(context, channel, list[i].option, list[i].value);
}
