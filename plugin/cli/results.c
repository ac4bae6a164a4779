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

hbip_status results_protect(result_paths results, const char *role, const char *path,
                            hbip_error *error)
{
    const hbip_status status = protect("output", results.image, role, path, error);
    return status ? status : protect("report", results.report, role, path, error);
}

static hbip_status check_separate(result_paths results, hbip_error *error)
{
    return protect("report", results.report, "output", results.image, error);
}

hbip_status results_check(result_paths results, hbip_error *error)
{
    hbip_status status = check_separate(results, error);
    interrupt_hold();
    if (!status)
        status = hbip_file_check_writable(results.image, error);
    if (!status && results.report)
        status = hbip_file_check_writable(results.report, error);
    interrupt_resume();
    return status;
}

/* Removes the file that was written: not a link to it, and never a device. */
static void withdraw(const char *path)
{
    char *target = realpath(path, NULL);
    struct stat file;
    if (target && stat(target, &file) == 0 && S_ISREG(file.st_mode))
        unlink(target);
    free(target);
}

hbip_status results_write(result_paths results, const hbip_image *image, const char *report,
                          hbip_error *error)
{
    interrupt_hold();
    /* The report goes first, so that no failure costs an earlier image at the output's path. */
    hbip_status status =
        results.report ? hbip_file_write(results.report, report, strlen(report), error) : HBIP_OK;
    if (status)
        return status;
    /* Only now do a dangling link and a file system that folds case show two names to be one. */
    status = check_separate(results, error);
    if (!status)
        status = hbip_tiff_write(results.image, image, error);
    if (status && results.report)
        withdraw(results.report);
    return status;
}
