/* A kind for a user's operator. It lives in its filter's settings, so no registry has to change. */
#include "filter.h"
#include "recovery.h"

#include <string.h>

typedef struct {
    hbip_recovery_settings options; /* First, as the sections' offsets assume. */
    hbip_custom_operator op;
    hbip_kind kind;
} custom_settings;

static const char *const no_or_yes[] = {"no", "yes", NULL};

static const hbip_parameter unknown_parameters[] = {
    {"nonneg", HBIP_CHOICE, offsetof(hbip_recovery_settings, nonnegative), .default_text = "no",
     .choices = no_or_yes, .is_flag = true,
     .help = "Keep the result from being negative. Photon noise and a prior on the amplitude need "
             "it."},
    {0}};

static const hbip_section sections[] = {
    {"Unknown", unknown_parameters, 0},
    {"Noise", hbip_camera_parameters, offsetof(hbip_recovery_settings, camera)},
    {"Prior", hbip_prior_parameters, offsetof(hbip_recovery_settings, prior)},
    {"Solver", hbip_method_parameters, offsetof(hbip_recovery_settings, solver)},
    {"Solver", hbip_solver_parameters + 1, offsetof(hbip_recovery_settings, solver)},
    {0}};

/* These assume nothing of A: neither a camera behind it, nor a preconditioner. */
static const hbip_override defaults[] = {{"offset", .default_text = "0"},
                                         {"gain", .default_text = "0"},
                                         {"prior-on", .default_text = "intensity"},
                                         {"tolerance", .default_text = "0.005"},
                                         {"iterations", .default_text = "2000"},
                                         HBIP_GROUPS_WITHIN_CHANNEL,
                                         {0}};

static hbip_status output_geometry(const void *settings, hbip_geometry *geometry, hbip_error *error)
{
    const hbip_custom_operator *op = &((const custom_settings *)settings)->op;
    const hbip_geometry in = *geometry;
    if (in.width != op->data.width || in.height != op->data.height || in.depth != op->data.depth)
        return hbip_fail(error, HBIP_INVALID,
                         "the input is %zu x %zu x %zu, but the data of %s are %zu x %zu x %zu",
                         in.width, in.height, in.depth, op->name, op->data.width, op->data.height,
                         op->data.depth);
    geometry->width = op->unknown.width;
    geometry->height = op->unknown.height;
    geometry->depth = op->unknown.depth;
    if (memcmp(&op->unknown, &op->data, sizeof op->data) != 0)
        geometry->pixel_width = geometry->pixel_height = geometry->z_step = 0;
    return HBIP_OK;
}

static hbip_status resolve(hbip_recovery_settings *options, hbip_error *error)
{
    if (!options->nonnegative && options->prior.prior_on == HBIP_UNSET)
        options->prior.prior_on = HBIP_ON_INTENSITY;
    if (!options->nonnegative && options->prior.prior_on == HBIP_ON_AMPLITUDE)
        return hbip_fail(error, HBIP_INVALID, "a prior on the amplitude needs nonneg");
    if (!options->nonnegative && options->camera.gain != 0)
        return hbip_fail(error, HBIP_INVALID, "a gain other than 0 needs nonneg");
    return hbip_method_resolve(&options->solver, &options->prior, error);
}

static hbip_status recover_channel(hbip_recovery *job, const hbip_image *input, hbip_image *output,
                                   const custom_settings *settings)
{
    custom_settings used = *settings;
    (void)hbip_apply_saved(job->context, job->channel, &used);
    job->used = used.options;
    hbip_status status = resolve(&job->used, job->error);
    for (size_t frame = 0; frame < input->geometry.frames && status == HBIP_OK; frame++)
        status = hbip_recover(job, frame, hbip_volume_of(input, frame, job->channel),
                              hbip_image_volume(output, frame, job->channel));
    used.options = job->used;
    if (status == HBIP_OK)
        hbip_record_settings(job->context, job->channel, &used);
    return status;
}

static hbip_status run(const void *options, const hbip_image *input, hbip_image *output,
                       hbip_context *context, hbip_error *error)
{
    const custom_settings *settings = options;
    hbip_adapter model;
    hbip_status status = hbip_adapter_open(&model, &settings->op, error);
    for (size_t c = 0; c < input->geometry.channels && status == HBIP_OK; c++) {
        hbip_recovery job = {&model, .channel = c, .context = context, .error = error};
        status = recover_channel(&job, input, output, settings);
    }
    hbip_operator_destroy(&model.base);
    return status;
}

static const hbip_kind custom_kind = {.name = "custom",
                                      .summary = "Invert an operator of the user's.",
                                      .sections = sections,
                                      .overrides = defaults,
                                      .settings_size = sizeof(custom_settings),
                                      .output_geometry = output_geometry,
                                      .run = run};

static hbip_status check_extent(hbip_extent extent, hbip_error *error)
{
    const hbip_geometry geometry = {extent.width, extent.height, extent.depth, .channels = 1,
                                    .frames = 1};
    return hbip_geometry_check(&geometry, error);
}

hbip_status hbip_filter_from_operator(const hbip_custom_operator *op, hbip_filter **filter,
                                      hbip_error *error)
{
    *filter = NULL;
    if (!*op->name || !memchr(op->name, '\0', sizeof op->name))
        return hbip_fail(error, HBIP_INVALID, "an operator needs a name of 1 to %zu bytes",
                         sizeof op->name - 1);
    if (!op->forward || !op->adjoint)
        return hbip_fail(error, HBIP_INVALID, "%s needs both forward and adjoint", op->name);
    hbip_status status = check_extent(op->unknown, error);
    if (status == HBIP_OK)
        status = check_extent(op->data, error);
    if (status == HBIP_OK)
        status = hbip_filter_from_kind(&custom_kind, filter, error);
    if (status != HBIP_OK)
        return status;
    custom_settings *settings = (custom_settings *)(*filter)->settings->of_kind;
    settings->op = *op;
    settings->kind = custom_kind;
    settings->kind.name = settings->op.name;
    (*filter)->kind = &settings->kind;
    return HBIP_OK;
}
