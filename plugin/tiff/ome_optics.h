/* What OME-XML says of the objective and the channels. */
#ifndef HBIP_OME_OPTICS_H
#define HBIP_OME_OPTICS_H

#include "layout.h"
#include "xml.h"

/* `layout` holds the planes of this Pixels element, not yet counted from 0. */
void hbip_read_ome_optics(const xmlNode *pixels, hbip_layout *layout);

/* The value of AcquisitionMode, or "" for an unknown modality. */
const char *hbip_ome_acquisition_mode(hbip_microscope modality);

#endif
