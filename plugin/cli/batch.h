/* The inputs of one call, and where the result of each goes. */
#ifndef HBIP_CLI_BATCH_H
#define HBIP_CLI_BATCH_H

#include "arguments.h"

typedef struct {
    size_t count;
    const char *const *inputs;
    char **outputs;
    const char *folder; /* Of the outputs; NULL where the one output was named itself. */
    bool made_folder;
} batch;

/* Takes IN OUT, or any number of inputs and then a folder. Release `files` even after a failure. */
hbip_status batch_create(const arguments *command, batch *files, hbip_error *error);

/* Makes the folder if there is none. Fails unless each output is a file of its own that replaces
   no input. */
hbip_status batch_prepare(batch *files, hbip_error *error);

/* In `--report *.tif out/`, the first input stands where a name was forgotten. This refuses any
   existing TIFF as the `path` of a text, which may be NULL. */
hbip_status batch_check_text_result(const char *option, const char *path, hbip_error *error);

/* Removes a folder that batch_prepare made, if it stayed empty. */
void batch_release(batch *files);

#endif
