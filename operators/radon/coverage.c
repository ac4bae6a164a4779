#include "coverage.h"

#include <stdlib.h>

static const double turn = 2 * M_PI;
/* Radians. Views nearer than this are repeats. */
static const double same_angle = 1e-5;
/* A step between views is a gap if it exceeds both so many usual steps and this angle. */
static const double steps_in_gap = 4, least_gap = M_PI / 9;
/* Over this angle, the end of an arc hands over to the opposite rays. */
static const double handover = M_PI / 6;
/* A detector is set off if its short side is less than this much of its long side. */
static const double set_off = 0.75;
/* Keeps a ray that has no opposite at full weight, however near to an edge. */
static const double least_trust = 1e-6;

typedef struct {
    double angle;
    size_t view;
} stop;

static double wrapped(double angle)
{
    return angle - turn * floor(angle / turn);
}

/* Also orders stops, by their first member. */
static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double step_after(const stop *stops, size_t count, size_t i)
{
    return i + 1 < count ? stops[i + 1].angle - stops[i].angle
                         : stops[0].angle + turn - stops[i].angle;
}

/* The median by length, which repeats do not move, of all steps but the largest. */
static double usual_step(const stop *stops, size_t count, double *steps)
{
    for (size_t i = 0; i < count; i++)
        steps[i] = step_after(stops, count, i);
    qsort(steps, count, sizeof *steps, ascending);
    double rest = (turn - steps[count - 1]) / 2;
    if (rest < same_angle)
        return M_PI;
    size_t i = 0;
    for (; i + 2 < count && rest > steps[i]; i++)
        rest -= steps[i];
    return steps[i];
}

/* Goes once around the circle from its largest step, one group of repeats at a time. */
static void share_circle(hbip_coverage *c, const stop *stops, size_t count, double usual)
{
    const double gap = fmax(steps_in_gap * usual, least_gap);
    size_t last = 0;
    for (size_t i = 1; i < count; i++)
        if (step_after(stops, count, i) > step_after(stops, count, last))
            last = i;
    for (size_t done = 0; done < count;) {
        const double before = step_after(stops, count, last);
        const size_t first = (last + 1) % count;
        size_t repeats = 0;
        double after = 0;
        double share = 0;
        for (; after < same_angle && done < count; done++, repeats++) {
            share += after;
            last = (last + 1) % count;
            after = step_after(stops, count, last);
        }
        share += (before > gap ? usual : before) / 2 + (after > gap ? usual : after) / 2;
        for (size_t i = 0; i < repeats; i++)
            c->shares[stops[(first + i) % count].view] = share / (double)repeats;
        if (before > gap)
            c->arcs[c->arc_count++] = (hbip_arc){stops[first].angle - usual / 2, 0};
        if (c->arc_count)
            c->arcs[c->arc_count - 1].length += share;
    }
}

bool hbip_coverage_create(hbip_coverage *coverage, const hbip_scan *scan)
{
    const size_t count = scan->views;
    *coverage = (hbip_coverage){.scan = scan,
                                .shares = calloc(count, sizeof *coverage->shares),
                                .arcs = calloc((size_t)(turn / least_gap) + 1, sizeof(hbip_arc))};
    stop *stops = calloc(count, sizeof *stops);
    const bool made = stops && coverage->shares && coverage->arcs;
    if (made) {
        for (size_t view = 0; view < count; view++)
            stops[view] = (stop){wrapped(scan->angles[view]), view};
        qsort(stops, count, sizeof *stops, ascending);
        share_circle(coverage, stops, count, usual_step(stops, count, coverage->shares));
    }
    free(stops);
    return made;
}

void hbip_coverage_destroy(hbip_coverage *coverage)
{
    free(coverage->shares);
    free(coverage->arcs);
}

static double smooth_step(double x)
{
    return x <= 0 ? 0 : x >= 1 ? 1 : x * x * (3 - 2 * x);
}

static double trust_in_angle(const hbip_coverage *c, double angle)
{
    for (const hbip_arc *arc = c->arcs; arc < c->arcs + c->arc_count; arc++) {
        const double along = wrapped(angle - arc->start);
        if (along < arc->length)
            return smooth_step(along / handover) * smooth_step((arc->length - along) / handover);
    }
    return c->arc_count ? 0 : 1;
}

/* `offset` is from the axis. */
static double trust_in_detector(const hbip_scan *scan, double offset)
{
    const double left = scan->center + 0.5;
    const double right = (double)scan->detectors - left;
    const double shorter = left < right ? left : right;
    if (shorter >= set_off * ((double)scan->detectors - shorter))
        return 1;
    const double inside = shorter + (left < right ? offset : -offset);
    return least_trust + smooth_step(inside / fmax(2 * shorter, 1));
}

void hbip_coverage_weigh(const hbip_coverage *coverage, size_t view, double first, size_t count,
                         float *weights)
{
    const hbip_scan *scan = coverage->scan;
    const double angle = scan->angles[view];
    const bool turns = scan->beam != HBIP_PARALLEL_BEAM && coverage->arc_count;
    const double own_angle = fmax(trust_in_angle(coverage, angle), DBL_EPSILON);
    double other_angle = trust_in_angle(coverage, angle + M_PI);
    for (size_t i = 0; i < count; i++) {
        const double offset = first + (double)i - scan->center;
        if (turns)
            other_angle =
                trust_in_angle(coverage, angle + M_PI - 2 * atan(offset / scan->source_axis));
        const double own = own_angle * trust_in_detector(scan, offset);
        const double other = other_angle * trust_in_detector(scan, -offset);
        weights[i] = (float)(coverage->shares[view] * own / (own + other));
    }
}
