#include "fixture.h"

int fixture_create(void **state)
{
    fixture *f = test_calloc(1, sizeof *f);
    *state = f;
    const hbip_geometry geometry = {3, 2, 1, 2, 1, .pixel_width = 0.1};
    if (hbip_image_create(&f->input, &geometry, NULL))
        return -1;
    for (size_t i = 0; i < hbip_pixel_count(&geometry); i++)
        f->input.pixels[i] = (float)i;
    return hbip_filter_from_kind(&probe_kind, &f->filter, NULL) ? -1 : 0;
}

int fixture_destroy(void **state)
{
    fixture *f = *state;
    hbip_filter_destroy(f->filter);
    hbip_image_release(&f->input);
    hbip_image_release(&f->output);
    test_free(f);
    return 0;
}

hbip_status fixture_run(fixture *f)
{
    hbip_image_release(&f->output);
    return hbip_filter_run(f->filter, &f->input, &f->output, &f->error);
}

void fixture_set(fixture *f, const char *name, const char *text)
{
    if (hbip_filter_set(f->filter, name, text, &f->error))
        fail_msg("%s", f->error.message);
}
