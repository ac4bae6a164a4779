/* Read, denoise, deconvolve, write:  pipeline IN.tif PSF.tif OUT.tif */
#include <hbip/hbip.h>
#include <hbip/tiff.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 4) {
        fputs("usage: pipeline IN.tif PSF.tif OUT.tif\n", stderr);
        return 2;
    }
    hbip_error error;
    hbip_filter *denoise = NULL, *deconv = NULL;
    hbip_image input = {0}, psf = {0}, denoised = {0}, output = {0};

    const bool failed = hbip_tiff_read(argv[1], &input, NULL, &error) ||
                        hbip_tiff_read(argv[2], &psf, NULL, &error) ||
                        hbip_filter_create("denoise", &denoise, &error) ||
                        hbip_filter_create("deconv", &deconv, &error) ||
                        hbip_filter_set_image(deconv, "psf", &psf, argv[2], &error) ||
                        hbip_filter_run(denoise, &input, &denoised, &error) ||
                        hbip_filter_run(deconv, &denoised, &output, &error) ||
                        hbip_tiff_write(argv[3], &output, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);

    hbip_filter_destroy(denoise);
    hbip_filter_destroy(deconv);
    hbip_image_release(&input);
    hbip_image_release(&psf);
    hbip_image_release(&denoised);
    hbip_image_release(&output);
    return failed;
}
