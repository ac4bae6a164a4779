#include "folder.h"

#include "growth.h"
#include "memory.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const char DIGITS[] = "0123456789";

static bool is_tiff_name(const char *name)
{
    const char *extension = strrchr(name, '.');
    return name[0] != '.' && extension &&
           (strcasecmp(extension, ".tif") == 0 || strcasecmp(extension, ".tiff") == 0);
}

static hbip_status add_member(hbip_folder *folder, const char *path, const char *name,
                              hbip_error *error)
{
    hbip_member *members = hbip_grow(folder->members, folder->count, sizeof *members);
    if (!members)
        return hbip_out_of_memory(error);
    folder->members = members;
    members[folder->count] = (hbip_member){0};
    if (asprintf(&members[folder->count].path, "%s%s%s", path, *name ? "/" : "", name) < 0)
        return hbip_out_of_memory(error);
    folder->count++;
    return HBIP_OK;
}

static const char *name_of(const hbip_folder *folder, size_t member)
{
    return basename(folder->members[member].path);
}

static bool differ_only_in_numbers(const char *a, const char *b)
{
    while (*a && *b) {
        if (isdigit((unsigned char)*a) && isdigit((unsigned char)*b))
            a += strspn(a, DIGITS), b += strspn(b, DIGITS);
        else if (tolower((unsigned char)*a++) != tolower((unsigned char)*b++))
            return false;
    }
    return *a == *b;
}

/* The start of the name's number of that index, or its end. */
static const char *find_number(const char *name, size_t index)
{
    for (name += strcspn(name, DIGITS); index > 0; index--) {
        name += strspn(name, DIGITS);
        name += strcspn(name, DIGITS);
    }
    return name;
}

static int64_t number_in(const hbip_folder *folder, size_t member, size_t index)
{
    return strtoll(find_number(name_of(folder, member), index), NULL, 10);
}

/* The axis that the word before a number names, or HBIP_AXES. */
static hbip_axis labelled_axis(const char *name, const char *number)
{
    static const char *const words[HBIP_AXES][5] = {{"t", "tp", "time", "timepoint"},
                                                    {"c", "ch", "chan", "channel", "w"},
                                                    {"z", "slice", "plane"}};
    const char *end = number > name && strchr("_-= ", number[-1]) ? number - 1 : number;
    const char *start = end;
    while (start > name && isalpha((unsigned char)start[-1]))
        start--;
    const size_t length = (size_t)(end - start);
    for (hbip_axis axis = 0; axis < HBIP_AXES; axis++)
        for (size_t i = 0; i < sizeof *words / sizeof **words && words[axis][i]; i++)
            if (strlen(words[axis][i]) == length && strncasecmp(start, words[axis][i], length) == 0)
                return axis;
    return HBIP_AXES;
}

/* The greatest step that divides all differences of this number; 0 if it never changes. */
static int64_t common_step(const hbip_folder *folder, size_t index)
{
    int64_t step = 0;
    for (size_t i = 1; i < folder->count; i++) {
        int64_t other = llabs(number_in(folder, i, index) - number_in(folder, 0, index));
        while (other != 0) {
            const int64_t remainder = step % other;
            step = other, other = remainder;
        }
    }
    return step;
}

/* Channels may be numbered by wavelength, so only their order counts. */
static void rank_channels(hbip_folder *folder, size_t index)
{
    int64_t previous = -1;
    for (int64_t rank = 0;; rank++) {
        int64_t next = previous;
        for (size_t i = 0; i < folder->count; i++) {
            const int64_t number = number_in(folder, i, index);
            if (number > previous) {
                folder->members[i].at[HBIP_AXIS_C] = rank;
                next = next == previous || number < next ? number : next;
            }
        }
        if (next == previous)
            return;
        previous = next;
    }
}

static hbip_status place_by_number(hbip_folder *folder, size_t index, hbip_error *error)
{
    const int64_t step = common_step(folder, index);
    if (step == 0)
        return HBIP_OK;
    const char *name = name_of(folder, 0);
    hbip_axis axis = labelled_axis(name, find_number(name, index));
    axis = axis == HBIP_AXES ? HBIP_AXIS_Z : axis;
    if (folder->varies[axis])
        return hbip_fail(error, HBIP_INVALID,
                         "several numbers change in names like %s; label them with z, c and t",
                         name);
    folder->varies[axis] = true;
    if (axis == HBIP_AXIS_C)
        rank_channels(folder, index);
    else
        for (size_t i = 0; i < folder->count; i++)
            folder->members[i].at[axis] = number_in(folder, i, index) / step;
    return HBIP_OK;
}

static hbip_status place_members(hbip_folder *folder, hbip_error *error)
{
    if (folder->count == 0)
        return hbip_fail(error, HBIP_INVALID, "the folder holds no TIFF files");
    for (size_t i = 1; i < folder->count; i++)
        if (!differ_only_in_numbers(name_of(folder, 0), name_of(folder, i)))
            return hbip_fail(error, HBIP_INVALID, "%s and %s are not slices of one numbered series",
                             name_of(folder, 0), name_of(folder, i));
    hbip_status status = HBIP_OK;
    for (size_t index = 0; status == HBIP_OK && *find_number(name_of(folder, 0), index); index++)
        status = place_by_number(folder, index, error);
    return status;
}

static int compare_members(const void *left, const void *right)
{
    return strverscmp(((const hbip_member *)left)->path, ((const hbip_member *)right)->path);
}

hbip_status hbip_folder_list(const char *path, hbip_folder *folder, hbip_error *error)
{
    *folder = (hbip_folder){0};
    DIR *directory = opendir(path);
    if (!directory)
        return errno == ENOTDIR ? add_member(folder, path, "", error)
                                : hbip_fail(error, HBIP_IO, "%s", strerror(errno));
    hbip_status status = HBIP_OK;
    for (const struct dirent *entry; status == HBIP_OK && (entry = readdir(directory));)
        if (is_tiff_name(entry->d_name))
            status = add_member(folder, path, entry->d_name, error);
    closedir(directory);
    if (folder->count > 1)
        qsort(folder->members, folder->count, sizeof *folder->members, compare_members);
    return status == HBIP_OK ? place_members(folder, error) : status;
}

void hbip_folder_release(hbip_folder *folder)
{
    for (size_t i = 0; i < folder->count; i++)
        free(folder->members[i].path);
    free(folder->members);
    *folder = (hbip_folder){0};
}
