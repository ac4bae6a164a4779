/* The files of an image, and the place that each one's name gives it. */
#ifndef HBIP_FOLDER_H
#define HBIP_FOLDER_H

#include "layout.h"

typedef struct {
    char *path;
    int64_t at[HBIP_AXES];
} hbip_member;

typedef struct {
    hbip_member *members;
    size_t count;
    bool varies[HBIP_AXES]; /* Whether the names count along this axis. */
} hbip_folder;

/* Lists the TIFF files of a folder, or else `path` alone. Release it after a failure too. */
hbip_status hbip_folder_list(const char *path, hbip_folder *folder, hbip_error *error);

void hbip_folder_release(hbip_folder *folder);

#endif
