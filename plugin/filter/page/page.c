/* The order of the page. Its words and its style are in template.html. */
#include "gallery.h"
#include "memory.h"
#include "plain_locale.h"
#include "plots.h"

#include <stdlib.h>

static void write_words(hbip_html *html, const char *const *words)
{
    for (; *words; words++)
        hbip_html_word(html, *words);
}

static void write_command(hbip_html *html, const hbip_findings *f, const hbip_page_labels *labels)
{
    hbip_html_part(html, "command", NULL);
    write_words(html, labels->words_before);
    if (!f->map.holds_eta)
        PART(html, "option", TEXT("name", "eta"), NUMBER("value", f->map.eta[f->chosen.column]));
    if (!f->map.holds_lambda)
        PART(html, "option", TEXT("name", "lambda"), NUMBER("value", f->map.lambda[f->chosen.row]));
    write_words(html, labels->words_after);
    hbip_html_part(html, "command-end", NULL);
    if (f->geometry.channels > 1)
        hbip_html_part(html, "channels-remark", NULL);
}

static void write_verdict(hbip_html *html, const hbip_findings *f)
{
    const hbip_score_map *map = &f->map;
    const hbip_cell chosen = f->chosen;
    const hbip_shape corner = f->region.corner, size = f->region.inner;
    const bool referenced = map->judges > HBIP_BY_REFERENCE;
    PART(html, "verdict", NUMBER("eta", map->eta[chosen.column]),
         NUMBER("lambda", map->lambda[chosen.row]),
         TEXT("eta-is", map->holds_eta ? "given" : "best"),
         TEXT("lambda-is", map->holds_lambda ? "given" : "best"));
    PART(html, referenced ? "by-reference" : "by-hold-out",
         NUMBER("psnr", -map->final_loss[HBIP_BY_REFERENCE][chosen.column]));
    PART(html, "region", NUMBER("solves", map->solves), NUMBER("seconds", f->seconds),
         NUMBER("width", size.x), NUMBER("height", size.y), NUMBER("depth", size.z));
    PART(html, f->sampled ? "sample" : "corner", NUMBER("x", corner.x), NUMBER("y", corner.y),
         NUMBER("z", corner.z));
    if (f->geometry.frames > 1)
        PART(html, "time-point", NUMBER("frame", f->frame + 1));
    hbip_html_part(html, "verdict-end", NULL);
    if (f->given_eta < map->eta[chosen.column])
        PART(html, "stand-in", NUMBER("eta", f->given_eta));
    if (!map->holds_lambda &&
        (chosen.row == map->first_row[chosen.column] || chosen.row == map->last_row[chosen.column]))
        hbip_html_part(html, "lambda-at-edge", NULL);
    if (!map->holds_eta &&
        (chosen.column == map->first_column || chosen.column == map->last_column))
        hbip_html_part(html, "eta-at-edge", NULL);
}

static void write_page(hbip_html *html, const hbip_page *page, const hbip_page_labels *labels)
{
    PART(html, "head", TEXT("title", labels->title));
    if (!page->first)
        hbip_html_part(html, "nothing", NULL);
    for (const hbip_findings *f = page->first; f; f = f->next) {
        const char *name = hbip_geometry_channel(&f->geometry, f->channel)->name;
        hbip_html_part(html, "channel", NULL);
        if (f->geometry.channels > 1 || *name)
            PART(html, "channel-name", NUMBER("number", f->channel + 1), TEXT("name", name));
        write_verdict(html, f);
        write_command(html, f, labels);
        hbip_write_result(html, f);
        hbip_write_plots(html, f);
        hbip_write_alternatives(html, f);
        hbip_html_part(html, "channel-end", NULL);
    }
    PART(html, "foot", TEXT("version", hbip_version()));
}

hbip_status hbip_page_render(hbip_page *page, const hbip_page_labels *labels, const char **html,
                             hbip_error *error)
{
    free(page->html);
    *html = page->html = NULL;
    size_t size = 0;
    hbip_html out = {.file = open_memstream(&page->html, &size)};
    if (!out.file)
        return hbip_out_of_memory(error);
    const locale_t host = hbip_plain_locale_enter(); /* For SVG and the command. */
    write_page(&out, page, labels);
    hbip_plain_locale_leave(host);
    out.incomplete |= ferror(out.file) != 0;
    if (fclose(out.file) != 0 || out.incomplete || !page->html)
        return hbip_out_of_memory(error);
    *html = page->html;
    return HBIP_OK;
}
