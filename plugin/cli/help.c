#include "help.h"

#include <stdio.h>
#include <string.h>

static const char conventions[] =
    "Options are written "
    "--name value or --name=value, and the last of a repeated option counts. After --, every word "
    "is a file. The exit status is 0 on success, 2 for a mistake in the command line and 1 for any "
    "other failure. A failure leaves no output, and no input is ever overwritten.";

enum { COLUMNS = 79, INDENT = 24 };

/* One option, whether of the program or of a filter. */
typedef struct {
    char synopsis[64];
    const char *help;
    hbip_phrase values;       /* May be empty. */
    const char *default_text; /* May be NULL. */
} entry;

typedef struct {
    void (*heading)(const char *title);
    void (*entry)(const entry *option);
} layout;

static entry make_entry(const char *name, const char *placeholder, const char *help)
{
    entry option = {.help = help};
    (void)snprintf(option.synopsis, sizeof option.synopsis, "--%s%s%s", name,
                   placeholder ? " " : "", placeholder ? placeholder : "");
    return option;
}

/* Those under "General", or all the others. */
static void list_program_options(const program *self, bool general, const layout *style)
{
    const char *heading = "";
    for (int i = 0; program_option_at(self, i); i++) {
        const program_option *own = program_option_at(self, i);
        if ((strcmp(own->heading, "General") == 0) != general)
            continue;
        if (strcmp(own->heading, heading) != 0)
            style->heading(own->heading);
        heading = own->heading;
        const entry option = make_entry(own->name, own->placeholder, own->help);
        style->entry(&option);
    }
}

static void list_filter_options(const hbip_filter *filter, const layout *style)
{
    static const char *const placeholders[] = {
        [HBIP_INTEGER] = "N",  [HBIP_NUMBER] = "X",  [HBIP_CHOICE] = "NAME", [HBIP_IMAGE] = "FILE",
        [HBIP_BYTES] = "SIZE", [HBIP_LIST] = "LIST", [HBIP_OUTPUT] = "FILE"};
    const char *heading = "";
    for (size_t i = 0; hbip_filter_option(filter, i); i++) {
        const hbip_option *next = hbip_filter_option(filter, i);
        if (strcmp(next->heading, heading) != 0)
            style->heading(next->heading);
        heading = next->heading;
        const hbip_parameter *row = &next->parameter;
        entry option =
            make_entry(row->name, row->is_flag ? NULL : placeholders[row->type], row->help);
        if (!row->is_flag) {
            option.values = hbip_parameter_values(row);
            option.default_text = row->default_text;
        }
        style->entry(&option);
    }
}

/* Continues from `column`, and ends the line. */
static void print_wrapped(const char *text, int column, int indent)
{
    for (bool first = true; *text; first = false) {
        const int length = (int)strcspn(text, " ");
        if (first ? column > indent : column + 1 + length > COLUMNS) {
            putchar('\n');
            column = 0;
        }
        const int gap = first || column == 0 ? indent - column : 1;
        column += printf("%*s%.*s", gap, "", length, text);
        text += length + strspn(text + length, " ");
    }
    putchar('\n');
}

static void print_item(const char *label, const char *text)
{
    print_wrapped(text, printf("  %s ", label), INDENT);
}

typedef struct {
    char text[2 * sizeof(hbip_phrase)];
} sentences;

static sentences values_and_default(const entry *option)
{
    sentences result;
    (void)snprintf(result.text, sizeof result.text, "Takes %s. Default: %s.", option->values.text,
                   option->default_text ? option->default_text : "none");
    return result;
}

static void terminal_heading(const char *title)
{
    printf("\n%s:\n", title);
}

static void terminal_entry(const entry *option)
{
    print_item(option->synopsis, option->help);
    if (*option->values.text)
        print_wrapped(values_and_default(option).text, 0, INDENT);
}

static const layout terminal = {terminal_heading, terminal_entry};

static void introduce(const program *self, const char *lead)
{
    printf("%s%s %s\n\n", lead, self->name, self->usage);
    print_wrapped(self->summary, 0, 0);
    putchar('\n');
    print_wrapped(conventions, 0, 0);
}

void help_print_program(const program *self, const hbip_filter *filter)
{
    introduce(self, "Usage: ");
    list_program_options(self, false, &terminal);
    list_filter_options(filter, &terminal);
    list_program_options(self, true, &terminal);
}

