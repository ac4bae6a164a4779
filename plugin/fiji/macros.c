/* hbip-macros COMMAND.ijm FOLDER writes an ImageJ macro for each operation: the command's text,
   and a function that lists the operation's rows. */
#include "hbip/hbip.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* ImageJ reads a macro in the locale's encoding, so what is beyond ASCII goes by its number. */
static void print_string(FILE *macro, const char *text)
{
    fputc('"', macro);
    for (const unsigned char *next = (const unsigned char *)(text ? text : ""); *next;) {
        unsigned code = *next++;
        if (code < 0x80) {
            fprintf(macro, "%s%c", code == '"' || code == '\\' ? "\\" : "", (int)code);
            continue;
        }
        code &= code < 0xe0 ? 0x1f : 0x0f;
        while ((*next & 0xc0) == 0x80)
            code = code << 6 | (*next++ & 0x3f);
        fprintf(macro, "\" + fromCharCode(%u) + \"", code);
    }
    fputc('"', macro);
}

static const char *field_kind(const hbip_parameter *row)
{
    switch (row->type) {
    case HBIP_CHOICE:
        return row->is_flag ? "flag" : "choice";
    case HBIP_IMAGE:
        return "image";
    case HBIP_OUTPUT:
        return "output";
    default:
        return "text";
    }
}

/* As one string, with a space between them. */
static void print_choices(FILE *macro, const hbip_parameter *row)
{
    fputc('"', macro);
    if (row->type == HBIP_CHOICE) {
        if (row->allows_auto)
            fputs("auto ", macro);
        for (const char *const *choice = row->choices; *choice; choice++)
            fprintf(macro, "%s%s", *choice, choice[1] ? " " : "");
    }
    fputc('"', macro);
}

static void print_row(FILE *macro, const hbip_option *option)
{
    const hbip_parameter *row = &option->parameter;
    const hbip_phrase values = hbip_parameter_values(row);
    const char *const cells[] = {option->heading, row->name, field_kind(row), row->default_text,
                                 row->unit,       row->help, values.text};
    fputs("    addRow(", macro);
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++) {
        print_string(macro, cells[i]);
        fputs(", ", macro);
    }
    print_choices(macro, row);
    fputs(");\n", macro);
}

static void print_macro(FILE *macro, FILE *command, size_t op, const hbip_filter *filter)
{
    fprintf(macro, "// Generated from the options of hbip %s.\n", hbip_version());
    rewind(command);
    for (int next; (next = fgetc(command)) != EOF;)
        fputc(next, macro);
    fprintf(macro,
            "\nfunction describeOperation() {\n    op = \"%s\";\n    summary = ", hbip_op_name(op));
    print_string(macro, hbip_op_summary(op));
    fputs(";\n", macro);
    for (size_t i = 0; hbip_filter_option(filter, i); i++)
        if (!hbip_filter_option(filter, i)->needs_page)
            print_row(macro, hbip_filter_option(filter, i));
    fputs("}\n", macro);
}

static bool write_macro(FILE *command, const char *folder, size_t op)
{
    /* The underscore is what puts a macro in the menu, where it shows as a space. */
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/hbip_%s.ijm", folder, hbip_op_name(op));
    hbip_filter *filter = NULL;
    FILE *macro = hbip_filter_create(hbip_op_name(op), &filter, NULL) ? NULL : fopen(path, "w");
    if (macro)
        print_macro(macro, command, op, filter);
    hbip_filter_destroy(filter);
    return macro && fclose(macro) == 0;
}

int main(int argc, char **argv)
{
    FILE *command = argc == 3 ? fopen(argv[1], "r") : NULL;
    bool written = command != NULL;
    for (size_t op = 0; written && hbip_op_name(op); op++)
        written = write_macro(command, argv[2], op);
    if (!written)
        perror("hbip-macros COMMAND.ijm FOLDER");
    if (command)
        (void)fclose(command);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
