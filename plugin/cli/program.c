#include "program.h"

#include "hbip/hbip.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const program_option common[COMMON_OPTIONS] = {
    [OPTION_REPORT] = {"report", "FILE",
                       "Write every value that was used, and how each solve ended, as JSON.",
                       "General"},
    [OPTION_QUIET] = {"quiet", NULL, "Print errors only: no notices and no progress bar.",
                      "General"},
    [OPTION_HELP] = {"help", NULL, "Show help.", "General"},
    [OPTION_VERSION] = {"version", NULL, "Show the version.", "General"},
};

const program filter_program = {
    "hbip-filter",
    "--op NAME [options] IN.tif OUT.tif",
    "Reads a TIFF image or stack, and writes the result as a TIFF: OME-TIFF if its name ends in "
    ".ome.tif. Several inputs, followed by a folder for the outputs, share the values that are "
    "chosen for the first.",
    {[OPTION_OP] = {"op", "NAME", "The operation. With --help, list its options.", "General"},
     [OPTION_TUNE] = {"tune", "FILE",
                      "Sweep lambda and eta, write what was found as an HTML page, and write the "
                      "output at the best values. For deconv, denoise and inpaint.",
                      "General"},
     [OPTION_TYPE] = {"type", "NAME",
                      "The output's samples: float32, the default, or uint16, which rounds them "
                      "and says if any are clipped.",
                      "General"},
     [OPTION_SETTINGS] = {"settings", "FILE",
                          "Apply the operation and the values of a report, so that images stay "
                          "comparable. Options on the command line win.",
                          "General"}}};

const program_option *program_option_at(const program *self, int index)
{
    if (index < COMMON_OPTIONS)
        return &common[index];
    return index < MOST_PROGRAM_OPTIONS && self->options[index].name ? &self->options[index] : NULL;
}

int program_finish_printing(hbip_error *error)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return EXIT_SUCCESS;
    hbip_fail(error, HBIP_IO, "cannot write to standard output: %s", strerror(errno));
    return EXIT_FAILURE;
}

int program_print_version(const program *self, hbip_error *error)
{
    printf("%s %s\n", self->name, hbip_version());
    return program_finish_printing(error);
}

void program_explain(const program *self, int exit_status, const hbip_error *error)
{
    if (exit_status != EXIT_SUCCESS)
        fprintf(stderr, "%s: %s%s\n", self->name, error->message,
                exit_status == EXIT_USAGE ? " (see --help)" : "");
}
