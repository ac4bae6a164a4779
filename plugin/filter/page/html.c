#include "html.h"

#include <jansson.h>
#include <string.h>

extern const unsigned char hbip_page_template[];

static void put_escaped(FILE *file, char c)
{
    if (strchr("&<>\"'", c))
        fprintf(file, "&#%d;", c);
    else
        fputc(c, file);
}

/* `mark` follows the opening braces. */
static void put_slot(FILE *file, const char *mark, const hbip_slot *slot)
{
    const size_t length = strcspn(mark, ":}");
    while (slot && slot->name &&
           (strlen(slot->name) != length || strncmp(slot->name, mark, length) != 0))
        slot++;
    if (!slot || !slot->name)
        fprintf(file, "{{%.*s}}", (int)length, mark);
    else if (slot->text)
        for (const char *c = slot->text; *c; c++)
            put_escaped(file, *c);
    else if (mark[length] == ':')
        fprintf(file, "%.*f", mark[length + 1] - '0', slot->number);
    else
        fprintf(file, "%g", slot->number);
}

void hbip_html_part(hbip_html *html, const char *part, const hbip_slot *slots)
{
    char label[64];
    const int length = snprintf(label, sizeof label, "<!--@%s-->\n", part);
    const char *at = strstr((const char *)hbip_page_template, label);
    if (!at) {
        fprintf(html->file, "{{%s}}", part);
        return;
    }
    at += length;
    const char *end = strstr(at, "<!--@");
    end = end ? end : strchr(at, '\0');
    /* A part's last line break is only the template's layout. */
    for (end--; at < end; at++)
        if (strncmp(at, "{{", 2) == 0) {
            put_slot(html->file, at + 2, slots);
            at = strchr(at, '}') + 1;
        } else {
            fputc(*at, html->file);
        }
}

/* Whether it survives being shown by a browser, and copied. */
static bool is_legible(const char *word)
{
    json_t *unicode = json_string(word);
    bool legible = unicode != NULL;
    json_decref(unicode);
    for (const char *c = word; *c; c++)
        legible = legible && (unsigned char)*c >= ' ' && *c != '\x7f';
    return legible;
}

void hbip_html_word(hbip_html *html, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/";
    if (*word && !word[strspn(word, plain)]) {
        fprintf(html->file, "%s ", word);
        return;
    }
    const bool legible = is_legible(word);
    fputs(legible ? "'" : "$'", html->file);
    for (const char *c = word; *c; c++)
        if (!legible && !strchr(plain, *c))
            fprintf(html->file, "\\%03o", (unsigned char)*c);
        else if (*c == '\'')
            fputs("'\\''", html->file);
        else
            put_escaped(html->file, *c);
    fputs("' ", html->file);
}
