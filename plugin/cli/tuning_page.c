#include "tuning_page.h"

#include "hbip/tiff.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hbip_status tuning_page_open(tuning_page *self, const arguments *command, hbip_filter *filter,
                             hbip_error *error)
{
    *self = (tuning_page){.command = command, .filter = filter};
    if (!command->own[OPTION_TUNE])
        return HBIP_OK;
    if (command->file_count > 2)
        return hbip_fail(
            error, HBIP_INVALID,
            "--tune takes only one input: add --report, and give that to the others as --settings");
    const hbip_status status = hbip_page_create(&self->page, error);
    return status ? status : hbip_filter_set_page(filter, self->page, error);
}

typedef struct {
    char text[64];
} option_word;

typedef struct {
    const char **next;
    option_word *next_option;
} word_list;

/* The word after a flag would be taken for a file. */
static void add_option(word_list *list, filter_argument option)
{
    option_word *word = list->next_option++;
    (void)snprintf(word->text, sizeof word->text, "--%s%s%s", option.name,
                   option.is_flag ? "=" : "", option.is_flag ? option.value : "");
    *list->next++ = word->text;
    if (!option.is_flag)
        *list->next++ = option.value;
}

/* The command to copy sweeps nothing, and names the values that were auto. */
static bool is_repeated(const hbip_filter *filter, filter_argument option)
{
    if (strcmp(option.name, "lambda") == 0 || strcmp(option.name, "eta") == 0)
        return strcmp(option.value, "auto") != 0;
    const hbip_option *known;
    for (size_t i = 0; (known = hbip_filter_option(filter, i)); i++)
        if (known->needs_page && strcmp(known->parameter.name, option.name) == 0)
            return false;
    return true;
}

static void list_words(const tuning_page *self, word_list list)
{
    const arguments *command = self->command;
    *list.next++ = filter_program.name;
    for (int i = COMMON_OPTIONS; program_option_at(&filter_program, i); i++)
        if (command->own[i] && i != OPTION_TUNE)
            add_option(&list, (filter_argument){program_option_at(&filter_program, i)->name,
                                                command->own[i], false});
    for (size_t i = 0; i < command->option_count; i++)
        if (is_repeated(self->filter, command->options[i]))
            add_option(&list, command->options[i]);
    *list.next = NULL;
}

static hbip_status write_page(const char *path, const void *content, hbip_error *error)
{
    const tuning_page *self = content;
    const arguments *command = self->command;
    const size_t most = MOST_PROGRAM_OPTIONS + command->option_count;
    const char **words = (const char **)calloc(2 * most + 2, sizeof *words);
    option_word *options = calloc(most, sizeof *options);
    const char *const files[] = {"--", command->input, command->output, NULL};
    const bool like_options = *command->input == '-' || *command->output == '-';
    const hbip_page_labels labels = {command->input, words, like_options ? files : files + 1};
    const char *html = NULL;
    hbip_status status = HBIP_NO_MEMORY;
    if (words && options) {
        list_words(self, (word_list){words, options});
        status = hbip_page_render(self->page, &labels, &html, error);
    } else {
        hbip_fail(error, status, "out of memory");
    }
    free((void *)words);
    free(options);
    return status ? status : hbip_file_write(path, html, strlen(html), error);
}

result_file tuning_page_result(const tuning_page *self)
{
    return (result_file){"tuning page", self->command->own[OPTION_TUNE], write_page, self};
}
