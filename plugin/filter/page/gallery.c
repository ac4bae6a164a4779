#include "gallery.h"

#include "picture.h"
#include "quantile.h"

#include <math.h>
#include <stdlib.h>

/* The share of the pixels that is clipped at either end of a scale. */
static const double clipped_share = 0.002;
/* Haze gathered back makes a restoration brighter than its input. Past this factor the input would
   be too dark to see, and gets a scale of its own. */
static const double most_dimming = 2;
static const hbip_colour_scale residual_scale = {HBIP_BLUE_TO_RED, -4, 4};
static const hbip_colour_scale theta_scale = {HBIP_EMBERS, 0, 3};

typedef struct {
    hbip_html *html;
    const hbip_findings *findings;
    hbip_colour_scale greys, input_greys;
} gallery;

static hbip_colour_scale greys_of(hbip_html *html, const hbip_findings *findings, const float *view)
{
    hbip_colour_scale greys = {HBIP_GREYS, 0, 0};
    const size_t size = hbip_view_size(findings->shown.inner);
    double *finite = malloc(size * sizeof *finite);
    html->incomplete |= !finite;
    size_t count = 0;
    for (size_t i = 0; finite && i < size; i++)
        if (isfinite(view[i]))
            finite[count++] = view[i];
    if (count) {
        const size_t clipped = (size_t)(clipped_share * (double)count);
        greys.low = hbip_select(finite, count, clipped);
        greys.high = hbip_select(finite, count, count - 1 - clipped);
    }
    free(finite);
    if (greys.high <= greys.low)
        greys.high = greys.low + fmax(fabs(greys.low), 1);
    /* To the three digits that the legend shows. */
    const double unit = pow(10, floor(log10(greys.high - greys.low)) - 2);
    greys.low = unit * round(greys.low / unit) + 0.0;
    greys.high = unit * round(greys.high / unit);
    return greys;
}

static const hbip_portrait *chosen_portrait(const hbip_findings *findings)
{
    return &findings->portraits[findings->chosen.column];
}

static gallery gallery_of(hbip_html *html, const hbip_findings *findings)
{
    gallery g = {html, findings, greys_of(html, findings, chosen_portrait(findings)->image),
                 greys_of(html, findings, findings->input)};
    if (g.greys.high - g.greys.low < most_dimming * (g.input_greys.high - g.input_greys.low)) {
        g.greys.low = fmin(g.greys.low, g.input_greys.low);
        g.greys.high = fmax(g.greys.high, g.input_greys.high);
        g.input_greys = g.greys;
    }
    return g;
}

static void write_section(const gallery *g, const float *values, hbip_colour_scale scale, int axis)
{
    const hbip_shape size = g->findings->shown.inner;
    const hbip_geometry *geometry = &g->findings->geometry;
    const double step = axis == HBIP_Z ? geometry->z_step : geometry->pixel_height;
    const double aspect = step > 0 && geometry->pixel_width > 0 ? step / geometry->pixel_width : 1;
    char *png = hbip_png_text(values, size.x, size.along[axis], scale);
    g->html->incomplete |= !png;
    PART(g->html, "section", TEXT("png", png ? png : ""),
         TEXT("plane", axis == HBIP_Z ? "xz" : "xy"),
         NUMBER("ratio", (double)size.x / (aspect * (double)size.along[axis])));
    free(png);
}

static void write_view(const gallery *g, const float *view, hbip_colour_scale scale)
{
    const hbip_shape size = g->findings->shown.inner;
    write_section(g, view, scale, HBIP_Y);
    if (size.z > 1)
        write_section(g, view + size.y * size.x, scale, HBIP_Z);
}

/* The longest of 1, 2 or 5 times a power of ten within a third of the picture. */
static void write_scale_bar(const gallery *g)
{
    const double pixel = g->findings->geometry.pixel_width;
    const double width = (double)g->findings->shown.inner.x * (pixel > 0 ? pixel : 1);
    const double power = pow(10, floor(log10(width / 3))), digit = width / 3 / power;
    const double length = power * (digit >= 5 ? 5 : digit >= 2 ? 2 : 1);
    PART(g->html, "scale-bar", NUMBER("percent", 100 * length / width), NUMBER("length", length),
         TEXT("unit", pixel > 0 ? "µm" : "pixels"));
}

