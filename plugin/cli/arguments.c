#include "arguments.h"

#include <stdlib.h>
#include <string.h>

const program_option program_options[PROGRAM_OPTIONS] = {
    [OPTION_OP] = {"op", "NAME", "The operation."},
    [OPTION_REPORT] = {"report", "FILE",
                       "Write every value that was used, and how each solve ended, as JSON."},
    [OPTION_QUIET] = {"quiet", NULL, "Print errors only: no notices and no progress bar."},
    [OPTION_HELP] = {"help", NULL, "Show help. With --op, list that operation's options."},
    [OPTION_VERSION] = {"version", NULL, "Show the version."},
};

hbip_status missing_value(const char *name, hbip_error *error)
{
    return hbip_fail(error, HBIP_INVALID, "--%s needs a value", name);
}

static bool is_option(const char *word)
{
    return strncmp(word, "--", 2) == 0;
}

static size_t find_own(const char *name)
{
    size_t index = 0;
    while (index < PROGRAM_OPTIONS && strcmp(name, program_options[index].name) != 0)
        index++;
    return index;
}

/* Takes the option at `*word`, and advances to its value if that is the next word. */
static hbip_status take_option(char ***word, arguments *parsed, hbip_error *error)
{
    char *value = **word + 2;
    const char *name = strsep(&value, "=");
    const size_t own = find_own(name);
    if (own < PROGRAM_OPTIONS && !program_options[own].placeholder) {
        parsed->own[own] = "";
        return value ? hbip_fail(error, HBIP_INVALID, "--%s takes no value", name) : HBIP_OK;
    }
    if (!value && (*word)[1] && !is_option((*word)[1]))
        value = *++*word;
    if (value && !*value)
        value = NULL;
    if (own == PROGRAM_OPTIONS) {
        parsed->options[parsed->option_count++] = (filter_argument){name, value};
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
    else if (!parsed->surplus)
        parsed->surplus = path;
}

hbip_status arguments_parse(char **argv, int argc, arguments *parsed, hbip_error *error)
{
    *parsed = (arguments){.options = calloc((size_t)argc + 1, sizeof *parsed->options)};
    if (!parsed->options)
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
            status = take_option(&word, parsed, error);
        else
            status = hbip_fail(error, HBIP_INVALID,
                               "unknown option \"%s\": options start with two hyphens, and a file "
                               "of that name goes after --",
                               *word);
    }
    return status;
}

hbip_status arguments_check_files(const arguments *parsed, hbip_error *error)
{
    if (parsed->surplus)
        return hbip_fail(error, HBIP_INVALID,
                         "expected one input and one output file, but \"%s\" is a third",
                         parsed->surplus);
    if (!parsed->output || !*parsed->output || !*parsed->input)
        return hbip_fail(error, HBIP_INVALID, "expected an input and an output file");
    return HBIP_OK;
}

void arguments_release(arguments *parsed)
{
    free(parsed->options);
}
