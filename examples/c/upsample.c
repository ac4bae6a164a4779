/* An operator of your own: undo a camera's 2 x 2 binning.  upsample IN.tif OUT.tif */
#include <hbip/custom.h>
#include <hbip/tiff.h>

#include <stdio.h>

/* Each datum is the mean of four pixels. */
static hbip_status bin(void *user, const float *u, float *y, hbip_error *error)
{
    (void)error;
    const hbip_geometry *binned = user;
    const size_t width = binned->width;
    for (size_t row = 0; row < binned->depth * binned->height; row++)
        for (size_t x = 0; x < width; x++) {
            const float *top = u + 4 * row * width + 2 * x, *bottom = top + 2 * width;
            y[row * width + x] = (top[0] + top[1] + bottom[0] + bottom[1]) / 4;
        }
    return HBIP_OK;
}

/* The transpose: each pixel gets a quarter of its datum. */
static hbip_status spread(void *user, const float *y, float *u, hbip_error *error)
{
    (void)error;
    const hbip_geometry *binned = user;
    const size_t width = binned->width;
    for (size_t row = 0; row < 2 * binned->depth * binned->height; row++)
        for (size_t x = 0; x < 2 * width; x++)
            u[row * 2 * width + x] = y[row / 2 * width + x / 2] / 4;
    return HBIP_OK;
}

static hbip_status upsample(hbip_image *input, hbip_image *output, hbip_error *error)
{
    hbip_geometry *g = &input->geometry;
    const hbip_custom_operator binning = {.name = "upsample",
                                          .unknown = {2 * g->width, 2 * g->height, g->depth},
                                          .data = {g->width, g->height, g->depth},
                                          .forward = bin,
                                          .adjoint = spread,
                                          .user = g};
    hbip_filter *filter = NULL;
    hbip_status status = hbip_filter_from_operator(&binning, &filter, error);
    if (!status)
        status = hbip_filter_run(filter, input, output, error);
    hbip_filter_destroy(filter);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: upsample IN.tif OUT.tif\n", stderr);
        return 2;
    }
    hbip_error error;
    hbip_image input = {0}, output = {0};
    const bool failed = hbip_tiff_read(argv[1], &input, NULL, &error) ||
                        upsample(&input, &output, &error) ||
                        hbip_tiff_write(argv[2], &output, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    hbip_image_release(&input);
    hbip_image_release(&output);
    return failed;
}
