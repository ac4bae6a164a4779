/* Looking into libxml2's trees, whatever the namespace. Any node may be NULL. */
#ifndef HBIP_XML_H
#define HBIP_XML_H

#include <libxml/tree.h>

/* The first element of that name from `node` onwards among its siblings, or NULL. */
const xmlNode *hbip_xml_find(const xmlNode *node, const char *name);

/* The content of a text node. */
const char *hbip_xml_text(const xmlNode *node, const char *fallback);

const char *hbip_xml_attribute(const xmlNode *node, const char *name, const char *fallback);
double hbip_xml_number(const xmlNode *node, const char *name, double fallback);

#endif
