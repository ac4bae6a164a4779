/* The bare projector, for sections/projectors.py. It reads float64 angles and then a float32 volume
   from stdin, and writes the projections to stdout. The least seconds that a projection and a back
   projection took go to stderr. The axis and the source are level with the detector's middle. */
#include "memory.h"
#include "radon.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { BEAM = 1, VIEWS, PLANES, SIDE, SOURCE_AXIS, REPEATS, ARGUMENTS };

static size_t count_of(const char *text)
{
    return strtoul(text, NULL, 10);
}

static hbip_status time_both_ways(hbip_operator *op, const float *volume, size_t repeats,
                                  float *rays, float *back, hbip_error *error)
{
    double forward = INFINITY;
    double adjoint = INFINITY;
    hbip_status status = HBIP_OK;
    for (size_t i = 0; i < repeats && status == HBIP_OK; i++) {
        const double began = omp_get_wtime();
        status = op->slots->forward(op, volume, rays, error);
        const double between = omp_get_wtime();
        if (status == HBIP_OK)
            status = op->slots->adjoint(op, rays, back, error);
        forward = fmin(forward, between - began);
        adjoint = fmin(adjoint, omp_get_wtime() - between);
    }
    fprintf(stderr, "%g %g\n", forward, adjoint);
    return status;
}

static hbip_status project(hbip_scan scan, hbip_shape grid, size_t repeats, hbip_error *error)
{
    const size_t voxels = hbip_voxels(grid);
    const size_t count = scan.views * scan.rows * scan.detectors;
    double *angles = hbip_allocate(scan.views, sizeof *angles);
    float *volume = hbip_allocate(2 * voxels + count, sizeof *volume);
    hbip_operator *op = NULL;
    hbip_status status = angles && volume ? HBIP_OK : hbip_out_of_memory(error);
    if (status == HBIP_OK && (fread(angles, sizeof *angles, scan.views, stdin) != scan.views ||
                              fread(volume, sizeof *volume, voxels, stdin) != voxels))
        status = hbip_fail(error, HBIP_IO, "the input is too short");
    scan.angles = angles;
    if (status == HBIP_OK)
        status = hbip_radon_create(&scan, grid, &op, error);
    if (status == HBIP_OK)
        status = time_both_ways(op, volume, repeats, volume + 2 * voxels, volume + voxels, error);
    if (status == HBIP_OK && fwrite(volume + 2 * voxels, sizeof *volume, count, stdout) != count)
        status = hbip_fail(error, HBIP_IO, "cannot write the projections");
    hbip_operator_destroy(op);
    free(volume);
    free(angles);
    return status;
}

int main(int argc, char **argv)
{
    if (argc != ARGUMENTS) {
        fputs("usage: hbip-project parallel|fan|cone VIEWS PLANES SIDE SOURCE_AXIS REPEATS\n",
              stderr);
        return EXIT_FAILURE;
    }
    const hbip_shape grid = {{count_of(argv[PLANES]), count_of(argv[SIDE]), count_of(argv[SIDE])}};
    const hbip_scan scan = {.beam = strcmp(argv[BEAM], "cone") == 0  ? HBIP_CONE_BEAM
                                    : strcmp(argv[BEAM], "fan") == 0 ? HBIP_FAN_BEAM
                                                                     : HBIP_PARALLEL_BEAM,
                            .views = count_of(argv[VIEWS]),
                            .rows = grid.z,
                            .detectors = grid.x,
                            .center = (double)(grid.x - 1) / 2,
                            .source_axis = strtod(argv[SOURCE_AXIS], NULL),
                            .center_row = (double)(grid.z - 1) / 2,
                            .center_plane = (double)(grid.z - 1) / 2};
    hbip_error error;
    if (project(scan, grid, count_of(argv[REPEATS]), &error) == HBIP_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
