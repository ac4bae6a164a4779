#include "xml.h"

#include <stdlib.h>
#include <string.h>

const xmlNode *hbip_xml_find(const xmlNode *node, const char *name)
{
    while (node && !(node->type == XML_ELEMENT_NODE && strcmp((const char *)node->name, name) == 0))
        node = node->next;
    return node;
}

const char *hbip_xml_text(const xmlNode *node, const char *fallback)
{
    return node && node->type == XML_TEXT_NODE ? (const char *)node->content : fallback;
}

const char *hbip_xml_attribute(const xmlNode *node, const char *name, const char *fallback)
{
    const xmlAttr *found = xmlHasProp(node, (const xmlChar *)name);
    return found ? hbip_xml_text(found->children, fallback) : fallback;
}

double hbip_xml_number(const xmlNode *node, const char *name, double fallback)
{
    const char *text = hbip_xml_attribute(node, name, NULL);
    return text ? strtod(text, NULL) : fallback;
}
