#include "output.h"

#include "hbip/tiff.h"
#include "memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40, MAX_NAME_ATTEMPTS = 1000, READ_WRITE_FOR_ALL = 0666 };
enum { FLUSH_BYTES = 2 << 20 };

typedef struct {
    char path[PATH_MAX];   /* With symbolic links followed. */
    char folder[PATH_MAX]; /* Ends in a slash. */
    struct stat now;       /* Of what is there, or zeros. */
    int descriptor;        /* The process's own that the path names, as /dev/stdout does; or -1. */
} destination;

typedef struct {
    int descriptor;
    char path[PATH_MAX]; /* Empty while the file has no name. */
} draft;

struct hbip_output {
    char name[PATH_MAX]; /* As the caller gave it, for messages. */
    destination to;
    draft file;
    uint64_t run_start, run_end; /* The latest bytes in a row that the disk was not yet sent. */
};

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s%s", folder, name) < PATH_MAX)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

static bool is_stream(const destination *to)
{
    return to->descriptor >= 0 || (to->now.st_mode && !S_ISREG(to->now.st_mode));
}

static bool lists_descriptors(const char *folder)
{
    struct stat given, own;
    return stat(folder, &given) == 0 && stat("/proc/self/fd", &own) == 0 &&
           given.st_dev == own.st_dev && given.st_ino == own.st_ino;
}

/* realpath() would refuse a link whose target does not exist yet. This also stops at an open
   descriptor: its file may be a job's log, which must not be replaced. */
static bool follow_links(destination *to)
{
    for (int links = 0; links < MAX_LINKS; links++) {
        const char *slash = strrchr(to->path, '/');
        (void)snprintf(to->folder, PATH_MAX, "%.*s/", slash ? (int)(slash - to->path) : 1,
                       slash ? to->path : ".");
        char target[PATH_MAX] = "";
        if (readlink(to->path, target, PATH_MAX - 1) < 0)
            return errno == EINVAL || errno == ENOENT;
        if (lists_descriptors(to->folder)) {
            to->descriptor = (int)strtol(basename(to->path), NULL, 10);
            return true;
        }
        if (!join(to->path, target[0] == '/' ? "" : to->folder, target))
            return false;
    }
    errno = ELOOP;
    return false;
}

static hbip_status cannot_write(const char *path, hbip_error *error)
{
    return hbip_fail(error, HBIP_IO, "cannot write %s: %s", path, strerror(errno));
}

static hbip_status find_destination(const char *path, destination *to, hbip_error *error)
{
    to->descriptor = -1;
    if (stat(path, &to->now) != 0)
        to->now = (struct stat){0};
    if (!*path)
        return hbip_fail(error, HBIP_INVALID, "the output's name is empty");
    if (S_ISDIR(to->now.st_mode))
        return hbip_fail(error, HBIP_IO, "cannot write %s: it is a folder", path);
    if (!join(to->path, "", path) || !follow_links(to) ||
        (to->now.st_mode && to->descriptor < 0 && access(path, W_OK) != 0))
        return cannot_write(path, error);
    if (is_stream(to))
        return HBIP_OK;
    if (access(to->folder, W_OK | X_OK) == 0)
        return HBIP_OK;
    return hbip_fail(error, HBIP_IO, "cannot write %s: the folder %s %s", path, to->folder,
                     errno == ENOENT ? "does not exist" : "is not writable");
}

/* Links the open draft under a free name in `folder`, or creates it there if it is not open. */
static bool name_draft(draft *file, const char *folder)
{
    char name[64], self[64];
    (void)snprintf(self, sizeof self, "/proc/self/fd/%d", file->descriptor);
    for (int attempt = 0; attempt < MAX_NAME_ATTEMPTS; attempt++) {
        (void)snprintf(name, sizeof name, ".hbip-%ld-%d.part", (long)getpid(), attempt);
        if (!join(file->path, folder, name))
            break;
        if (file->descriptor < 0) {
            file->descriptor =
                open(file->path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, READ_WRITE_FOR_ALL);
            if (file->descriptor >= 0)
                return true;
        } else if (linkat(AT_FDCWD, self, AT_FDCWD, file->path, AT_SYMLINK_FOLLOW) == 0) {
            return true;
        }
        if (errno != EEXIST)
            break;
    }
    file->path[0] = '\0';
    return false;
}

/* A nameless file leaves nothing behind after a kill, but not every file system has them. */
static bool open_draft(draft *file, const char *folder)
{
#ifdef O_TMPFILE
    if (access("/proc/self/fd", X_OK) == 0)
        file->descriptor = open(folder, O_RDWR | O_TMPFILE | O_CLOEXEC, READ_WRITE_FOR_ALL);
#endif
    return file->descriptor >= 0 || name_draft(file, folder);
}

/* Devices and pipes cannot seek, so their content passes through a file. */
static bool open_spool(draft *file)
{
    FILE *spool = tmpfile();
    if (!spool)
        return false;
    file->descriptor = fcntl(fileno(spool), F_DUPFD_CLOEXEC, 0);
    (void)fclose(spool);
    return file->descriptor >= 0;
}

/* A private output stays private, and one that a group shares stays the group's. Only root may
   keep the owner. File systems with no permissions refuse, harmlessly. */
