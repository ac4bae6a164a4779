/* hbip restores images. Create a filter, set the options that you know, and run it:

       hbip_error error;
       hbip_filter *filter = NULL;
       hbip_image output = {0};
       if (hbip_filter_create("deconv", &filter, &error) ||
           hbip_filter_set_number(filter, "na", 1.4, &error) ||
           hbip_filter_run(filter, &input, &output, &error))
           fprintf(stderr, "%s\n", error.message);
       ...
       hbip_image_release(&output);
       hbip_filter_destroy(filter);

   Every `error` may be NULL. A filter belongs to one thread at a time, and separate filters can
   run at once. */
#ifndef HBIP_H
#define HBIP_H

#include "hbip/image.h"
#include "hbip/parameter.h"
#include "hbip/status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "1.2.3". */
HBIP_API const char *hbip_version(void);

/* Operations
   ---------- */

/* The name of each operation and a sentence about it, from index 0. NULL past the last. */
HBIP_API const char *hbip_op_name(size_t index);
HBIP_API const char *hbip_op_summary(size_t index);

typedef struct hbip_filter hbip_filter;

/* A filter with every option at its default. On failure `*filter` is NULL. */
HBIP_API hbip_status hbip_filter_create(const char *op, hbip_filter **filter, hbip_error *error);

/* The name of its operation. */
HBIP_API const char *hbip_filter_op(const hbip_filter *filter);

/* Harmless on NULL. */
HBIP_API void hbip_filter_destroy(hbip_filter *filter);

/* Options
   ------- */

typedef struct {
    const char *heading; /* Shared by neighbouring options, such as "Optics". */
    hbip_parameter parameter;
    bool needs_page; /* It serves only hbip/page.h, so a host without a page leaves it out. */
} hbip_option;

/* The filter's options, from index 0. NULL past the last. They live as long as the filter. */
HBIP_API const hbip_option *hbip_filter_option(const hbip_filter *filter, size_t index);

/* Finds an option by name. The message of a failure suggests the nearest name. */
HBIP_API hbip_status hbip_filter_find(const hbip_filter *filter, const char *name,
                                      const hbip_parameter **parameter, hbip_error *error);

typedef struct {
    char text[256];
} hbip_phrase;

/* What a parameter takes, such as "a number above 0 (nm), or auto". */
HBIP_API hbip_phrase hbip_parameter_values(const hbip_parameter *parameter);

/* Each setter checks the value, and leaves the option as it was if it fails. */

/* Sets any option but an image. The decimal mark is a point in every locale. NULL
   restores the default of any option. */
HBIP_API hbip_status hbip_filter_set(hbip_filter *filter, const char *name, const char *text,
                                     hbip_error *error);

/* Sets an integer or a number. */
HBIP_API hbip_status hbip_filter_set_number(hbip_filter *filter, const char *name, double value,
                                            hbip_error *error);

/* Borrows `image`: keep it, and its pixels, until the last run. `source` is copied, and names the
   image in the report; it may be NULL. */
HBIP_API hbip_status hbip_filter_set_image(hbip_filter *filter, const char *name,
                                           const hbip_image *image, const char *source,
                                           hbip_error *error);

/* Copies the values of a list. */
HBIP_API hbip_status hbip_filter_set_list(hbip_filter *filter, const char *name,
                                          const double *values, size_t count, hbip_error *error);

/* Asks for a further output. Each run creates `image`, as it does the main output, and the caller
   releases it. NULL withdraws the request. `destination` names it in the report, and may be NULL.
 */
HBIP_API hbip_status hbip_filter_set_output(hbip_filter *filter, const char *name,
                                            hbip_image *image, const char *destination,
                                            hbip_error *error);

/* Settings
   -------- */

/* Takes the values of a report (hbip_filter_report), so that later runs infer nothing anew and
   their results are comparable. Threads, memory and further outputs stay as they are. An option
   that is set afterwards wins. After a failure, some of the values may have been taken. */
HBIP_API hbip_status hbip_filter_load_settings(hbip_filter *filter, const char *settings,
                                               hbip_error *error);

/* Creates a filter for the report's operation, and loads it. On failure `*filter` is NULL. */
HBIP_API hbip_status hbip_filter_from_settings(const char *settings, hbip_filter **filter,
                                               hbip_error *error);

/* A report names its images and does not hold them. This is the source of the image that the option
   at `index` still waits for, or NULL. Runs are refused until it is set, or reset to its default.
 */
HBIP_API const char *hbip_filter_awaited_image(const hbip_filter *filter, size_t index);

/* Running
   ------- */

/* Called on the thread that runs the filter. Either may be NULL. Strings last for the call. */
typedef struct {
    /* `fraction` of the stage is done, from 0 to 1. Return nonzero to end the run with
       HBIP_CANCELLED. */
    int (*progress)(void *user, const char *stage, double fraction);
    /* A line that the user should see, such as what was assumed. */
    void (*notice)(void *user, const char *line);
    void *user;
} hbip_callbacks;

HBIP_API void hbip_filter_set_callbacks(hbip_filter *filter, hbip_callbacks callbacks);

/* The geometry that a run would give, without running. */
HBIP_API hbip_status hbip_filter_output_geometry(const hbip_filter *filter,
                                                 const hbip_geometry *input, hbip_geometry *output,
                                                 hbip_error *error);

/* Creates `output`, which the caller releases; after a failure it has no pixels. It must not be
   `input`. A run changes neither the input nor the options, so a filter can run many times. The
   option `memory` gives the tiles that it gives hbip_filter_stream (hbip/tiles.h); the two images
   come on top of it. */
HBIP_API hbip_status hbip_filter_run(hbip_filter *filter, const hbip_image *input,
                                     hbip_image *output, hbip_error *error);

/* The last run as JSON text, valid until the next run; NULL if there was none or it failed.

   "format", "version", "op"   1, hbip_version() and the operation
   each option, by its name    the value used: null if unset, "auto" if the run did not need it,
                               and an array by channel where channels differ
   "inferred"                  the names of the options whose value the run chose
   "solves"                    channel, frame, iterations, stop, objective and seconds of each
   "notices"                   the lines given to the notice callback

   An operation may add keys. */
HBIP_API const char *hbip_filter_report(const hbip_filter *filter);

#ifdef __cplusplus
}
#endif

#endif
