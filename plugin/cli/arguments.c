#include "arguments.h"

#include "hbip/table.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static hbip_status missing_value(const char *name, hbip_error *error)
{
    return hbip_fail(error, HBIP_INVALID, "--%s needs a value", name);
}

static bool is_option(const char *word)
{
    return strncmp(word, "--", 2) == 0;
}

/* Negative if it is none of the program's own. */
static int find_own(const program *self, const char *name)
{
    for (int index = 0; program_option_at(self, index); index++)
        if (strcmp(name, program_option_at(self, index)->name) == 0)
            return index;
    return -1;
}

static bool is_flag_of(const hbip_filter *filter, const char *name)
{
    const hbip_parameter *row = NULL;
    return hbip_filter_find(filter, name, &row, NULL) == HBIP_OK && row->is_flag;
}

/* The operation may be named later, or only in the settings. */
static bool is_flag_of_any(const char *name)
{
    bool found = false;
    for (size_t i = 0; !found && hbip_op_name(i); i++) {
        hbip_filter *filter = NULL;
        found = hbip_filter_create(hbip_op_name(i), &filter, NULL) == HBIP_OK &&
                is_flag_of(filter, name);
        hbip_filter_destroy(filter);
    }
    return found;
}

/* Takes the option at `*word`, and advances to its value if that is the next word. */
static hbip_status take_option(const program *self, const hbip_filter *filter, char ***word,
                               arguments *parsed, hbip_error *error)
{
    char *value = **word + 2;
    const char *name = strsep(&value, "=");
    const int own = find_own(self, name);
    if (own >= 0 && !program_option_at(self, own)->placeholder) {
        parsed->own[own] = "";
        return value ? hbip_fail(error, HBIP_INVALID, "--%s takes no value", name) : HBIP_OK;
    }
    if (own < 0 && (filter ? is_flag_of(filter, name) : is_flag_of_any(name))) {
        parsed->options[parsed->option_count++] =
            (filter_argument){name, value ? value : "yes", true};
        return HBIP_OK;
    }
    if (!value && (*word)[1] && !is_option((*word)[1]))
        value = *++*word;
    if (value && !*value)
        value = NULL;
    if (own < 0) {
        parsed->options[parsed->option_count++] = (filter_argument){name, value, false};
        return HBIP_OK;
    }
    parsed->own[own] = value;
    return value ? HBIP_OK : missing_value(name, error);
}

static void take_file(const char *path, arguments *parsed)
{
    if (!parsed->input)
        parsed->input = path;
    else if (!parsed->output)
        parsed->output = path;
    parsed->files[parsed->file_count++] = path;
}

hbip_status arguments_parse(const program *self, const hbip_filter *filter, char **argv, int argc,
                            arguments *parsed, hbip_error *error)
{
    *parsed = (arguments){.options = calloc((size_t)argc + 1, sizeof *parsed->options),
                          .files = (const char **)calloc((size_t)argc + 1, sizeof *parsed->files)};
    if (!parsed->options || !parsed->files)
        return hbip_fail(error, HBIP_NO_MEMORY, "out of memory");
    hbip_status status = HBIP_OK;
    bool only_files = false;
    for (char **word = argv + 1; !status && argc > 0 && *word; word++) {
        if (only_files || **word != '-')
            take_file(*word, parsed);
        else if (strcmp(*word, "--") == 0)
            only_files = true;
        else if (strcmp(*word, "-h") == 0)
            parsed->own[OPTION_HELP] = "";
        else if (is_option(*word))
            status = take_option(self, filter, &word, parsed, error);
        else
            status = hbip_fail(error, HBIP_INVALID,
                               "unknown option \"%s\": options start with two hyphens, and a file "
                               "of that name goes after --",
                               *word);
    }
    return status;
}

bool argument_names_file(const hbip_parameter *row, const char *value)
{
    if (row->type != HBIP_LIST)
        return row->type == HBIP_IMAGE || row->type == HBIP_OUTPUT;
    const bool typed = !value[strspn(value, "0123456789+-.,:eE ")] || strcmp(value, "auto") == 0;
    return !typed || access(value, F_OK) == 0;
}

static hbip_status set_option(hbip_filter *filter, filter_argument option, hbip_error *error)
{
    const hbip_parameter *row = NULL;
    const hbip_status status = hbip_filter_find(filter, option.name, &row, error);
    if (status)
        return status;
    if (!option.value)
        return missing_value(option.name, error);
    return argument_names_file(row, option.value)
               ? HBIP_OK
               : hbip_filter_set(filter, option.name, option.value, error);
}

hbip_status arguments_apply(const arguments *parsed, hbip_filter *filter, hbip_error *error)
{
    hbip_status status = HBIP_OK;
    for (size_t i = 0; !status && i < parsed->option_count; i++)
        status = set_option(filter, parsed->options[i], error);
    return status;
}

static hbip_status read_list(filter_argument option, result_set results, hbip_filter *filter,
                             hbip_error *error)
{
    hbip_table table = {0};
    hbip_status status = results_protect(results, option.name, option.value, error);
    if (!status && access(option.value, F_OK) != 0)
        status = hbip_fail(
            error, HBIP_IO,
            "%s must be numbers with commas between, or a file of them, but cannot read %s: %s",
            option.name, option.value, strerror(errno));
    if (!status)
        status = hbip_table_read_column(option.value, &table, error);
    if (!status)
        status = hbip_filter_set_list(filter, option.name, table.values, table.rows, error);
    hbip_table_release(&table);
    return status;
}

hbip_status arguments_read_lists(const arguments *parsed, result_set results, hbip_filter *filter,
                                 hbip_error *error)
{
    hbip_status status = HBIP_OK;
    for (size_t i = 0; !status && i < parsed->option_count; i++) {
        const filter_argument option = parsed->options[i];
        const hbip_parameter *row = NULL;
        status = hbip_filter_find(filter, option.name, &row, error);
        if (!status && row->type == HBIP_LIST && argument_names_file(row, option.value))
            status = read_list(option, results, filter, error);
    }
    return status;
}

hbip_status arguments_check_files(const arguments *parsed, hbip_error *error)
{
    if (parsed->file_count > 2)
        return hbip_fail(error, HBIP_INVALID,
                         "expected one input and one output file, but \"%s\" is a third",
                         parsed->files[2]);
    if (!parsed->output || !*parsed->output || !*parsed->input)
        return hbip_fail(error, HBIP_INVALID, "expected an input and an output file");
    return HBIP_OK;
}

void arguments_release(arguments *parsed)
{
    free(parsed->options);
    free((void *)parsed->files);
}
