#include "interrupt.h"

#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Atomic, since a signal may arrive on any of OpenMP's threads. */
static atomic_int held, pending;
static char farewell[64], draft[PATH_MAX];

/* Dies of the signal itself, which is how a shell knows to leave its loop. */
static void stop(int number)
{
    const ssize_t written = write(STDERR_FILENO, farewell, strlen(farewell));
    (void)written;
    if (*draft)
        (void)unlink(draft);
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void on_signal(int number)
{
    pending = number;
    if (!held)
        stop(number);
}

void interrupt_install(const char *program_name, bool mid_line)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    (void)snprintf(farewell, sizeof farewell, "%s%s: cancelled\n", mid_line ? "\n" : "",
                   program_name);
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, inherited;
    sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        /* What nohup ignores stays ignored. */
        if (sigaction(numbers[i], NULL, &inherited) == 0 && inherited.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
    /* A file size limit then fails the write, which cleans up after itself. */
    (void)signal(SIGXFSZ, SIG_IGN);
}

void interrupt_set_draft(const char *path)
{
    (void)snprintf(draft, sizeof draft, "%s", path);
}

void interrupt_hold(void)
{
    held = true;
}

void interrupt_resume(void)
{
    held = false;
    if (pending)
        stop(pending);
}
