#include "probe.h"

#include <omp.h>
#include <unistd.h>

typedef struct {
    double padding; /* So that the section's offset matters. */
    probe_settings probe;
} settings;

probe_settings probe_seen;
int probe_threads;

static const char *const modes[] = {"plain", "fancy", "broken", NULL};
static const char *const no_or_yes[] = {"no", "yes", NULL};

static const hbip_parameter rows[] = {
    {"scale", HBIP_NUMBER, offsetof(probe_settings, scale), .default_text = "auto", .minimum = 0,
     .excludes_minimum = true, .maximum = 10, .help = "The factor."},
    {"tilt-angle", HBIP_NUMBER, offsetof(probe_settings, tilt), .default_text = "auto",
     .minimum = -INFINITY, .maximum = INFINITY, .unit = "degrees", .help = "Only reported."},
    {"rows", HBIP_INTEGER, offsetof(probe_settings, rows), .minimum = 1, .maximum = INFINITY,
     .help = "Rows to keep."},
    {"mode", HBIP_CHOICE, offsetof(probe_settings, mode), .default_text = "plain", .choices = modes,
     .help = "Whether to fail."},
    {"flat", HBIP_IMAGE, offsetof(probe_settings, flat), .help = "Its first pixel is added."},
    {"pause", HBIP_NUMBER, offsetof(probe_settings, pause), .default_text = "0", .minimum = 0,
     .maximum = 60, .unit = "s", .help = "A wait with no progress."},
    {"negate", HBIP_CHOICE, offsetof(probe_settings, negate), .default_text = "no",
     .choices = no_or_yes, .is_flag = true, .help = "Only reported."},
    {0}};

static hbip_status output_geometry(const void *given, hbip_geometry *geometry, hbip_error *error)
{
    const int kept = ((const settings *)given)->probe.rows;
    if (kept == HBIP_UNSET)
        return HBIP_OK;
    if ((size_t)kept > geometry->height)
        return hbip_fail(error, HBIP_INVALID, "too many rows");
    geometry->height = (size_t)kept;
    return HBIP_OK;
}

static void scale_channel(settings used, const hbip_image *input, hbip_image *output,
                          size_t channel, hbip_context *context)
{
    if (isnan(used.probe.scale)) {
        used.probe.scale = (double)channel + 1;
        hbip_notice(context, "assumed the %s", "scale");
    }
    const float added = used.probe.flat ? used.probe.flat->pixels[0] : 0;
    const float *from = hbip_image_volume(input, 0, channel);
    float *to = hbip_image_volume(output, 0, channel);
    for (size_t i = 0; i < output->geometry.width * output->geometry.height; i++)
        to[i] = (float)used.probe.scale * from[i] + added;
    hbip_record_settings(context, channel, &used);
    hbip_record_text(context, channel, "method", "scaling");
    if (channel == 1)
        hbip_record_number(context, channel, "first-pixel", to[0]);
    hbip_record_solve(context, &(hbip_solve_record){channel, 0, 7, "converged", NAN, 0.25});
}

static hbip_status run(const void *given, const hbip_image *input, hbip_image *output,
                       hbip_context *context, hbip_error *error)
{
    const settings *own = given;
    probe_seen = own->probe;
    probe_threads = omp_get_max_threads();
    const size_t channels = input->geometry.channels;
    for (size_t c = 0; c < channels; c++) {
        scale_channel(*own, input, output, c, context);
        usleep((useconds_t)(own->probe.pause * 1e6));
        if (hbip_progress(context, "scaling", (double)(c + 1) / (double)channels))
            return HBIP_CANCELLED;
    }
    return own->probe.mode == 2 ? hbip_fail(error, HBIP_NUMERICAL, "it broke down") : HBIP_OK;
}

const hbip_kind probe_kind = {
    .name = "probe",
    .summary = "Scale each channel of a plane.",
    .sections = (const hbip_section[]){{"Probe", rows, offsetof(settings, probe)}, {0}},
    .overrides = (const hbip_override[]){{"mode", .default_text = "fancy"},
                                         {"tilt-angle", .default_text = "-2.5"},
                                         {0}},
    .settings_size = sizeof(settings),
    .output_geometry = output_geometry,
    .run = run,
};