hbip_status help_print(const char *op, hbip_error *error)
{
    hbip_filter *filter = NULL;
    const hbip_status status = op ? hbip_filter_create(op, &filter, error) : HBIP_OK;
    if (status)
        return status;
    introduce(&filter_program, "Usage: ");
    terminal_heading(op ? "Operation" : "Operations");
    for (size_t i = 0; hbip_op_name(i); i++)
        if (!op || strcmp(op, hbip_op_name(i)) == 0)
            print_item(hbip_op_name(i), hbip_op_summary(i));
    if (filter)
        list_filter_options(filter, &terminal);
    list_program_options(&filter_program, true, &terminal);
    if (!filter)
        printf("\nFor the options of an operation: %s --op NAME --help\n", filter_program.name);
    hbip_filter_destroy(filter);
    return HBIP_OK;
}

static void markdown_heading(const char *title)
{
    printf("\n| %s | Meaning | Takes | Default |\n|---|---|---|---|\n", title);
}

static void print_cell(const char *text)
{
    putchar(' ');
    for (; *text; text++) {
        if (strchr("|*<\\", *text))
            putchar('\\');
        putchar(*text);
    }
    fputs(" |", stdout);
}

static void markdown_entry(const entry *option)
{
    printf("| `%s` |", option->synopsis);
    print_cell(option->help);
    print_cell(option->values.text);
    print_cell(option->default_text ? option->default_text : "");
    putchar('\n');
}

static const layout markdown = {markdown_heading, markdown_entry};

void help_print_section(const program *self, const hbip_filter *filter)
{
    printf("\n## `%s`\n\n    %s %s\n\n", self->name, self->name, self->usage);
    print_wrapped(self->summary, 0, 0);
    list_program_options(self, false, &markdown);
    list_filter_options(filter, &markdown);
}

static hbip_status list_operations(void (*title)(const char *name, const char *summary),
                                   const layout *style, hbip_error *error)
{
    for (size_t i = 0; hbip_op_name(i); i++) {
        hbip_filter *filter = NULL;
        const hbip_status status = hbip_filter_create(hbip_op_name(i), &filter, error);
        if (status)
            return status;
        title(hbip_op_name(i), hbip_op_summary(i));
        list_filter_options(filter, style);
        hbip_filter_destroy(filter);
    }
    return HBIP_OK;
}

static void markdown_operation(const char *name, const char *summary)
{
    printf("\n## `--op %s`\n\n%s\n", name, summary);
}

hbip_status help_print_reference(hbip_error *error)
{
    puts("<!-- Generated from the parameter rows: cmake --build build --target options-page -->\n"
         "# Options\n");
    introduce(&filter_program, "    ");
    list_program_options(&filter_program, true, &markdown);
    return list_operations(markdown_operation, &markdown, error);
}

/* Writes a line of text, which roff must not take for a request. */
static void print_roff(const char *text)
{
    static const char micro[] = "µ";
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (strncmp(text, micro, strlen(micro)) == 0) {
            fputs("\\(mc", stdout);
            text += strlen(micro) - 1;
        } else if (*text == '-' || *text == '\\') {
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        } else {
            putchar(*text);
        }
    }
    putchar('\n');
}

static void roff_heading(const char *title)
{
    printf(".SS %s\n", title);
}

static void roff_entry(const entry *option)
{
    fputs(".TP\n.B\n", stdout);
    print_roff(option->synopsis);
    print_roff(option->help);
    if (*option->values.text)
        print_roff(values_and_default(option).text);
}

static const layout roff = {roff_heading, roff_entry};

static void begin_manual(const program *self, const char *purpose)
{
    printf(".TH %s 1 \"\" \"hbip %s\"\n.nh\n.ad l\n.SH NAME\n%s \\- %s\n.SH SYNOPSIS\n.B %s\n",
           self->name, hbip_version(), self->name, purpose, self->name);
    print_roff(self->usage);
    puts(".SH DESCRIPTION");
    print_roff(self->summary);
    puts(".PP");
    print_roff(conventions);
    puts(".SH OPTIONS");
    list_program_options(self, true, &roff);
    list_program_options(self, false, &roff);
}

void help_print_program_manual(const program *self, const char *purpose, const hbip_filter *filter)
{
    begin_manual(self, purpose);
    list_filter_options(filter, &roff);
}

static void roff_operation(const char *name, const char *summary)
{
    printf(".SH \\-\\-op %s\n", name);
    print_roff(summary);
}

hbip_status help_print_manual(hbip_error *error)
{
    begin_manual(&filter_program, "deconvolve, denoise, inpaint and reconstruct images");
    return list_operations(roff_operation, &roff, error);
}
