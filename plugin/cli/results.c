#include "results.h"

#include "hbip/tiff.h"
#include "interrupt.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool same_inode(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* Returns the file's own name. */
static const char *split(const char *path, char folder[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    (void)snprintf(folder, PATH_MAX, "%.*s.", (int)(name - path), path);
    return name;
}

/* Neither need exist yet. */
static bool same_file(const char *a, const char *b)
{
    char folder_a[PATH_MAX], folder_b[PATH_MAX];
    const bool same_name = strcmp(split(a, folder_a), split(b, folder_b)) == 0;
    return same_inode(a, b) || (same_name && same_inode(folder_a, folder_b));
}

/* A folder of planes is read as one image, so each of its files is an input. */
static bool folder_holds(const char *folder, const char *path)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    bool found = false;
    for (const struct dirent *entry; !found && (entry = readdir(listing));) {
        char member[PATH_MAX];
        found = snprintf(member, sizeof member, "%s/%s", folder, entry->d_name) < PATH_MAX &&
                same_inode(member, path);
    }
    closedir(listing);
    return found;
}

static hbip_status protect(const char *written_role, const char *written, const char *role,
                           const char *path, hbip_error *error)
{
    if (written && same_file(written, path))
        return hbip_fail(error, HBIP_INVALID,
                         "the %s would overwrite the %s: %s and %s are the same file", written_role,
                         role, written, path);
    if (written && folder_holds(path, written))
        return hbip_fail(error, HBIP_INVALID, "the %s would overwrite part of the %s: %s is in %s",
                         written_role, role, written, path);
    return HBIP_OK;
}

/* Against the results from `first` on. */
static hbip_status protect_from(const result_set *results, int first, const char *role,
                                const char *path, hbip_error *error)
{
    hbip_status status = HBIP_OK;
    for (int i = first; !status && path && i < MOST_RESULTS; i++)
        status = protect(results->file[i].role, results->file[i].path, role, path, error);
    return status;
}

hbip_status results_protect(result_set results, const char *role, const char *path,
                            hbip_error *error)
{
    return protect_from(&results, 0, role, path, error);
}

/* That the result at `index` is none of the later ones. */
static hbip_status check_separate(const result_set *results, int index, hbip_error *error)
{
    return protect_from(results, index + 1, results->file[index].role, results->file[index].path,
                        error);
}

hbip_status results_check(result_set results, hbip_error *error)
{
    hbip_status status = HBIP_OK;
    interrupt_hold();
    for (int i = 0; !status && i < MOST_RESULTS; i++) {
        status = check_separate(&results, i, error);
        if (!status && results.file[i].path)
            status = hbip_file_check_writable(results.file[i].path, error);
    }
    interrupt_resume();
    return status;
}

/* The regular file that `path` leads to: not a link to it, and never a device. Gives its inode, or
 * 0. */
static ino_t find_target(const char *path, char target[PATH_MAX])
{
    struct stat file;
    const bool found = path && realpath(path, target) && stat(target, &file) == 0;
    return found && S_ISREG(file.st_mode) ? file.st_ino : 0;
}

/* A second, hidden name that keeps an earlier file until all results are written; or "". */
typedef struct {
    char path[PATH_MAX];
    ino_t earlier; /* 0 if there was no such file. */
} spare_name;

static void keep_earlier(const char *path, int index, spare_name *spare)
{
    char target[PATH_MAX], folder[PATH_MAX];
    spare->earlier = find_target(path, target);
    if (!spare->earlier)
        return;
    split(target, folder); /* It ends in the dot that hides the name. */
    if (snprintf(spare->path, PATH_MAX, "%shbip-%ld-%d.old", folder, (long)getpid(), index) >=
            PATH_MAX ||
        link(target, spare->path) != 0)
        *spare->path = '\0';
}

/* Puts the earlier file back, or else removes the one that was written. A file that was only added
 * to, through /dev/stdout, stays. */
static void withdraw(const char *path, const spare_name *spare)
{
    char target[PATH_MAX];
    const ino_t now = find_target(path, target);
    if (now && now != spare->earlier && rename(spare->path, target) != 0)
        unlink(target);
}

static hbip_status write_one(const result_set *results, int index, hbip_error *error)
{
    const result_file *file = &results->file[index];
    /* Only now do a dangling link and a file system that folds case show two names to be one. */
    const hbip_status status = check_separate(results, index, error);
    return status || !file->path ? status : file->write(file->path, file->content, error);
}

hbip_status results_write(result_set results, hbip_error *error)
{
    interrupt_hold();
    spare_name spares[MOST_RESULTS] = {0};
    hbip_status status = HBIP_OK;
    /* The main output goes last, so that no failure costs an earlier file at its path. */
    int last = MOST_RESULTS;
    while (!status && last-- > 0) {
        if (last > 0)
            keep_earlier(results.file[last].path, last, &spares[last]);
        status = write_one(&results, last, error);
    }
    for (int i = 0; i < MOST_RESULTS; i++) {
        if (status && i > last)
            withdraw(results.file[i].path, &spares[i]);
        if (*spares[i].path)
            unlink(spares[i].path);
    }
    return status;
}

static hbip_status write_image(const char *path, const void *image, hbip_error *error)
{
    return hbip_tiff_write(path, image, error);
}

static hbip_status write_text(const char *path, const void *text, hbip_error *error)
{
    return hbip_file_write(path, text, strlen(text), error);
}

result_file result_image(const char *role, const char *path, const hbip_image *image)
{
    return (result_file){role, path, write_image, image};
}

result_file result_report(const char *path, const char *text)
{
    return (result_file){"report", path, write_text, text};
}
