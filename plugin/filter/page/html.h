/* Writing the page from the parts of template.html. */
#ifndef HBIP_HTML_H
#define HBIP_HTML_H

#include <stdbool.h>
#include <stdio.h>

typedef struct {
    FILE *file;
    bool incomplete; /* An allocation failed. */
} hbip_html;

/* Fills {{name}} with the text, which is escaped, or else with the number. A number has up to six
   digits, and {{name:2}} gives it two decimals. */
typedef struct {
    const char *name, *text;
    double number;
} hbip_slot;

/* Writes what follows <!--@part--> in the template. `slots` ends with {0}, or is NULL. */
void hbip_html_part(hbip_html *html, const char *part, const hbip_slot *slots);

#define TEXT(name, value) ((hbip_slot){name, value, 0})
#define NUMBER(name, value) ((hbip_slot){name, NULL, (double)(value)})
#define PART(html, part, ...) hbip_html_part(html, part, (const hbip_slot[]){__VA_ARGS__, {0}})

/* Writes a word of a command so that a shell reads it back unchanged, and then a space. */
void hbip_html_word(hbip_html *html, const char *word);

#endif
