#include "findings.h"

#include "memory.h"

#include <math.h>
#include <stdlib.h>

/* A loss that is no number loses to any other. */
static bool beats(double loss, double other)
{
    return loss < other || (isnan(other) && !isnan(loss));
}

hbip_cell hbip_best_in_column(const hbip_score_map *map, int judge, int column)
{
    hbip_cell best = {column, map->first_row[column]};
    for (hbip_cell cell = best; cell.row <= map->last_row[column]; cell.row++)
        if (beats(hbip_loss(map, judge, cell), hbip_loss(map, judge, best)))
            best = cell;
    return best;
}

hbip_cell hbip_best_cell(const hbip_score_map *map, int judge)
{
    hbip_cell best = hbip_best_in_column(map, judge, map->first_column);
    for (int column = map->first_column + 1; column <= map->last_column; column++) {
        const hbip_cell cell = hbip_best_in_column(map, judge, column);
        if (beats(hbip_loss(map, judge, cell), hbip_loss(map, judge, best)))
            best = cell;
    }
    return best;
}

hbip_cell hbip_winning_cell(const hbip_score_map *map)
{
    const double *loss = map->final_loss[map->judges - 1];
    int best = map->first_column;
    for (int column = best; column <= map->last_column; column++)
        best = beats(loss[column], loss[best]) ? column : best;
    return hbip_best_in_column(map, map->judges - 1, best);
}

void hbip_findings_destroy(hbip_findings *findings)
{
    while (findings) {
        for (int i = 0; i < HBIP_PORTRAITS; i++) {
            free(findings->portraits[i].image);
            free(findings->portraits[i].residual);
            free(findings->portraits[i].theta);
        }
        free(findings->input);
        free(findings->reference);
        hbip_findings *next = findings->next;
        free(findings);
        findings = next;
    }
}

hbip_status hbip_page_create(hbip_page **page, hbip_error *error)
{
    *page = calloc(1, sizeof **page);
    return *page ? HBIP_OK : hbip_out_of_memory(error);
}

void hbip_page_destroy(hbip_page *page)
{
    if (!page)
        return;
    hbip_findings_destroy(page->first);
    free(page->html);
    free(page);
}

void hbip_page_add(hbip_page *page, hbip_findings *findings)
{
    hbip_findings **end = &page->first;
    while (*end)
        end = &(*end)->next;
    *end = findings;
}
