/* What the program says on stderr: lines, and on a terminal a progress bar beneath them. */
#ifndef HBIP_CLI_CONSOLE_H
#define HBIP_CLI_CONSOLE_H

#include "hbip/hbip.h"

typedef struct {
    const char *program;
    bool quiet, shows_bar;
    char bar[80]; /* As it stands on the screen; empty if there is none. */
} console;

console console_open(const char *program_name, bool quiet);
hbip_callbacks console_callbacks(console *screen);

/* `subject` is the file that the line is about, or NULL. */
void console_notice(console *screen, const char *subject, const char *line);
void console_clear(console *screen);

#endif
