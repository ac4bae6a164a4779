#ifndef HBIP_NUMBER_H
#define HBIP_NUMBER_H

/* strtod with a decimal point, whatever locale a host has set. NaN if the text does not start with
   a number or, where `rest` is NULL, if anything follows it. */
double hbip_parse_number(const char *text, const char **rest);

#endif
