/* Stored samples to float. */
#ifndef HBIP_SAMPLES_H
#define HBIP_SAMPLES_H

#include "file.h"

/* Refuses a sample type that hbip_convert_samples lacks. */
hbip_status hbip_check_sample_type(const hbip_page *page, hbip_error *error);

/* to[i] = row[first + i * step] for i < count, in a row of the machine's byte order. */
void hbip_convert_samples(const hbip_page *page, const void *row, size_t first, size_t step,
                          size_t count, float *to);

#endif
