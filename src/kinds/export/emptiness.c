#include "kinds/export/emptiness.h"

#include "kinds/transfer.h"

#include <string.h>
#include <unistd.h>
#include <zlib.h>

/* By how much longer numbers, or gzip's frame, can make one empty file longer than another. */
#define SLACK_BYTES 1024

static bool differ_only_in_numbers(const char *left, const char *right)
{
    while (*left && *right) {
        size_t left_digits = strspn(left, G_CSET_DIGITS);
        size_t right_digits = strspn(right, G_CSET_DIGITS);
        if (!(left_digits && right_digits) && *left != *right)
            return false;
        left += MAX(left_digits, 1);
        right += MAX(right_digits, 1);
    }
    return *left == *right;
}

/* zlib also reads a file that is not compressed. */
static bool file_says(const char *path, const GString *text)
{
    unsigned room = text->len + SLACK_BYTES;
    g_autofree char *found = g_malloc0(room + 1);
    gzFile file = gzopen(path, "re");
    int size = file ? gzread(file, found, room) : -1;
    return gzclose(file) == Z_OK && size < (int)room && size == (int)strlen(found) &&
           differ_only_in_numbers(found, text->str);
}

static bool remote_file_says(const Target *target, int64_t size, const GString *text)
{
    const char *folder = task_folder(target->task, NULL);
    g_autofree char *copy = folder ? g_build_filename(folder, "old-target", NULL) : NULL;
    if (!copy || !transfer_download(target->task, target->location, copy, size, NULL))
        return false;
    bool says = file_says(copy, text);
    unlink(copy);
    return says;
}

bool target_has_rows(const Target *target, const GString *empty_text, bool *has_rows,
                     GError **error)
{
    int64_t size = -1;
    if (!target_size(target, &size, error))
        return false;
    *has_rows = size > 0;
    if (size > 0 && size < (int64_t)empty_text->len + SLACK_BYTES)
        *has_rows = target->is_remote ? !remote_file_says(target, size, empty_text)
                                      : !file_says(target->location, empty_text);
    return true;
}
