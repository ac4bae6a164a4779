/* hbip-imagej runs hbip-filter for an ImageJ macro. Without a shell, a macro can neither pass a
   list of arguments, read a program's stderr and status, nor stop it.

   It prints the name of a new private folder, goes into the background, and talks through files:

     lifeline.txt   A pipe that the macro holds open. When it closes, as it does when the macro ends
                    in any way, hbip-filter is stopped and the folder is removed.
     arguments      From the macro, one a line. The run starts when it appears.
     progress       The latest progress bar.
     messages       Notices and errors.
     done, failed   One of them appears when the run has ended. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 256, LOOK_AGAIN_MS = 20, CONNECT_MS = 60000 };

typedef struct {
    char folder[PATH_MAX];
    int directory, lifeline;
    FILE *messages;
    char line[4096]; /* What hbip-filter has printed since its last line end. */
    size_t length;
} job;

/* The macro never sees a part of the file. */
static void publish_progress(const job *work)
{
    const int file = openat(work->directory, "draft", O_WRONLY | O_CREAT | O_TRUNC, 0600);
    if (file < 0)
        return;
    dprintf(file, "%s\n", work->line);
    close(file);
    (void)renameat(work->directory, "draft", work->directory, "progress");
}

static FILE *open_stream(const job *work, const char *name, int flags, const char *mode)
{
    const int file = openat(work->directory, name, flags | O_CLOEXEC, 0600);
    return file < 0 ? NULL : fdopen(file, mode);
}

/* A negative time waits for ever. */
static bool macro_ends_within(const job *work, int milliseconds)
{
    return poll(&(struct pollfd){.fd = work->lifeline}, 1, milliseconds) > 0;
}

/* Reading an empty pipe gives 0 only when it has no writer. */
static bool macro_is_connected(const job *work)
{
    char unused;
    return read(work->lifeline, &unused, 1) != 0;
}

/* NULL if the macro ends first, or never opens the lifeline. */
static FILE *await_arguments(const job *work)
{
    for (int alone = 0; alone < CONNECT_MS && !macro_ends_within(work, LOOK_AGAIN_MS);) {
        FILE *arguments = open_stream(work, "arguments", O_RDONLY, "r");
        if (arguments)
            return arguments;
        alone += macro_is_connected(work) ? 0 : LOOK_AGAIN_MS;
    }
    return NULL;
}

/* Becomes the hbip-filter that lies beside this program. */
static _Noreturn void become_filter(FILE *arguments)
{
    char folder[PATH_MAX] = "", program[PATH_MAX + sizeof "/hbip-filter"];
    if (readlink("/proc/self/exe", folder, sizeof folder - 1) > 0)
        *strrchr(folder, '/') = '\0';
    (void)snprintf(program, sizeof program, "%s/hbip-filter", folder);
    char *words[MOST_ARGUMENTS + 1] = {program}, *word = NULL;
    size_t size = 0;
    for (int i = 1; i < MOST_ARGUMENTS && getline(&word, &size, arguments) > 0; i++) {
        word[strcspn(word, "\n")] = '\0';
        words[i] = word;
        word = NULL;
    }
    execv(program, words);
    fprintf(stderr, "hbip-imagej: cannot run %s: %s\n", program, strerror(errno));
    _exit(EXIT_FAILURE);
}

/* A bar starts with a bracket, and is rubbed out with spaces. */
static void sort_output(job *work, const char *text, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (text[i] == '\r' || text[i] == '\n') {
            if (work->length && !strchr("[ ", *work->line))
                fprintf(work->messages, "%s\n", work->line);
            work->length = 0;
        } else if (work->length + 1 < sizeof work->line) {
            work->line[work->length++] = text[i];
        }
        work->line[work->length] = '\0';
    }
    if (*work->line == '[')
        publish_progress(work);
}

/* Until hbip-filter ends, or the macro does. */
static void follow(job *work, pid_t filter, int terminal)
{
    struct pollfd watched[] = {{.fd = work->lifeline}, {.fd = terminal, .events = POLLIN}};
    while (poll(watched, 2, -1) > 0 && !watched[0].revents) {
        char text[4096];
        const ssize_t count = read(terminal, text, sizeof text);
        if (count <= 0)
            return;
        sort_output(work, text, (size_t)count);
    }
    kill(filter, SIGKILL); /* All that it writes is in the folder, which is about to go. */
}

/* On a terminal, since only there does hbip-filter show its progress. */
static bool run_filter(job *work, FILE *arguments)
{
    int terminal = -1, status = 0;
    const pid_t filter = forkpty(&terminal, NULL, NULL, NULL);
    if (filter == 0)
        become_filter(arguments);
    if (filter < 0) {
        fprintf(work->messages, "hbip-imagej: cannot start hbip-filter: %s\n", strerror(errno));
        return false;
    }
    follow(work, filter, terminal);
    const bool ended = waitpid(filter, &status, 0) == filter;
    close(terminal);
    if (WIFSIGNALED(status))
        fprintf(work->messages, "hbip-imagej: hbip-filter was stopped: %s\n",
                strsignal(WTERMSIG(status)));
    return ended && status == 0;
}

static void serve(job *work)
{
    FILE *arguments = await_arguments(work);
    if (!arguments)
        return;
    work->messages = open_stream(work, "messages", O_WRONLY | O_CREAT, "w");
    const bool done = work->messages && run_filter(work, arguments);
    if (work->messages)
        (void)fclose(work->messages);
    (void)fclose(arguments);
    /* A rename needs no space, so the outcome arrives even when the disk is full. */
    if (!done || renameat(work->directory, "arguments", work->directory, "done") != 0)
        (void)renameat(work->directory, "arguments", work->directory, "failed");
    (void)macro_ends_within(work, -1);
}

static bool create_folder(job *work, const char *parent)
{
    (void)snprintf(work->folder, sizeof work->folder, "%s/hbip-XXXXXX", parent);
    if (!mkdtemp(work->folder))
        return false;
    work->directory = open(work->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (mkfifoat(work->directory, "lifeline.txt", 0600) != 0)
        return false;
    work->lifeline = openat(work->directory, "lifeline.txt", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    return work->lifeline >= 0;
}

static void remove_folder(const job *work)
{
    DIR *listing = fdopendir(work->directory);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        (void)unlinkat(work->directory, entry->d_name, 0);
    closedir(listing);
    (void)rmdir(work->folder);
}

int main(int argc, char **argv)
{
    if (argc != 3 || strcmp(argv[1], "--serve") != 0) {
        fputs(
            "hbip-imagej is run by hbip's ImageJ macros. For the command line, use hbip-filter.\n",
            stderr);
        return 2;
    }
    job work = {.directory = -1};
    const bool ready = create_folder(&work, argv[2]);
    if (ready)
        dprintf(STDOUT_FILENO, "%s\n", work.folder);
    else /* On stdout, which is all that the macro sees. */
        printf("hbip-imagej: cannot make a folder in %s: %s\n", argv[2], strerror(errno));
    if (ready && daemon(true, false) == 0)
        serve(&work);
    remove_folder(&work);
    return ready ? EXIT_SUCCESS : EXIT_FAILURE;
}