static void inherit_access(const draft *file, const struct stat *earlier)
{
    const bool same_group = fchown(file->descriptor, earlier->st_uid, earlier->st_gid) == 0 ||
                            fchown(file->descriptor, (uid_t)-1, earlier->st_gid) == 0;
    const mode_t mode = earlier->st_mode & ACCESSPERMS, as_others = (mode & S_IRWXO) << 3;
    (void)fchmod(file->descriptor, same_group ? mode : (mode & ~S_IRWXG) | as_others);
}

static hbip_status start(hbip_output *output, const char *path, hbip_error *error)
{
    const destination *to = &output->to;
    output->file.descriptor = -1;
    (void)snprintf(output->name, sizeof output->name, "%s", path);
    const hbip_status status = find_destination(path, &output->to, error);
    if (status != HBIP_OK)
        return status;
    if (!(is_stream(to) ? open_spool(&output->file) : open_draft(&output->file, to->folder)))
        return cannot_write(path, error);
    if (!is_stream(to) && to->now.st_mode)
        inherit_access(&output->file, &to->now);
    return HBIP_OK;
}

hbip_status hbip_output_open(const char *path, hbip_output **output, hbip_error *error)
{
    *output = calloc(1, sizeof **output);
    const hbip_status status = *output ? start(*output, path, error) : hbip_out_of_memory(error);
    if (status != HBIP_OK) {
        hbip_output_close(*output);
        *output = NULL;
    }
    return status;
}

/* Where the file system cannot do this, posix_fallocate would write to every block. */
hbip_status hbip_output_reserve(hbip_output *output, uint64_t size, hbip_error *error)
{
    const int descriptor = output->file.descriptor;
    const bool done =
        fallocate(descriptor, 0, 0, (off_t)size) == 0 ||
        (errno != ENOSPC && errno != EDQUOT && ftruncate(descriptor, (off_t)size) == 0);
    return done ? HBIP_OK : cannot_write(output->name, error);
}

/* write(), continued until it is done. */
static bool write_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

/* Sets the disk to work on long runs at once, which leaves less for the commit to wait for. Short
   ones, such as the rows of a tile, share their pages with bytes that are still to come. */
static void flush_ahead(hbip_output *output, uint64_t offset, size_t size)
{
    if (offset != output->run_end)
        output->run_start = offset;
    output->run_end = offset + size;
    const uint64_t end = output->run_end / FLUSH_BYTES * FLUSH_BYTES;
    if (is_stream(&output->to) || end < output->run_start + FLUSH_BYTES / 2)
        return;
    (void)sync_file_range(output->file.descriptor, (off_t)output->run_start,
                          (off_t)(end - output->run_start), SYNC_FILE_RANGE_WRITE);
    output->run_start = end;
}

hbip_status hbip_output_put(hbip_output *output, uint64_t offset, const void *bytes, size_t size,
                            hbip_error *error)
{
    const int descriptor = output->file.descriptor;
    if (lseek(descriptor, (off_t)offset, SEEK_SET) < 0 || !write_all(descriptor, bytes, size))
        return cannot_write(output->name, error);
    flush_ahead(output, offset, size);
    return HBIP_OK;
}

static bool replace_file(const destination *to, draft *file)
{
    if (fsync(file->descriptor) != 0 || !(file->path[0] || name_draft(file, to->folder)) ||
        rename(file->path, to->path) != 0)
        return false;
    file->path[0] = '\0';
    return true;
}

static bool copy_all(int from, int to)
{
    char block[1 << 16];
    ssize_t size;
    for (off_t at = 0; (size = pread(from, block, sizeof block, at)) > 0; at += size)
        if (!write_all(to, block, (size_t)size))
            return false;
    return size == 0;
}

static bool feed_stream(const destination *to, const draft *file)
{
    const int stream = to->descriptor >= 0 ? fcntl(to->descriptor, F_DUPFD_CLOEXEC, 0)
                                           : open(to->path, O_WRONLY | O_CLOEXEC);
    if (stream < 0)
        return false;
    const bool done = copy_all(file->descriptor, stream);
    const int cause = errno;
    close(stream);
    errno = cause;
    return done;
}

hbip_status hbip_output_commit(hbip_output *output, hbip_error *error)
{
    const destination *to = &output->to;
    const bool done =
        is_stream(to) ? feed_stream(to, &output->file) : replace_file(to, &output->file);
    return done ? HBIP_OK : cannot_write(output->name, error);
}

const char *hbip_output_draft(const hbip_output *output)
{
    return output->file.path;
}

void hbip_output_close(hbip_output *output)
{
    if (output && output->file.descriptor >= 0)
        close(output->file.descriptor);
    if (output && output->file.path[0])
        unlink(output->file.path);
    free(output);
}

hbip_status hbip_file_write(const char *path, const void *bytes, size_t size, hbip_error *error)
{
    hbip_output *output;
    hbip_status status = hbip_output_open(path, &output, error);
    if (status == HBIP_OK)
        status = hbip_output_put(output, 0, bytes, size, error);
    if (status == HBIP_OK)
        status = hbip_output_commit(output, error);
    hbip_output_close(output);
    return status;
}

hbip_status hbip_file_check_writable(const char *path, hbip_error *error)
{
    destination to;
    return find_destination(path, &to, error);
}
