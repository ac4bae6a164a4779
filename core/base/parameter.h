/* How a layer declares its parameters: a plain settings struct, and beside it a table of rows that
   ends with {0}.

       typedef struct {
           double na;
       } hbip_lens;

       const hbip_parameter hbip_lens_parameters[] = {
           {"na", HBIP_NUMBER, offsetof(hbip_lens, na), .default_text = "auto", .minimum = 0,
            .excludes_minimum = true, .maximum = 2, .help = "Numerical aperture."},
           {0}};

   Type          Field                                  When auto or unset
   HBIP_INTEGER  int, with a minimum of 0 or more       HBIP_UNSET
   HBIP_NUMBER   double, finite                         NaN
   HBIP_CHOICE   int or an enum: the index in choices   HBIP_UNSET
   HBIP_IMAGE    const hbip_image *                     NULL
   HBIP_BYTES    double                                 NaN
   HBIP_LIST     const hbip_list *                      NULL
   HBIP_OUTPUT   hbip_image *, empty; the kind calls    NULL
                 hbip_image_create on it and fills it */
#ifndef HBIP_PARAMETER_H
#define HBIP_PARAMETER_H

#include "hbip/parameter.h"

#include <math.h>

enum { HBIP_UNSET = -1 };

typedef struct {
    size_t count;
    double values[];
} hbip_list;

#endif
