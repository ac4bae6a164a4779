#include "console.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

console console_open(const char *program_name, bool quiet)
{
    return (console){
        .program = program_name, .quiet = quiet, .shows_bar = !quiet && isatty(STDERR_FILENO)};
}

void console_clear(console *screen)
{
    if (*screen->bar)
        fprintf(stderr, "\r%*s\r", (int)strlen(screen->bar), "");
    *screen->bar = '\0';
}

void console_notice(console *screen, const char *subject, const char *line)
{
    if (screen->quiet)
        return;
    console_clear(screen);
    fprintf(stderr, "%s: note: %s%s%s\n", screen->program, subject ? subject : "",
            subject ? ": " : "", line);
}

static void show_notice(void *screen, const char *line)
{
    console_notice(screen, NULL, line);
}

static int show_progress(void *user, const char *stage, double fraction)
{
    static const char full[] = "########################";
    const int width = sizeof full - 1;
    console *screen = user;
    char bar[sizeof screen->bar];
    (void)snprintf(bar, sizeof bar, "[%-*.*s] %3d%% %.46s", width, (int)(fraction * width), full,
                   (int)(fraction * 100), stage);
    if (strcmp(bar, screen->bar) != 0) {
        fprintf(stderr, "\r%-*s", (int)strlen(screen->bar), bar);
        memcpy(screen->bar, bar, sizeof bar);
    }
    return 0;
}

hbip_callbacks console_callbacks(console *screen)
{
    return (hbip_callbacks){screen->shows_bar ? show_progress : NULL, show_notice, screen};
}
