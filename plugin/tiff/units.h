/* Calibration in hbip's units. Each function gives 0, which means unknown, for a unit that it does
   not know and for a value that is not positive and finite. */
#ifndef HBIP_UNITS_H
#define HBIP_UNITS_H

double hbip_micrometres(double length, const char *unit);
double hbip_seconds(double time, const char *unit);

#endif
