/* How every hbip call reports failure. The library never prints and never exits. */
#ifndef HBIP_STATUS_H
#define HBIP_STATUS_H

#define HBIP_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    HBIP_OK = 0,
    HBIP_INVALID,   /* A parameter or an input cannot be used. */
    HBIP_NO_MEMORY, /* An allocation failed. */
    HBIP_IO,        /* A file could not be read or written. */
    HBIP_NUMERICAL, /* The computation broke down. */
    HBIP_CANCELLED  /* The caller asked to stop before there was a result. */
} hbip_status;

/* Owned by the caller. A call that fails writes the cause here, as one line with no full stop. */
typedef struct {
    char message[512];
} hbip_error;

/* Writes the message to `error`, which may be NULL, and returns `status`. */
HBIP_API hbip_status hbip_fail(hbip_error *error, hbip_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#ifdef __cplusplus
}
#endif

#endif
