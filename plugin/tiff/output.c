#include "output.h"

#include "hbip/tiff.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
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

static bool replace_file(const destination *to, hbip_output_fill *fill, const void *content)
{
    draft file = {.descriptor = -1};
    if (!open_draft(&file, to->folder))
        return false;
    /* A private output stays private. File systems with no permissions refuse, harmlessly. */
    if (to->mode)
        (void)fchmod(file.descriptor, to->mode & ACCESSPERMS);
    const bool done = fill(file.descriptor, content) && fsync(file.descriptor) == 0 &&
                      (file.path[0] || name_draft(&file, to->folder)) &&
                      rename(file.path, to->path) == 0;
    const int cause = errno;
    close(file.descriptor);
    if (!done && file.path[0])
        unlink(file.path);
    errno = cause;
    return done;
}

static bool copy_all(int from, int to)
{
    char block[1 << 16];
    ssize_t size;
    for (off_t at = 0; (size = pread(from, block, sizeof block, at)) > 0; at += size)
        if (!hbip_write_all(to, block, (size_t)size))
            return false;
    return size == 0;
}

/* Devices and pipes cannot seek or be read back, so the content passes through a file. */
static bool feed_stream(const destination *to, hbip_output_fill *fill, const void *content)
{
    FILE *file = tmpfile();
    if (!file)
        return false;
    const int stream = fill(fileno(file), content) ? open(to->path, O_WRONLY | O_CLOEXEC) : -1;
    const bool done = stream >= 0 && copy_all(fileno(file), stream);
    const int cause = errno;
    if (stream >= 0)
        close(stream);
    (void)fclose(file);
    errno = cause;
    return done;
}

hbip_status hbip_output_write(const char *path, hbip_output_fill *fill, const void *content,
                              hbip_error *error)
{
    destination to;
    const hbip_status status = find_destination(path, &to, error);
    if (status != HBIP_OK)
        return status;
    const bool done = (is_stream(&to) ? feed_stream : replace_file)(&to, fill, content);
    return done ? HBIP_OK : cannot_write(path, error);
}

bool hbip_write_all(int descriptor, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += written < 0 ? 0 : (size_t)written;
    }
    return true;
}

typedef struct {
    const void *bytes;
    size_t size;
} byte_span;

static bool fill_with_bytes(int descriptor, const void *content)
{
    const byte_span *span = content;
    return hbip_write_all(descriptor, span->bytes, span->size);
}

hbip_status hbip_file_write(const char *path, const void *bytes, size_t size, hbip_error *error)
{
    return hbip_output_write(path, fill_with_bytes, &(byte_span){bytes, size}, error);
}

hbip_status hbip_file_check_writable(const char *path, hbip_error *error)
{
    destination to;
    return find_destination(path, &to, error);
}
