/* One open TIFF file: its pages, with no notion of what they mean. */
#ifndef HBIP_TIFF_FILE_H
#define HBIP_TIFF_FILE_H

#include "handle.h"
#include "hbip/status.h"

typedef struct {
    uint64_t directory; /* Its offset in the file. */
    uint32_t width, height;
    uint16_t bits, format, samples;
    bool has_alpha; /* As the last sample. */
    bool reduced;   /* Flagged as a thumbnail, a pyramid level or a mask. */
} hbip_page;

typedef struct {
    const char *path;
    int descriptor;
    uint64_t size;
    TIFF *tiff; /* NULL when closed. */
    hbip_tiff_log log;
    hbip_page *pages;
    size_t page_count;
} hbip_tiff_file;

/* The value of a tag, as it lies in the file. */
typedef struct {
    uint64_t count, offset;
} hbip_raw_tag;

/* `path` must outlive the file, which must not move. Close it after a failure too. */
hbip_status hbip_tiff_file_open(hbip_tiff_file *file, const char *path, hbip_error *error);

/* Harmless on a zeroed or closed file. */
void hbip_tiff_file_close(hbip_tiff_file *file);

/* Fills `pages`, with at least one. */
hbip_status hbip_tiff_list_pages(hbip_tiff_file *file, hbip_error *error);

/* Makes a page libtiff's current directory. */
hbip_status hbip_tiff_select(hbip_tiff_file *file, const hbip_page *page, hbip_error *error);

/* Fails with libtiff's last message. */
hbip_status hbip_tiff_damaged(const hbip_tiff_file *file, hbip_error *error);

/* False unless all the bytes are in the file. */
bool hbip_tiff_bytes(const hbip_tiff_file *file, uint64_t offset, void *bytes, size_t size);

/* An unsigned integer of up to 8 bytes in the file's byte order, or 0 past the end. */
uint64_t hbip_tiff_integer(const hbip_tiff_file *file, uint64_t offset, size_t size);

/* Finds what libtiff drops or converts: repeated tags, and private ones whose count is not their
   length. This gives the last tag of that code; its value must be too long to be stored inline. */
bool hbip_tiff_find_tag(const hbip_tiff_file *file, const hbip_page *page, uint16_t code,
                        hbip_raw_tag *tag);

/* The text of that tag, for the caller to free, or NULL. */
char *hbip_tiff_tag_text(const hbip_tiff_file *file, const hbip_page *page, uint16_t code);

#endif
