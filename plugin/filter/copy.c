#include "kind.h"

#include <string.h>

static hbip_status run(const void *settings, const hbip_image *input, hbip_image *output,
                       hbip_context *context, hbip_error *error)
{
    (void)settings;
    (void)error;
    memcpy(output->pixels, input->pixels, hbip_pixel_count(&input->geometry) * sizeof(float));
    return hbip_progress(context, "copying", 1);
}

const hbip_kind hbip_copy_kind = {
    .name = "copy",
    .summary = "Copy the image unchanged, to convert it or to check how it is read.",
    .run = run,
};
