/* What a kind of filter (an `--op`) provides, and what it may call while it runs. To add one,
   define its hbip_kind and name it in HBIP_KINDS. */
#ifndef HBIP_KIND_H
#define HBIP_KIND_H

#include "hbip/hbip.h"
#include "parameter.h"

typedef struct hbip_context hbip_context;
typedef struct hbip_tiler hbip_tiler;

/* A table of rows, and the offset of that table's struct in the kind's settings. */
typedef struct {
    const char *heading;
    const hbip_parameter *rows;
    size_t offset;
} hbip_section;

/* A kind's own version of a row that it shares with other kinds. What is zero stays as it is. */
typedef struct {
    const char *name, *default_text, *help;
    const char *const *choices; /* The first few of the row's. */
    double minimum;
} hbip_override;

typedef struct {
    const char *name;
    const char *summary;            /* One sentence. */
    const hbip_section *sections;   /* Ends with {0}; may be NULL. */
    const hbip_override *overrides; /* Ends with {0}; may be NULL. */
    size_t settings_size;

    /* Optional. `geometry` holds the input's on entry, and the output's on return. */
    hbip_status (*output_geometry)(const void *settings, hbip_geometry *geometry,
                                   hbip_error *error);

    /* Fills the pixels of `output`, which the caller has allocated, and releases on failure. */
    hbip_status (*run)(const void *settings, const hbip_image *input, hbip_image *output,
                       hbip_context *context, hbip_error *error);

    /* Optional: how to run on an image that does not fit the row `memory`. See tiles/tiling.h. */
    const hbip_tiler *tiler;
} hbip_kind;

/* The registry, in the order that help lists it. */
// clang-format off
#define HBIP_KINDS(KIND) \
    KIND(hbip_deconv_kind) \
    KIND(hbip_denoise_kind) \
    KIND(hbip_inpaint_kind) \
    KIND(hbip_radon_kind) \
    KIND(hbip_copy_kind)
// clang-format on

#define HBIP_DECLARE_KIND(kind) extern const hbip_kind kind;
HBIP_KINDS(HBIP_DECLARE_KIND)

/* As hbip_filter_create, for a kind that need not be in the registry. */
hbip_status hbip_filter_from_kind(const hbip_kind *kind, hbip_filter **filter, hbip_error *error);

/* For a kind that takes no image, and so has no `run`: calls `work` as hbip_filter_run would call
   that, with the same threads, callbacks and report. */
typedef hbip_status hbip_work(const void *settings, void *user, hbip_context *context,
                              hbip_error *error);
hbip_status hbip_filter_execute(hbip_filter *filter, size_t channels, hbip_work *work, void *user,
                                hbip_error *error);

/* Make the calls below from the thread that entered `run`, outside parallel regions. Those that
   return nothing remember a failed allocation, and the run fails once the kind returns. */

/* HBIP_CANCELLED, with its message in run's `error`, once the host has asked to stop. */
hbip_status hbip_progress(hbip_context *context, const char *stage, double fraction);

/* One line for the user, with no full stop; also kept in the report. Repeats are dropped. */
void hbip_notice(hbip_context *context, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Reports a copy of the kind's settings in which auto has become the values used for `channel`.
   A later call for the same channel replaces it. */
void hbip_record_settings(hbip_context *context, size_t channel, const void *settings);

/* Report a finding that is no parameter, under a top-level key. */
void hbip_record_number(hbip_context *context, size_t channel, const char *key, double value);
void hbip_record_text(hbip_context *context, size_t channel, const char *key, const char *text);

/* Adds to a finding that is a count. At the end the user is told "line: total", unless that is 0.
 */
void hbip_tally(hbip_context *context, size_t channel, const char *key, size_t count,
                const char *line);

/* While muted, notices and findings are dropped: for a tile that retraces its plan. */
void hbip_mute(hbip_context *context, bool muted);

/* Reports a struct of numbers and choices, which `rows` describes, as an object. */
void hbip_record_fields(hbip_context *context, size_t channel, const char *key,
                        const hbip_parameter *rows, const void *fields);

/* Gives a copy of the kind's settings the values that loaded settings had inferred for `channel`.
   In the settings that `run` gets, those are still auto. False if no settings were loaded. */
bool hbip_apply_saved(const hbip_context *context, size_t channel, void *settings);

/* Reads what hbip_record_fields put in loaded settings, if they have it. */
hbip_status hbip_saved_fields(const hbip_context *context, size_t channel, const char *key,
                              const hbip_parameter *rows, void *fields, bool *found);

typedef struct {
    size_t channel, frame, iterations;
    const char *stop; /* Why it stopped, such as "converged". */
    double objective, seconds;
} hbip_solve_record;

/* Appends to the report's "solves". */
void hbip_record_solve(hbip_context *context, const hbip_solve_record *solve);

#endif