/* Opens a figure with the part `caption`. */
static void write_figure(const gallery *g, const char *caption, const hbip_portrait *portrait,
                         const float *view, hbip_colour_scale scale)
{
    const hbip_findings *f = g->findings;
    PART(g->html, caption, NUMBER("eta", f->map.eta[portrait->cell.column]),
         NUMBER("lambda", f->map.lambda[portrait->cell.row]), NUMBER("rms", portrait->residual_rms),
         NUMBER("low", scale.low), NUMBER("high", scale.high),
         TEXT("state", portrait == chosen_portrait(f) ? "chosen" : ""));
    write_view(g, view, scale);
    if (view == f->input)
        write_scale_bar(g);
    hbip_html_part(g->html, "figure-end", NULL);
}

/* Ends a row of figures with the part `text`, which holds the legend. */
static void end_row(const gallery *g, const char *text, hbip_colour_scale scale)
{
    const hbip_findings *f = g->findings;
    hbip_html_part(g->html, "row-end", NULL);
    PART(g->html, "ramp", TEXT("a", hbip_colour_at(scale.palette, 0).text),
         TEXT("b", hbip_colour_at(scale.palette, 0.25).text),
         TEXT("c", hbip_colour_at(scale.palette, 0.5).text),
         TEXT("d", hbip_colour_at(scale.palette, 0.75).text),
         TEXT("e", hbip_colour_at(scale.palette, 1).text));
    PART(g->html, text, NUMBER("low", scale.low), NUMBER("high", scale.high),
         NUMBER("most", pow(10, theta_scale.high)), NUMBER("z", f->region.corner.z + f->cut.z),
         NUMBER("y", f->region.corner.y + f->cut.y));
}

void hbip_write_result(hbip_html *html, const hbip_findings *findings)
{
    const gallery g = gallery_of(html, findings);
    const hbip_portrait *chosen = chosen_portrait(findings);
    hbip_html_part(html, "result", NULL);
    write_figure(&g, g.input_greys.high == g.greys.high ? "input" : "brightened-input", chosen,
                 findings->input, g.input_greys);
    write_figure(&g, "restored", chosen, chosen->image, g.greys);
    if (findings->reference)
        write_figure(&g, "reference", chosen, findings->reference, g.greys);
    else
        write_figure(&g, "residual", chosen, chosen->residual, residual_scale);
    end_row(&g, findings->shown.inner.z > 1 ? "stack-legend" : "plane-legend", g.greys);
}

static void write_etas(const gallery *g)
{
    const hbip_findings *f = g->findings;
    const hbip_portrait *first = f->portraits + f->map.first_column;
    const hbip_portrait *last = f->portraits + f->map.last_column;
    hbip_html_part(g->html, "etas", NULL);
    for (const hbip_portrait *p = first; p <= last; p++)
        write_figure(g, "values", p, p->image, g->greys);
    end_row(g, "grey-legend", g->greys);
    hbip_html_part(g->html, "thetas", NULL);
    for (const hbip_portrait *p = first; p <= last; p++)
        write_figure(g, "theta", p, p->theta, theta_scale);
    end_row(g, "theta-legend", theta_scale);
    hbip_html_part(g->html, "residuals", NULL);
    for (const hbip_portrait *p = first; p <= last; p++)
        write_figure(g, "eta-residual", p, p->residual, residual_scale);
    end_row(g, "residual-legend", residual_scale);
}

static void write_lambdas(const gallery *g)
{
    const hbip_findings *f = g->findings;
    const hbip_portrait *series[] = {&f->portraits[HBIP_WEAKER], chosen_portrait(f),
                                     &f->portraits[HBIP_STRONGER]};
    hbip_html_part(g->html, "lambdas", NULL);
    for (size_t i = 0; i < sizeof series / sizeof series[0]; i++)
        if (series[i]->image) {
            write_figure(g, "values", series[i], series[i]->image, g->greys);
            write_figure(g, "residual", series[i], series[i]->residual, residual_scale);
        }
    end_row(g, "grey-legend", g->greys);
}

void hbip_write_alternatives(hbip_html *html, const hbip_findings *findings)
{
    const gallery g = gallery_of(html, findings);
    write_etas(&g);
    if (!findings->map.holds_lambda)
        write_lambdas(&g);
}
