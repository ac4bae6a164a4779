#include "plots.h"

#include "picture.h"

#include <math.h>

/* In the units of the template's view boxes. */
static const double left = 62, width = 378, map_top = 8, map_height = 304;
static const double finals_middle = 335, finals_height = 30;
static const double cost_floor = 128, cost_height = 100;
/* The colours are logarithmic over this range of losses, so that the valley has detail. */
static const double colour_range = 60;

static double column_width(const hbip_score_map *map)
{
    return width / (map->last_column - map->first_column + 1);
}

static double column_middle(const hbip_score_map *map, int column)
{
    return left + (column - map->first_column + 0.5) * column_width(map);
}

static void label_columns(hbip_html *html, const hbip_score_map *map, double y)
{
    for (int i = map->first_column; i <= map->last_column; i++)
        PART(html, "eta-tick", NUMBER("x", column_middle(map, i)), NUMBER("y", y),
             NUMBER("eta", map->eta[i]));
}

typedef struct {
    const hbip_score_map *map;
    int judge, first_row, last_row;
    double least, most, row_height;
} chart;

static chart chart_of(const hbip_score_map *map, int judge)
{
    chart c = {map, judge, HBIP_LAMBDAS, 0, INFINITY, -INFINITY, 0};
    for (int i = map->first_column; i <= map->last_column; i++)
        for (int row = map->first_row[i]; row <= map->last_row[i]; row++) {
            c.first_row = row < c.first_row ? row : c.first_row;
            c.last_row = row > c.last_row ? row : c.last_row;
            c.least = fmin(c.least, map->loss[judge][i][row]);
            c.most = fmax(c.most, map->loss[judge][i][row]);
        }
    c.row_height = map_height / (c.last_row - c.first_row + 1);
    return c;
}

static double row_middle(const chart *c, int row)
{
    return map_top + (c->last_row - row + 0.5) * c->row_height;
}

/* Centred on `y`. */
static void write_box(hbip_html *html, const chart *c, const char *part, hbip_cell cell,
                      double loss, double y, double height)
{
    const hbip_score_map *map = c->map;
    const double excess = loss - c->least;
    const double shade =
        excess > 0 ? log1p(colour_range * excess / (c->most - c->least)) / log1p(colour_range) : 0;
    const double percent = c->least > 0 ? 100 * excess / c->least : 0;
    const double x = column_middle(map, cell.column);
    PART(html, part, NUMBER("x", x), NUMBER("y", y), NUMBER("left", x - column_width(map) / 2),
         NUMBER("top", y - height / 2), NUMBER("width", column_width(map)),
         NUMBER("height", height), TEXT("fill", hbip_colour_at(HBIP_SUN_TO_SEA, shade).text),
         TEXT("ink", shade > 0.62 ? "light" : "dark"), NUMBER("eta", map->eta[cell.column]),
         NUMBER("lambda", map->lambda[cell.row]),
         NUMBER("score", c->judge == HBIP_BY_REFERENCE ? -loss : percent));
}

static void write_cell(hbip_html *html, const chart *c, const char *part, hbip_cell cell)
{
    write_box(html, c, part, cell, hbip_loss(c->map, c->judge, cell), row_middle(c, cell.row),
              c->row_height);
}

static void write_final(hbip_html *html, const chart *c, const char *part, int column)
{
    write_box(html, c, part, hbip_best_in_column(c->map, c->map->judges - 1, column),
              c->map->final_loss[c->judge][column], finals_middle, finals_height);
}

static void write_map(hbip_html *html, const hbip_findings *findings, int judge)
{
    const hbip_score_map *map = &findings->map;
    const chart c = chart_of(map, judge);
    hbip_html_part(html, judge == HBIP_BY_REFERENCE ? "reference-map" : "hold-out-map", NULL);
    hbip_html_part(html, "map", NULL);
    for (int i = map->first_column; i <= map->last_column; i++)
        for (int row = map->first_row[i]; row <= map->last_row[i]; row++)
            write_cell(html, &c, "cell", (hbip_cell){i, row});
    write_cell(html, &c, "best-cell", hbip_best_cell(map, judge));
    write_cell(html, &c, "chosen-cell", findings->chosen);
    for (int row = c.first_row; row <= c.last_row; row++)
        PART(html, "lambda-tick", NUMBER("y", row_middle(&c, row)),
             NUMBER("lambda", map->lambda[row]));
    for (int i = map->first_column; i <= map->last_column; i++)
        write_final(html, &c, "final-cell", i);
    write_final(html, &c, "chosen-cell", findings->chosen.column);
    label_columns(html, map, finals_middle + finals_height / 2);
    hbip_html_part(html, "plot-end", NULL);
}

static double cost_of(const hbip_portrait *portrait, bool timed)
{
    return timed ? portrait->seconds : (double)portrait->iterations;
}

static void write_cost(hbip_html *html, const hbip_findings *findings, bool timed)
{
    const hbip_score_map *map = &findings->map;
    double most = 0;
    for (int i = map->first_column; i <= map->last_column; i++)
        most = fmax(most, cost_of(&findings->portraits[i], timed));
    hbip_html_part(html, timed ? "seconds" : "iterations", NULL);
    hbip_html_part(html, "cost", NULL);
    for (int i = map->first_column; i <= map->last_column; i++) {
        const hbip_portrait *portrait = &findings->portraits[i];
        const double cost = cost_of(portrait, timed);
        const double height = cost > 0 ? cost_height * cost / most : 0;
        PART(html, "bar", NUMBER("x", column_middle(map, i)), NUMBER("top", cost_floor - height),
             NUMBER("height", height), NUMBER("value", round(100 * cost) / 100),
             TEXT("state", i == findings->chosen.column ? "chosen" : ""),
             TEXT("remark", portrait->converged ? "" : " (limit)"));
    }
    label_columns(html, map, cost_floor);
    hbip_html_part(html, "plot-end", NULL);
}

void hbip_write_plots(hbip_html *html, const hbip_findings *findings)
{
    hbip_html_part(html, "plots", NULL);
    for (int judge = 0; judge < findings->map.judges; judge++)
        write_map(html, findings, judge);
    hbip_html_part(html, "costs", NULL);
    write_cost(html, findings, false);
    write_cost(html, findings, true);
    hbip_html_part(html, "plots-end", NULL);
}
