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

typedef struct {
    char path[PATH_MAX];   /* With symbolic links followed. */
    char folder[PATH_MAX]; /* Ends in a slash. */
    mode_t mode;           /* Of what is there now, or 0. */
} destination;

typedef struct {
    int descriptor;
    char path[PATH_MAX]; /* Empty while the file has no name. */
} draft;

struct hbip_output {
    char name[PATH_MAX]; /* As the caller gave it, for messages. */
    destination to;
    draft file;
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
    return to->mode && !S_ISREG(to->mode);
}

/* realpath() would refuse a link whose target does not exist yet. */
static bool follow_links(destination *to)
{
    for (int links = 0; links < MAX_LINKS; links++) {
        const char *slash = strrchr(to->path, '/');
        (void)snprintf(to->folder, PATH_MAX, "%.*s/", slash ? (int)(slash - to->path) : 1,
                       slash ? to->path : ".");
        char target[PATH_MAX] = "";
        if (readlink(to->path, target, PATH_MAX - 1) < 0)
            return errno == EINVAL || errno == ENOENT;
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
    struct stat status;
    to->mode = stat(path, &status) == 0 ? status.st_mode : 0;
    if (!*path)
        return hbip_fail(error, HBIP_INVALID, "the output's name is empty");
    if (S_ISDIR(to->mode))
        return hbip_fail(error, HBIP_IO, "cannot write %s: it is a folder", path);
    if (!join(to->path, "", path) || (to->mode && access(path, W_OK) != 0))
        return cannot_write(path, error);
    if (is_stream(to))
        return HBIP_OK;
    if (!follow_links(to))
        return cannot_write(path, error);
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
    /* A private output stays private. File systems with no permissions refuse, harmlessly. */
    if (S_ISREG(to->mode))
        (void)fchmod(output->file.descriptor, to->mode & ACCESSPERMS);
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

hbip_status hbip_output_put(hbip_output *output, uint64_t offset, const void *bytes, size_t size,
                            hbip_error *error)
{
    const int descriptor = output->file.descriptor;
    const bool done =
        lseek(descriptor, (off_t)offset, SEEK_SET) >= 0 && write_all(descriptor, bytes, size);
    return done ? HBIP_OK : cannot_write(output->name, error);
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
    const int stream = open(to->path, O_WRONLY | O_CLOEXEC);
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
