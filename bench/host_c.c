/* Deconvolves, and prints the seconds of the call.  hbip-host-c IN PSF OUT THREADS */
#include "hbip/hbip.h"
#include "hbip/tiff.h"

#include <stdio.h>
#include <time.h>

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    hbip_error error;
    hbip_filter *filter = NULL;
    hbip_image input = {0}, psf = {0}, output = {0};
    bool failed = hbip_tiff_read(argv[1], &input, NULL, &error) ||
                  hbip_tiff_read(argv[2], &psf, NULL, &error);
    const double began = now();
    failed = failed || hbip_filter_create("deconv", &filter, &error) ||
             hbip_filter_set(filter, "threads", argv[4], &error) ||
             hbip_filter_set_image(filter, "psf", &psf, argv[2], &error) ||
             hbip_filter_run(filter, &input, &output, &error);
    printf("%f\n", now() - began);
    failed = failed || hbip_tiff_write(argv[3], &output, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    hbip_filter_destroy(filter);
    hbip_image_release(&input);
    hbip_image_release(&psf);
    hbip_image_release(&output);
    return failed;
}
