/* What makes an output an OME-TIFF. Every length is in the schema's default unit. */
#include "geometry.h"
#include "head.h"
#include "ome_optics.h"

#include <libxml/xmlwriter.h>
#include <math.h>
#include <string.h>

#define SCHEMA "http://www.openmicroscopy.org/Schemas/OME/2016-06"

/* Bytes, all generous. A quotation mark takes six once it is escaped. */
enum { FIXED_SIZE = 2048, CHANNEL_SIZE = 320, ESCAPE_SIZE = 6 };

typedef struct {
    xmlTextWriter *writer;
    bool failed;
} document;

static void begin(document *xml, const char *element)
{
    xml->failed |= xmlTextWriterStartElement(xml->writer, BAD_CAST element) < 0;
}

static void end(document *xml)
{
    xml->failed |= xmlTextWriterEndElement(xml->writer) < 0;
}

/* These two leave out what is unknown. */
static void text(document *xml, const char *name, const char *value)
{
    if (*value)
        xml->failed |= xmlTextWriterWriteAttribute(xml->writer, BAD_CAST name, BAD_CAST value) < 0;
}

static void number(document *xml, const char *name, double value)
{
    if (value > 0 && isfinite(value))
        xml->failed |=
            xmlTextWriterWriteFormatAttribute(xml->writer, BAD_CAST name, "%.15g", value) < 0;
}

static void begin_with_id(document *xml, const char *element, const char *kind, size_t index)
{
    begin(xml, element);
    xml->failed |=
        xmlTextWriterWriteFormatAttribute(xml->writer, BAD_CAST "ID", "%s:%zu", kind, index) < 0;
}

static void write_instrument(document *xml, const hbip_geometry *g)
{
    begin_with_id(xml, "Instrument", "Instrument", 0);
    begin_with_id(xml, "Objective", "Objective", 0);
    number(xml, "LensNA", g->na);
    number(xml, "NominalMagnification", g->magnification);
    end(xml);
    end(xml);
}

static void write_objective_settings(document *xml, const hbip_geometry *g)
{
    begin_with_id(xml, "InstrumentRef", "Instrument", 0);
    end(xml);
    begin_with_id(xml, "ObjectiveSettings", "Objective", 0);
    number(xml, "RefractiveIndex", g->immersion_index);
    end(xml);
}

static void write_channel(document *xml, const hbip_channel_info *channel, size_t index)
{
    begin_with_id(xml, "Channel", "Channel", index);
    text(xml, "Name", channel->name);
    number(xml, "SamplesPerPixel", 1);
    text(xml, "AcquisitionMode", hbip_ome_acquisition_mode(channel->modality));
    number(xml, "EmissionWavelength", channel->emission);
    number(xml, "ExcitationWavelength", channel->excitation);
    number(xml, "PinholeSize", channel->pinhole);
    end(xml);
}

static void write_pixels(document *xml, const hbip_head *head, bool big_endian)
{
    const hbip_geometry *g = &head->geometry;
    begin_with_id(xml, "Pixels", "Pixels", 0);
    text(xml, "DimensionOrder", "XYCZT");
    text(xml, "Type", head->type == HBIP_UINT16 ? "uint16" : "float");
    text(xml, "BigEndian", big_endian ? "true" : "false");
    number(xml, "SizeX", (double)g->width);
    number(xml, "SizeY", (double)g->height);
    number(xml, "SizeZ", (double)g->depth);
    number(xml, "SizeC", (double)g->channels);
    number(xml, "SizeT", (double)g->frames);
    number(xml, "PhysicalSizeX", g->pixel_width);
    number(xml, "PhysicalSizeY", g->pixel_height);
    number(xml, "PhysicalSizeZ", g->z_step);
    number(xml, "TimeIncrement", g->frame_interval);
    for (size_t channel = 0; channel < g->channels; channel++)
        write_channel(xml, hbip_geometry_channel(g, channel), channel);
    begin(xml, "TiffData");
    text(xml, "IFD", "0");
    number(xml, "PlaneCount", (double)hbip_plane_count(g));
    end(xml);
    end(xml);
}

static void write_document(document *xml, const hbip_head *head, bool big_endian)
{
    const hbip_geometry *g = &head->geometry;
    const bool has_objective = g->na > 0 || g->magnification > 0 || g->immersion_index > 0;
    xml->failed |= xmlTextWriterStartDocument(xml->writer, NULL, "UTF-8", NULL) < 0;
    begin(xml, "OME");
    text(xml, "xmlns", SCHEMA);
    text(xml, "xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");
    text(xml, "xsi:schemaLocation", SCHEMA " " SCHEMA "/ome.xsd");
    text(xml, "Creator", "hbip");
    if (has_objective)
        write_instrument(xml, g);
    begin_with_id(xml, "Image", "Image", 0);
    if (has_objective)
        write_objective_settings(xml, g);
    write_pixels(xml, head, big_endian);
    xml->failed |= xmlTextWriterEndDocument(xml->writer) < 0;
}

bool hbip_set_ome_tags(TIFF *tiff, const hbip_head *head)
{
    xmlBuffer *buffer = xmlBufferCreate();
    document xml = {.writer = buffer ? xmlNewTextWriterMemory(buffer, 0) : NULL};
    write_document(&xml, head, TIFFIsBigEndian(tiff)); /* Each call fails without a writer. */
    xmlFreeTextWriter(xml.writer);
    const bool ok =
        !xml.failed && TIFFSetField(tiff, TIFFTAG_IMAGEDESCRIPTION, xmlBufferContent(buffer));
    xmlBufferFree(buffer);
    return ok;
}

size_t hbip_ome_tags_size(const hbip_geometry *g)
{
    size_t size = FIXED_SIZE;
    for (size_t channel = 0; channel < g->channels; channel++)
        size += CHANNEL_SIZE + ESCAPE_SIZE * strlen(hbip_geometry_channel(g, channel)->name);
    return size;
}
