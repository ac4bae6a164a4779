#include "file.h"

#include "growth.h"
#include "memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static hbip_status check_signature(const hbip_tiff_file *file, hbip_error *error)
{
    static const struct {
        const char *signature, *name;
    } others[] = {
        {"\x89PNG", "PNG"},      {"\xff\xd8\xff", "JPEG"},          {"\x89HDF", "HDF5"},
        {"ZISRAW", "Zeiss CZI"}, {"\xda\xce\xbe\x0a", "Nikon ND2"}, {"\x93NUMPY", "NumPy"}};
    char start[8] = "";
    if (file->size == 0)
        return hbip_fail(error, HBIP_INVALID, "the file is empty");
    if (hbip_tiff_bytes(file, 0, start, sizeof start) &&
        (memcmp(start, "II", 2) == 0 || memcmp(start, "MM", 2) == 0))
        return HBIP_OK;
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (memcmp(start, others[i].signature, strlen(others[i].signature)) == 0)
            return hbip_fail(error, HBIP_INVALID, "not a TIFF file but %s; export it as TIFF",
                             others[i].name);
    return hbip_fail(error, HBIP_INVALID, "not a TIFF file");
}

static hbip_status attach(hbip_tiff_file *file, hbip_error *error)
{
    struct stat about;
    if (fstat(file->descriptor, &about) != 0 || !S_ISREG(about.st_mode))
        return hbip_fail(error, HBIP_IO, "not a regular file");
    file->size = (uint64_t)about.st_size;
    const hbip_status status = check_signature(file, error);
    if (status != HBIP_OK)
        return status;
    /* No memory map, which would count towards the process's memory, and no chopped strips. */
    file->tiff = hbip_tiff_handle(file->descriptor, "rmc", &file->log);
    return file->tiff && !file->log.lost_description ? HBIP_OK : hbip_tiff_damaged(file, error);
}

hbip_status hbip_tiff_file_open(hbip_tiff_file *file, const char *path, hbip_error *error)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    *file =
        (hbip_tiff_file){.path = path, .descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (file->descriptor < 0)
        return hbip_fail(error, HBIP_IO, "%s", strerror(errno));
    const hbip_status status = attach(file, error);
    if (!file->tiff)
        close(file->descriptor);
    return status;
}

void hbip_tiff_file_close(hbip_tiff_file *file)
{
    if (file->tiff)
        TIFFClose(file->tiff);
    free(file->pages);
    *file = (hbip_tiff_file){0};
}

static hbip_page current_page(TIFF *tiff)
{
    hbip_page page = {.directory = TIFFCurrentDirOffset(tiff)};
    uint32_t kind = 0;
    uint16_t extra_count = 0, *extras = NULL;
    TIFFGetField(tiff, TIFFTAG_IMAGEWIDTH, &page.width);
    TIFFGetField(tiff, TIFFTAG_IMAGELENGTH, &page.height);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_BITSPERSAMPLE, &page.bits);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLEFORMAT, &page.format);
    TIFFGetFieldDefaulted(tiff, TIFFTAG_SAMPLESPERPIXEL, &page.samples);
    TIFFGetField(tiff, TIFFTAG_SUBFILETYPE, &kind);
    TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
    page.reduced = kind & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
    page.has_alpha =
        page.samples > 1 && extra_count > 0 && extras[extra_count - 1] != EXTRASAMPLE_UNSPECIFIED;
    return page;
}

hbip_status hbip_tiff_list_pages(hbip_tiff_file *file, hbip_error *error)
{
    for (;;) {
        hbip_page *pages = hbip_grow(file->pages, file->page_count, sizeof *pages);
        if (!pages)
            return hbip_out_of_memory(error);
        file->pages = pages;
        pages[file->page_count++] = current_page(file->tiff);
        /* TIFFReadDirectory alone cannot tell the end from a cut. */
        if (TIFFLastDirectory(file->tiff))
            return HBIP_OK;
        if (!TIFFReadDirectory(file->tiff))
            return hbip_tiff_damaged(file, error);
    }
}

hbip_status hbip_tiff_select(hbip_tiff_file *file, const hbip_page *page, hbip_error *error)
{
    if (TIFFCurrentDirOffset(file->tiff) == page->directory ||
        TIFFSetSubDirectory(file->tiff, page->directory))
        return HBIP_OK;
    return hbip_tiff_damaged(file, error);
}

hbip_status hbip_tiff_damaged(const hbip_tiff_file *file, hbip_error *error)
{
    const char *detail = file->log.last_error;
    return hbip_fail(error, HBIP_INVALID, "the file is truncated or damaged%s%s",
                     *detail ? ": " : "", detail);
}

bool hbip_tiff_bytes(const hbip_tiff_file *file, uint64_t offset, void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got <= 0)
            return false;
        done += (size_t)got;
    }
    return true;
}

uint64_t hbip_tiff_integer(const hbip_tiff_file *file, uint64_t offset, size_t size)
{
    uint8_t bytes[sizeof(uint64_t)];
    uint64_t value = 0;
    if (hbip_tiff_bytes(file, offset, bytes, size))
        for (size_t i = 0; i < size; i++)
            value = value << 8 | bytes[TIFFIsBigEndian(file->tiff) ? i : size - 1 - i];
    return value;
}

bool hbip_tiff_find_tag(const hbip_tiff_file *file, const hbip_page *page, uint16_t code,
                        hbip_raw_tag *tag)
{
    /* A directory is a count, then entries of code (2 bytes), type (2), count and value. */
    const size_t word = TIFFIsBigTIFF(file->tiff) ? 8 : 4, header = word == 8 ? 8 : 2;
    for (uint64_t i = hbip_tiff_integer(file, page->directory, header); i-- > 0;) {
        const uint64_t entry = page->directory + header + i * (4 + 2 * word);
        if (hbip_tiff_integer(file, entry, 2) == code) {
            tag->count = hbip_tiff_integer(file, entry + 4, word);
            tag->offset = hbip_tiff_integer(file, entry + 4 + word, word);
            return true;
        }
    }
    return false;
}

char *hbip_tiff_tag_text(const hbip_tiff_file *file, const hbip_page *page, uint16_t code)
{
    hbip_raw_tag tag;
    if (!hbip_tiff_find_tag(file, page, code, &tag) || tag.count <= sizeof(uint64_t) ||
        tag.count > file->size)
        return NULL;
    char *text = calloc(tag.count + 1, 1);
    if (text && hbip_tiff_bytes(file, tag.offset, text, tag.count))
        return text;
    free(text);
    return NULL;
}
